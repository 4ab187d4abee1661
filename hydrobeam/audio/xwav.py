"""The `harp` chunk of x.wav files, which says when each raw chunk of a duty-cycled recording began."""

import struct
from datetime import UTC, datetime, timedelta

from hydrobeam.audio.reader import AudioReader, Segment

_DEPLOYMENT = struct.Struct("<36xH18x")
_RAW_CHUNK = struct.Struct("<6BH4xI16x")
_CLOCK_TOLERANCE_SECONDS = 0.002  # Start times are stored in whole milliseconds.


def harp_segments(chunk: bytes, reader: AudioReader, frame_bytes: int) -> tuple[Segment, ...]:
    """Segments that cover all of the reader's frames. A table that does not fit them adds a warning to it."""
    segments: list[Segment] = []
    listed_bytes = 0
    expected = None
    tolerance = timedelta(seconds=max(_CLOCK_TOLERANCE_SECONDS, 1 / reader.sample_rate))
    for clock, size in _raw_chunks(chunk, reader.channels):
        start = listed_bytes // frame_bytes
        listed_bytes += size
        stop = min(listed_bytes // frame_bytes, reader.frames)
        if stop <= start:
            continue
        if clock and expected and abs(clock - expected) <= tolerance:
            segments[-1] = segments[-1]._replace(stop_frame=stop)
        else:
            segments.append(Segment(start, stop, clock))
        expected = clock and clock + timedelta(seconds=(stop - start) / reader.sample_rate)
    listed = listed_bytes // frame_bytes
    if listed != reader.frames:
        reader.warnings.append(
            f"the x.wav timing table lists {listed / reader.sample_rate:.6g} s, "
            f"but the file holds {reader.frames / reader.sample_rate:.6g} s"
        )
    if listed < reader.frames:
        segments.append(Segment(listed, reader.frames))
    return tuple(segments)


def _raw_chunks(chunk: bytes, channels: int) -> list[tuple[datetime | None, int]]:
    if len(chunk) < _DEPLOYMENT.size:
        return []
    (count,) = _DEPLOYMENT.unpack_from(chunk)
    # Version 2, which some writers spell as a digit, adds a float per channel to both kinds of record.
    extra = 4 * channels if chunk[0] in (2, ord("2")) else 0
    offsets = range(_DEPLOYMENT.size + extra, len(chunk) - _RAW_CHUNK.size + 1, _RAW_CHUNK.size + extra)[:count]
    entries = (_RAW_CHUNK.unpack_from(chunk, offset) for offset in offsets)
    return [(_clock(*time), size) for *time, size in entries]


def _clock(year: int, month: int, day: int, hour: int, minute: int, second: int, ticks: int) -> datetime | None:
    try:
        return datetime(2000 + year, month, day, hour, minute, second, tzinfo=UTC) + timedelta(milliseconds=ticks)
    except ValueError:
        return None
