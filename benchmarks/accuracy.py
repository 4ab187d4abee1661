"""Score build, train and evaluate on the fixed folds of the Watkins cuts, pooled per recording."""

import argparse
import contextlib
import csv
import io
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hydrobeam import cli
from hydrobeam.spreadsheet import write_csv
from model.metrics import summarise
from model.windows import numbered

Row = dict[str, str]
Scores = dict[str, Any]


def hydrobeam(*words: object) -> str:
    """In this process, so that TensorFlow is imported once."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if status := cli.main(list(map(str, words))):
            raise SystemExit(status)
    return output.getvalue()


def build_train_evaluate(sources: Sequence[Path], options: Sequence[str]) -> Scores:
    with tempfile.TemporaryDirectory() as scratch:
        dataset, model = Path(scratch, "dataset"), Path(scratch, "model")
        hydrobeam("build", *sources, "--out", dataset, *options)
        hydrobeam("train", dataset, "--out", model, *options)
        return dict(json.loads(hydrobeam("evaluate", model, dataset, "--json")))


def with_interval(figures: Scores, name: str) -> str:
    interval = figures["intervals"][name]
    return f"{figures[name]:.3f}" + (f" ({interval[0]:.2f}-{interval[1]:.2f})" if interval else "")


def score_fold(rows: list[Row], audio: Path, by: str, fold: str, options: Sequence[str]) -> Scores:
    """The fold is the test split, and `build` draws validation from the others."""
    manifest = [
        {
            "path": str(audio / row["path"]),
            "label": row["label"],
            "group": row["tape" if by == "tape" else "path"],
            "split": "test" if row[f"{by}_fold"] == fold else "train",
        }
        for row in rows
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_csv(f"{scratch}/manifest.csv", list(manifest[0]), manifest)
        return build_train_evaluate([Path(scratch, "manifest.csv")], options)


def report(rows: list[Row], folds: list[Scores]) -> None:
    """Intervals resample tapes. A recording that got no prediction counts as an error."""
    predicted = {Path(one["path"]).name: one["predicted"] for scores in folds for one in scores["predictions"]}
    classes = sorted({row["label"] for row in rows})
    truth = np.array([[row["label"] == name for name in classes] for row in rows])
    guesses = np.array([[predicted.get(Path(row["path"]).name) == name for name in classes] for row in rows])
    figures = summarise(truth, guesses, guesses * 1.0, numbered(np.array([row["tape"] for row in rows])), classes)
    misled = [scores["recording"]["where_sample_rate_misleads"] for scores in folds]
    misled_count = sum(part["count"] for part in misled)
    misled_right = sum(part["count"] * (part["accuracy"] or 0) for part in misled)
    print(
        f"  {len(predicted)} of {len(rows)} recordings scored: accuracy {with_interval(figures, 'accuracy')}, "
        f"macro-F1 {with_interval(figures, 'macro_f1')}\n"
        f"  right on {misled_right:.0f} of the {misled_count} that the sample rate alone gets wrong\n"
        "  F1: " + ", ".join(f"{name} {of_class['f1']:.2f}" for name, of_class in figures["classes"].items()),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `build` and `train`.")
    parser.add_argument("data", type=Path, help="the folder with watkins/ and watkins_folds.csv")
    parser.add_argument("--by", nargs="+", choices=("tape", "clip"), default=["tape", "clip"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args, passed_on = parser.parse_known_args()
    with open(args.data / "watkins_folds.csv", newline="") as file:
        all_rows = list(csv.DictReader(file))
    for by in args.by:
        rows = [row for row in all_rows if row[f"{by}_fold"]]
        for seed in args.seeds:
            print(f"By {by}{' (leaky: tapes are on both sides)' if by == 'clip' else ''}, seed {seed}", flush=True)
            options = [*passed_on, f"--set=seed={seed}", f"--set=train.seed={seed}"]
            folds = sorted({row[f"{by}_fold"] for row in rows})
            report(rows, [score_fold(rows, args.data.resolve() / "watkins", by, fold, options) for fold in folds])


if __name__ == "__main__":
    main()
