"""Scores as text for the terminal."""

import json
from collections.abc import Sequence
from typing import Any

from model.metrics import HEADLINE, PER_CLASS
from model.training import Trained

LEVELS = ("window", "recording")
CONFUSIONS_SHOWN = 5


def describe_training(trained: Trained, held_out_scores: dict[str, Any] | None) -> str:
    info, history = trained.info, trained.history
    penalty = history[trained.kept].penalty
    parts = [
        f"Trained the {info.training['network']} model ({info.parameters:,} parameters) on {len(info.classes)} classes "
        f"in {len(info.trained_on.groups):,} groups. "
        + (f"The head's penalty is {penalty:g}." if penalty else f"Kept epoch {trained.kept + 1} of {len(history)}.")
    ]
    if held_out_scores:
        parts += ["On held-out windows, which also chose and calibrated the model:", _headlines(held_out_scores)]
    return "\n\n".join(part for part in [*parts, _bullets(info.notes)] if part)


def print_scores(scores: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(scores, allow_nan=False) if as_json else _describe(scores))


def _describe(scores: dict[str, Any]) -> str:
    recording = scores["recording"]
    title = (
        f"{scores['split']}: {scores['window']['count']:,} windows of {recording['count']:,} recordings in "
        f"{recording['groups']:,} {'unseen ' if scores['unseen'] else ''}groups"
    )
    parts = [title, _headlines(scores), _per_class(recording), _confusions(scores), _bullets(scores["notes"])]
    return "\n\n".join(part for part in parts if part)


def _bullets(notes: Sequence[str]) -> str:
    return "\n".join(f"- {note}" for note in notes)


def _headlines(scores: dict[str, Any]) -> str:
    rows = [["(95% intervals over groups)", "accuracy", "balanced accuracy", "macro-F1"]]
    for level in LEVELS:
        figures = scores[level]
        rows.append([f"per {level}", *(_figure(figures[name], figures["intervals"][name]) for name in HEADLINE)])
        for baseline, guessed in figures["baselines"].items():
            rows.append([f"  {baseline.replace('_', ' ')}", *(_figure(guessed[name]) for name in HEADLINE)])
    misled = scores["recording"]["where_sample_rate_misleads"]
    rows.append(
        [f"  the model, on the {misled['count']:,} that the rate gets wrong", _figure(misled["accuracy"]), "", ""]
    )
    return _aligned(rows)


def _per_class(figures: dict[str, Any]) -> str:
    rows = [["per recording", "count", "groups", "precision", "recall", "F1", "average precision"]]
    for name, of_class in figures["classes"].items():
        cells = [_figure(of_class[key]) for key in (*PER_CLASS, "average_precision")]
        rows.append([name, f"{of_class['count']:,}", f"{of_class['groups']:,}", *cells])
    return _aligned(rows)


def _confusions(scores: dict[str, Any]) -> str:
    classes, matrix = scores["classes"], scores["recording"]["confusion"]
    mistakes = [
        (count, f"  {count:,} {classes[true]} as {classes[predicted]}")
        for true, row in enumerate(matrix)
        for predicted, count in enumerate(row)
        if count and true != predicted
    ]
    if scores["multi_label"] or not mistakes:
        return ""
    commonest = sorted(mistakes, key=lambda mistake: -mistake[0])[:CONFUSIONS_SHOWN]
    return "\n".join(["Commonest mistakes, in recordings:", *(line for _, line in commonest)])


def _figure(value: float | None, interval: Sequence[float] | None = None) -> str:
    text = "-" if value is None else f"{value:.3f}"
    return f"{text} ({interval[0]:.2f}-{interval[1]:.2f})" if interval else text


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
