"""What `train` and `evaluate` saved in a model's folder, made ready to draw."""

import json
import posixpath
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam import storage
from hydrobeam.dataset.ledger import SEPARATOR
from hydrobeam.errors import InputError
from hydrobeam.model_info import EVALUATIONS_FOLDER, HISTORY_FILE, SCORES_FILE, WINDOWS_FILE
from hydrobeam.reports.sampling import Place
from hydrobeam.reports.saved import read_table
from hydrobeam.reports.sources import MICROSECONDS

SPLIT_PREFERENCE = ("test", "validation", "held-out", "train")
CURVE_POINTS = 101
MAX_MATRIX_CLASSES = 100


class Mistake(NamedTuple):
    confidence: float
    label: str
    predicted: str
    place: Place
    noise_factor: float


class Curve(NamedTuple):
    recall: NDArray[np.float64]
    precision: NDArray[np.float64]
    chance: float


class Confusion(NamedTuple):
    classes: list[str]
    counts: NDArray[np.int64]  # rows are true classes
    shares: NDArray[np.float64]  # of each true class's windows


@dataclass(frozen=True)
class Evaluation:
    name: str
    folder: str
    scores: dict[str, Any]  # as scores.json holds them

    @property
    def title(self) -> str:
        return f"{self.scores['split']} split of {posixpath.basename(self.scores['dataset'])}"


def read_history(model: str) -> dict[str, list[float]]:
    """The columns that are filled in."""
    rows = list(read_table(storage.join(model, HISTORY_FILE)))
    return {name: [float(row[name]) for row in rows] for name in next(iter(rows), {}) if all(r[name] for r in rows)}


def read_evaluations(model: str) -> list[Evaluation]:
    """The most telling first: on unheard sound, then by split."""
    root, evaluations = storage.join(model, EVALUATIONS_FOLDER), []
    for name in storage.names_in(root) if storage.exists(root) else ():
        if storage.exists(location := storage.join(root, name, SCORES_FILE)):
            try:
                scores = json.loads(storage.read_bytes(location))
                rank = not scores["unseen"], SPLIT_PREFERENCE.index(scores["split"]), name
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{location} is damaged ({error}). Run `hydrobeam evaluate` again") from None
            evaluations.append((rank, Evaluation(name, storage.join(root, name), scores)))
    return [evaluation for _, evaluation in sorted(evaluations)]


def confusion(evaluation: Evaluation) -> Confusion:
    """Of very many classes, those that take part in the most mistakes."""
    classes, window = evaluation.scores["classes"], evaluation.scores["window"]
    counts = np.array(window["confusion"], np.int64)
    shares = counts / np.array([max(window["classes"][name]["count"], 1) for name in classes])[:, None]
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:MAX_MATRIX_CLASSES])
    return Confusion([classes[index] for index in kept], counts[np.ix_(kept, kept)], shares[np.ix_(kept, kept)])


def worst_pairs(matrix: Confusion, count: int) -> list[tuple[str, str, int, float]]:
    """True class, predicted class, windows and share."""
    wrong = matrix.counts * ~np.eye(len(matrix.classes), dtype=bool)
    cells = (divmod(int(flat), len(wrong)) for flat in np.argsort(-wrong, axis=None, kind="stable")[:count])
    return [
        (matrix.classes[row], matrix.classes[column], int(wrong[row, column]), float(matrix.shares[row, column]))
        for row, column in cells
        if wrong[row, column]
    ]


def precision_recall(truth: NDArray[np.bool_], scores: NDArray[np.floating]) -> Curve:
    """At even steps of recall, the precision at the highest threshold that reaches it."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # equal scores share a threshold
    hits = np.cumsum(truth[order])[ends]
    recall = np.linspace(0, 1, CURVE_POINTS)
    reached = np.searchsorted(hits, np.maximum(recall * hits[-1] - 1e-9, 0.5))
    return Curve(recall, (hits / (ends + 1))[reached], float(truth.mean()))


def read_windows(evaluation: Evaluation) -> tuple[dict[str, Curve], list[Mistake]]:
    """Each class's curve, and every mistake, the most confident first."""
    classes = evaluation.scores["classes"]
    numbers, columns = {name: number for number, name in enumerate(classes)}, [f"score:{name}" for name in classes]

    def flags(names: str) -> NDArray[np.bool_]:
        result = np.zeros(len(classes), bool)
        result[[numbers[name] for name in ([names] if names in numbers else names.split(SEPARATOR)) if name]] = True
        return result

    truths, scores, mistakes = [], [], []
    try:
        for row in read_table(location := storage.join(evaluation.folder, WINDOWS_FILE)):
            truths.append(truth := flags(row["label"]))
            scores.append(score := np.array([row[column] for column in columns], np.float32))
            if row["label"] != row["predicted"]:
                predicted = flags(row["predicted"])
                # With several labels, a confident miss is as bad as a confident false alarm.
                missed = (1 - score) * (truth & ~predicted) * evaluation.scores["multi_label"]
                confidence = float(np.maximum(score * (predicted & ~truth), missed).max())
                times = (round(float(row[f"{name}_seconds"]) * MICROSECONDS) for name in ("offset", "duration"))
                place = Place(row["recording"], int(row["channel"]), *times)
                mistakes.append(Mistake(confidence, row["label"], row["predicted"], place, float(row["noise_factor"])))
    except (ValueError, KeyError) as error:
        raise InputError(f"{location} is damaged ({error}). Run `hydrobeam evaluate` again") from None
    by_class = zip(classes, np.array(truths).T, np.array(scores).T, strict=True)
    curves = {name: precision_recall(truth, score) for name, truth, score in by_class if truth.any()}
    return curves, sorted(mistakes, reverse=True)


def telling(mistakes: list[Mistake], count: int) -> list[Mistake]:
    """The most confident, but each recording gives one before any gives two."""
    given: Counter[str] = Counter()
    turns = []
    for mistake in mistakes:
        given[mistake.place.recording] += 1
        turns.append((given[mistake.place.recording], mistake))
    return sorted((mistake for _, mistake in sorted(turns, key=lambda turn: turn[0])[:count]), reverse=True)
