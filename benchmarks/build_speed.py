"""Time `hydrobeam build --config benchmark` beside the two yardsticks, as whole processes, taking turns."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.timing import HYDROBEAM, Timing, timed
from hydrobeam.dataset.info import read_info

# Copies of the workload, and the ways to build it. The first way is compared with the others.
COMPARISONS = {
    "small": (1, ["hydrobeam", "plain", "careful"]),
    "large": (10, ["hydrobeam", "careful", "hydrobeam one-worker"]),
    "clean": (10, ["hydrobeam clean", "careful clean"]),
}


def make_workload(baselines: Path, scratch: Path, copies: int) -> Path:
    if not (audio := scratch / f"audio-{copies}").exists():
        subprocess.run([sys.executable, baselines / "make_workload.py", audio, str(copies)], check=True)
    return audio


def run_once(way: str, baselines: Path, audio: Path, workers: int) -> tuple[Timing, int]:
    """The timing, and the number of examples made."""
    (program, *flags), out = way.split(), audio.with_name("out")
    options: list[object] = ["--workers", 1 if "one-worker" in flags else workers]
    if program == "hydrobeam":
        options += ["--set", "augment.colours=[]"] if "clean" in flags else []
        timing = timed([HYDROBEAM, "build", audio, "--out", out, "--config", "benchmark", *options])
        examples = sum(shard.examples for shard in read_info(out).shards)
    else:
        options += ["--clean"] if "clean" in flags else []
        timing = timed([sys.executable, baselines / "build_baseline.py", program, audio, out, *options])
        examples = int(timing.output.split()[-1])
    shutil.rmtree(out)
    return timing, examples


def compare(name: str, baselines: Path, scratch: Path, workers: int, rounds: int) -> None:
    copies, ways = COMPARISONS[name]
    audio = make_workload(baselines, scratch, copies)
    results = [[run_once(way, baselines, audio, workers) for way in ways] for _ in range(rounds)]
    counts = {examples for one_round in results for _, examples in one_round}
    if len(counts) > 1:
        sys.exit(f"the jobs differ: they made {sorted(counts)} examples")
    print(f"\n{copies} x the workload: {counts.pop():,} examples, {workers} workers, median of {rounds}")
    seconds = [median(one_round[index][0].seconds for one_round in results) for index in range(len(ways))]
    for index, way in enumerate(ways):
        megabytes = max(one_round[index][0].peak_megabytes for one_round in results)
        ratio = f"{seconds[index] / seconds[0]:.2f}x as long" if index else ""
        print(f"  {way:22}{seconds[index]:7.1f} s{megabytes:7.0f} MB   {ratio}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baselines", type=Path, help="the folder with build_baseline.py and make_workload.py")
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not (args.baselines / "build_baseline.py").exists():
        parser.error(f"{args.baselines} has no build_baseline.py. The yardsticks come with the reference material")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.only:
            compare(name, args.baselines, Path(scratch), args.workers, args.rounds)


if __name__ == "__main__":
    main()
