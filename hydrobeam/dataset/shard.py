"""Write and check one shard."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterable
from io import BufferedReader, BytesIO
from typing import cast

from hydrobeam import draws, storage
from hydrobeam.catalog.types import Split
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.record import Record, serialise
from hydrobeam.dataset.tfrecord import frame
from hydrobeam.errors import InputError

RECORDS_PER_WRITE = 16


class _Scratch(threading.local):
    """Memory that is used again for each shard. Faulting in fresh pages took a tenth of a build."""

    def __init__(self) -> None:
        self.records = BytesIO()


_scratch = _Scratch()


def write_shard(folder: str, file: str, split: Split, records: Iterable[Record], seed: int, recipe: str) -> ShardInfo:
    """Records are ordered by a hash of what they are, so the bytes do not depend on the order they came in."""
    examples: Counter[int] = Counter()
    clean: Counter[int] = Counter()
    keyed, held = [], _scratch.records
    held.seek(0)
    for record in records:
        identity = (
            record.recording,
            record.channel,
            record.offset_microseconds,
            record.noise_colour,
            record.noise_factor,
        )
        start = held.tell()
        keyed.append((draws.draw(seed, "shuffle", *identity), start, start + held.write(frame(serialise(record)))))
        for label in record.labels:
            examples[label] += 1
            clean[label] += not record.noise_factor
    keyed.sort()
    checksum, size = hashlib.sha256(), 0
    with storage.open_write(storage.join(folder, file)) as sink, held.getbuffer() as framed:
        for first in range(0, len(keyed), RECORDS_PER_WRITE):
            chunk = b"".join(framed[start:stop] for _, start, stop in keyed[first : first + RECORDS_PER_WRITE])
            checksum.update(chunk)
            size += sink.write(chunk)
    return ShardInfo(
        file=file,
        split=split,
        examples=len(keyed),
        size_bytes=size,
        sha256=checksum.hexdigest(),
        recipe=recipe,
        by_class=dict(sorted(examples.items())),
        clean_by_class=dict(sorted(clean.items())),
    )


def is_intact(location: str, shard: ShardInfo) -> bool:
    if not storage.exists(location) or storage.size_bytes(location) != shard.size_bytes:
        return False
    with storage.open_read(location) as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest() == shard.sha256


def bad_shard(location: str, fault: str) -> InputError:
    return InputError(f"the shard {location} {fault}. Copy or build the dataset again")
