"""Sixty-four bytes of numbers as one value inside a kernel.

LLVM's own vectoriser adds overlap checks and remainder loops that cost more than the work on rows of
30 to 300 numbers. These operations state the vectors outright; LLVM splits them to fit any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from ggmdesk.kernels import intrinsic_for

VECTOR_BYTES = 64


class _Lanes(types.Type):
    def __init__(self, number: Any) -> None:
        self.number = number
        self.count = VECTOR_BYTES * 8 // number.bitwidth
        super().__init__(name=f"Lanes({number})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.number).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])
    return builder.bitcast(first, context.get_value_type(_Lanes(array_type.dtype)).as_pointer())


def _call(builder: Any, name: str, lanes: _Lanes, result: Any, arguments: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{lanes.count}f{lanes.number.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, prototype, full_name)
    return builder.call(function, arguments, fastmath=("reassoc", "nnan", "nsz"))


def _width(array: np.ndarray) -> int:
    return VECTOR_BYTES // array.itemsize


def _store(array: np.ndarray, offset: int, vector: np.ndarray) -> None:
    array.flat[offset : offset + len(vector)] = vector


@intrinsic_for(_width)
def width(_: Any, array: Any) -> Any:
    """How many of this array's numbers make one vector."""
    count = _Lanes(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic_for(lambda array, offset: array.flat[offset : offset + _width(array)])
def load(_: Any, array: Any, offset: Any) -> Any:
    """The vector that starts at a flat offset of a contiguous array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic_for(_store)
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, vector), generate


@intrinsic_for(lambda like, number: np.full(_width(like), number, like.dtype))
def spread(_: Any, like: Any, number: Any) -> Any:
    """One number in every lane, in the precision of the array ``like``."""
    lanes = _Lanes(like.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        blank = context.get_value_type(lanes)(ir.Undefined)
        first = builder.insert_element(blank, arguments[1], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), lanes.count)(None))

    return lanes(like, like.dtype), generate


@intrinsic_for(lambda a, b, c: a * b + c)
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c in each lane."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, "fmuladd", a, arguments[0].type, arguments)

    return a(a, b, c), generate


@intrinsic_for(np.sum)
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        zero = context.get_constant(vector.number, 0.0)
        return _call(builder, "vector.reduce.fadd", vector, zero.type, [zero, arguments[0]])

    return vector.number(vector), generate


@intrinsic_for(lambda a, b: np.where(a > b, a, b))
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger of a and b in each lane."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return a(a, b), generate


@intrinsic_for(lambda a, b: np.where(a < b, a, b))
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller of a and b in each lane."""
    return a(a, b), lambda _context, builder, _, both: builder.select(builder.fcmp_ordered("<", *both), *both)


@intrinsic_for(np.subtract)
def difference(_: Any, a: Any, b: Any) -> Any:
    """a − b in each lane."""
    return a(a, b), lambda _context, builder, _, both: builder.fsub(*both, flags=("nsz",))


@intrinsic_for(np.abs)
def magnitude(_: Any, a: Any) -> Any:
    """|a| in each lane."""
    return a(a), lambda _context, builder, _, given: _call(builder, "fabs", a, given[0].type, given)


@intrinsic_for(lambda a, b: sum(1 << int(k) for k in np.flatnonzero(a > b)))
def exceeds(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a > b, the first lane's lowest."""

    def generate(_context: Any, builder: Any, _: Any, both: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">", *both), ir.IntType(a.count)), ir.IntType(64))

    return types.int64(a, b), generate


@intrinsic_for(lambda a, b, then, otherwise: np.where(a > b, then, otherwise))
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, ``then`` if a > b."""
    return a(a, b, then, otherwise), lambda _context, builder, _, given: builder.select(
        builder.fcmp_ordered(">", *given[:2]), *given[2:]
    )


@intrinsic_for(lambda bits: int(bits & -bits).bit_length() - 1)
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda _context, builder, _, given: builder.cttz(given[0], ir.IntType(1)(1))


@intrinsic_for(np.max)
def largest(_: Any, vector: Any) -> Any:
    """The largest of the lanes."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", vector, context.get_value_type(vector.number), arguments)

    return vector.number(vector), generate


@intrinsic_for(np.divide)
def quotient(_: Any, a: Any, b: Any) -> Any:
    """a / b in each lane."""
    return a(a, b), lambda _context, builder, _, arguments: builder.fdiv(*arguments)
