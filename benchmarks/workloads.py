"""Time builds, and the commands that follow them, on generated inputs of many shapes and of two sizes."""

import argparse
import csv
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.recordings import write_clips, write_long
from benchmarks.timing import HYDROBEAM, Timing, timed
from hydrobeam.dataset.info import read_info


class Workload(NamedTuple):
    write: Callable[[Path], Path]  # makes the input in a folder, and returns the SOURCE
    settings: tuple[str, ...] = ()
    every_command: bool = False


def _minutes(count: int, suffix: str = "wav") -> Callable[[Path], Path]:
    return lambda folder: write_clips(folder, count, 60, 48_000, suffix)


def _twelve_hours(folder: Path) -> Path:
    write_long(folder / "ship" / "long.wav", 12 * 3600, 48_000)
    return folder


def _sparse(folder: Path) -> Path:
    rows = "".join(f"ship/long.wav,call,{start},{start + 1}\n" for start in range(50, 12 * 3600, 120))
    (table := _twelve_hours(folder) / "calls.csv").write_text(f"path,label,start,end\n{rows}")
    return table


def _specks(count: int) -> Workload:
    """So little audio, and such small examples, that only the number of recordings matters."""
    small = ("audio.sample_rate=4000", "splice.seconds=0.4", "spectrogram.bands=16", "spectrogram.frames=16")
    return Workload(lambda folder: write_clips(folder, count, 0.4, 4000), ("augment.colours=[]", *small))


WORKLOADS = {
    "wav-1h": Workload(_minutes(60), every_command=True),
    "wav-10h": Workload(_minutes(600), every_command=True),
    "flac-1h": Workload(_minutes(60, "flac")),
    "mp3-1h": Workload(_minutes(60, "mp3")),
    "pcen-1h": Workload(_minutes(60), ("spectrogram.compression=pcen",)),
    "two-scales-1h": Workload(_minutes(60), ("spectrogram.scales=linear,mel",)),
    "384khz-4ch": Workload(lambda folder: write_clips(folder, 12, 60, 384_000, channels=4)),
    "one-12h-file": Workload(_twelve_hours),
    "sparse-12h": Workload(_sparse),
    "10k-clips": Workload(lambda folder: write_clips(folder, 10_000, 0.2, 16_000), ("augment.colours=[]",)),
    "100k-clips": Workload(lambda folder: write_clips(folder, 100_000, 0.2, 16_000), ("augment.colours=[]",)),
    "100k-specks": _specks(100_000),
    "1m-specks": _specks(1_000_000),
}
USUAL = [name for name in WORKLOADS if not name.endswith("specks")]  # those take half an hour


def _show(name: str, timing: Timing, remark: str = "") -> None:
    print(f"{name:24}{timing.seconds:7.1f} s{timing.peak_megabytes:6.0f} MB  {remark}", flush=True)


def measure(name: str, scratch: Path) -> None:
    workload, dataset = WORKLOADS[name], scratch / "dataset"
    source = workload.write(scratch / "audio")
    build = [HYDROBEAM, "build", source, "--out", dataset, *(f"--set={setting}" for setting in workload.settings)]
    timing = timed(build)
    with open(dataset / "recordings.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    hours = sum(float(row["seconds"]) for row in rows) / 3600
    samples = sum(float(row["seconds"]) * int(row["sample_rate"]) * int(row["channels"]) for row in rows)
    examples = sum(shard.examples for shard in read_info(dataset).shards)
    rates = f"{60 * hours / timing.seconds:6.1f} h/min{timing.seconds / samples * 1e9:7.1f} ns/sample"
    _show(name, timing, f"{rates}{timing.seconds / examples * 1e3:6.2f} ms/example")
    if workload.every_command:
        _show("  catalog", timed([HYDROBEAM, "catalog", source]))
        _show("  build, unchanged", timed([*build, "--overwrite"]))
        _show("  inspect", timed([HYDROBEAM, "inspect", dataset]))
        _show("  inspect --verify", timed([HYDROBEAM, "inspect", dataset, "--verify"]))
        _show("  report", timed([HYDROBEAM, "report", dataset, "--out", scratch / "report.html"]))
        _show("  preview", timed([HYDROBEAM, "preview", rows[0]["location"], "--out", scratch / "preview.png"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=USUAL)
    names = parser.parse_args().only
    print(f"--help: {min(timed([HYDROBEAM, '--help']).seconds for _ in range(3)):.2f} s")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))


if __name__ == "__main__":
    main()
