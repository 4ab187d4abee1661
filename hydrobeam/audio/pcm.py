"""Uncompressed sample bytes to floats."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam.audio.reader import Samples

ByteOrder = Literal["<", ">"]
_WIDTHS = {"i": (1, 2, 3, 4, 8), "u": (1,), "f": (4, 8)}


class PcmEncoding(NamedTuple):
    kind: Literal["i", "u", "f"]
    sample_bytes: int
    byte_order: ByteOrder = "<"

    @property
    def is_supported(self) -> bool:
        return self.sample_bytes in _WIDTHS[self.kind]


def decode_pcm(content: bytes, encoding: PcmEncoding, channels: int) -> Samples:
    """Whole interleaved frames as a new (frames, channels) array. Floats may still be non-finite."""
    kind, sample_bytes, byte_order = encoding
    if sample_bytes == 3:
        values = _widen_24_bits(content, byte_order)
    else:
        values = np.frombuffer(content, f"{byte_order}{kind}{sample_bytes}")
    return to_full_scale(values).reshape(-1, channels)


def to_full_scale(values: NDArray[np.generic]) -> Samples:
    """Every lossless format passes through here, so the same samples always give the same floats."""
    if values.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return values.astype(np.float32, order="C")
    samples = values.astype(np.float32, order="C")
    if values.dtype.kind == "u":
        samples -= 128
    samples *= 2.0 ** (1 - 8 * values.itemsize)
    return samples


def _widen_24_bits(content: bytes, byte_order: ByteOrder) -> NDArray[np.int32]:
    """Read overlapping 32-bit words, three bytes apart, and clear the byte that belongs to a neighbour."""
    padded = b"\0" + content if byte_order == "<" else content + b"\0"
    words = np.ndarray((len(content) // 3,), f"{byte_order}i4", padded, strides=(3,)).astype(np.int32)
    words &= -256
    return words
