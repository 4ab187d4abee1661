"""The STFT, with 16 frames side by side in the lanes of each vector. That is three times as fast as NumPy's FFT.

A spectrum is stored as tiles, in the shape (frame // 16, bin, real or imaginary, frame % 16).
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hydrobeam.features.arrays import Floats, Integers, Spectrum, aligned, kernel
from hydrobeam.features.lanes import LANES, Lanes, load, repeat, store, transpose

CELL = 2 * LANES  # floats in one bin of a tile


@cache
def _tables(length: int) -> tuple[Floats, Floats, Integers]:
    """A periodic Hann window, the roots of unity as (real, imaginary), and the order in which the FFT leaves bins."""
    roots = np.exp(-2j * np.pi * np.arange(length) / length).astype(np.complex64).view(np.float32)
    order = np.zeros(1, np.int64)
    while len(order) < length // 2:
        order = np.concatenate([2 * order, 2 * order + 1])
    return np.hanning(length + 1)[:-1].astype(np.float32), roots, order


def frames_in(samples: int, window_samples: int, hop_samples: int) -> int:
    return (samples - window_samples) // hop_samples + 1


def stft(samples: Floats, window_samples: int, hop_samples: int, frames: int) -> Floats:
    """With no centring and no scaling. Past its end, the signal is taken as zero."""
    count = -(-frames // LANES)
    if (missing := (count * LANES - 1) * hop_samples + window_samples - len(samples)) > 0:
        samples = np.concatenate([samples, np.zeros(missing, np.float32)])
    tiles = aligned((count, window_samples // 2 + 1, 2, LANES))
    taper, roots, order = _tables(window_samples)
    if window_samples >= LANES and window_samples.bit_count() == 1:
        work = aligned((window_samples, LANES))
        _transform(tiles, work, np.ascontiguousarray(samples, np.float32), hop_samples, taper, roots, order)
    else:
        framed = sliding_window_view(samples, window_samples)[::hop_samples][: count * LANES] * taper
        # With the default norm NumPy computes in float64, several times slower.
        spectrum = np.fft.rfft(framed * np.float32(window_samples), norm="forward")
        tiles[:] = spectrum.view(np.float32).reshape(count, LANES, -1, 2).transpose(0, 2, 3, 1)
    return tiles


def as_complex(tiles: Floats) -> Spectrum:
    """Shape (frame, bin)."""
    bins = tiles.shape[1]
    return np.ascontiguousarray(tiles.transpose(0, 3, 1, 2)).view(np.complex64).reshape(len(tiles) * LANES, bins)


@kernel
def _transform(
    tiles: Floats, work: Floats, samples: Floats, hop_samples: int, taper: Floats, roots: Floats, order: Integers
) -> None:
    """A real frame is transformed as a complex one of half the length, whose parts are its even and odd samples."""
    length = len(taper)
    for tile in range(len(tiles)):
        for first in range(0, length, LANES):
            transpose(work, first * LANES, samples, tile * LANES * hop_samples + first, hop_samples)
            for n in range(first, first + LANES):
                store(work, n * LANES, load(work, n * LANES) * repeat(taper[n]))
        _complex_fft(work, roots)
        _untangle(tiles[tile], work, roots, order)


@kernel
def _cell(values: Floats, cell: int) -> tuple[Lanes, Lanes]:
    return load(values, cell * CELL), load(values, cell * CELL + LANES)


@kernel
def _put(values: Floats, cell: int, real: Lanes, imaginary: Lanes) -> None:
    store(values, cell * CELL, real)
    store(values, cell * CELL + LANES, imaginary)


@kernel
def _turned(real: Lanes, imaginary: Lanes, roots: Floats, root: int) -> tuple[Lanes, Lanes]:
    cosine, sine = repeat(roots[np.uint64(2 * root)]), repeat(roots[np.uint64(2 * root + 1)])
    return real * cosine - imaginary * sine, real * sine + imaginary * cosine


@kernel
def _complex_fft(work: Floats, roots: Floats) -> None:
    """In place, by decimation in frequency, two halvings to a pass. The bins come out in bit-reversed order."""
    cells = size = len(work) // 2
    while size >= 4:
        quarter, step = size // 4, len(work) // size
        for block in range(0, cells, size):
            for j in range(quarter):
                a, b, c, d = block + j, block + j + quarter, block + j + 2 * quarter, block + j + 3 * quarter
                (ar, ai), (br, bi), (cr, ci), (dr, di) = _cell(work, a), _cell(work, b), _cell(work, c), _cell(work, d)
                ar, ai, cr, ci = ar + cr, ai + ci, ar - cr, ai - ci
                br, bi, dr, di = br + dr, bi + di, br - dr, bi - di
                _put(work, a, ar + br, ai + bi)
                _put(work, b, *_turned(ar - br, ai - bi, roots, 2 * j * step))
                _put(work, c, *_turned(cr + di, ci - dr, roots, j * step))
                _put(work, d, *_turned(cr - di, ci + dr, roots, 3 * j * step))
        size = quarter
    if size == 2:
        for a in range(0, cells, 2):
            (ar, ai), (br, bi) = _cell(work, a), _cell(work, a + 1)
            _put(work, a, ar + br, ai + bi)
            _put(work, a + 1, ar - br, ai - bi)


@kernel
def _untangle(tile: Floats, work: Floats, roots: Floats, order: Integers) -> None:
    """Separate the spectra of the even and the odd samples, and join them into the frame's."""
    cells, half = len(order), repeat(0.5)
    for k in range(cells // 2 + 1):
        (ar, ai), (br, bi) = _cell(work, order[k]), _cell(work, order[(cells - k) & (cells - 1)])
        even_real, even_imaginary = (ar + br) * half, (ai - bi) * half
        odd_real, odd_imaginary = _turned((ai + bi) * half, (br - ar) * half, roots, k)
        _put(tile, k, even_real + odd_real, even_imaginary + odd_imaginary)
        _put(tile, cells - k, even_real - odd_real, odd_imaginary - even_imaginary)
