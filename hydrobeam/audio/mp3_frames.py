"""Finding the frames of MPEG audio, layers II and III, and the tags around them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hydrobeam.audio.stored_file import StoredFile

_SYNC = re.compile(rb"\xff(?=[\xe2-\xe5\xf2-\xf5\xfa-\xfd][\x10-\xef])|ID3[\x02-\x04]\x00")
_MPEG1_LAYER2_KBPS = (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384)
_MPEG1_LAYER3_KBPS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG2_KBPS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_RATE_DIVISORS = {3: 1, 2: 2, 0: 4}
_WINDOW_BYTES = 1 << 20
_LOOKAHEAD_BYTES = 1 << 15
_RUN_TO_RESUME = 3
_RUN_TO_RECOGNISE = 8


class FrameKind(NamedTuple):
    layer: int
    sample_rate: int
    frames: int


@cache
def _headers() -> dict[bytes, tuple[int, FrameKind]]:
    """The size and kind of a frame, by its first three bytes."""
    headers = {}
    for second in range(0xE0, 0x100):
        divisor, layer = _RATE_DIVISORS.get(second >> 3 & 3), 4 - (second >> 1 & 3)
        if divisor is None or layer not in (2, 3):
            continue
        bit_rates = _MPEG2_KBPS if divisor > 1 else _MPEG1_LAYER3_KBPS if layer == 3 else _MPEG1_LAYER2_KBPS
        for rate_code, rate in enumerate((44_100, 48_000, 32_000)):
            kind = FrameKind(layer, rate // divisor, 576 if layer == 3 and divisor > 1 else 1152)
            for bit_rate_code, kbps in enumerate(bit_rates, 1):
                for flags in range(4):
                    size = kind.frames * kbps * 125 // kind.sample_rate + (flags >> 1)
                    headers[bytes((0xFF, second, bit_rate_code << 4 | rate_code << 2 | flags))] = size, kind
    return headers


def id3_size(head: bytes) -> int:
    """The size of the ID3v2 tag that these bytes begin, or 0."""
    if len(head) < 10 or not head.startswith(b"ID3") or not head[6:10].isascii():
        return 0
    footer = 10 if head[5] & 0x10 else 0
    return 10 + (head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]) + footer


def begins_with_frames(file: StoredFile, offset: int) -> bool:
    return _is_run(file.read(offset, _LOOKAHEAD_BYTES), 0, _RUN_TO_RESUME)


def holds_frames(file: StoredFile, offset: int) -> bool:
    """Whether frames follow some junk, as in a capture of a broadcast."""
    content = file.read(offset, _WINDOW_BYTES)
    starts = (sync.start() for sync in _SYNC.finditer(content, 0, max(len(content) - 2048, 0)))
    return any(_is_run(content, start, _RUN_TO_RECOGNISE) for start in starts)


def _is_run(content: bytes, position: int, length: int) -> bool:
    """One header may be chance. Several alike, end to end, are not; nor are fewer that end the file."""
    kinds: set[FrameKind] = set()
    for _ in range(length):
        header = _headers().get(content[position : position + 3])
        if header is None:
            return len(kinds) == 1 and position == len(content)
        position += header[0]
        kinds.add(header[1])
    return len(kinds) == 1


def walk_frames(file: StoredFile) -> Iterator[tuple[int, int, FrameKind, bytes]]:
    """The offset, size, kind and first 40 bytes of every whole frame."""
    headers = _headers()
    offset, kind = 0, None
    while offset < file.size:
        content = file.read(offset, _WINDOW_BYTES + _LOOKAHEAD_BYTES)
        position, stop = 0, min(len(content), _WINDOW_BYTES)
        while position < stop:
            header = headers.get(content[position : position + 3])
            if header and (header[1] == kind or _is_run(content, position, _RUN_TO_RESUME)):
                size, kind = header
                if position + size <= len(content):
                    yield offset + position, size, kind, content[position : position + 40]
                position += size
                continue
            kind = None
            tag_size = id3_size(content[position : position + 10])
            if tag_size and offset + position + tag_size <= file.size:
                position += tag_size
            else:
                sync = _SYNC.search(content, position + 1)
                position = sync.start() if sync else stop
        offset += position
