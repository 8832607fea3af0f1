"""What ggmdesk needs of numba beyond its documented interface. If one fails, keep the cap in pyproject.toml.

The intrinsics also use numba's code generator, which test_simd.py exercises.
"""

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError

from ggmdesk.kernels import _OPTIONS, inlined


def first(values):
    return values[0]


def llvm_of(dispatcher):
    dispatcher.compile((numba.float64[::1],))
    return dispatcher.inspect_llvm(dispatcher.signatures[0])


def definitions(dispatcher):
    return "\n".join(line for line in llvm_of(dispatcher).splitlines() if line.startswith("define"))


def test_nrt_false_turns_off_reference_counting_and_allocation():
    assert "NRT_decref" in llvm_of(numba.njit(first))
    assert "NRT_decref" not in llvm_of(numba.njit(**_OPTIONS)(first))
    with pytest.raises(NumbaError, match="NRT"):
        numba.njit(**_OPTIONS)(lambda n: np.empty(n).size)(1)


def test_no_cfunc_wrapper_and_no_cpython_wrapper_leave_the_wrappers_out():
    usual, ours = definitions(numba.njit(first)), definitions(inlined(first))
    for wrapper in ("@cfunc.", "cpython"):
        assert wrapper in usual
        assert wrapper not in ours


def test_forceinline_marks_a_function_for_llvm():
    assert "alwaysinline" in llvm_of(inlined(first))
    assert "alwaysinline" not in llvm_of(numba.njit(**_OPTIONS)(first))
