"""The STFT, and band power under added noise."""

from functools import cache

import numpy as np

from hydrobeam.features.arrays import Floats, Integers, Spectrum, kernel


@cache
def _taper(length: int) -> Floats:
    """A periodic Hann window, times the length that norm="forward" divides by."""
    return (np.hanning(length + 1)[:-1] * length).astype(np.float32)


def stft(samples: Floats, window_samples: int, hop_samples: int, frames: int) -> Spectrum:
    """Shape (frames, bins), with no centring and no scaling."""
    framed = np.lib.stride_tricks.sliding_window_view(samples, window_samples)[::hop_samples][:frames]
    # With the default norm NumPy computes in float64, several times slower.
    spectrum: Spectrum = np.fft.rfft(framed * _taper(window_samples), norm="forward")  # type: ignore[assignment]
    return spectrum


@kernel
def add_band_power(
    power: Floats,
    spectrum: Spectrum,
    noise: Floats,
    colours: Integers,
    offsets: Integers,
    gains: Floats,
    starts: Integers,
    rows: Integers,
    weights: Floats,
) -> None:
    """Add to power[v] the band power of spectrum + gains[v] * (noise[colours[v]] from frame offsets[v] on).

    The STFT is linear, so this is the spectrogram of the time-domain mix, for the price of no further FFT.
    `noise` is (colour, bin, real or imaginary, frame) and `power` (variant, row, frame): with frames innermost,
    every loop below is a run of vector instructions.
    """
    frames, bins = spectrum.shape
    real = np.empty(frames, np.float32)
    imaginary = np.empty(frames, np.float32)
    mixed = np.empty(frames, np.float32)
    for k in range(bins):
        if starts[k] == starts[k + 1]:
            continue
        for t in range(frames):
            real[t] = spectrum[t, k].real
            imaginary[t] = spectrum[t, k].imag
        for v in range(len(gains)):
            gain = gains[v]
            if gain == 0:
                for t in range(frames):
                    mixed[t] = real[t] * real[t] + imaginary[t] * imaginary[t]
            else:
                # Unsigned, or Numba checks each index for wrap-around and the loop stays scalar.
                colour, offset = colours[v], np.uint64(offsets[v])
                for t in range(frames):
                    a = real[t] + gain * noise[colour, k, 0, offset + np.uint64(t)]
                    b = imaginary[t] + gain * noise[colour, k, 1, offset + np.uint64(t)]
                    mixed[t] = a * a + b * b
            for entry in range(starts[k], starts[k + 1]):
                row, weight = rows[entry], weights[entry]
                for t in range(frames):
                    power[v, row, t] += weight * mixed[t]
