"""Divide a recording into stretches. No splice crosses from one stretch into another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hydrobeam.catalog.types import Recording, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.splicing.marks import Marks
from hydrobeam.splicing.spans import Span, subtract

BLOCKS_PER_RECORDING = 20
SHORTEST_BLOCK_SPLICES = 4
LONGEST_BLOCK_SECONDS = 3600

_BLOCK_TIMES = re.compile(r" \[([\d.]+)-([\d.]+) s\]\Z")


class Block(NamedTuple):
    start_seconds: float
    stop_seconds: float
    group: str


# For a recording that is split by time, the blocks that an earlier build gave it. Otherwise None.
TimeBlocks = Sequence[Block] | None


class Unit(NamedTuple):
    """What is dealt to a split as a whole."""

    group: str
    split: Split | None  # as the user's table names it


class Stretch(NamedTuple):
    span: Span
    unit: Unit
    owner: Unit  # as the table has it, before any change by split.by


def owner_of(recording: Recording, group: str | None, split: Split | None) -> Unit:
    return Unit(group or recording.group, split or recording.split)


def divide(
    recording: Recording, continuous: Sequence[Span], marks: Marks, settings: BuildSettings, blocks: TimeBlocks
) -> Iterator[Stretch]:
    """`continuous` is the usable time: one span, or one for each period of a duty cycle."""
    whole = continuous[0][0], continuous[-1][1]
    first = 0
    for territory, owner in _territories(recording, whole, marks):
        whole_group = recording.name if settings.split.by == "recording" else owner.group
        divided = [(territory, whole_group)]
        if blocks is not None:
            divided = _known_and_new_blocks(recording.name, territory, blocks, marks, settings)
        for block, group in divided:
            while first < len(continuous) and continuous[first][1] <= block[0]:
                first += 1
            for index in range(first, len(continuous)):
                start, stop = continuous[index]
                if start >= block[1]:
                    break
                yield Stretch((max(start, block[0]), min(stop, block[1])), Unit(group, owner.split), owner)


def blocks_among(groups: Iterable[str]) -> list[Block]:
    """Read time blocks back from the names of groups."""
    matches = filter(None, map(_BLOCK_TIMES.search, groups))
    return [Block(float(match[1]), float(match[2]), match.string) for match in matches]


def _territories(recording: Recording, whole: Span, marks: Marks) -> Iterator[tuple[Span, Unit]]:
    """Where rows of one recording name different groups or splits, the border lies half-way between them."""
    start, reach, owner = whole[0], whole[0], None
    for mark in marks.all:
        if mark.label is None:
            continue
        mark_owner = owner_of(recording, mark.group, mark.split)
        if owner not in (None, mark_owner):
            border = min(max((min(reach, mark.span[1]) + mark.span[0]) // 2, start), whole[1])
            if owner and border > start:
                yield (start, border), owner
            start, reach = border, border
        reach, owner = max(reach, mark.span[1]), mark_owner
    if start < whole[1]:
        yield (start, whole[1]), owner or owner_of(recording, None, None)


def _known_and_new_blocks(
    name: str, span: Span, known: Sequence[Block], marks: Marks, settings: BuildSettings
) -> list[tuple[Span, str]]:
    """Known blocks stay where they are, whatever has been annotated since. Each comes with its group."""
    rate = settings.audio.sample_rate
    gap = settings.splice_samples if settings.split.gap_seconds is None else round(settings.split.gap_seconds * rate)
    old = [((round(start * rate), round(stop * rate)), group) for start, stop, group in known]
    free = subtract(span, ((start - gap, stop + gap) for (start, stop), _ in old))
    new = [
        ((start, stop), f"{name} [{start / rate:.3f}-{stop / rate:.3f} s]")
        for part in free
        if not old or part[1] - part[0] >= settings.splice_samples
        for start, stop in _time_blocks(part, gap, marks, settings)
    ]
    clipped = [((max(start, span[0]), min(stop, span[1])), group) for (start, stop), group in old]
    return sorted(block for block in clipped + new if block[0][0] < block[0][1])


def _time_blocks(span: Span, gap: int, marks: Marks, settings: BuildSettings) -> Iterator[Span]:
    """Blocks with a gap between neighbours. A gap moves a little later if that saves a call from falling in it."""
    (start, stop), rate, splice = span, settings.audio.sample_rate, settings.splice_samples
    if settings.split.block_seconds:
        length = max(round(settings.split.block_seconds * rate), splice)
    else:
        share = min((stop - start) // BLOCKS_PER_RECORDING, LONGEST_BLOCK_SECONDS * rate)
        length = max(share // splice, SHORTEST_BLOCK_SPLICES) * splice
    while start + length + gap + splice <= stop:
        search = start + length, min(start + length + gap + length // 2, stop - splice)
        calls = (mark.span for mark in marks.within(search) if mark.span[1] - mark.span[0] < length)
        end = next((first for first, last in subtract(search, calls) if last - first >= gap), search[0])
        yield start, end
        start = end + gap
    yield start, stop
