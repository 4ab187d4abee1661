"""Findings in seconds and clock times, as users get them."""

from datetime import datetime
from typing import NamedTuple

from hydrobeam.features.track import MIX
from hydrobeam.model_info import ModelInfo
from hydrobeam.prediction.clocks import later
from hydrobeam.prediction.findings import Finding
from hydrobeam.prediction.layout import Layout

TIME_DECIMALS = 6


class Detection(NamedTuple):
    start: float  # seconds from the start of the file
    end: float
    label: str
    score: float
    channel: int | None  # counted from 1; None for the mean of all
    start_clock: datetime | None  # in UTC
    end_clock: datetime | None
    scores: dict[str, float]  # of every class, for a window or a file; empty for an event


def describe(finding: Finding, layout: Layout, info: ModelInfo) -> Detection:
    times, clocks = [], []
    for number, position in zip(finding.segments, finding.span, strict=True):
        segment = layout.segments[number]
        begins, ends = segment.start_frame / layout.sample_rate, segment.stop_frame / layout.sample_rate
        seconds = min(max(position / info.front_end.audio.sample_rate, begins), ends)
        times.append(round(seconds, TIME_DECIMALS))
        clocks.append(segment.clock and later(segment.clock, seconds - begins))
    channel = None if layout.channel == MIX else layout.channel
    scores = dict(zip(info.classes, finding.scores, strict=False))
    return Detection(times[0], times[1], finding.label, finding.score, channel, clocks[0], clocks[1], scores)
