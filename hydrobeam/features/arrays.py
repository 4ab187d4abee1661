"""Array types, and what the compiled loops share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Integers = NDArray[np.int64]
Spectrum = NDArray[np.complex64]

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile once per installation, to run without the GIL. Inputs must be finite."""
    return cast(Function, numba.njit(function, nogil=True, cache=True, fastmath=True, error_model="numpy"))


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        read, locality, data_cache = map(cgutils.int32_t, (0, 2, 1))
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind),
            [address, read, locality, data_cache],
        )

    return numba.void(array, numba.intp), emit


# In a kernel: start loading array.flat[index] into the cache. It is only a hint, harmless past the array's end.
prefetch: Callable[[Floats, int], None] = numba.extending.intrinsic(_prefetch)


@kernel
def peak_of(samples: Floats) -> np.float32:
    """The largest magnitude. Compared as integers, which LLVM vectorises on every CPU."""
    bits, largest = samples.view(np.int32), np.int32(0)
    for i in range(len(bits)):
        largest = max(largest, np.int32(bits[i] & 0x7FFFFFFF))
    return np.int32(largest).view(np.float32)
