"""A vector type for kernels: 16 floats, which LLVM maps onto whatever vector registers the CPU has.

LLVM does not vectorise a loop that writes to several rows of one array, as every pass of an FFT does.
Indices count floats from the start of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hydrobeam.features.arrays import Floats

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class Lanes(Protocol):
    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...


class _LanesType(numba.types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


_TYPE = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: _TYPE if left == right == _TYPE else None)
    lower_builtin(operation, _TYPE, _TYPE)(
        lambda context, builder, signature, operands: getattr(builder, instruction)(*operands, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _numbers(values: Any) -> Any:
    return ir.Constant(ir.VectorType(cgutils.int32_t, LANES), list(values))


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    return builder.shuffle_vector(
        builder.insert_element(empty, value, cgutils.int32_t(0)), empty, _numbers([0] * LANES)
    )


def _load(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *arguments), align=4)

    return _TYPE(array, numba.intp), emit


def _store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, array, *arguments[:2]), align=4)

    return numba.void(array, numba.intp, _TYPE), emit


def _repeat(typing_context: Any, value: Any) -> Any:
    return _TYPE(numba.float32), lambda context, builder, signature, arguments: _repeated(builder, *arguments)


def _blend(typing_context: Any, count: Any, first: Any, rest: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        from_first = builder.icmp_signed("<", _numbers(range(LANES)), _repeated(builder, arguments[0]))
        return builder.select(from_first, *arguments[1:])

    return _TYPE(numba.int32, _TYPE, _TYPE), emit


def _transpose(typing_context: Any, target: Any, at: Any, source: Any, start: Any, stride: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, at, origin, start, stride = arguments
        starts = (builder.add(start, builder.mul(stride, stride.type(row))) for row in range(LANES))
        rows = [builder.load(_pointer(context, builder, source, origin, index), align=4) for index in starts]
        half = LANES // 2
        zips = [_numbers(first + lane // 2 + lane % 2 * LANES for lane in range(LANES)) for first in (0, half)]
        for _ in range(half.bit_length()):  # four perfect shuffles make a transposition
            rows = [builder.shuffle_vector(rows[row], rows[row + half], mask) for row in range(half) for mask in zips]
        for row, values in enumerate(rows):
            index = builder.add(at, at.type(row * LANES))
            builder.store(values, _pointer(context, builder, target, into, index), align=4)

    return numba.void(target, numba.intp, source, numba.intp, numba.intp), emit


load: Callable[[Floats, int], Lanes] = intrinsic(_load)
store: Callable[[Floats, int, Lanes], None] = intrinsic(_store)
repeat: Callable[[Any], Lanes] = intrinsic(_repeat)
# The first `count` lanes of one vector, and the rest of another.
blend: Callable[[int, Lanes, Lanes], Lanes] = intrinsic(_blend)
# Write 16 vectors from target[at] on. Lane i of vector j is source[start + i * stride + j].
transpose: Callable[[Floats, int, Floats, int, int], None] = intrinsic(_transpose)
