"""From a recording's scored windows, in order, to its events, or its windows' labels, or its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hydrobeam.model_info import ModelInfo
from hydrobeam.prediction.scoring import SCORE_DECIMALS, Scored
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.splicing.spans import Span


class Finding(NamedTuple):
    segments: tuple[int, int]  # of its start and its end
    span: Span  # samples at the model's rate
    label: str
    score: float
    scores: tuple[float, ...] = ()  # of every class, for a window or a file


class Finder:
    """Takes one recording's windows, and gives each finding as soon as it is certain."""

    def __init__(self, info: ModelInfo, settings: PredictSettings) -> None:
        self._info, self._settings = info, settings
        self._thresholds = [settings.thresholds[label] for label in info.classes]
        self._last_start = -1
        self.open: dict[str, Finding] = {}  # events that may yet grow
        self.heard = 0  # windows that were not silent

    def add(self, window: Scored) -> Iterator[Finding]:
        # Windows that moved off a silence may have landed in the same place.
        if window.span[0] > self._last_start:
            self._last_start = window.span[0]
            self.heard += bool(window.scores)
            yield from self._add(window)

    def _add(self, window: Scored) -> Iterator[Finding]:
        raise NotImplementedError

    def finish(self) -> Iterator[Finding]:
        return iter(())

    def _reached(self, scores: Sequence[float]) -> list[tuple[str, float]]:
        """The classes that reach their thresholds, best first."""
        by_class = zip(self._info.classes, scores, self._thresholds, strict=True)
        return sorted(((label, score) for label, score, least in by_class if score >= least), key=lambda hit: -hit[1])

    def _best(self, scores: Sequence[float]) -> tuple[str, float]:
        return self._info.classes[scores.index(max(scores))], max(scores)


class _Windows(Finder):
    def _add(self, window: Scored) -> Iterator[Finding]:
        if window.scores:
            yield Finding((window.segment, window.segment), window.span, *self._best(window.scores), window.scores)


class _WholeFile(Finder):
    def _add(self, window: Scored) -> Iterator[Finding]:
        if window.scores:
            if self.heard == 1:
                self._first, self._totals = window, np.zeros(len(window.scores))
            self._last = window
            self._totals += window.scores
        return iter(())

    def finish(self) -> Iterator[Finding]:
        if self.heard:
            means = tuple((self._totals / self.heard).round(SCORE_DECIMALS).tolist())
            place = (self._first.segment, self._last.segment), (self._first.span[0], self._last.span[1])
            labels = self._reached(means) if self._info.multi_label else [self._best(means)]
            for label, score in labels or [("", max(means))]:
                yield Finding(*place, label, score, means)


class _Events(Finder):
    def _add(self, window: Scored) -> Iterator[Finding]:
        reached = self._reached(window.scores) if window.scores else []
        calls = [hit for hit in reached if hit[0] not in self._settings.ignore]
        hits = dict(calls if self._info.multi_label else calls[:1])
        segments, (start, stop) = (window.segment, window.segment), window.sounding or window.span
        for label, event in list(self.open.items()):
            over = start > event.span[1] if label in hits else window.span[0] >= event.span[1]
            if over or event.segments != segments:
                yield self.open.pop(label)
        longest = (self._settings.max_event_seconds or np.inf) * self._info.front_end.audio.sample_rate
        for label, score in hits.items():
            event = self.open.get(label) or Finding(segments, (start, stop), label, score)
            if stop > event.span[1] and stop - event.span[0] > longest:
                yield self.open.pop(label)
                event = Finding(segments, (event.span[1], stop), label, score)
            span = event.span[0], max(stop, event.span[1])
            self.open[label] = event._replace(span=span, score=max(score, event.score))

    def finish(self) -> Iterator[Finding]:
        while self.open:
            yield self.open.pop(next(iter(self.open)))


def finder_for(info: ModelInfo, settings: PredictSettings) -> Finder:
    return {"event": _Events, "window": _Windows, "file": _WholeFile}[settings.per](info, settings)
