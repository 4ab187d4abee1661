"""The pages of an Ogg file (RFC 3533), and the packets on them."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from hydrobeam.audio.stored_file import StoredFile

_HEADER = struct.Struct("<4sxBqIIIB")
_MAX_PAGE_BYTES = _HEADER.size + 255 + 255 * 255
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_CONTINUED, _FIRST, _LAST = 1, 2, 4
_SEARCH_BYTES = 1 << 22
_MAX_PACKET_BYTES = 1 << 26


class Page(NamedTuple):
    offset: int
    end: int
    flags: int
    stop_frame: int  # The granule position: where the last packet to finish here stops, or -1 if none does.
    serial: int
    number: int
    lacing: bytes
    body: bytes

    @property
    def begins_stream(self) -> bool:
        return bool(self.flags & _FIRST)

    @property
    def ends_stream(self) -> bool:
        return bool(self.flags & _LAST)


def intact_pages(file: StoredFile, start: int, stop: int) -> Iterator[Page]:
    """The pages that begin within a range of bytes and whose checksums hold."""
    span = 1 << 14
    while start < stop:
        span = min(span, stop - start)
        content = file.read(start, span + _MAX_PAGE_BYTES)
        position = 0
        while (found := content.find(b"OggS\0", position, span + 4)) >= 0:
            page = _parse_page(content, found, start)
            position = page.end - start if page else found + 1
            if page:
                yield page
        start += max(span, position)
        span = min(span * 4, 1 << 20)


def stream_beginnings(file: StoredFile) -> Iterator[Page]:
    for start in range(0, file.size, _SEARCH_BYTES):
        content = file.read(start, _SEARCH_BYTES + _MAX_PAGE_BYTES)
        found = -1
        while (found := content.find(b"OggS\0\2", found + 1, _SEARCH_BYTES + 5)) >= 0:
            if page := _parse_page(content, found, start):
                yield page


def _parse_page(content: bytes, at: int, content_offset: int) -> Page | None:
    if at + _HEADER.size > len(content):
        return None
    _, flags, granule, serial, number, _, segments = _HEADER.unpack_from(content, at)
    body_at = at + _HEADER.size + segments
    lacing = content[at + _HEADER.size : body_at]
    end = body_at + sum(lacing)
    if end > len(content) or checksum(content[at:end]) != content[at + 22 : at + 26]:
        return None
    return Page(content_offset + at, content_offset + end, flags, granule, serial, number, lacing, content[body_at:end])


def checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with every bit order reversed, and without its inversions."""
    mirrored = (page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS)
    return (zlib.crc32(mirrored, 0xFFFFFFFF) ^ 0xFFFFFFFF).to_bytes(4).translate(_REVERSED_BITS)


def packets_by_page(pages: Iterator[Page]) -> Iterator[tuple[Page, list[bytes], bool]]:
    """Each page of one stream, the whole packets that finish on it, and whether it directly follows the last."""
    partial: bytes | None = None
    previous = None
    for page in pages:
        follows = previous == page.number - 1
        previous = page.number
        if not page.flags & _CONTINUED:
            partial = b""
        elif not follows:
            partial = None
        packets = []
        start = position = 0
        for size in page.lacing:
            position += size
            if size < 255:
                if partial is not None:
                    packets.append(partial + page.body[start:position])
                partial, start = b"", position
        if partial is not None:
            partial = partial + page.body[start:] if len(partial) < _MAX_PACKET_BYTES else None
        yield page, packets, follows
