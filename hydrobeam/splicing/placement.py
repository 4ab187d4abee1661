"""Place splices on a recording's events, and on the background between them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hydrobeam import draws
from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.splicing.marks import Mark, Marks
from hydrobeam.splicing.spans import Span, merge, overlap, subtract, tile
from hydrobeam.splicing.stretches import Stretch, TimeBlocks, Unit, divide, owner_of

# Annotators draw tight boxes, so background keeps this share of a splice away from every call.
BACKGROUND_MARGIN = 0.1
# A call labels a multi-label splice if they share this much of the shorter of the two.
LABEL_OVERLAP = 0.25


class Splice(NamedTuple):
    span: Span
    channel: int | None  # None: the recording's chosen channel
    labels: tuple[str, ...]  # sorted
    unit: Unit


class Placement(NamedTuple):
    splices: list[Splice]
    ambiguous: int  # left out of a single-label build for holding several labels


def place(
    recording: Recording, continuous: Sequence[Span], length: int, settings: BuildSettings, blocks: TimeBlocks
) -> Placement:
    """`continuous` is the usable time of a recording that is `length` samples long."""
    if not continuous:
        return Placement([], 0)
    marks = Marks(recording, length, settings.audio.sample_rate)
    stretches = list(divide(recording, continuous, marks, settings, blocks))
    found = {
        Splice(span, mark.channel, _labels(span, mark, marks, settings), stretch.unit): None
        for stretch in stretches
        for mark in marks.within(stretch.span)
        if mark.label is not None and owner_of(recording, mark.group, mark.split) == stretch.owner
        for span in _spans_for(mark, stretch.span, marks, recording.name, settings)
    }
    splices = [splice for splice in found if settings.labels.multi or len(splice.labels) == 1]
    ambiguous = len(found) - len(splices)
    if recording.annotated and settings.background.label:
        splices += _background(stretches, marks, len(splices), recording.name, settings)
    return Placement(_distinct(splices), ambiguous)


def unused_calls(recording: Recording, splices: Sequence[Splice], sample_rate: int) -> int:
    """How many timed events are in no splice of their label, such as those in a gap between time blocks."""
    calls = [event for event in recording.events if event.end_seconds is not None]
    covered = {label: merge(s.span for s in splices if label in s.labels) for label in {call.label for call in calls}}
    unused = 0
    for call in calls:
        spans, start = covered[call.label], round(call.start_seconds * sample_rate)
        index = bisect_right(spans, start, key=lambda span: span[1])
        unused += index == len(spans) or spans[index][0] > (call.end_seconds or 0) * sample_rate
    return unused


def _distinct(splices: list[Splice]) -> list[Splice]:
    """In order of time. Calls that got the very same splice share it, with the labels of all."""
    merged: dict[tuple[Span, int], Splice] = {}
    for splice in splices:
        earlier = merged.setdefault((splice.span, splice.channel or 0), splice)
        if earlier.labels != splice.labels:
            labels = tuple(sorted({*earlier.labels, *splice.labels}))
            merged[splice.span, splice.channel or 0] = splice._replace(labels=labels)
    return [merged[key] for key in sorted(merged)]


def _spans_for(mark: Mark, stretch: Span, marks: Marks, name: str, settings: BuildSettings) -> list[Span]:
    length = settings.splice_samples
    start, stop = max(mark.span[0], stretch[0]), min(mark.span[1], stretch[1])
    if (start, stop) != stretch and 2 * (stop - start) < min(mark.span[1] - mark.span[0], length):
        return []  # only a scrap of the call is in this stretch
    if stop - start >= length:
        return tile((start, stop), settings)
    if stretch[1] - stretch[0] <= length:
        return tile(stretch, settings)

    # Widen a short call into the audio around it, clear of other labels if there is room.
    earliest, latest = max(stop - length, stretch[0]), min(start, stretch[1] - length)
    others = [
        other.span
        for other in marks.within((earliest, latest + length))
        if other.label != mark.label and other.heard_on(mark.channel)
    ]
    after = max((last for _, last in others if last <= start), default=earliest)
    before = min((first - length for first, _ in others if first >= stop), default=latest)
    if after <= before:
        earliest, latest = after, before
    # Off-centre, as a sliding window will meet it, but away from the edges, which the taper hides.
    position = 0.1 + 0.8 * draws.fraction(settings.seed, "widen", name, start, stop)
    first = earliest + round(position * (latest - earliest))
    return [(first, first + length)]


def _labels(span: Span, mark: Mark, marks: Marks, settings: BuildSettings) -> tuple[str, ...]:
    share = LABEL_OVERLAP if settings.labels.multi else 0
    present = [
        other.label
        for other in marks.within(span)
        if other.heard_on(mark.channel)
        and overlap(span, other.span) >= share * min(span[1] - span[0], other.span[1] - other.span[0])
    ]
    return tuple(sorted({label for label in (mark.label, *present) if label is not None}))


def _background(
    stretches: Sequence[Stretch], marks: Marks, call_splices: int, name: str, settings: BuildSettings
) -> Iterator[Splice]:
    """Draw from the grid of splices that touch no mark on any channel."""
    length, background = settings.splice_samples, settings.background
    labels, margin = (str(background.label),), round(length * BACKGROUND_MARGIN)
    free: list[tuple[Span, Unit]] = []
    for (start, stop), unit, _ in stretches:
        near = marks.within((start - margin, stop + margin))
        spans = subtract((start, stop), ((mark.span[0] - margin, mark.span[1] + margin) for mark in near))
        # A stretch shorter than a splice counts only if it is free from end to end: it is filled like any short clip.
        keep_short = not near and settings.splice.short != "drop"
        free += [(span, unit) for span in spans if keep_short or span[1] - span[0] >= length]
    ends = np.cumsum([0, *(max((stop - start) // length, 1) for (start, stop), _ in free)])
    hours = sum(stop - start for (start, stop), _ in free) / settings.audio.sample_rate / 3600
    wanted = round(max(background.per_recording, background.per_call * call_splices, background.per_hour * hours))
    channels: Sequence[int | None] = sorted({mark.channel for mark in marks.all if mark.channel}) or (None,)
    random = draws.generator(settings.seed, "background", name)
    for index in random.choice(ends[-1], min(wanted, ends[-1]), replace=False):
        which = ends.searchsorted(index, side="right") - 1
        (start, stop), unit = free[which]
        first = start + int(index - ends[which]) * length
        yield Splice((first, min(first + length, stop)), channels[index % len(channels)], labels, unit)
