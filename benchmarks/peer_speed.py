"""Time building and prediction beside other libraries, as whole processes. Their environments take several GB."""

import argparse
import shutil
import subprocess
import tempfile
import venv
from pathlib import Path

from benchmarks.build_speed import make_workload, run_once
from benchmarks.recordings import write_long
from benchmarks.timing import HYDROBEAM, timed
from hydrobeam.features.filter_bank import design
from hydrobeam.model_info import read_model_info

PEERS = {
    "opensoundscape": ["opensoundscape==0.13.2", "torch==2.16.0", "torchaudio==2.11.1"],
    "torchaudio": ["audiomentations==0.43.1", "torch==2.16.0", "torchaudio==2.11.1"],
}
WORKERS = 2


def python_for(peer: str, environments: Path) -> Path:
    python, ready = environments / peer / "bin" / "python", environments / peer / "ready"
    if not ready.exists():
        venv.create(environments / peer, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
        ready.touch()
    return python


def compare_builds(baselines: Path, environments: Path, scratch: Path) -> None:
    audio, out = make_workload(baselines, scratch, copies=1), scratch / "out"
    ours, examples = run_once("hydrobeam", baselines, audio, WORKERS)
    print(f"Build of {examples:,} examples: hydrobeam {ours.seconds:.1f} s")
    for peer in PEERS:
        script = [python_for(peer, environments), "-m", f"benchmarks.peers.{peer}_build"]
        timed([*script, "--help"])  # fills the peer's caches
        theirs = timed([*script, audio, out, "--workers", WORKERS])
        shutil.rmtree(out)
        made, ratio = theirs.output.split()[-1], theirs.seconds / ours.seconds
        print(f"  {peer}: {made} examples, {theirs.seconds:.1f} s ({ratio:.1f}x)")


def compare_predictions(environments: Path, scratch: Path) -> None:
    model, export, audio = scratch / "model", scratch / "export", write_long(scratch / "hour.wav", 3600, 48_000)
    timed([HYDROBEAM, "demo", "--out", scratch])
    timed([HYDROBEAM, "export", model, "--format", "litert", "--out", export])
    layout = design(read_model_info(model).front_end)
    script = [python_for("opensoundscape", environments), "-m", "benchmarks.peers.opensoundscape_predict"]
    theirs = timed([*script, model, audio, layout.window_samples, layout.hop_samples, WORKERS])
    print(f"Prediction on an hour, {theirs.output.split()[-1]} windows: opensoundscape {theirs.seconds:.1f} s")
    for folder in (model, export):
        ours = timed([HYDROBEAM, "predict", folder, audio, "--overlap", 0])
        print(f"  hydrobeam, from the {folder.name}: {ours.seconds:.1f} s ({theirs.seconds / ours.seconds:.1f}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baselines", type=Path, help="the folder with make_workload.py")
    parser.add_argument("--environments", type=Path, default=Path("out/peers"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare_builds(args.baselines, args.environments.absolute(), Path(scratch))
        compare_predictions(args.environments.absolute(), Path(scratch))


if __name__ == "__main__":
    main()
