"""What every format's reader offers and guarantees."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hydrobeam.audio.stored_file import StoredFile
from hydrobeam.errors import InputError

Samples = NDArray[np.float32]

MAX_SAMPLE_RATE = 10_000_000
MAX_CHANNELS = 1024
MAX_SAMPLE_VALUE = 1e9
NO_SAMPLES = "no samples"


class UnreadableAudio(InputError):  # noqa: N818
    """The file holds no usable audio. The message is the cause alone; the caller names the file."""


class Segment(NamedTuple):
    """A stretch of continuous time. `clock` is when its first frame was recorded, if the file says."""

    start_frame: int
    stop_frame: int
    clock: datetime | None = None


def check_limits(sample_rate: int, channels: int) -> None:
    if sample_rate < 1 or channels < 1:
        raise UnreadableAudio(f"damaged header: it gives {sample_rate} Hz and {channels} channels")
    if sample_rate > MAX_SAMPLE_RATE:
        raise UnreadableAudio(f"a sample rate of {sample_rate:,} Hz is over the limit of {MAX_SAMPLE_RATE:,} Hz")
    if channels > MAX_CHANNELS:
        raise UnreadableAudio(f"{channels:,} channels are over the limit of {MAX_CHANNELS:,}")


def zero_unusable(samples: Samples) -> bool:
    """Zero non-finite and absurd values in place, and say whether there were any."""
    usable = samples.size == 0 or (samples.min() >= -MAX_SAMPLE_VALUE and samples.max() <= MAX_SAMPLE_VALUE)
    if not usable:
        samples[~(np.abs(samples) <= MAX_SAMPLE_VALUE)] = 0
    samples += 0  # turns -0.0 into 0.0, so that equal samples have equal bytes
    return not usable


def paste(target: Samples, target_start: int, piece: Samples, piece_start: int) -> None:
    """Copy the frames that two stretches of one recording share."""
    start = max(target_start, piece_start)
    stop = min(target_start + len(target), piece_start + len(piece))
    if start < stop:
        target[start - target_start : stop - target_start] = piece[start - piece_start : stop - piece_start]


class AudioReader(ABC):
    """An open recording. Each thread needs its own."""

    _may_hold_floats = True

    def __init__(self, file: StoredFile, sample_rate: int, channels: int, frames: int) -> None:
        check_limits(sample_rate, channels)
        if frames <= 0:
            raise UnreadableAudio(NO_SAMPLES)
        self._file = file
        self.sample_rate = sample_rate
        self.channels = channels
        self.frames = frames
        self.segments: tuple[Segment, ...] = (Segment(0, frames),)
        self.warnings: list[str] = []

    def read(self, start: int, stop: int) -> Samples:
        """A new (frames, channels) array of finite samples, with full scale at 1. Damage reads as zeros."""
        if not 0 <= start <= stop <= self.frames:
            raise ValueError(f"frames {start} to {stop} are not within 0 to {self.frames}")
        if start == stop:
            return self._silence(0)
        samples = self._decode(int(start), int(stop))
        if self._may_hold_floats and zero_unusable(samples):
            self._warn("non-finite or absurdly large samples were replaced with zeros")
        return samples

    @abstractmethod
    def _decode(self, start: int, stop: int) -> Samples: ...

    def _decode_in_steps(self, start: int, stop: int, step: int, decode: Callable[[int, int], Samples]) -> Samples:
        """Bounds what a long read needs beside its result."""
        samples = self._silence(stop - start)
        for position in range(start, stop, step):
            paste(samples, start, decode(position, min(position + step, stop)), position)
        return samples

    def _silence(self, frames: int) -> Samples:
        return np.zeros((frames, self.channels), np.float32)

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def _warn_of_damage(self, frame: int) -> None:
        # One place is enough: a badly damaged file would otherwise list thousands.
        if not any(warning.startswith("damaged near") for warning in self.warnings):
            seconds = max(frame, 0) / self.sample_rate
            self._warn(f"damaged near {seconds:.1f} s; whatever does not decode is read as silence")

    def _warn_of_length(self, promised_frames: int) -> None:
        promised, present = promised_frames / self.sample_rate, self.frames / self.sample_rate
        cause = "truncated or unfinished" if promised > present else "unfinished"
        self._warn(f"{cause}: the header promises {promised:.6g} s, but the file holds {present:.6g} s")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
