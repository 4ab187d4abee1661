"""Plant held-out real calls in an hour of held-out real background, and count what `hydrobeam predict` finds."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.planting import SNRS_DB, Planted, write_hour, write_training
from benchmarks.timing import HYDROBEAM, timed
from hydrobeam.model_info import INFO_FILE, read_model_info
from hydrobeam.prediction.model import INT8_FILE

CONFIGS = ("default", "small")
STRICT_THRESHOLD = 0.8


def figures(events: Sequence[dict[str, Any]], planted: Sequence[Planted], slack_seconds: float) -> str:
    """An event is a call's if they overlap and it reaches no more than `slack_seconds` beyond it on either side."""
    pairs = [
        (event, call)
        for event in events
        for call in planted
        if call.start - slack_seconds <= event["start"] < call.end
        and call.start < event["end"] <= call.end + slack_seconds
    ]
    found = {call for _, call in pairs}
    named = [call for event, call in pairs if event["label"] == call.label]
    by_snr = (
        sum(call.snr_db == snr for call in found) / sum(call.snr_db == snr for call in planted) for snr in SNRS_DB
    )
    count = max(len(events), 1)
    return (
        f"{len(events)} events, precision {len(pairs) / count:.2f}, recall {len(found) / len(planted):.2f} "
        f"({', '.join(f'{recall:.2f} at {snr} dB' for recall, snr in zip(by_snr, SNRS_DB, strict=True))}), "
        f"{len(events) - len(pairs)} false alarms an hour; "
        f"with the right species, precision {len(named) / count:.2f} and recall {len(set(named)) / len(planted):.2f}"
    )


def run(data: Path, work: Path, configs: Sequence[str]) -> None:
    hour, recordings, dataset = work / "hour.wav", work / "recordings", work / "dataset"
    planted = write_hour(data, hour)
    print(f"{len(planted)} calls of {len({call.label for call in planted})} species in one hour", flush=True)
    if not dataset.exists():
        write_training(data, recordings)
        # The training recordings share their background, which would make one group of them all.
        timed([HYDROBEAM, "build", recordings, "--out", dataset, "--set", "split.link_copies=false"])
    for config in configs:
        model, export = work / config, work / f"{config}-litert"
        if not (model / INFO_FILE).exists():
            timed([HYDROBEAM, "train", dataset, "--out", model, "--config", config])
        print(timed([HYDROBEAM, "export", model, "--out", export, "--overwrite"]).output, flush=True)
        window_seconds = read_model_info(model).front_end.splice.seconds
        ways: dict[str, list[object]] = {
            config: [export],
            f"{config}, int8": [export / INT8_FILE],
            f"{config}, threshold {STRICT_THRESHOLD}": [export, "--threshold", STRICT_THRESHOLD],
        }
        for name, (location, *options) in ways.items():
            lines = timed([HYDROBEAM, "predict", location, hour, "--format", "jsonl", *options]).output.splitlines()
            print(f"{name}: {figures(list(map(json.loads, lines)), planted, window_seconds)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the reference data folder")
    parser.add_argument("--configs", nargs="+", choices=CONFIGS, default=CONFIGS)
    parser.add_argument("--keep", type=Path, help="a folder for the audio and models; those in it are used again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := args.keep or Path(scratch)).mkdir(exist_ok=True)
        run(args.data, work, args.configs)


if __name__ == "__main__":
    main()
