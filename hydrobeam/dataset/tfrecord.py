"""TFRecord framing: each payload is preceded by its length, and each of the two is followed by a checksum."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

import google_crc32c

HEADER_BYTES, CRC_BYTES = 12, 4


def _masked_crc(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def frame(payload: bytes) -> bytes:
    length = struct.pack("<Q", len(payload))
    return b"".join((length, _masked_crc(length), payload, _masked_crc(payload)))


def _length(header: bytes) -> int:
    if _masked_crc(header[:8]) != header[8:]:
        raise ValueError("a record's length does not match its checksum")
    return int.from_bytes(header[:8], "little")


def read_payload(file: BinaryIO) -> bytes | None:
    """The record at the file's position, or None at the end. Damage is a ValueError."""
    if not (header := file.read(HEADER_BYTES)):
        return None
    payload = file.read(_length(header))
    if _masked_crc(payload) != file.read(CRC_BYTES):
        raise ValueError("a record does not match its checksum")
    return payload


def skim(file: BinaryIO, skip_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Each record's position, and its payload but for the first `skip_bytes`. Only lengths are verified."""
    position, header = 0, file.read(HEADER_BYTES)
    while header:
        length = _length(header)
        file.seek(position + HEADER_BYTES + skip_bytes)
        rest = file.read(length - skip_bytes + CRC_BYTES + HEADER_BYTES)
        yield position, rest[: length - skip_bytes]
        position, header = position + HEADER_BYTES + length + CRC_BYTES, rest[length - skip_bytes + CRC_BYTES :]
