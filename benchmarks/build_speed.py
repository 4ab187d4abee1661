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

# For each number of copies of the workload, what is timed. The first is compared with the others.
COMPARISONS = {1: ["hydrobeam", "plain", "careful"], 10: ["hydrobeam", "careful"]}


def run_once(way: str, baselines: Path, audio: Path, workers: int) -> tuple[Timing, int]:
    out = audio.with_name("out")
    if way == "hydrobeam":
        timing = timed([HYDROBEAM, "build", audio, "--out", out, "--config", "benchmark", "--workers", workers])
        examples = sum(shard.examples for shard in read_info(out).shards)
    else:
        timing = timed([sys.executable, baselines / "build_baseline.py", way, audio, out, "--workers", workers])
        examples = int(timing.output.split()[-1])
    shutil.rmtree(out)
    return timing, examples


def compare(copies: int, baselines: Path, workers: int, rounds: int) -> None:
    ways = COMPARISONS[copies]
    with tempfile.TemporaryDirectory() as scratch:
        audio = Path(scratch, "audio")
        subprocess.run([sys.executable, baselines / "make_workload.py", audio, str(copies)], check=True)
        results = [[run_once(way, baselines, audio, workers) for way in ways] for _ in range(rounds)]
    counts = {examples for one_round in results for _, examples in one_round}
    if len(counts) > 1:
        sys.exit(f"the jobs differ: they made {sorted(counts)} examples")
    print(f"\n{copies} x the workload: {counts.pop():,} examples, {workers} workers, median of {rounds}")
    seconds = [median(one_round[index][0].seconds for one_round in results) for index in range(len(ways))]
    for index, way in enumerate(ways):
        megabytes = max(one_round[index][0].peak_megabytes for one_round in results)
        ratio = f"hydrobeam is {seconds[index] / seconds[0]:.1f}x as fast" if index else ""
        print(f"  {way:10}{seconds[index]:7.1f} s{megabytes:7.0f} MB   {ratio}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baselines", type=Path, help="the folder with build_baseline.py and make_workload.py")
    parser.add_argument("--copies", type=int, nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not (args.baselines / "build_baseline.py").exists():
        parser.error(f"{args.baselines} has no build_baseline.py. The yardsticks come with the reference material")
    for copies in args.copies:
        compare(copies, args.baselines, args.workers, args.rounds)


if __name__ == "__main__":
    main()
