"""One channel of a recording at the front end's rate, readable at any position."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import soxr

from hydrobeam.config.front_end import AudioSettings
from hydrobeam.features.arrays import Floats

MIX = 0  # the channel number that stands for the mean of all
LIVE_CHANNEL_DB = 20  # a channel further under the strongest is taken for broken
CONTEXT_SAMPLES = 192  # at the lower of the two rates; soxr's filter reaches about 100 each way
BLOCK_SAMPLES = 2**20  # of all channels, decoded at once
PIECE_FRAMES = 2**22  # of one channel, resampled at once


class Frames(Protocol):
    @property
    def sample_rate(self) -> int: ...
    @property
    def channels(self) -> int: ...
    @property
    def frames(self) -> int: ...
    def read(self, start: int, stop: int) -> Floats: ...


def pick_channel(block: Floats, channel: int) -> Floats:
    if channel == MIX and block.shape[1] > 1:
        # einsum sums a short axis several times faster than mean.
        return np.asarray(np.einsum("fc->f", block) / np.float32(block.shape[1]))
    return np.ascontiguousarray(block[:, max(channel - 1, 0)])


def first_live_channel(variances: Sequence[float]) -> int:
    """The default choice. A mean would cancel hydrophones that are out of phase."""
    floor = max(variances) * 10 ** (-LIVE_CHANNEL_DB / 10)
    return next(number for number, variance in enumerate(variances, 1) if variance >= floor)


def rescale(position: int, from_rate: int, to_rate: int) -> int:
    """The nearest position at another rate, in whole numbers, which stay exact in any length of file."""
    return (2 * position * to_rate + from_rate) // (2 * from_rate)


class Track:
    """Any span equals the same span of the whole channel, resampled at once."""

    def __init__(self, source: Frames, channel: int, settings: AudioSettings) -> None:
        self._source, self._channel, self._settings = source, channel, settings

    def read(self, start: int, stop: int) -> Floats:
        step = max(PIECE_FRAMES * self._settings.sample_rate // self._source.sample_rate, 1)
        return joined([self._piece(first, min(first + step, stop)) for first in range(start, stop, step)])

    def _piece(self, start: int, stop: int) -> Floats:
        native, target = self._source.sample_rate, self._settings.sample_rate
        if native == target:
            return self._native(start, stop)
        # The resampler must start where a native sample and a target sample coincide.
        common = math.gcd(native, target)
        context = CONTEXT_SAMPLES * -(-native // min(native, target))
        steps = max((start * native // target - context) // (native // common), 0)
        samples = self._native(steps * (native // common), -(-stop * native // target) + context)
        # soxr takes the signal to be zero before its start. A DC offset would be a step there, and ring.
        level = self._resting_level(0) if steps == 0 else 0.0
        origin = steps * (target // common)
        resampled: Floats = soxr.resample(samples - level if level else samples, native, target)
        resampled = resampled[start - origin : stop - origin]
        if level:
            resampled += level
        return resampled

    def _native(self, start: int, stop: int) -> Floats:
        """Continued beyond the end at the level at which the recording rests there."""
        frames, step = self._source.frames, BLOCK_SAMPLES // self._source.channels
        blocks = [
            pick_channel(self._source.read(position, min(position + step, stop, frames)), self._channel)
            for position in range(start, min(stop, frames), step)
        ]
        if stop > frames:
            level = self._resting_level(max(frames - self._source.sample_rate, 0))
            blocks.append(np.full(stop - max(frames, start), level, np.float32))
        return joined(blocks)

    def _resting_level(self, start: int) -> float:
        """The mean of the second from `start`."""
        if not self._settings.remove_dc:
            return 0.0
        return float(self._native(start, min(start + self._source.sample_rate, self._source.frames)).mean())


def joined(parts: Sequence[Floats]) -> Floats:
    return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.zeros(0, np.float32)])
