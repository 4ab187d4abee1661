"""Array types, and the decorator for compiled loops."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Integers = NDArray[np.int64]
Spectrum = NDArray[np.complex64]

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile once per installation, to run without the GIL. Inputs must be finite."""
    return cast(Function, numba.njit(function, nogil=True, cache=True, fastmath=True, error_model="numpy"))
