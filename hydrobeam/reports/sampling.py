"""Find a few examples in the shards, reading as little as will do."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hydrobeam import storage
from hydrobeam.dataset.arrays import spectrogram_of
from hydrobeam.dataset.info import DatasetInfo, ShardInfo
from hydrobeam.dataset.record import Record, parse, parse_metadata
from hydrobeam.dataset.tfrecord import read_payload, skim
from hydrobeam.features.arrays import Floats

# Sizes of the shards that are looked through. Only each record's labels and origin are read from them.
VARIETY_BYTES = 300_000_000  # past this, a shard is opened only for a class that has no example yet
SEARCH_BYTES = 1_000_000_000  # for particular splices
BUCKET_SHARE = 0.2  # a bucket's client downloads what it skips


class Place(NamedTuple):
    """Where a splice was cut."""

    recording: str
    channel: int
    offset_microseconds: int
    duration_microseconds: int


class Found(NamedTuple):
    record: Record  # without its spectrogram
    shard: ShardInfo
    position: int

    @property
    def place(self) -> Place:
        record = self.record
        return Place(record.recording, record.channel, record.offset_microseconds, record.duration_microseconds)


class Shards:
    """A shard that cannot be read is noted in `faults`, and the report goes on without it."""

    def __init__(self, folder: str, info: DatasetInfo) -> None:
        self.folder, self.info = folder, info
        self.faults: dict[str, str] = {}
        self._share = 1 if storage.is_local(folder) else BUCKET_SHARE
        sizes = dict(storage.list_files(folder))
        for shard in info.shards:
            size = sizes.get(storage.join(folder, shard.file))
            if size != shard.size_bytes:
                self.faults[shard.file] = "is missing" if size is None else "has the wrong size"

    def _skim(self, shard: ShardInfo) -> list[Found]:
        try:
            with storage.open_read(storage.join(self.folder, shard.file)) as file:
                tails = skim(file, 2 * math.prod(self.info.config.shape))
                return [Found(parse_metadata(tail), shard, position) for position, tail in tails]
        except ValueError:
            self.faults[shard.file] = "is damaged"
            return []

    def _search(self, wanted: Callable[[ShardInfo, int], bool]) -> Iterator[Found]:
        """The splits take turns. `wanted` is asked of each shard, with the bytes that were looked through so far."""
        by_split = [self.info.shards_of(split) for split in reversed(self.info.examples)]
        turns = sorted((turn, split) for split, shards in enumerate(by_split) for turn in range(len(shards)))
        looked_through = 0
        for shard in (by_split[split][turn] for turn, split in turns):
            if shard.file not in self.faults and wanted(shard, looked_through):
                yield from self._skim(shard)
                looked_through += round(shard.size_bytes / self._share)

    def spectrogram(self, found: Found) -> Floats | None:
        try:
            with storage.open_read(storage.join(self.folder, found.shard.file)) as file:
                file.seek(found.position)
                return spectrogram_of(parse(read_payload(file) or b""), self.info).astype(np.float32)
        except ValueError:
            self.faults[found.shard.file] = "is damaged"
            return None

    def of_classes(self, classes: Collection[str], each: int) -> dict[str, list[Found]]:
        """Examples of each class: clean ones first, from as many groups, then recordings, as can be."""
        numbers = {number: label for number, label in enumerate(self.info.classes) if label in classes}
        candidates: dict[int, dict[tuple[bool, str], list[Found]]] = {number: defaultdict(list) for number in numbers}

        def wanted(shard: ShardInfo, looked_through: int) -> bool:
            enough = 2 * each if looked_through < VARIETY_BYTES else 1
            return any(len(candidates[number]) < enough for number in numbers if number in shard.by_class)

        for found in self._search(wanted):
            for number in numbers.keys() & found.record.labels:
                candidates[number][found.record.noise_factor > 0, found.record.recording].append(found)
        return {label: _varied(candidates[number].values(), each) for number, label in numbers.items()}

    def noisy_copies(self) -> list[Found]:
        """The splice that has the most variants in one shard, clean one first."""
        split = "train" if "train" in self.info.examples else next(iter(self.info.examples))
        by_splice = defaultdict(list)
        for found in self._search(lambda shard, looked_through: shard.split == split and not looked_through):
            by_splice[found.place].append(found)

        def merit(copies: list[Found]) -> tuple[int, int, int]:
            return len(copies), copies[0].record.duration_microseconds, copies[0].record.native_sample_rate

        return sorted(max(by_splice.values(), key=merit, default=[]), key=self.variant_of)

    def variant_of(self, found: Found) -> int:
        """A position in AugmentSettings.variants."""
        stored = [(colour, np.float32(factor)) for colour, factor in self.info.config.augment.variants]
        return stored.index((found.record.noise_colour, np.float32(found.record.noise_factor)))

    def at(self, places: Collection[Place], splits: Collection[str]) -> dict[Place, Found]:
        """The clean examples that were cut at these places, as far as they are found."""
        missing, examples = set(places), {}

        def wanted(shard: ShardInfo, looked_through: int) -> bool:
            return bool(missing) and shard.split in splits and looked_through < SEARCH_BYTES

        for found in self._search(wanted):
            if not found.record.noise_factor and found.place in missing:
                missing.remove(found.place)
                examples[found.place] = found
        return examples


def _varied(by_recording: Iterable[list[Found]], count: int) -> list[Found]:
    turns: dict[tuple[bool, str], int] = defaultdict(int)
    ranked = []
    for examples in by_recording:
        noisy, group = examples[0].record.noise_factor > 0, examples[0].record.group
        ranked += [((noisy, take, turns[noisy, group]), found) for take, found in enumerate(examples[:count])]
        turns[noisy, group] += 1
    ranked.sort(key=lambda entry: entry[0])
    distinct: dict[Place, Found] = {}
    for _, found in ranked:
        distinct.setdefault(found.place, found)
    return list(distinct.values())[:count]
