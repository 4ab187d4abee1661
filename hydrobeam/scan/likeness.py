"""Recognise the same moment of sound in another file: at another gain, rate or start, or through a lossy codec.

Landmarks (constellations of spectrogram peaks) find candidates without comparing all pairs. A candidate is a copy
only if the two agree in phase over most of the spectrogram, which calls that are merely alike never do: the noise
between them differs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam.config.front_end import AudioSettings, FrontEndSettings
from hydrobeam.features.arrays import Floats, Integers, Spectrum, kernel
from hydrobeam.features.spectrum import as_complex, frames_in, stft
from hydrobeam.features.track import Frames, Track, rescale

LOW_RATE, WINDOW, HOP = 4000, 512, 64
EXCERPT_SAMPLES = 30 * LOW_RATE
PEAK_BINS, PEAK_FRAMES = 7, 8  # a peak is the largest value this far around
NEIGHBOURS = 3
KEPT_LANDMARKS = 128
MIN_SHARED_LANDMARKS = 2
MIN_AGREEMENT = 0.4
MIN_CELLS = 500  # with fewer, chance alone comes near MIN_AGREEMENT


class Fingerprint(NamedTuple):
    spectrum: Spectrum  # (frame, bin), up to the highest bin that the recording can hold
    keys: NDArray[np.uint32]  # of its landmarks
    frames: Integers

    def sketch(self) -> bytes:
        """The smallest keys. They are hashed, so two recordings keep the same ones of those that they share."""
        return np.unique(self.keys)[:KEPT_LANDMARKS].astype("<u4").tobytes()


def excerpt_rate(settings: FrontEndSettings) -> int:
    """Codecs are most faithful to low frequencies. But a build that leaves those out may have nothing there."""
    return LOW_RATE if (settings.spectrogram.min_hz or 0) < LOW_RATE / 4 else settings.audio.sample_rate


def fingerprint(source: Frames, channel: int, first_frame: int, rate: int) -> Fingerprint:
    spectrum = _excerpt_spectrum(source, channel, first_frame, rate)
    return Fingerprint(spectrum, *_constellations(*_peaks(np.abs(spectrum))))


def _excerpt_spectrum(source: Frames, channel: int, first_frame: int, rate: int) -> Spectrum:
    start, length = (rescale(frame, source.sample_rate, rate) for frame in (first_frame, source.frames))
    stop, bins = min(start + EXCERPT_SAMPLES, length), int(0.45 * min(source.sample_rate / rate, 1) * WINDOW)
    if stop - start < WINDOW:
        return np.zeros((0, bins), np.complex64)
    samples = Track(source, channel, AudioSettings(sample_rate=rate)).read(start, stop)
    frames = frames_in(len(samples), WINDOW, HOP)
    return as_complex(stft(samples - samples.mean(), WINDOW, HOP, frames)[:, :bins])[:frames]


@kernel
def _peaks(level: Floats) -> tuple[Integers, Integers]:
    frames, bins = level.shape
    peak_frames = np.empty((frames // PEAK_FRAMES + 1) * (bins // PEAK_BINS + 1), np.int64)
    peak_bins = np.empty(len(peak_frames), np.int64)
    count = 0
    for t in range(1, frames - 1):
        for k in range(2, bins - 1):
            value = level[t, k]
            if value <= max(max(level[t - 1, k], level[t + 1, k]), max(level[t, k - 1], level[t, k + 1])):
                continue
            rivals = 0
            for u in range(max(t - PEAK_FRAMES, 0), min(t + PEAK_FRAMES + 1, frames)):
                for j in range(max(k - PEAK_BINS, 0), min(k + PEAK_BINS + 1, bins)):
                    rivals += 1 if level[u, j] >= value else 0
                if rivals > 1:
                    break
            if rivals == 1:
                peak_frames[count], peak_bins[count] = t, k
                count += 1
    return peak_frames[:count], peak_bins[:count]


@kernel
def _constellations(frames: Integers, bins: Integers) -> tuple[NDArray[np.uint32], Integers]:
    """A peak's key is its bin and the places of its nearest peaks, coarse in time, which shifts with the frames."""
    keys = np.empty(len(frames), np.uint32)
    for i in range(len(frames)):
        key, passed = np.uint64(bins[i] + 1), 0
        for _ in range(NEIGHBOURS):
            nearest, least = i, 2**62
            for j in range(max(i - 64, 0), min(i + 64, len(frames))):
                distance = (frames[j] - frames[i]) ** 2 + (bins[j] - bins[i]) ** 2
                if passed < distance < least:
                    nearest, least = j, distance
            passed = least
            # A sum, so that the order of the neighbours does not matter.
            place = ((frames[nearest] - frames[i]) // 4 * 1024 + bins[nearest]) * 1024 + bins[i]
            mixed = np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
            key += (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        keys[i] = key >> np.uint64(32)
    return keys, frames


def agreement(mine: Fingerprint, theirs: Fingerprint) -> float:
    """How well the phases match where the landmarks line up: near 1 for a copy, near 0 otherwise."""
    _, here, there = np.intersect1d(mine.keys, theirs.keys, return_indices=True)
    if len(here) < MIN_SHARED_LANDMARKS:
        return 0.0
    lags = np.sort(mine.frames[here] - theirs.frames[there])
    votes = lags.searchsorted(lags + 1, side="right") - lags.searchsorted(lags - 1)
    lag = int(np.median(lags[np.abs(lags - lags[votes.argmax()]) <= 1]))
    one, other = mine.spectrum[max(lag, 0) :], theirs.spectrum[max(-lag, 0) :]
    frames, bins = np.minimum(one.shape, other.shape)
    cross = one[:frames, :bins].astype(np.complex128) * other[:frames, :bins].conj()
    sounding = np.count_nonzero(cross)
    if sounding < MIN_CELLS:
        return 0.0
    # Every cell has one vote, however loud. The transform over bins finds the lag within a hop.
    return float(np.abs(np.fft.ifft(np.sign(cross).sum(axis=0), 4 * WINDOW, norm="forward")).max() / sounding)
