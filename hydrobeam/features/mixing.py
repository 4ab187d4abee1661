"""Band power under added noise, for the price of no further FFT.

The STFT and the filter bank M are linear. For a spectrum X, a noise's spectrum N and a gain a,
M|X + aN|² = M|X|² + 2a M Re(X conj N) + a² M|N|², so each further gain is nearly free too.
"""

import numpy as np

from hydrobeam.features.arrays import Floats, Integers, kernel
from hydrobeam.features.lanes import LANES, blend, load, repeat, store
from hydrobeam.features.spectrum import CELL


@kernel
def band_power(
    power: Floats, tiles: Floats, noise: Floats, offsets: Integers, gains: Floats, bands: Integers, weights: Floats
) -> None:
    """Make power[v] that of the spectrum plus gains[v] times the noise from frame offsets[v] on.

    `power` is (variant, channel, band, frame), with frames for whole tiles. `noise` needs one tile to spare.
    """
    variants, channels, band_count, frames = power.shape
    own, cross, added = np.zeros((3, band_count, LANES), np.float32)
    for tile in range(len(tiles)):
        for channel in range(channels):
            _products(cross, own, tiles[tile], tiles, tile * LANES, bands[channel], weights[channel])
            offset = -1
            for v in range(variants):
                if gains[v] != 0 and offsets[v] != offset:
                    offset = offsets[v]
                    _products(cross, added, tiles[tile], noise, tile * LANES + offset, bands[channel], weights[channel])
                twice, squared = repeat(2 * gains[v]), repeat(gains[v] * gains[v])
                first = (v * channels + channel) * band_count * frames + tile * LANES
                for band in range(band_count):
                    at = band * LANES
                    store(
                        power,
                        first + band * frames,
                        load(own, at) + twice * load(cross, at) + squared * load(added, at),
                    )


@kernel
def _products(
    cross: Floats, square: Floats, tile: Floats, other: Floats, frame: int, bands: Integers, weights: Floats
) -> None:
    """M Re(X conj N) and M|N|², where X is the tile and N the 16 frames of `other` from `frame` on."""
    bins, shift, zero = len(bands), frame % LANES, repeat(0)
    start = frame // LANES * bins * CELL + shift
    onward = bins * CELL - LANES if shift else 0  # to the same lanes in the next tile
    band, cross_lower, cross_upper, square_lower, square_upper = 0, zero, zero, zero, zero
    for k in range(bins + 1):
        # A bin lies under two bands, so a band is complete once the bins have left it behind.
        while band < (bands[k] if k < bins else len(cross)):
            store(cross, band * LANES, cross_lower)
            store(square, band * LANES, square_lower)
            band, cross_lower, cross_upper, square_lower, square_upper = band + 1, cross_upper, zero, square_upper, zero
        if k < bins:
            at = start + k * CELL
            real = blend(LANES - shift, load(other, at), load(other, at + onward))
            imaginary = blend(LANES - shift, load(other, at + LANES), load(other, at + LANES + onward))
            product = load(tile, k * CELL) * real + load(tile, k * CELL + LANES) * imaginary
            squared, lower, upper = real * real + imaginary * imaginary, repeat(weights[k, 0]), repeat(weights[k, 1])
            cross_lower, cross_upper = cross_lower + lower * product, cross_upper + upper * product
            square_lower, square_upper = square_lower + lower * squared, square_upper + upper * squared
