"""The layout of a FLAC file (RFC 9639): its metadata, and where its intact frames lie."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hydrobeam.audio.reader import UnreadableAudio
from hydrobeam.audio.stored_file import StoredFile

_STREAM_INFO_BYTES = 34
_APPLICATION = 2
_MAX_METADATA_BLOCKS = 10_000
_MAX_HEADER_BYTES = 16
_SYNC = re.compile(rb"\xff[\xf8\xf9]")
_TAGS = re.compile(rb"TAG|APETAGEX|ID3|fLaC")
_BLOCK_FRAMES = (0, 192, 576, 1152, 2304, 4608, 0, 0, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768)
_BITS = (0, 8, 12, None, 16, 20, 24, 32)


class FlacFrame(NamedTuple):
    offset: int
    end: int
    start_frame: int
    stop_frame: int


class FlacLayout:
    def __init__(self, file: StoredFile, offset: int) -> None:
        self._file = file
        self._info = file.read(offset + 8, _STREAM_INFO_BYTES)
        if len(self._info) < _STREAM_INFO_BYTES:
            raise UnreadableAudio("no samples: the file ends inside its header")
        self.block_frames = int.from_bytes(self._info[2:4])
        packed = int.from_bytes(self._info[10:18])
        self.sample_rate = packed >> 44
        self.channels = (packed >> 41 & 7) + 1
        self.bits = (packed >> 36 & 31) + 1
        self.promised_frames = packed & (1 << 36) - 1  # 0 if the encoder could not go back to write it.
        self.max_frame_bytes = self.block_frames * self.channels * (self.bits + 1) // 8 + 64
        self.max_frame_bytes = max(self.max_frame_bytes, min(int.from_bytes(self._info[7:10]), 1 << 21))
        self.harp_chunk: bytes | None = None
        self.audio_offset = self._read_metadata(offset + 4)

    def _read_metadata(self, offset: int) -> int:
        for _ in range(_MAX_METADATA_BLOCKS):
            block = self._file.read(offset, 16)
            size = int.from_bytes(block[1:4])
            if len(block) < 4 or block[0] == 0xFF or offset + 4 + size > self._file.size:
                break
            if block[0] & 0x7F == _APPLICATION and block[4:12] == b"riffharp":
                self.harp_chunk = self._file.read(offset + 16, size - 12)
            offset += 4 + size
            if block[0] & 0x80:
                break
        return offset

    def header_for(self, frames: int) -> bytes:
        """What to put before a run of frames to make it a FLAC file of that length."""
        packed = int.from_bytes(self._info[10:18]) >> 36 << 36 | frames
        return b"fLaC\x80\0\0\x22" + self._info[:4] + bytes(6) + packed.to_bytes(8) + bytes(16)

    def intact_frames(self, start: int, stop: int) -> Iterator[FlacFrame]:
        """The frames that begin within a range of bytes and whose checksums hold."""
        span = self.max_frame_bytes
        while start < stop:
            span = min(span, stop - start)
            content = self._file.read(start, span + self.max_frame_bytes + _MAX_HEADER_BYTES)
            position = 0
            while (sync := _SYNC.search(content, position, span + 1)) is not None:
                position = sync.start() + 1
                times = self._parse_header(content, sync.start())
                if times and (end := self._find_end(content, sync.start())):
                    yield FlacFrame(start + sync.start(), start + end, *times)
                    position = end
            start += max(span, position)
            span = min(span * 4, 1 << 21)

    def _parse_header(self, content: bytes, at: int) -> tuple[int, int] | None:
        header = content[at : at + _MAX_HEADER_BYTES].ljust(_MAX_HEADER_BYTES, b"\0")
        size_code, rate_code, channel_code = header[2] >> 4, header[2] & 15, header[3] >> 4
        channels = channel_code + 1 if channel_code < 8 else 2
        if not size_code or channels != self.channels or _BITS[header[3] >> 1 & 7] not in (0, self.bits):
            return None
        # The frame's number is coded as UTF-8 codes a character.
        leading_ones = 8 - (header[4] ^ 0xFF).bit_length()
        if leading_ones in (1, 8):
            return None
        number, position = header[4] & 0x7F >> leading_ones, 4 + max(leading_ones, 1)
        for byte in header[5:position]:
            number = number << 6 | byte & 0x3F
        frames = _BLOCK_FRAMES[size_code]
        if not frames:
            frames = int.from_bytes(header[position : position + size_code - 5]) + 1
            position += size_code - 5
        position += {12: 1, 13: 2, 14: 2}.get(rate_code, 0)
        if frames > self.block_frames or not _header_checksum_holds(header[: position + 1]):
            return None
        counts_samples = header[1] & 1
        start = number if counts_samples else number * self.block_frames
        return start, start + frames

    def _find_end(self, content: bytes, at: int) -> int | None:
        """A frame does not state its size. It ends where its checksum holds and something else can begin."""
        limit = min(at + self.max_frame_bytes, len(content))
        for sync in _SYNC.finditer(content, at + 8, limit + 2):
            if self._parse_header(content, sync.start()) and _frame_checksum_holds(content[at : sync.start()]):
                return sync.start()
        if _frame_checksum_holds(content[at:limit]):
            return limit
        for tag in _TAGS.finditer(content, at + 8, limit + 8):
            if _frame_checksum_holds(content[at : tag.start()]):
                return tag.start()
        return None


def _header_checksum_holds(header: bytes) -> bool:
    remainder = int.from_bytes(header)
    while (excess := remainder.bit_length() - 9) >= 0:
        remainder ^= 0x107 << excess
    return remainder == 0


def _frame_checksum_holds(frame: bytes) -> bool:
    """FLAC's CRC-16 polynomial is (x + 1)(x^15 + x + 1), and an intact frame is a multiple of both factors.

    For k a power of two, x^15k equals x^k + 1 modulo the second, which folds a frame in a few big-integer steps.
    """
    remainder = int.from_bytes(frame)
    if remainder.bit_count() % 2:
        return False
    while multiples := (remainder.bit_length() - 1) // 15 if remainder else 0:
        k = 1 << multiples.bit_length() - 1
        high = remainder >> 15 * k
        remainder ^= high << 15 * k ^ high << k ^ high
    return remainder == 0
