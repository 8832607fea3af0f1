"""SciPy's Cholesky routines, callable from kernels.

They are linked by name, because a kernel that holds a function's address cannot be cached on disk.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address
from scipy.linalg import lapack

from ggmdesk.kernels import inlined, intrinsic_for


def _triangle_routine(name: str) -> Any:
    """Wrap ``name(uplo, n, a, lda, info)`` to work on the upper triangle of a C-ordered matrix's corner."""
    symbol = f"ggmdesk_{name}"
    binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_lapack", name))

    def in_python(matrix: np.ndarray, size: int) -> int:
        result, status = getattr(lapack, name)(matrix[:size, :size].T, lower=True)
        np.copyto(matrix[:size, :size].T, result, where=np.tri(size, dtype=bool))
        return status

    @intrinsic_for(in_python)
    def routine(_: Any, matrix: Any, size: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            array = context.make_array(matrix)(context, builder, arguments[0])
            integer = ir.IntType(32)
            stride = builder.trunc(builder.extract_value(array.shape, 1), integer)
            # Fortran's lower triangle is our upper one.
            values = (ir.IntType(8)(ord("L")), arguments[1], stride, integer(0))
            triangle, order, leading, status = (cgutils.alloca_once_value(builder, v) for v in values)
            pointers = [triangle, order, array.data, leading, status]
            prototype = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
            builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)
            return builder.load(status)

        return types.int32(matrix, types.int32), generate

    return routine


_cholesky = _triangle_routine("dpotrf")
invert_factored = _triangle_routine("dpotri")


@inlined
def factor_log_determinant(matrix: np.ndarray, size: int) -> float:
    """Replace the upper triangle of matrix[:size, :size] by its Cholesky factor, and return the log determinant.

    That is −∞ if the matrix is not positive definite. `invert_factored` then turns the factor into the inverse.
    """
    if _cholesky(matrix, size) != 0:
        return -np.inf
    half = 0.0
    for i in range(size):
        half += np.log(matrix[i, i])
    return 2 * half if np.isfinite(half) else -np.inf
