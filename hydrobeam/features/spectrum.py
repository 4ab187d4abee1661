"""The STFT, and band power under added noise."""

from functools import cache

import numpy as np

from hydrobeam.features.arrays import Floats, Integers, Spectrum, kernel, prefetch

# A stretch of noise is scattered over short rows, which the CPU does not foresee. Asking ahead halves the time.
PREFETCH_BINS = 4
FLOATS_PER_CACHE_LINE = 16


@cache
def _taper(length: int) -> Floats:
    """A periodic Hann window, times the length that norm="forward" divides by."""
    return (np.hanning(length + 1)[:-1] * length).astype(np.float32)


def stft(samples: Floats, window_samples: int, hop_samples: int, frames: int) -> Spectrum:
    """Shape (frames, bins), with no centring and no scaling."""
    framed = np.empty((min(frames, (len(samples) - window_samples) // hop_samples + 1), window_samples), np.float32)
    _fill_frames(framed, np.ascontiguousarray(samples), _taper(window_samples), hop_samples)
    # With the default norm NumPy computes in float64, several times slower.
    spectrum: Spectrum = np.fft.rfft(framed, norm="forward")  # type: ignore[assignment]
    return spectrum


@kernel
def _fill_frames(framed: Floats, samples: Floats, taper: Floats, hop_samples: int) -> None:
    for t in range(len(framed)):
        frame = samples[t * hop_samples :]
        for i in range(len(taper)):
            framed[t, i] = frame[i] * taper[i]


@kernel
def add_band_power(
    power: Floats,
    spectrum: Spectrum,
    noise: Floats,
    offsets: Integers,
    gains: Floats,
    bands: Integers,
    weights: Floats,
) -> None:
    """Add to power[v] the band power of spectrum + gains[v] * (the noise from frame offsets[v] on).

    The STFT is linear, so this is the spectrogram of the time-domain mix, for the price of no further FFT.
    `noise` is (bin, real or imaginary, frame) and `power` (variant, channel, band, frame): with frames
    innermost, the loops below are runs of vector instructions.
    """
    frames, bins = spectrum.shape
    real, imaginary, mixed = np.empty(frames, np.float32), np.empty(frames, np.float32), np.empty(frames, np.float32)
    for channel in range(len(bands)):
        for k in range(bins):
            band, lower, upper = bands[channel, k], weights[channel, k, 0], weights[channel, k, 1]
            if lower == 0 and upper == 0:
                continue
            for t in range(frames):
                real[t], imaginary[t] = spectrum[t, k].real, spectrum[t, k].imag
            for v in range(len(gains)):
                # Unsigned, or Numba checks each index for wrap-around and the loop stays scalar.
                gain, offset = gains[v], np.uint64(offsets[v])
                if gain != 0 and (v == 0 or gains[v - 1] == 0 or offsets[v - 1] != offsets[v]):
                    for t in range(0, frames + FLOATS_PER_CACHE_LINE, FLOATS_PER_CACHE_LINE):
                        row = (k + PREFETCH_BINS) * 2
                        prefetch(noise, row * noise.shape[2] + offsets[v] + t)
                        prefetch(noise, (row + 1) * noise.shape[2] + offsets[v] + t)
                if gain == 0:
                    for t in range(frames):
                        mixed[t] = real[t] * real[t] + imaginary[t] * imaginary[t]
                else:
                    for t in range(frames):
                        a = real[t] + gain * noise[k, 0, offset + np.uint64(t)]
                        b = imaginary[t] + gain * noise[k, 1, offset + np.uint64(t)]
                        mixed[t] = a * a + b * b
                # Two loops: LLVM does not vectorise one that writes to two rows.
                for t in range(frames):
                    power[v, channel, band, t] += lower * mixed[t]
                for t in range(frames):
                    power[v, channel, band + 1, t] += upper * mixed[t]
