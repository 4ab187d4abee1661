"""Turn spectrogram settings into an STFT layout and triangular bands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam.config.front_end import FrontEndSettings, Scale
from hydrobeam.errors import InputError
from hydrobeam.features.arrays import Floats, Integers

MAX_WINDOW_SAMPLES = 2**16
MAX_SPLICE_SAMPLES = 2**22
MAX_STFT_SAMPLES = 2**23
DEFAULT_LOG_OCTAVES = 6

# Slaney's scale is linear up to 1 kHz, which is 15 mels, and then rises 27 mels for every factor of 6.4.
_KNEE_HZ, _KNEE_MELS, _LOG_STEP = 1000.0, 15.0, np.log(6.4) / 27


class FilterBank(NamedTuple):
    """Stored by bin, as no bin lies under more than two bands of one channel."""

    bands: Integers  # (channel, bin): the lower of the two
    weights: Floats  # (channel, bin, 2): in that band and in the next

    def filled_bands(self) -> int:
        pairs = self.bands[..., None] + np.arange(2)
        return sum(len(np.unique(bands[weights > 0])) for bands, weights in zip(pairs, self.weights, strict=True))


class Layout(NamedTuple):
    window_samples: int
    hop_samples: int
    bank: FilterBank


def band_edges_hz(settings: FrontEndSettings, scale: Scale) -> NDArray[np.float64]:
    """Band i rises from edge i, peaks at edge i + 1 and falls to edge i + 2."""
    spectrogram = settings.spectrogram
    count = spectrogram.bands + 2
    low, high = spectrogram.min_hz or 0.0, settings.top_hz
    if scale == "linear":
        return np.linspace(low, high, count)
    if scale == "log":
        return np.geomspace(low or high / 2**DEFAULT_LOG_OCTAVES, high, count)
    if scale == "mel":
        return np.geomspace(low + 700, high + 700, count) - 700  # even steps of 2595 log10(1 + f / 700)
    mels = np.linspace(_slaney_mels(low), _slaney_mels(high), count)
    return np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, np.exp((mels - _KNEE_MELS) * _LOG_STEP)) * _KNEE_HZ


def _slaney_mels(hz: float) -> float:
    return _KNEE_MELS * hz / _KNEE_HZ if hz < _KNEE_HZ else float(_KNEE_MELS + np.log(hz / _KNEE_HZ) / _LOG_STEP)


def _filter_bank(settings: FrontEndSettings, window_samples: int) -> FilterBank:
    bins_hz = np.fft.rfftfreq(window_samples, 1 / settings.audio.sample_rate)
    count = settings.spectrogram.bands
    # Counted in bands, a bin's position tells the two that it lies under and its height in each.
    edges = [band_edges_hz(settings, scale) for scale in settings.spectrogram.scales]
    positions = np.array([np.interp(bins_hz, hz, np.arange(-1, count + 1)) for hz in edges])
    bands = np.floor(positions).astype(np.int64).clip(0, count - 2)
    weights = 1 - np.abs(positions[..., None] - bands[..., None] - np.arange(2))
    return FilterBank(bands, np.where(weights > 1e-9, weights, 0).astype(np.float32))


def _check_ranges(settings: FrontEndSettings) -> None:
    spectrogram, nyquist_hz = settings.spectrogram, settings.audio.sample_rate / 2
    if (spectrogram.max_hz or 0) > nyquist_hz:
        raise InputError(f"spectrogram.max_hz must be at most half of audio.sample_rate, {nyquist_hz:g}")
    if (spectrogram.min_hz or 0) >= settings.top_hz:
        raise InputError(f"spectrogram.min_hz must be below the top of the band, {settings.top_hz:g}")
    if settings.splice_samples > MAX_SPLICE_SAMPLES:
        raise InputError(
            f"splice.seconds may be at most {MAX_SPLICE_SAMPLES / settings.audio.sample_rate:.1f} at this "
            f"audio.sample_rate: the limit is {MAX_SPLICE_SAMPLES:,} samples"
        )


def design(settings: FrontEndSettings) -> Layout:
    """Choose the window and hop. Settings that cannot work, or that leave a band empty, are refused."""
    _check_ranges(settings)
    bands, frames, channels = settings.shape
    longest = min(settings.splice_samples - (frames - 1), MAX_STFT_SAMPLES // frames)
    if settings.spectrogram.window_samples:
        candidates = [settings.spectrogram.window_samples]
    else:
        # Frames overlap by a third or more, so that no click falls between two.
        shortest = min(1.5 * settings.splice_samples / frames, MAX_WINDOW_SAMPLES)
        candidates = [2**power for power in range(4, MAX_WINDOW_SAMPLES.bit_length()) if 2**power >= shortest]
    if candidates[0] > longest:
        raise InputError(
            f"spectrogram.window_samples of {candidates[0]} is too long for {frames} frames of a splice of "
            f"{settings.splice_samples} samples (at most {max(longest, 0)}). "
            "Lower it or spectrogram.frames, or raise splice.seconds"
        )
    for window_samples in (candidate for candidate in candidates if candidate <= longest):
        bank = _filter_bank(settings, window_samples)
        empty = bands * channels - bank.filled_bands()
        if not empty:
            return Layout(window_samples, (settings.splice_samples - window_samples) // (frames - 1), bank)
    raise InputError(
        f"these settings leave {empty} of {bands * channels} bands empty: a window of {window_samples} samples "
        f"resolves only {settings.audio.sample_rate / window_samples:.3g} Hz. Raise spectrogram.window_samples or "
        "spectrogram.min_hz, or lower spectrogram.bands"
    )
