"""Scores of predictions, with intervals from resampling whole groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from model.windows import Flags, Floats, Integers, sum_by

RESAMPLES = 1000
INTERVAL_PERCENTILES = (2.5, 97.5)
HEADLINE = ("accuracy", "balanced_accuracy", "macro_f1")
PER_CLASS = ("precision", "recall", "f1")


def decide(scores: Floats, thresholds: Floats | None = None) -> Flags:
    """The best class of each row or, with thresholds, every class that reaches its own."""
    return np.asarray(scores >= thresholds if thresholds is not None else _one_hot(scores))


def _one_hot(scores: Floats) -> Flags:
    return np.asarray(np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True))


def _tallies(truth: Flags, predicted: Flags) -> Flags:
    """For each row: its hits, true labels and predicted labels by class, whether all is right, and 1."""
    right = (truth == predicted).all(axis=1, keepdims=True)
    return np.hstack([truth & predicted, truth, predicted, right, np.ones_like(right)])


def _figures(totals: Floats, never_true: Flags) -> dict[str, Floats]:
    """From rows of summed tallies. A figure that is undefined is NaN."""
    hits, actual, predicted = np.split(totals[:, :-2], 3, axis=1)
    with np.errstate(invalid="ignore"):
        recall, f1 = hits / actual, 2 * hits / (actual + predicted)
        # A class that a resample happens to lack is left out of that resample, not counted as a failure.
        f1[(actual == 0) & ~never_true] = np.nan
        return {
            "accuracy": totals[:, -2] / totals[:, -1],
            "balanced_accuracy": np.nanmean(recall, axis=1),
            "macro_f1": np.nanmean(f1, axis=1),
            "precision": hits / predicted,
            "recall": recall,
            "f1": f1,
        }


def headline(truth: Flags, predicted: Flags, weights: Floats | None = None) -> dict[str, float]:
    """Macro-F1 averages over the classes that are true or predicted somewhere, as scikit-learn's does."""
    totals = (np.ones(len(truth)) if weights is None else weights) @ _tallies(truth, predicted)
    figures = _figures(totals[None], truth.sum(axis=0) == 0)
    return {name: float(figures[name][0]) for name in HEADLINE}


def summarise(
    truth: Flags, predicted: Flags, scores: Floats, groups: Integers, classes: Sequence[str]
) -> dict[str, Any]:
    """Every figure, ready for JSON. `groups` numbers each row's group from 0."""
    by_group, never_true = sum_by(groups, _tallies(truth, predicted)), truth.sum(axis=0) == 0
    group_count, random = len(by_group), np.random.default_rng(0)
    picks = (
        np.bincount(random.integers(group_count, size=group_count), minlength=group_count) for _ in range(RESAMPLES)
    )
    resampled = _figures(np.array([times @ by_group for times in picks]), never_true)
    figures = _figures(by_group.sum(axis=0, keepdims=True), never_true)

    def of_class(index: int) -> dict[str, Any]:
        present = truth[:, index]
        holders = len(np.unique(groups[present]))
        return {
            "count": int(present.sum()),
            "groups": holders,
            **{name: _number(figures[name][0, index]) for name in PER_CLASS},
            "average_precision": float(average_precision_score(present, scores[:, index])) if holders else None,
            "intervals": {name: _interval(resampled[name][:, index], holders) for name in PER_CLASS},
        }

    return {
        "count": len(truth),
        "groups": group_count,
        **{name: float(figures[name][0]) for name in HEADLINE},
        "intervals": {name: _interval(resampled[name], group_count) for name in HEADLINE},
        "classes": {name: of_class(index) for index, name in enumerate(classes)},
        # Rows are true classes and columns predicted ones. With several labels, every pairing counts.
        "confusion": (truth.T.astype(np.float64) @ predicted).astype(int).tolist(),
    }


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _interval(values: Floats, groups: int) -> list[float] | None:
    """One group says nothing about how groups vary."""
    defined = values[~np.isnan(values)]
    return np.percentile(defined, INTERVAL_PERCENTILES).tolist() if groups > 1 and len(defined) else None
