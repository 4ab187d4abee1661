"""Read a dataset as NumPy arrays, without TensorFlow."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hydrobeam import draws, storage
from hydrobeam.dataset.info import DatasetInfo, ShardInfo, read_info
from hydrobeam.dataset.record import FIELDS, Record, parse
from hydrobeam.dataset.shard import bad_shard
from hydrobeam.dataset.tfrecord import read_payload
from hydrobeam.errors import InputError

Batch = dict[str, NDArray[Any]]

_TYPES = {"class": np.int64, "integer": np.int64, "float": np.float32, "text": np.str_}


def read_arrays(
    dataset: str | os.PathLike[str],
    split: str = "train",
    *,
    batch_size: int = 32,
    seed: int | None = None,
    part: tuple[int, int] = (0, 1),
) -> Iterator[Batch]:
    """One pass over a split, in batches that are dicts of every stored field. Checksums are verified.

    `spectrogram` is float32, (batch, bands, frames, channels), `label` holds class numbers, and `labels` rows of
    0 and 1. A `seed` shuffles the shards, and each within itself. With `part=(i, n)`, reader i of n gets its share
    of the shards; give all n the same seed.
    """
    index, count = part
    if batch_size < 1 or not 0 <= index < count:
        raise InputError(f"batch_size must be 1 or more and part (i, n) with 0 <= i < n, not {batch_size} and {part}")
    folder, info = storage.absolute(dataset), read_info(dataset)
    shards = info.shards_of(split)
    if seed is not None:
        shards.sort(key=lambda shard: draws.draw(seed, "shards", shard.file))
    records = chain.from_iterable(_read_shard(folder, shard, seed) for shard in shards[index::count])
    return (_batch(batch, info) for batch in iter(lambda: list(islice(records, batch_size)), []))


def _read_shard(folder: str, shard: ShardInfo, seed: int | None) -> list[Record]:
    location = storage.join(folder, shard.file)
    try:
        with storage.open_read(location) as file:
            records = [parse(payload) for payload in iter(partial(read_payload, file), None)]
            if (len(records), file.tell()) != (shard.examples, shard.size_bytes):
                raise ValueError(
                    f"it has {len(records):,} records in {file.tell():,} bytes, "
                    f"not {shard.examples:,} in {shard.size_bytes:,}"
                )
    except (FileNotFoundError, ValueError) as error:
        fault = "is missing" if isinstance(error, FileNotFoundError) else f"is damaged: {error}"
        raise bad_shard(location, fault) from None
    if seed is None:
        return records
    return [records[index] for index in draws.generator(seed, "records", shard.file).permutation(len(records))]


def spectrogram_of(record: Record, info: DatasetInfo) -> NDArray[np.float16]:
    return np.frombuffer(record.spectrogram, "<f2").reshape(info.config.shape)


def _batch(records: Sequence[Record], info: DatasetInfo) -> Batch:
    batch: Batch = {"spectrogram": np.array([spectrogram_of(record, info) for record in records], np.float32)}
    for (name, kind), values in zip(FIELDS.items(), zip(*records, strict=True), strict=True):
        if kind == "classes":
            batch[name] = np.zeros((len(records), len(info.classes)), np.float32)
            for row, numbers in zip(batch[name], values, strict=True):
                row[list(numbers)] = 1
        elif kind in _TYPES:
            batch[name] = np.array(values, _TYPES[kind])
    return batch
