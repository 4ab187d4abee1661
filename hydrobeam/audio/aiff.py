"""Headers of AIFF and AIFF-C."""

import struct

from hydrobeam.audio.pcm import PcmEncoding
from hydrobeam.audio.reader import check_limits
from hydrobeam.audio.wav import BIG_ENDIAN_CHUNKS, ByteStream, PcmHeader, read_chunks_before, read_header_bytes

_COMMON = struct.Struct(">H4xHHQ")


def read_aiff_header(stream: ByteStream) -> PcmHeader | None:
    """Leaves the stream at the first sample. None if the format is described only after the samples."""
    is_aifc = read_header_bytes(stream, 12).endswith(b"AIFC")
    chunks, size = read_chunks_before(b"SSND", stream, BIG_ENDIAN_CHUNKS, keep=(b"COMM",))
    common = chunks.get(b"COMM", b"")
    if len(common) < _COMMON.size:
        return None
    channels, bits, exponent, mantissa = _COMMON.unpack_from(common)
    sample_rate = round(mantissa * 2.0 ** min(exponent - 16383 - 63, 0))  # An 80-bit float.
    check_limits(sample_rate, channels)
    (padding,) = struct.unpack(">I4x", read_header_bytes(stream, 8))
    read_header_bytes(stream, padding)
    encoding = _encoding(common[18:22].lower() if is_aifc else b"none", (bits + 7) // 8)
    return PcmHeader(sample_rate, channels, encoding, max(size - 8 - padding, 0), BIG_ENDIAN_CHUNKS)


def _encoding(compression: bytes, sample_bytes: int) -> PcmEncoding | None:
    encoding = {
        b"none": PcmEncoding("i", sample_bytes, ">"),
        b"twos": PcmEncoding("i", sample_bytes, ">"),
        b"sowt": PcmEncoding("i", sample_bytes, "<"),
        b"in24": PcmEncoding("i", 3, ">"),
        b"in32": PcmEncoding("i", 4, ">"),
        b"42ni": PcmEncoding("i", 3, "<"),
        b"42n1": PcmEncoding("i", 3, "<"),
        b"23ni": PcmEncoding("i", 4, "<"),
        b"raw ": PcmEncoding("u", sample_bytes),
        b"fl32": PcmEncoding("f", 4, ">"),
        b"fl64": PcmEncoding("f", 8, ">"),
    }.get(compression)
    return encoding if encoding and encoding.is_supported else None
