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
        return _decode_24_bits(content, byte_order).reshape(-1, channels)
    return to_full_scale(np.frombuffer(content, f"{byte_order}{kind}{sample_bytes}")).reshape(-1, channels)


def to_full_scale(values: NDArray[np.generic]) -> Samples:
    """Scales by powers of two, so the same samples give the same floats at any depth that holds them."""
    if values.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return values.astype(np.float32, order="C")
    samples = values.astype(np.float32, order="C")
    samples *= 2.0 ** (1 - 8 * values.itemsize)
    if values.dtype.kind == "u":
        samples -= 1
    return samples


def _decode_24_bits(content: bytes, byte_order: ByteOrder) -> Samples:
    """Reads 32-bit words three bytes apart and shifts out the next sample's byte, all within one array."""
    words = np.empty(len(content) // 3, np.int32)
    if words.size:
        words[:-1] = np.ndarray(words.size - 1, f"{byte_order}i4", content, strides=(3,))
        words[-1:] = np.frombuffer(content[-3:] + b"\0", f"{byte_order}i4")
    if byte_order == "<":
        words <<= 8
    else:
        words &= -256
    samples = words.view(np.float32)
    samples[:] = words
    samples *= 2.0**-31
    return samples
