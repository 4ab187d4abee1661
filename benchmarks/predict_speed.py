"""Time `hydrobeam predict` on an hour of audio, beside a plain loop of librosa and Keras, as whole processes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.planting import write_hour
from benchmarks.timing import HYDROBEAM, Timing, timed
from hydrobeam.prediction.model import INT8_FILE
from hydrobeam.synthetic import write_recordings

CONFIGS = ("small", "default")
BASELINE = Path(__file__).with_name("predict_baseline.py")
HOUR_SECONDS = 3600
FROM_PYTHON = """
import sys, hydrobeam
print(*hydrobeam.Classifier(sys.argv[1]).scores(sys.argv[2]).scores.max(axis=1), sep="\\n")
"""


def predict(model: Path, audio: Path, *options: str) -> list[object]:
    return [HYDROBEAM, "predict", model, audio, "--per", "window", "--format", "jsonl", *options]


def middle(timings: Sequence[Timing]) -> tuple[float, float]:
    return median(timing.seconds for timing in timings), max(timing.peak_megabytes for timing in timings)


def compare(model: Path, export: Path, hour: Path, rounds: int) -> None:
    commands: dict[str, list[object]] = {
        "plain loop": [sys.executable, BASELINE, model, export / "export.json", hour],
        "model folder": predict(model, hour),
        "export": predict(export, hour),
        "export, int8": predict(export / INT8_FILE, hour),
        "export, Python": [sys.executable, "-c", FROM_PYTHON, export, hour],
    }
    results = [{way: timed(command) for way, command in commands.items()} for _ in range(rounds)]
    plain, *ours = ([json.loads(line) for line in timing.output.splitlines()] for timing in results[0].values())
    if any(len(rows) != len(plain) for rows in ours):
        sys.exit("the jobs differ in their number of windows")
    difference = np.abs(np.array([list(row["scores"].values()) for row in ours[0]]) - plain).max()
    print(f"\n{model.name}: {len(plain):,} windows, median of {rounds}; scores differ by at most {difference:.1g}")
    yardstick, _ = middle([one_round["plain loop"] for one_round in results])
    for way in commands:
        seconds, megabytes = middle([one_round[way] for one_round in results])
        print(f"  {way:14}{seconds:7.1f} s{megabytes:7.0f} MB{yardstick / seconds:7.1f}x the plain loop", flush=True)


def seconds_to_first_row(command: Sequence[object]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        if not (child.stdout and child.stdout.readline()):
            sys.exit("predict gave no result")
        seconds = time.perf_counter() - start
        child.terminate()
    return seconds


def on_one_core(export: Path, hour: Path, rounds: int) -> None:
    cores, command = os.sched_getaffinity(0), predict(export, hour)
    os.sched_setaffinity(0, {min(cores)})  # which the children inherit
    try:
        seconds, megabytes = middle([timed(command) for _ in range(rounds)])
        first = median(seconds_to_first_row(command) for _ in range(rounds))
    finally:
        os.sched_setaffinity(0, cores)
    print(f"  on one core: {HOUR_SECONDS / seconds:.0f}x real time, {megabytes:.0f} MB, first result in {first:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the reference data folder")
    parser.add_argument("--configs", nargs="+", choices=CONFIGS, default=CONFIGS)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        hour, recordings, dataset = (Path(scratch, name) for name in ("hour.wav", "recordings", "dataset"))
        write_hour(args.data, hour)
        # A network's speed does not depend on what it has learnt, so a little training will do.
        write_recordings(str(recordings), sites=6, takes=1)
        timed([HYDROBEAM, "build", recordings, "--out", dataset])
        for config in args.configs:
            model, export = Path(scratch, config), Path(scratch, f"{config}-litert")
            timed([HYDROBEAM, "train", dataset, "--out", model, "--config", config, "--set", "train.epochs=3"])
            timed([HYDROBEAM, "export", model, "--out", export])
            compare(model, export, hour, args.rounds)
            on_one_core(export, hour, args.rounds)


if __name__ == "__main__":
    main()
