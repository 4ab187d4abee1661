"""Levels, silence and a content hash of a recording's blocks. Results for different blocks can be combined."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xxhash
from numpy.typing import NDArray

from hydrobeam.features.arrays import Floats, kernel
from hydrobeam.features.track import MIX, Frames, pick_channel
from hydrobeam.splicing.spans import Span, merge

BLOCK_FRAMES = 2**16
FULL_SCALE = 0.99  # the largest 8-bit sample is 0.992
LOW, HIGH, SUM, SQUARES, CLIPPED, COUNT = range(6)


@dataclass(frozen=True)
class Levels:
    blocks: list[int]
    channels: list[int]  # of each signal
    totals: NDArray[np.float64]  # (block, signal, LOW to COUNT)
    constant: list[list[Span]]  # per signal, the frames in which it does not change
    digest: int  # the sum of the blocks' hashes, so their order does not matter

    def average(self, signal: int, total: int) -> float:
        """One of the sums, per sample."""
        return float(self.totals[:, signal, total].sum() / max(self.totals[:, signal, COUNT].sum(), 1))

    def variance(self, signal: int) -> float:
        """Exactly 0 for a constant signal, and only for that."""
        if self.totals[:, signal, LOW].min() >= self.totals[:, signal, HIGH].max():
            return 0.0
        return max(self.average(signal, SQUARES) - self.average(signal, SUM) ** 2, 1e-300)

    def block_peaks(self, signal: int, centre: float) -> NDArray[np.float64]:
        return np.maximum(self.totals[:, signal, HIGH] - centre, centre - self.totals[:, signal, LOW]).clip(min=0)


def block_count(source: Frames) -> int:
    return -(-source.frames // BLOCK_FRAMES)


def read_block(source: Frames, block: int) -> Floats:
    return source.read(block * BLOCK_FRAMES, min((block + 1) * BLOCK_FRAMES, source.frames))


def hash_block(samples: Floats, block: int) -> int:
    return xxhash.xxh3_128_intdigest(samples.data, seed=block)


def signals_of(source: Frames, mix: bool) -> list[int]:
    """The channel numbers that are measured: every channel, then their mean if that is wanted."""
    return [*range(1, source.channels + 1), *([MIX] if mix and source.channels > 1 else [])]


def measure(
    source: Frames, blocks: Sequence[int], signals: Sequence[int], cell_frames: int, first_frame: int
) -> Levels:
    """Frames before `first_frame` are only hashed. Constant spans are found in whole cells."""
    totals = np.zeros((len(blocks), len(signals), 6))
    totals[..., LOW], totals[..., HIGH] = np.inf, -np.inf
    constant: list[list[Span]] = [[] for _ in signals]
    digest = 0
    for row, block in enumerate(blocks):
        samples = read_block(source, block)
        digest += hash_block(samples, block)
        origin = max(block * BLOCK_FRAMES, first_frame)
        samples = samples[origin - block * BLOCK_FRAMES :]
        flat = np.empty(-(-len(samples) // cell_frames), np.bool_)
        for column, channel in enumerate(signals if len(samples) else ()):
            signal = pick_channel(samples, channel)
            if _add_up(signal, cell_frames, totals[row, column], flat):
                edges = np.flatnonzero(np.diff(flat, prepend=False, append=False)) * cell_frames
                constant[column] += map(tuple, (origin + np.minimum(edges, len(samples))).reshape(-1, 2).tolist())
    return Levels(list(blocks), list(signals), totals, [merge(spans) for spans in constant], digest)


def combine(parts: Sequence[Levels]) -> Levels:
    """Parts must be given in the order of their blocks."""
    by_signal = zip(*(part.constant for part in parts), strict=True)
    return Levels(
        [block for part in parts for block in part.blocks],
        parts[0].channels,
        np.concatenate([part.totals for part in parts]),
        [merge(span for spans in signal for span in spans) for signal in by_signal],
        sum(part.digest for part in parts),
    )


@kernel
def _flip_if_negative(bits: np.int32) -> np.int32:
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _add_up(signal: Floats, cell_frames: int, totals: NDArray[np.float64], flat: NDArray[np.bool_]) -> bool:
    """Fill `totals`, and mark each cell that is constant. Returns whether any is."""
    total, squares, clipped, any_flat = 0.0, 0.0, 0, False
    for index in range(len(flat)):
        cell = signal[index * cell_frames : (index + 1) * cell_frames]
        changes = 0
        for i in range(len(cell)):
            value = np.float64(cell[i])
            total += value
            squares += value * value
            clipped += 1 if abs(value) >= FULL_SCALE else 0
            changes += cell[i] != cell[0]
        flat[index] = changes == 0
        any_flat |= changes == 0
    # Flipping the bits of negative floats makes them sort as integers, whose extremes LLVM vectorises.
    bits, low, high = signal.view(np.int32), np.int32(2**31 - 1), np.int32(-(2**31))
    for i in range(len(bits)):
        ordered = _flip_if_negative(bits[i])
        low, high = min(low, ordered), max(high, ordered)
    totals[LOW] = np.int32(_flip_if_negative(low)).view(np.float32)
    totals[HIGH] = np.int32(_flip_if_negative(high)).view(np.float32)
    totals[SUM], totals[SQUARES], totals[CLIPPED], totals[COUNT] = total, squares, clipped, len(signal)
    return any_flat
