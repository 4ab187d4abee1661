"""Windows with a model's scores for them, and everything that is worked out from those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hydrobeam.model_info import ModelInfo
from model.baselines import guess_by_sample_rate
from model.metrics import decide, headline, summarise
from model.windows import Flags, Floats, Integers, Windows, first_rows, numbered, sum_by

LABEL_SEPARATOR = "; "
WINDOW_COLUMNS = ("recording", "channel", "offset_seconds", "duration_seconds", "group", "noise_factor")


@dataclass(frozen=True)
class Scored:
    classes: list[str]
    windows: Windows  # its labels follow `classes`
    scores: Floats
    thresholds: Floats | None  # for each score, where there can be several labels
    rate_guesses: Integers

    @classmethod
    def by(cls, model: ModelInfo, windows: Windows, labels: Sequence[str], scores: Floats, classes: list[str]) -> Self:
        """Match by name: the windows' `labels` and the model's classes are both laid out as `classes`."""
        thresholds = None
        if model.multi_label:
            thresholds = np.broadcast_to(
                [model.thresholds.get(name, np.inf) for name in classes], (len(scores), len(classes))
            )
        windows = replace(windows, labels=_laid_out(windows.labels, labels, classes))
        guessed = guess_by_sample_rate(model.class_by_sample_rate, windows.native_sample_rate, classes)
        return cls(classes, windows, _laid_out(scores, model.classes, classes), thresholds, guessed)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        thresholds = [part.thresholds for part in parts if part.thresholds is not None]
        return cls(
            parts[0].classes,
            Windows.join([part.windows for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate(thresholds) if thresholds else None,
            np.concatenate([part.rate_guesses for part in parts]),
        )

    @property
    def predicted(self) -> Flags:
        return decide(self.scores, self.thresholds)

    def _take(self, rows: Integers) -> Self:
        thresholds = None if self.thresholds is None else self.thresholds[rows]
        return type(self)(self.classes, self.windows[rows], self.scores[rows], thresholds, self.rate_guesses[rows])

    def in_order(self) -> Self:
        windows = self.windows
        return self._take(np.lexsort((windows.offset_microseconds, windows.channel, windows.recording)))

    def by_recording(self) -> Self:
        """The mean over a recording's windows: one mean for each of its labels, or groups, if it has several."""
        windows = self.windows
        recordings = numbered(windows.recording, windows.group, *windows.labels.T)
        means = sum_by(recordings, self.scores) / np.bincount(recordings)[:, None]
        return replace(self._take(first_rows(recordings)), scores=means)

    def figures(self) -> dict[str, Any]:
        truth, predicted = self.windows.labels, self.predicted
        figures = summarise(truth, predicted, self.scores, numbered(self.windows.group), self.classes)
        # The majority is that of these very rows: the best that one constant answer could do.
        guesses = {
            "majority_class": np.full(len(truth), truth.sum(axis=0).argmax()),
            "sample_rate_only": self.rate_guesses,
        }
        guessed = {name: np.arange(len(self.classes)) == guess[:, None] for name, guess in guesses.items()}
        figures["baselines"] = {name: headline(truth, guess) for name, guess in guessed.items()}
        misled = ~(guessed["sample_rate_only"] & truth).any(axis=1)
        accuracy = headline(truth[misled], predicted[misled])["accuracy"] if misled.any() else None
        figures["where_sample_rate_misleads"] = {"count": int(misled.sum()), "accuracy": accuracy}
        return figures

    def predictions(self) -> list[dict[str, Any]]:
        columns = zip(self.windows.recording, self.windows.group, self._names(), self.scores.max(axis=1), strict=True)
        return [{"path": path, **names, "score": float(score), "group": group} for path, group, names, score in columns]

    def _names(self) -> Iterator[dict[str, str]]:
        names = np.array(self.classes, object)
        for truth, predicted in zip(self.windows.labels, self.predicted, strict=True):
            yield {"label": LABEL_SEPARATOR.join(names[truth]), "predicted": LABEL_SEPARATOR.join(names[predicted])}

    def table(self) -> tuple[list[str], Iterator[dict[str, Any]]]:
        """The columns and rows of windows.csv."""
        windows = self.windows
        columns = [*WINDOW_COLUMNS, "label", "predicted", *(f"score:{name}" for name in self.classes)]
        seconds = (windows.offset_microseconds / 1e6, windows.duration_microseconds / 1e6)
        places = zip(windows.recording, windows.channel, *seconds, windows.group, windows.noise_factor, strict=True)
        rows = (
            dict(zip(columns, (*place, *names.values(), *scores.astype(np.float32)), strict=True))
            for place, names, scores in zip(places, self._names(), self.scores, strict=True)
        )
        return columns, rows


def _laid_out(values: Any, names: Sequence[str], classes: list[str]) -> Any:
    result = np.zeros((len(values), len(classes)), values.dtype)
    for column, name in enumerate(names):
        if name in classes:
            result[:, classes.index(name)] = values[:, column]
    return result
