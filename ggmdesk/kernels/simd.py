"""SIMD vectors: 64 bytes of floats (8 doubles or 16 singles) as one value inside a kernel.

LLVM's own vectoriser adds overlap checks and remainder loops that cost more than the work on rows of 30 to 300 numbers.
These intrinsics state the vectors outright; LLVM splits them to fit any processor. They check no bounds, and assume
that there is no NaN. In plain Python a vector is a short NumPy array.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

from ggmdesk.kernels import intrinsic_for

VECTOR_BYTES = 64
FITS_A_REGISTER = "+avx512f" in get_host_cpu_features()  # or else a vector takes two or more


class _Vector(types.Type):
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        self.count = VECTOR_BYTES * 8 // scalar.bitwidth
        super().__init__(name=f"Vector({scalar})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _Vector) -> None:
        element = manager.lookup(vector_type.scalar).get_value_type()
        super().__init__(manager, vector_type, ir.VectorType(element, vector_type.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])
    return builder.bitcast(first, context.get_value_type(_Vector(array_type.dtype)).as_pointer())


def _call(builder: Any, name: str, vector_type: _Vector, result: Any, arguments: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{vector_type.count}f{vector_type.scalar.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, prototype, full_name)
    return builder.call(function, arguments, fastmath=("reassoc", "nnan", "nsz"))


def _vector_length(array: np.ndarray) -> int:
    return VECTOR_BYTES // array.itemsize


def _store(array: np.ndarray, offset: int, vector: np.ndarray) -> None:
    array.flat[offset : offset + len(vector)] = vector


@intrinsic_for(_vector_length)
def vector_length(_: Any, array: Any) -> Any:
    """Count how many of this array's numbers make one vector."""
    count = _Vector(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic_for(lambda array, offset: array.flat[offset : offset + _vector_length(array)])
def load(_: Any, array: Any, offset: Any) -> Any:
    """Read the vector that starts at a flat offset of a C-contiguous array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _Vector(array.dtype)(array, types.intp), generate


@intrinsic_for(lambda array, offset: None)
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the vector at a flat offset to be brought into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        hints = [ir.IntType(32)(value) for value in (0, 3, 1)]  # to be read, into the nearest cache, as data
        prototype = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *hints)])
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0"), [address, *hints])

    return types.void(array, types.intp), generate


@intrinsic_for(_store)
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector at a flat offset of a C-contiguous array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, vector), generate


@intrinsic_for(lambda like, scalar: np.full(_vector_length(like), scalar, like.dtype))
def broadcast(_: Any, like: Any, scalar: Any) -> Any:
    """Make a vector of copies of one number, in the precision of the array ``like``."""
    vector_type = _Vector(like.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        blank = context.get_value_type(vector_type)(ir.Undefined)
        first = builder.insert_element(blank, arguments[1], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), vector_type.count)(None))

    return vector_type(like, like.dtype), generate


@intrinsic_for(lambda a, b, c: a * b + c)
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Compute a·b + c elementwise, fused where the processor can."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, "fmuladd", a, arguments[0].type, arguments)

    return a(a, b, c), generate


@intrinsic_for(np.sum)
def reduce_sum(_: Any, vector: Any) -> Any:
    """Add up a vector's elements, in any order."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        zero = context.get_constant(vector.scalar, 0.0)
        return _call(builder, "vector.reduce.fadd", vector, zero.type, [zero, arguments[0]])

    return vector.scalar(vector), generate


@intrinsic_for(lambda a, b: np.where(a > b, a, b))
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Take the larger of a and b elementwise."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return a(a, b), generate


@intrinsic_for(lambda a, b: np.where(a < b, a, b))
def minimum(_: Any, a: Any, b: Any) -> Any:
    """Take the smaller of a and b elementwise."""
    return a(a, b), lambda _context, builder, _, both: builder.select(builder.fcmp_ordered("<", *both), *both)


@intrinsic_for(np.subtract)
def subtract(_: Any, a: Any, b: Any) -> Any:
    """Compute a − b elementwise."""
    return a(a, b), lambda _context, builder, _, both: builder.fsub(*both, flags=("nsz",))


@intrinsic_for(np.abs)
def absolute(_: Any, a: Any) -> Any:
    """Compute |a| elementwise."""
    return a(a), lambda _context, builder, _, given: _call(builder, "fabs", a, given[0].type, given)


@intrinsic_for(lambda a, b: sum(1 << int(k) for k in np.flatnonzero(a > b)))
def greater_mask(_: Any, a: Any, b: Any) -> Any:
    """Return an integer whose bit k is set if a[k] > b[k]."""

    def generate(_context: Any, builder: Any, _: Any, both: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">", *both), ir.IntType(a.count)), ir.IntType(64))

    return types.int64(a, b), generate


@intrinsic_for(lambda a, b, then, otherwise: np.where(a > b, then, otherwise))
def select_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Take ``then`` where a > b, and ``otherwise`` elsewhere."""
    return a(a, b, then, otherwise), lambda _context, builder, _, given: builder.select(
        builder.fcmp_ordered(">", *given[:2]), *given[2:]
    )


@intrinsic_for(lambda bits: int(bits & -bits).bit_length() - 1)
def trailing_zeros(_: Any, bits: Any) -> Any:
    """Return the index of the lowest bit that is set. At least one must be."""
    return bits(bits), lambda _context, builder, _, given: builder.cttz(given[0], ir.IntType(1)(1))


@intrinsic_for(np.max)
def reduce_max(_: Any, vector: Any) -> Any:
    """Return a vector's largest element."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", vector, context.get_value_type(vector.scalar), arguments)

    return vector.scalar(vector), generate


@intrinsic_for(np.divide)
def divide(_: Any, a: Any, b: Any) -> Any:
    """Compute a / b elementwise."""
    return a(a, b), lambda _context, builder, _, arguments: builder.fdiv(*arguments)
