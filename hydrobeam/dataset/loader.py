"""Stream a dataset's shards with tf.data."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hydrobeam import draws, storage
from hydrobeam.dataset.info import DatasetInfo, ShardInfo, read_info
from hydrobeam.dataset.record import FIELDS
from hydrobeam.dataset.shard import bad_shard, is_intact
from hydrobeam.dataset.tfrecord import read_payload
from hydrobeam.tensorflow_setup import tf

OPEN_SHARDS = 16
READ_BUFFER_BYTES = 1 << 20
RECORDS_PER_CHUNK = 32
SHUFFLE_BYTES = 64_000_000  # shards are shuffled already, so this only has to vary the batches


def load(
    dataset: str | os.PathLike[str],
    split: str = "train",
    *,
    batch_size: int = 32,
    shuffle: bool | None = None,
    seed: int = 0,
    metadata: bool = False,
) -> "tf.data.Dataset":
    """Batches of (spectrograms, labels), ready for Keras's `fit`.

    Spectrograms are float32, (batch, bands, frames, channels). Labels are class numbers or, in a multi-label
    dataset, rows of 0 and 1. With `metadata`, a batch is a dict of every stored field instead.
    Unless `shuffle` says otherwise, only `train` is shuffled, differently on each pass.
    """
    folder, info = storage.absolute(dataset), read_info(dataset)
    shards = info.shards_of(split)
    check_present(folder, shards)
    shuffled = split == "train" if shuffle is None else shuffle
    batches = read_batches(folder, info, shards, batch_size, seed if shuffled else None)
    if not metadata:
        target = "labels" if info.config.labels.multi else "label"
        batches = batches.map(lambda batch: (batch["spectrogram"], batch[target]))
    count = -(-sum(shard.examples for shard in shards) // batch_size)
    return batches.apply(tf.data.experimental.assert_cardinality(count)).prefetch(2)


def read_batches(
    folder: str,
    info: DatasetInfo,
    shards: Sequence[ShardInfo],
    batch_size: int,
    seed: int | None = None,
    fields: Sequence[str] = tuple(FIELDS),
) -> "tf.data.Dataset":
    """Dicts of parsed fields, with `labels` as rows of 0 and 1. The order is fixed unless there is a seed."""
    files = tf.data.Dataset.from_tensor_slices([storage.join(folder, shard.file) for shard in shards])
    if seed is not None:
        files = files.shuffle(len(shards), draws.draw(seed, "shards") >> 33)
    read = _read_shard if storage.is_local(folder) else _stream_shard
    records = files.interleave(read, cycle_length=OPEN_SHARDS, num_parallel_calls=tf.data.AUTOTUNE)
    if seed is not None:
        record_bytes = shards[0].size_bytes // shards[0].examples
        records = records.shuffle(SHUFFLE_BYTES // record_bytes + 1, draws.draw(seed, "records") >> 33)
    return records.batch(batch_size).map(lambda batch: _parse(batch, info, fields), num_parallel_calls=2)


def _read_shard(location: "tf.Tensor") -> "tf.data.Dataset":
    return tf.data.TFRecordDataset(location, buffer_size=READ_BUFFER_BYTES)


def _stream_shard(location: "tf.Tensor") -> "tf.data.Dataset":
    """TensorFlow cannot read s3://, and would find other credentials for gs:// than the rest of hydrobeam does."""
    chunks = tf.data.Dataset.from_generator(_chunks, args=[location], output_signature=tf.TensorSpec([None], tf.string))
    return chunks.unbatch()


def _chunks(location: bytes) -> Iterator[NDArray[np.object_]]:
    with storage.open_read(location.decode()) as file:
        payloads = iter(partial(read_payload, file), None)
        try:
            while chunk := list(islice(payloads, RECORDS_PER_CHUNK)):
                yield np.array(chunk, object)
        except ValueError as error:
            raise bad_shard(location.decode(), f"is damaged: {error}") from None


def _parse(records: "tf.Tensor", info: DatasetInfo, fields: Sequence[str]) -> dict[str, Any]:
    features = {
        "spectrogram": tf.io.FixedLenFeature([], tf.string),
        "class": tf.io.FixedLenFeature([], tf.int64),
        "classes": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True, default_value=-1),
        "text": tf.io.FixedLenFeature([], tf.string),
        "integer": tf.io.FixedLenFeature([], tf.int64),
        "float": tf.io.FixedLenFeature([], tf.float32),
    }
    batch: dict[str, Any] = tf.io.parse_example(records, {name: features[FIELDS[name]] for name in fields})
    for name in fields:
        if FIELDS[name] == "spectrogram":
            halves = tf.io.decode_raw(batch[name], tf.float16)
            batch[name] = tf.cast(tf.reshape(halves, (-1, *info.config.shape)), tf.float32)
        elif FIELDS[name] == "classes":
            batch[name] = tf.reduce_sum(tf.one_hot(batch[name], len(info.classes)), axis=1)
    return batch


def check_present(folder: str, shards: Sequence[ShardInfo]) -> None:
    """Refuse a shard that is missing or has the wrong size, before any work is done."""
    sizes = dict(storage.list_files(folder))
    for shard in shards:
        location = storage.join(folder, shard.file)
        if location not in sizes:
            raise bad_shard(location, "is missing")
        if sizes[location] != shard.size_bytes:
            raise bad_shard(location, f"has {sizes[location]:,} bytes, not {shard.size_bytes:,}")


@contextmanager
def naming_damage(folder: str, shards: Sequence[ShardInfo]) -> Iterator[None]:
    """TensorFlow notices a damaged record as it reads, but does not say in which file."""
    try:
        yield
    except tf.errors.OpError:
        check_present(folder, shards)
        for shard in shards:
            location = storage.join(folder, shard.file)
            if not is_intact(location, shard):
                raise bad_shard(location, "is damaged: its checksum has changed") from None
        raise
