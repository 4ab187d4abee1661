"""Coloured noise, and the bank of noise spectra from which every splice takes a stretch."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam.features.arrays import Floats, Integers, aligned, peak_of
from hydrobeam.features.filter_bank import Layout
from hydrobeam.features.lanes import LANES
from hydrobeam.features.spectrum import frames_in, stft

POWER_EXPONENTS = {"white": 0, "pink": -1, "brown": -2, "blue": 1, "violet": 2}
SLOPE_FLOOR_HZ = 10.0
# Grey is flat in the middle and falls 12 dB an octave beyond these shares of the Nyquist frequency.
GREY_CORNERS = (0.01, 0.25)


def _power_density(colour: str, hz: NDArray[np.floating], nyquist_hz: float) -> NDArray[np.floating]:
    if colour == "grey":
        low_hz, high_hz = (corner * nyquist_hz for corner in GREY_CORNERS)
        return np.asarray(hz**4 / (hz**4 + low_hz**4) / (1 + (hz / high_hz) ** 4))
    # Flat below the floor, or brown noise would spend its whole peak on drift that no band shows.
    return np.where(hz > 0, np.maximum(hz, SLOPE_FLOOR_HZ) ** POWER_EXPONENTS[colour], 0)


def coloured_noise(colour: str, samples: int, sample_rate: int, random: np.random.Generator) -> Floats:
    """Gaussian noise with a peak of 1."""
    length = 1 << (samples - 1).bit_length()
    hz = np.fft.rfftfreq(length, 1 / sample_rate)
    spectrum = random.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    spectrum *= np.sqrt(_power_density(colour, hz, sample_rate / 2)).astype(np.float32)
    noise = np.fft.irfft(spectrum)[:samples]
    return np.asarray(noise / np.abs(noise).max(), np.float32)


class Noise(NamedTuple):
    samples: Floats
    offsets: Integers  # the frames at which a stretch may start


class NoiseBank:
    """One long noise per colour, transformed once."""

    def __init__(self, noises: Sequence[Noise], layout: Layout, splice_samples: int) -> None:
        self.noises = noises
        self._hop, self._splice_samples = layout.hop_samples, splice_samples
        window = layout.window_samples
        # A tile to spare after each colour, since a stretch may start anywhere within one.
        counts = [frames_in(len(noise.samples), window, self._hop) // LANES + 2 for noise in noises]
        self.first_frames = list(accumulate((count * LANES for count in counts), initial=0))
        self.tiles = aligned((sum(counts), window // 2 + 1, 2, LANES))
        for noise, first, count in zip(noises, self.first_frames, counts, strict=False):
            self.tiles[first // LANES :][:count] = stft(noise.samples, window, self._hop, count * LANES)
        self._peaks: dict[tuple[int, int], float] = {}

    def offset(self, colour: int, random_number: int) -> int:
        offsets = self.noises[colour].offsets
        return int(offsets[random_number % len(offsets)])

    def stretch(self, colour: int, offset: int) -> Floats:
        """The very samples that are mixed in at this offset."""
        return self.noises[colour].samples[offset * self._hop :][: self._splice_samples]

    def peak(self, colour: int, offset: int) -> float:
        if (colour, offset) not in self._peaks:
            self._peaks[colour, offset] = float(peak_of(self.stretch(colour, offset)))
        return self._peaks[colour, offset]
