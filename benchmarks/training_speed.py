"""Time each network's training and the commands that follow it, and the readers beside TFDS, on real recordings."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hydrobeam
from benchmarks.accuracy import hydrobeam as run_here
from benchmarks.timing import HYDROBEAM, timed
from hydrobeam.dataset.info import read_info

BATCH, ROUNDS = 32, 5


def _seconds(batches: Iterable[Any]) -> float:
    start = time.perf_counter()
    for _ in batches:
        pass
    return time.perf_counter() - start


def compare_readers(dataset: Path) -> None:
    """Both give shuffled float32 batches with labels. TFDS's cache is off: it only applies to small datasets."""
    from hydrobeam.tensorflow_setup import tf  # noqa: I001 - before TFDS, to keep TensorFlow quiet
    import tensorflow_datasets as tfds

    examples = sum(shard.examples for shard in read_info(dataset).shards_of("train"))
    theirs = tfds.builder_from_directory(dataset).as_dataset(
        "train", shuffle_files=True, as_supervised=True, read_config=tfds.ReadConfig(try_autocache=False)
    )
    theirs = theirs.shuffle(2000).batch(BATCH).map(lambda x, y: (tf.cast(x, tf.float32), y)).prefetch(tf.data.AUTOTUNE)
    readers = {"hydrobeam.load": hydrobeam.load(dataset, batch_size=BATCH), "TFDS": theirs}
    rounds = [[_seconds(reader) for reader in readers.values()] for _ in range(ROUNDS)]
    for name, seconds in zip(readers, zip(*rounds, strict=True), strict=True):
        print(f"{name:24}{examples / sorted(seconds)[ROUNDS // 2]:8,.0f} examples/s")
    print(f"{'hydrobeam.read_arrays':24}{examples / _seconds(hydrobeam.read_arrays(dataset)):8,.0f} examples/s")


def time_training(dataset: Path, preset: str) -> None:
    model = dataset.with_name(preset)
    training = timed([HYDROBEAM, "train", dataset, "--out", model, "--config", preset])
    scoring = timed([HYDROBEAM, "evaluate", model, dataset, "--json"])
    exporting = timed([HYDROBEAM, "export", model, "--out", dataset.with_name(f"{preset}-litert")])
    reporting = timed([HYDROBEAM, "report", model, "--out", dataset.with_name(f"{preset}.html")])
    scores = json.loads(scoring.output)["recording"]
    print(
        f"{preset:8} train {training.seconds:5.0f} s {training.peak_megabytes:5.0f} MB,"
        f" accuracy {scores['accuracy']:.2f}, macro-F1 {scores['macro_f1']:.2f};"
        f" evaluate {scoring.seconds:.0f} s, export {exporting.seconds:.0f} s, report {reporting.seconds:.0f} s",
        flush=True,
    )
    if preset == "default":
        print(f"{'':8} crossval {timed([HYDROBEAM, 'crossval', dataset]).seconds:.0f} s", flush=True)


def measure_waiting(dataset: Path) -> None:
    """The small network takes its batches the fastest, so it is the likeliest to wait for them."""
    from model.examples import Examples

    batches, waits, ends = Examples.batches, [], []

    def watched(examples: Examples, size: int, seed: int | None = None) -> Iterator[Any]:
        asked = time.perf_counter()
        for batch in batches(examples, size, seed):
            ends.append(time.perf_counter())
            waits.append(ends[-1] - asked)
            yield batch
            asked = time.perf_counter()

    with patch.object(Examples, "batches", watched):
        run_here("train", dataset, "--out", dataset.with_name("watched"), "--config=small", "--set=train.epochs=2")
    print(f"Training the small network waits for input {sum(waits) / (ends[-1] - ends[0] + waits[0]):.1%} of the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--presets", nargs="*", default=["default", "small", "paper"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        timed([HYDROBEAM, "build", args.recordings, "--out", dataset := Path(scratch, "dataset")])
        for preset in args.presets:
            time_training(dataset, preset)
        compare_readers(dataset)
        measure_waiting(dataset)


if __name__ == "__main__":
    main()
