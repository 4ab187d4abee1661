"""A small detector of two tones, trained once for all the tests, and scenes to run it on."""

import csv
import io
import json
import shutil
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from hydrobeam.cli import main
from tests.building import CLEAN, build, write

HYDROBEAM = str(Path(sys.executable).with_name("hydrobeam"))
RATE = 8000
HZ = {"low": 600, "high": 2400}
CALLS = [(5.2, 6.0, "low"), (14.0, 17.5, "high"), (31.3, 32.0, "low"), (39.5, 40.3, "high")]
SECONDS = 40.3  # the last call is in the tail


def scene(seconds=SECONDS, calls=CALLS, seed=0, rate=RATE):
    samples = 0.01 * np.random.default_rng(seed).standard_normal(round(seconds * rate))
    for start, end, label in calls:
        call = samples[round(start * rate) : round(end * rate)]
        call += 0.1 * np.sin(2 * np.pi * HZ[label] * np.arange(len(call)) / rate)
    return samples


def trained(tmp_path_factory):
    return _trained(tmp_path_factory.getbasetemp() / "detector")


@cache
def _trained(folder):
    rows = [("path", "start", "end", "label")]
    for number in range(10):
        lengths = np.random.default_rng(number).uniform(0.15, 1.5, 12)
        calls = [(4 * slot + 1, 4 * slot + 1 + length, list(HZ)[slot % 2]) for slot, length in enumerate(lengths)]
        write(folder / "audio" / f"{number}.wav", scene(50, calls, 100 + number))
        rows += [(f"{number}.wav", *call) for call in calls]
    with open(folder / "audio" / "manifest.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    made = SimpleNamespace(dataset=folder / "dataset", keras=folder / "model", litert=folder / "litert")
    build(folder / "audio", made.dataset, *CLEAN)
    options = ["--config=small", "--set=train.epochs=8", "--set=train.batch_size=8"]
    assert main(["train", str(made.dataset), "--out", str(made.keras), *options]) == 0
    assert main(["export", str(made.keras), "--out", str(made.litert)]) == 0
    return made


def altered(export, folder, change):
    """A copy of an export, with `change` applied to its model.json."""
    shutil.copytree(export, folder)
    info = json.loads((folder / "model.json").read_text())
    change(info)
    (folder / "model.json").write_text(json.dumps(info))
    return folder


def run(*arguments):
    return main(["predict", *map(str, arguments)])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def spans(rows):
    return [(float(row["start"]), float(row["end"]), row["label"]) for row in rows]


def assert_finds(found, calls=CALLS):
    """Each call once, covered, and with no more than a window to spare."""
    assert [label for *_, label in found] == [label for *_, label in calls]
    for (start, end, _), (first, last, _) in zip(found, calls, strict=True):
        assert first - 1 <= start <= first + 0.01
        assert last - 0.01 <= end <= last + 1
