"""Headers of WAV and its relatives: RIFX, RF64, BW64 and Wave64. Parsing never seeks, so it suits a pipe."""

import struct
from typing import NamedTuple, Protocol

from hydrobeam.audio.pcm import ByteOrder, PcmEncoding
from hydrobeam.audio.reader import UnreadableAudio, check_limits

WAV_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"BW64", b"riff")
MAX_HEADER_CHUNKS = 10_000
_KEPT_CHUNK_BYTES = 1 << 23
_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_UNKNOWN_SIZES = (0xFFFFFFFF, 0x7FFFFFFF, 2**63 - 1, 2**64 - 1)


class ByteStream(Protocol):
    def read(self, count: int, /) -> bytes:
        """Fewer than `count` bytes only at the end of the stream."""


class ChunkStyle(NamedTuple):
    """How a container frames its chunks."""

    header: struct.Struct
    alignment: int = 2
    counted_header_bytes: int = 0


LITTLE_ENDIAN_CHUNKS = ChunkStyle(struct.Struct("<4sI"))
BIG_ENDIAN_CHUNKS = ChunkStyle(struct.Struct(">4sI"))
_WAVE64_CHUNKS = ChunkStyle(struct.Struct("<4s12xQ"), alignment=8, counted_header_bytes=24)


class PcmHeader(NamedTuple):
    sample_rate: int
    channels: int
    encoding: PcmEncoding | None  # None if the samples are compressed
    data_bytes: int | None  # The header's claim; None if it makes none
    chunk_style: ChunkStyle
    harp_chunk: bytes | None = None


def read_wav_header(stream: ByteStream) -> PcmHeader:
    """Leaves the stream at the first sample."""
    signature = read_header_bytes(stream, 12)[:4]
    if signature not in WAV_SIGNATURES:
        raise UnreadableAudio("not a WAV header")
    byte_order: ByteOrder = ">" if signature == b"RIFX" else "<"
    style = BIG_ENDIAN_CHUNKS if signature == b"RIFX" else LITTLE_ENDIAN_CHUNKS
    if signature == b"riff":
        style = _WAVE64_CHUNKS
        read_header_bytes(stream, 28)
    chunks, data_bytes = read_chunks_before(b"data", stream, style, keep=(b"fmt ", b"ds64", b"harp"))
    if data_bytes == 0xFFFFFFFF and len(chunks.get(b"ds64", b"")) >= 16:
        (data_bytes,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
    sample_rate, channels, encoding = _parse_format(chunks.get(b"fmt ", b""), byte_order)
    claim = (
        None
        if data_bytes + style.counted_header_bytes in _UNKNOWN_SIZES or data_bytes in _UNKNOWN_SIZES
        else data_bytes
    )
    return PcmHeader(sample_rate, channels, encoding, claim, style, chunks.get(b"harp"))


def read_chunks_before(
    last: bytes, stream: ByteStream, style: ChunkStyle, keep: tuple[bytes, ...]
) -> tuple[dict[bytes, bytes], int]:
    """The chunks named in `keep`, and the size of the `last` chunk, at whose content the stream is left."""
    chunks: dict[bytes, bytes] = {}
    carried = b""
    for _ in range(MAX_HEADER_CHUNKS):
        name, size = style.header.unpack(carried + read_header_bytes(stream, style.header.size - len(carried)))
        size = max(size - style.counted_header_bytes, 0)
        if name == last:
            return chunks, size
        if name in keep and size <= _KEPT_CHUNK_BYTES:
            chunks[name] = read_header_bytes(stream, size)
        elif not name.isascii():
            break
        else:
            for done in range(0, size, _KEPT_CHUNK_BYTES):
                read_header_bytes(stream, min(size - done, _KEPT_CHUNK_BYTES))
        padding = read_header_bytes(stream, -size % style.alignment)
        # Some writers leave out the pad byte, and then this is the first letter of the next name.
        carried = padding if style.alignment == 2 and padding.isalpha() else b""
    raise UnreadableAudio("damaged header: the start of the samples cannot be found")


def read_header_bytes(stream: ByteStream, count: int) -> bytes:
    content = stream.read(count) if count else b""
    if len(content) < count:
        raise UnreadableAudio("no samples: the file ends inside its header")
    return content


def _parse_format(chunk: bytes, byte_order: ByteOrder) -> tuple[int, int, PcmEncoding | None]:
    if len(chunk) < 16:
        raise UnreadableAudio("damaged header: no format chunk comes before the samples")
    tag, channels, sample_rate, _, frame_bytes, bits = struct.unpack_from(byte_order + "HHIIHH", chunk)
    check_limits(sample_rate, channels)
    if tag == _EXTENSIBLE and len(chunk) >= 28:
        (tag,) = struct.unpack_from(byte_order + "I", chunk, 24)
    if tag not in (_INTEGER, _FLOAT):
        return sample_rate, channels, None
    # Samples may sit in wider slots than their depth needs, but many writers just get the frame size wrong.
    sample_bytes = (bits + 7) // 8
    if sample_bytes == 3 and frame_bytes == 4 * channels:
        sample_bytes = 4
    encoding = PcmEncoding("f" if tag == _FLOAT else "u" if sample_bytes == 1 else "i", sample_bytes, byte_order)
    if not encoding.is_supported:
        raise UnreadableAudio(f"damaged header: it gives {bits} bits per sample")
    return sample_rate, channels, encoding
