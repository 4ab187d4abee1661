"""Band power to stored values. Arrays are (example, channel, band, frame)."""

import numpy as np
from numpy.typing import NDArray

from hydrobeam.config.front_end import PcenSettings
from hydrobeam.features.arrays import Floats, Halves, kernel, peak_of

FLOOR_DB = 80
SILENCE_POWER = 1e-30
PCEN_EPSILON = 1e-6


@kernel
def apply_floor(power: Floats) -> None:
    """Raise everything to FLOOR_DB under its example's peak, in place."""
    examples = power.reshape(len(power), -1)
    for v in range(len(examples)):
        example = examples[v]
        floor = np.float32(max(float(peak_of(example)) * 10 ** (-FLOOR_DB / 10), SILENCE_POWER))
        for i in range(len(example)):
            example[i] = max(example[i], floor)


def decibels(power: Floats) -> Floats:
    """In place. NumPy vectorises the natural logarithm on more CPUs than log10."""
    np.log(power, out=power)
    power *= np.float32(10 / np.log(10))
    return power


def pcen(power: Floats, settings: PcenSettings, frames_per_second: float) -> Floats:
    """Per-channel energy normalisation. Each band's smoother starts from its mean in this window."""
    frames = settings.time_constant_seconds * frames_per_second
    weight = (np.sqrt(1 + 4 * frames**2) - 1) / (2 * frames**2)
    level = _smooth(power.reshape(-1, power.shape[-1]), np.float32(weight)).reshape(power.shape)
    gained = power * np.exp(-settings.gain * np.log(level + PCEN_EPSILON))
    compressed: Floats = (gained + settings.bias) ** settings.power - settings.bias**settings.power
    return compressed


@kernel
def _smooth(power: Floats, weight: np.float32) -> Floats:
    rows, frames = power.shape
    smooth = np.empty((rows, frames), np.float32)
    for row in range(rows):
        level = np.float32(0)
        for t in range(frames):
            level += power[row, t]
        level /= np.float32(frames)
        for t in range(frames):
            level = (np.float32(1) - weight) * level + weight * power[row, t]
            smooth[row, t] = level
    return smooth


def to_float16(values: Floats) -> Halves:
    """As astype(float16), but saturating. NumPy's own conversion is scalar and cost a tenth of a build."""
    flat = values.ravel()
    bits = np.empty(flat.size, np.uint16)
    _half_bits(bits, flat, flat.view(np.uint32))
    return bits.view(np.float16).reshape(values.shape)


@kernel
def _half_bits(halves: NDArray[np.uint16], values: Floats, bits: NDArray[np.uint32]) -> None:
    for i in range(len(values)):
        magnitude = np.uint32(bits[i] & 0x7FFFFFFF)
        # Move the exponent's bias from 127 to 15, and round the 13 dropped bits to even.
        normal = np.uint32(magnitude - (112 << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13
        subnormal = np.int32(np.rint(min(abs(values[i]), np.float32(1)) * np.float32(2**24)))
        half = subnormal if magnitude < 113 << 23 else np.int32(min(int(normal), 0x7BFF))
        halves[i] = half | ((bits[i] >> 16) & 0x8000)
