"""A recording's events in samples, searchable by position."""

from typing import NamedTuple

import numpy as np

from hydrobeam.catalog.types import Recording, Split
from hydrobeam.splicing.spans import Span


class Mark(NamedTuple):
    span: Span
    label: str | None  # None: something unknown is here
    channel: int | None = None
    group: str | None = None
    split: Split | None = None

    def heard_on(self, channel: int | None) -> bool:
        return channel is None or self.channel in (None, channel)


class Marks:
    def __init__(self, recording: Recording, length: int, sample_rate: int) -> None:
        def span(start_seconds: float, end_seconds: float | None) -> Span:
            start = min(round(start_seconds * sample_rate), length - 1)
            stop = length if end_seconds is None else round(min(end_seconds * sample_rate, length))
            return start, max(stop, start + 1)

        marks = [
            Mark(span(e.start_seconds, e.end_seconds), e.label, e.channel, e.group, e.split) for e in recording.events
        ]
        marks += [Mark(span(*unknown), None) for unknown in recording.unknown_spans]
        self.all = sorted(marks, key=lambda mark: (mark.span, mark.label or "", mark.channel or 0))
        self._starts, self._stops = np.array([mark.span for mark in self.all], np.int64).reshape(-1, 2).T.copy()
        self._reach = np.maximum.accumulate(self._stops)

    def within(self, span: Span) -> list[Mark]:
        """The marks that share a sample with the span."""
        first, last = self._reach.searchsorted(span[0], side="right"), self._starts.searchsorted(span[1])
        return [self.all[index] for index in first + np.flatnonzero(self._stops[first:last] > span[0])]
