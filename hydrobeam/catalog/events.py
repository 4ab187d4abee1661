"""Check one recording's rows against its audio, and turn them into events."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hydrobeam.audio import UnreadableAudio, open_audio
from hydrobeam.catalog.finder import Found
from hydrobeam.catalog.merging import with_shared_fields
from hydrobeam.catalog.rows import Row
from hydrobeam.catalog.types import Event, Recording

# A label with no duration marks a call that lies somewhere around it.
POINT_MARGIN_SECONDS = 1.0
# Decoders and rounded times disagree by this much on where a file ends.
END_TOLERANCE_SECONDS = 0.1

Problem = tuple[int, str]  # a line and its cause


class Extent(NamedTuple):
    seconds: float = math.inf
    channels: int = 0
    refusal: str = ""


def measure(location: str) -> Extent:
    try:
        with open_audio(location) as reader:
            return Extent(reader.frames / reader.sample_rate, reader.channels)
    except UnreadableAudio as error:
        return Extent(refusal=str(error))
    except (FileNotFoundError, PermissionError) as error:
        return Extent(refusal=(error.strerror or "no such file").lower())


@lru_cache(maxsize=4096)
def whole_file(label: str, low_hz: float | None = None, high_hz: float | None = None) -> tuple[Event, ...]:
    """The events of a clip. Clips of one class share them, to save memory."""
    return (Event(label, low_hz=low_hz, high_hz=high_hz),)


def needs_audio(rows: Sequence[Row]) -> bool:
    return any(row.end_seconds is not None or row.channel for row in rows)


def recording_from(file: Found, rows: Sequence[Row], extent: Extent, problems: list[Problem]) -> Recording:
    """A recording with its sound rows as events. Faulty rows are added to `problems`."""
    if len(rows) == 1 and (row := rows[0]).end_seconds is None and not (row.fault or row.channel):
        # A manifest of clips is nothing but this case, perhaps a million times.
        described = row.group or "", "recording", row.split, (), row.licence, row.credit, row.source_url, ""
        return Recording._make((*file[:3], whole_file(row.label, row.low_hz, row.high_hz), *described))
    lines: dict[Event, int] = {}
    unknown = []
    first_fault = ""
    for row in rows:
        if fault := row.fault or _fault_of(row, file, extent):
            problems.append((row.line, fault))
            first_fault = first_fault or f"line {row.line}: {fault}"
            unknown += _unknown_span(row, extent)
            continue
        end = row.end_seconds
        if end is not None and end > extent.seconds:
            if end > extent.seconds + END_TOLERANCE_SECONDS:
                problems.append((row.line, f"ends at {end:g} s, so it was cut at the end of {_named(file, extent)}"))
            end = extent.seconds
        channel = row.channel if extent.channels > 1 else None
        event = Event(row.label, row.start_seconds, end, channel, row.low_hz, row.high_hz, row.group, row.split)
        if event in lines:
            problems.append((row.line, f"repeats line {lines[event]}, and counts once"))
        lines.setdefault(event, row.line)

    recording = Recording(file.name, file.location, file.size_bytes, tuple(lines), "", unknown_spans=tuple(unknown))
    if rows and not lines:
        return recording._replace(skip_reason=f"no usable row in its table ({first_fault})")
    if credited := next((row for row in rows if row.licence or row.credit or row.source_url), None):
        recording = recording._replace(licence=credited.licence, credit=credited.credit, source_url=credited.source_url)
    return with_shared_fields(recording)


def _named(file: Found, extent: Extent) -> str:
    return f"{file.name} ({extent.seconds:g} s)"


def _fault_of(row: Row, file: Found, extent: Extent) -> str:
    start, end = row.start_seconds, row.end_seconds
    if row.channel and row.channel > extent.channels:
        return f"names channel {row.channel}, but {file.name} has {extent.channels}"
    if end is None:
        return ""
    if start < 0:
        return f"starts at a negative time, {start:g} s"
    if end < start:
        return f"ends at {end:g} s, before it starts at {start:g} s"
    if start >= extent.seconds:
        return f"starts at {start:g} s, beyond the end of {_named(file, extent)}"
    return f"has no duration: it is a point at {start:g} s" if start == end else ""


def _unknown_span(row: Row, extent: Extent) -> list[tuple[float, float]]:
    start, end = sorted((row.start_seconds, math.inf if row.end_seconds is None else row.end_seconds))
    if start == end:
        start, end = start - POINT_MARGIN_SECONDS, end + POINT_MARGIN_SECONDS
    start, end = max(start, 0.0), min(end, extent.seconds)
    return [(start, end)] if start < end < math.inf else []
