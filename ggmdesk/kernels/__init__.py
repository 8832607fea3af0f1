"""What every numba kernel shares: compiler options, the disk cache, SIMD arithmetic on padded rows, and LAPACK.

A kernel may take functions and constants from this package and from the files beside its own. An edit to any of those
compiles it again. With ``NUMBA_DISABLE_JIT=1`` it runs as plain Python, so it must keep within its arrays' bounds.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic

from ggmdesk.kernels.compiling import Kernel

# numba keeps an unsigned number unsigned under int(), and would then mix it with signed ones as a float.
as_index: Callable[[Any], int] = np.intp  # type: ignore[assignment]
# To the type checker, a single-precision number is just a float.
f32: Any = np.float32

# Kernels never allocate, so reference counting is off: it costs more than the small inner loops do.
# Options that numba does not document are checked in tests/kernels/test_numba.py.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"contract", "nsz"}}


def kernel[Function: Callable](function: Function) -> Function:
    """Compile a serial function that Python calls. It releases the GIL and is cached on disk."""
    return _compiled(function, nogil=True)


def brief_kernel[Function: Callable](function: Function) -> Function:
    """Compile a kernel that is over sooner than the GIL could change hands, and so keeps it."""
    return _compiled(function, nogil=False)


def _compiled[Function: Callable](function: Function, nogil: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)  # compiled code overflows and divides by zero silently
    return cast(Function, Kernel(function, _OPTIONS | {"nogil": nogil}))


def inlined[Function: Callable](function: Function) -> Function:
    """Compile a function that only kernels call, into each of them."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def intrinsic_for(in_python: Callable) -> Callable[[Callable], Any]:
    """Define a numba intrinsic that does what ``in_python`` does. That stands in for it when the JIT is disabled."""
    return lambda definition: in_python if numba.config.DISABLE_JIT else intrinsic(definition)
