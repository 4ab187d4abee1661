"""A part of a stored dataset, streamed from its shards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hydrobeam import storage
from hydrobeam.dataset.info import DatasetInfo, ShardInfo, read_info
from hydrobeam.dataset.loader import check_present, naming_damage, read_batches
from hydrobeam.tensorflow_setup import tf
from model.windows import COLUMNS, Flags, Floats, Windows

METADATA_BATCH = 256


@dataclass(frozen=True)
class Examples:
    folder: str
    info: DatasetInfo
    shards: tuple[ShardInfo, ...]
    groups: frozenset[str] | None = None  # None: every group
    clean_only: bool = False

    @classmethod
    def open(cls, dataset: str, splits: Sequence[str]) -> Self:
        folder, info = storage.absolute(dataset), read_info(dataset)
        shards = [shard for split in splits for shard in info.shards_of(split)]
        check_present(folder, shards)
        return cls(folder, info, tuple(shards))

    def of_split(self, split: str) -> Self:
        return replace(self, shards=tuple(shard for shard in self.shards if shard.split == split))

    def of_groups(self, groups: set[str]) -> Self:
        return replace(self, groups=frozenset(groups))

    @cached_property
    def windows(self) -> Windows:
        """In the order of `batches` without a seed."""
        return Windows.join([Windows.from_batch(batch) for batch in self._read(METADATA_BATCH, None, COLUMNS)])

    def holds(self, windows: Windows) -> Flags:
        """Which rows of a larger table are among these examples."""
        own = set(self.windows.identities())
        return np.array([identity in own for identity in windows.identities()], bool)

    def batches(self, size: int, seed: int | None = None) -> Iterator[tuple[Floats, Windows]]:
        for batch in self._read(size, seed, [*COLUMNS, "spectrogram"]):
            yield batch["spectrogram"], Windows.from_batch(batch)

    def _read(self, size: int, seed: int | None, fields: Sequence[str]) -> Iterator[dict[str, Any]]:
        batches = read_batches(self.folder, self.info, self.shards, size, seed, fields)
        if self.groups is not None:
            names = tf.constant(sorted(self.groups))
            table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(names, tf.ones(len(names))), 0.0)
            batches = batches.map(lambda batch: _rows(batch, table.lookup(batch["group"]) > 0)).rebatch(size)
        if self.clean_only:
            batches = batches.map(lambda batch: _rows(batch, batch["noise_factor"] == 0)).rebatch(size)
        with naming_damage(self.folder, self.shards):
            yield from (batch for batch in batches.prefetch(2).as_numpy_iterator() if len(batch["group"]))


def _rows(batch: dict[str, Any], wanted: "tf.Tensor") -> dict[str, Any]:
    return {name: tf.boolean_mask(column, wanted) for name, column in batch.items()}
