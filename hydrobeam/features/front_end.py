"""From one window of resampled audio to its spectrograms. Builds and predictions both go through here."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from hydrobeam import draws
from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.arrays import Floats, aligned, peak_of
from hydrobeam.features.compression import apply_floor, decibels, pcen
from hydrobeam.features.filter_bank import design
from hydrobeam.features.lanes import LANES
from hydrobeam.features.mixing import band_power
from hydrobeam.features.noise import Noise, NoiseBank, coloured_noise
from hydrobeam.features.spectrum import stft

NOISE_SPLICES = 3  # short enough for the bank to stay in the CPU's cache, which halves the time to mix
BACKGROUND_BYTES = 128_000_000  # of spectra
SEAM_SHARE = 0.05


class Mix(NamedTuple):
    """Add `gain` times the noise bank's stretch of this colour at this frame offset."""

    colour: int = 0
    offset: int = 0
    gain: float = 0.0


CLEAN = Mix()


class Window(NamedTuple):
    samples: Floats  # one whole splice, normalised
    peak: float  # of those samples
    gain: float  # that normalisation applied


def repeat_to(samples: Floats, length: int) -> Floats:
    """Loop a short sound. Seams are cross-faded at equal power, so that they neither click nor dip."""
    seam = int(len(samples) * SEAM_SHARE)
    period = len(samples) - seam
    angle = np.linspace(0, np.pi / 2, seam, dtype=np.float32)
    loop = samples[:period].copy()
    loop[:seam] = samples[:seam] * np.sin(angle) + samples[period:] * np.cos(angle)
    looped = np.tile(loop, -(-length // period))[:length]
    looped[:seam] = samples[:seam]
    return looped


class FrontEnd:
    def __init__(self, settings: FrontEndSettings) -> None:
        self.settings = settings
        self.layout = design(settings)

    def window(self, samples: Floats, recording_peak: float | None = None) -> Window:
        """Remove DC, fill to a whole splice and normalise. Only `normalise: recording` needs the peak."""
        audio, length = self.settings.audio, self.settings.splice_samples
        samples = samples - (samples.mean() if audio.remove_dc else np.float32(0))
        if len(samples) < length:
            zeros = self.settings.splice.short == "zeros"
            samples = np.pad(samples, (0, length - len(samples))) if zeros else repeat_to(samples, length)
        peak = float(peak_of(samples))
        reference = {"window": peak, "recording": recording_peak, "none": 1.0}[audio.normalise]
        if reference is None:
            raise ValueError("normalising by the recording needs its peak")
        gain = 1 / max(reference, 1e-30)
        samples *= np.float32(gain)
        return Window(samples, peak * gain, gain)

    def spectrograms(self, window: Window, mixes: Sequence[Mix] = (CLEAN,), noise: NoiseBank | None = None) -> Floats:
        """One (bands, frames, channels) example for each mix."""
        bands, frames, channels = self.settings.shape
        tiles = stft(window.samples, self.layout.window_samples, self.layout.hop_samples, frames)
        gains = [mix.gain for mix in mixes]
        if noise is None and any(gains):
            raise ValueError("a noisy mix needs a noise bank")
        power = aligned((len(mixes), channels, bands, len(tiles) * LANES))
        band_power(
            power,
            tiles,
            noise.tiles if noise else tiles,
            np.array([noise.first_frames[mix.colour] + mix.offset if noise else 0 for mix in mixes], np.int64),
            np.array(gains, np.float32),
            *self.layout.bank,
        )
        power = np.ascontiguousarray(power[..., :frames])
        apply_floor(power)
        if self.settings.spectrogram.compression == "pcen":
            frames_per_second = self.settings.audio.sample_rate / self.layout.hop_samples
            return pcen(power, self.settings.spectrogram.pcen, frames_per_second).transpose(0, 2, 3, 1)
        return decibels(power).transpose(0, 2, 3, 1)

    def noise_bank(self, colours: Sequence[str], seed: int, backgrounds: Iterable[Window] = ()) -> NoiseBank:
        """The colour `background` is made of the recorded windows; the others are synthesised."""
        splice, hop = self.settings.splice_samples, self.layout.hop_samples
        noises = []
        for colour in colours:
            if colour == "background":
                frames_each = -(-splice // hop)
                affordable = islice(
                    backgrounds, max(BACKGROUND_BYTES // (4 * frames_each * self.layout.window_samples), 1)
                )
                padded = [np.pad(window.samples, (0, frames_each * hop - splice)) for window in affordable]
                noises.append(Noise(np.concatenate(padded), np.arange(len(padded)) * frames_each))
            else:
                offsets = np.arange((NOISE_SPLICES - 1) * self.settings.spectrogram.frames)
                random = draws.generator(seed, "noise", colour)
                samples = coloured_noise(
                    colour, splice + int(offsets[-1]) * hop, self.settings.audio.sample_rate, random
                )
                noises.append(Noise(samples, offsets))
        return NoiseBank(noises, self.layout, splice)
