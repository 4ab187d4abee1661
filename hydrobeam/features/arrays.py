"""Array types, and what the compiled loops share."""

import math
from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Integers = NDArray[np.int64]
Spectrum = NDArray[np.complex64]

CACHE_LINE_BYTES = 64

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile once per installation, to run without the GIL. Inputs must be finite."""
    return cast(Function, numba.njit(function, nogil=True, cache=True, fastmath=True, error_model="numpy"))


def aligned(shape: tuple[int, ...]) -> Floats:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = np.empty(size + CACHE_LINE_BYTES // 4, np.float32)
    start = -spare.__array_interface__["data"][0] % CACHE_LINE_BYTES // 4
    return spare[start : start + size].reshape(shape)


@kernel
def peak_of(samples: Floats) -> np.float32:
    """The largest magnitude. Compared as integers, which LLVM vectorises on every CPU."""
    bits, largest = samples.view(np.int32), np.int32(0)
    for i in range(len(bits)):
        largest = max(largest, np.int32(bits[i] & 0x7FFFFFFF))
    return np.int32(largest).view(np.float32)
