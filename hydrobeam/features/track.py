"""One channel of a recording at the front end's rate, readable at any position."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np
import soxr

from hydrobeam.config.front_end import AudioSettings
from hydrobeam.features.arrays import Floats

MIX = 0  # the channel number that stands for the mean of all
CONTEXT_SAMPLES = 256  # at the lower of the two rates; soxr's filter reaches about 100 each way
BLOCK_SAMPLES = 2**20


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


def rescale(position: int, from_rate: int, to_rate: int) -> int:
    """The nearest position at another rate, in whole numbers, which stay exact in any length of file."""
    return (2 * position * to_rate + from_rate) // (2 * from_rate)


class Track:
    """Any span equals the same span of the whole channel, resampled at once."""

    def __init__(self, source: Frames, channel: int, settings: AudioSettings) -> None:
        self._source, self._channel, self._settings = source, channel, settings

    def read(self, start: int, stop: int) -> Floats:
        native, target = self._source.sample_rate, self._settings.sample_rate
        if native == target:
            return np.concatenate(list(self._blocks(start, stop)))
        # The resampler must start where a native sample and a target sample coincide.
        common = math.gcd(native, target)
        context = CONTEXT_SAMPLES * -(-native // min(native, target))
        steps = max((start * native // target - context) // (native // common), 0)
        first, last = steps * (native // common), -(-stop * native // target) + context
        # soxr takes the signal to be zero before its start. A DC offset would be a step there, and ring.
        level = self._resting_level(0) if first == 0 else 0.0
        stream = soxr.ResampleStream(native, target, 1, dtype="float32")
        parts = [stream.resample_chunk(block - level if level else block) for block in self._blocks(first, last)]
        parts.append(stream.resample_chunk(np.zeros(0, np.float32), last=True))
        origin = steps * (target // common)
        resampled: Floats = np.concatenate(parts)[start - origin : stop - origin]
        return resampled + level if level else resampled

    def _blocks(self, start: int, stop: int) -> Iterator[Floats]:
        """Native samples, continued beyond the end at the level at which the recording rests there."""
        frames, step = self._source.frames, BLOCK_SAMPLES // self._source.channels
        for position in range(start, min(stop, frames), step):
            yield pick_channel(self._source.read(position, min(position + step, stop, frames)), self._channel)
        if stop > frames:
            yield np.full(stop - frames, self._resting_level(max(frames - self._source.sample_rate, 0)), np.float32)

    def _resting_level(self, start: int) -> float:
        """The mean of the second from `start`."""
        if not self._settings.remove_dc:
            return 0.0
        stop = min(start + self._source.sample_rate, self._source.frames)
        return sum(float(block.sum(dtype=np.float64)) for block in self._blocks(start, stop)) / (stop - start)
