"""BLAS-like arithmetic on matrix rows that are padded to whole SIMD vectors.

Each ``matrix`` comes from `padded`, and each ``out`` or ``vector`` that is read in whole vectors is a row of one. A
range ``start:stop`` begins on a vector boundary and runs on to the next boundary at or after ``stop``.
"""

import numpy as np
from numpy.typing import DTypeLike

from ggmdesk.kernels import as_index, inlined
from ggmdesk.kernels.simd import (
    VECTOR_BYTES,
    broadcast,
    load,
    maximum,
    multiply_add,
    reduce_max,
    reduce_sum,
    store,
    vector_length,
)


def padded(n_rows: int, n_columns: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Allocate zeros of shape (n_rows, at least n_columns), in aligned rows of whole vectors.

    The number of vectors in a row is odd, so that a column's entries do not compete for the same sets of the CPU's
    cache.
    """
    row_bytes = (-(-n_columns * np.dtype(dtype).itemsize // VECTOR_BYTES) | 1) * VECTOR_BYTES
    memory = np.zeros(n_rows * row_bytes + VECTOR_BYTES, np.uint8)
    skip = -memory.__array_interface__["data"][0] % VECTOR_BYTES
    return memory[skip : skip + n_rows * row_bytes].view(dtype).reshape(n_rows, -1)


def padded_copy(matrix: np.ndarray) -> np.ndarray:
    """Copy an (n, p) matrix into the first p columns of a `padded` one, in double precision."""
    copy = padded(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


@inlined
def add_row(out: np.ndarray, weight: float, matrix: np.ndarray, row: int, start: int, stop: int) -> None:
    """Add weight · matrix[row, start:stop] to out[start:stop], as BLAS's axpy does."""
    factor = broadcast(matrix, weight)
    origin = row * matrix.shape[1]
    while start < stop:
        store(out, start, multiply_add(factor, load(matrix, origin + start), load(out, start)))
        start += vector_length(matrix)


@inlined
def dot_row(matrix: np.ndarray, row: int, vector: np.ndarray, stop: int) -> float:
    """Return matrix[row, :stop] · vector[:stop]."""
    sums = broadcast(matrix, 0.0)
    origin = row * matrix.shape[1]
    start = 0
    while start < stop:
        sums = multiply_add(load(matrix, origin + start), load(vector, start), sums)
        start += vector_length(matrix)
    return reduce_sum(sums)


@inlined
def dot_rows(out: np.ndarray, matrix: np.ndarray, count: int, vector: np.ndarray, stop: int) -> None:
    """Set out[:count] to matrix[:count, :stop] · vector[:stop], as BLAS's gemv does."""
    stride = matrix.shape[1]
    for row in range(0, count - 3, 4):
        a = b = c = d = broadcast(matrix, 0.0)
        start, origin = 0, row * stride
        while start < stop:
            part, at = load(vector, start), origin + start
            a, b = multiply_add(load(matrix, at), part, a), multiply_add(load(matrix, at + stride), part, b)
            c = multiply_add(load(matrix, at + 2 * stride), part, c)
            d = multiply_add(load(matrix, at + 3 * stride), part, d)
            start += vector_length(matrix)
        out[row], out[row + 1], out[row + 2], out[row + 3] = reduce_sum(a), reduce_sum(b), reduce_sum(c), reduce_sum(d)
    for row in range(count - count % 4, count):
        out[row] = dot_row(matrix, row, vector, stop)


@inlined
def add_outer(matrix: np.ndarray, scale: float, weights: np.ndarray, count: int, vector: np.ndarray, stop: int) -> None:
    """Add scale · weights[:count] ⊗ vector[:stop] to matrix[:count, :stop], as BLAS's ger does."""
    step, stride, start = vector_length(matrix), matrix.shape[1], 0
    factor, zero = broadcast(matrix, scale), broadcast(matrix, 0.0)
    while start + step < stop:
        a, b = multiply_add(factor, load(vector, start), zero), multiply_add(factor, load(vector, start + step), zero)
        for k in range(count):
            weight, at = broadcast(matrix, weights[k]), k * stride + start
            store(matrix, at, multiply_add(weight, a, load(matrix, at)))
            store(matrix, at + step, multiply_add(weight, b, load(matrix, at + step)))
        start += 2 * step
    if start < stop:
        a = multiply_add(factor, load(vector, start), zero)
        for k in range(count):
            at = k * stride + start
            store(matrix, at, multiply_add(broadcast(matrix, weights[k]), a, load(matrix, at)))


@inlined
def combine_rows(
    out: np.ndarray,
    weights: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    count: int,
    start: int,
    stop: int,
) -> None:
    """Set out[start:stop] to weights[:count] · matrix[rows[:count], start:stop]."""
    step = vector_length(matrix)
    stride = matrix.shape[1]
    # Four sums at a time stay in registers and hide the latency of each other's additions.
    while start + 3 * step < stop:
        a = b = c = d = broadcast(matrix, 0.0)
        for k in range(count):
            factor = broadcast(matrix, weights[k])
            at = rows[k] * stride + start
            a = multiply_add(factor, load(matrix, at), a)
            b = multiply_add(factor, load(matrix, at + step), b)
            c = multiply_add(factor, load(matrix, at + 2 * step), c)
            d = multiply_add(factor, load(matrix, at + 3 * step), d)
        store(out, start, a)
        store(out, start + step, b)
        store(out, start + 2 * step, c)
        store(out, start + 3 * step, d)
        start += 4 * step
    if start < stop:
        # The last one to three likewise. Any that are not there repeat the first.
        second = start + step if start + step < stop else start
        third = start + 2 * step if start + 2 * step < stop else start
        a = b = c = broadcast(matrix, 0.0)
        for k in range(count):
            factor, at = broadcast(matrix, weights[k]), rows[k] * stride
            a = multiply_add(factor, load(matrix, at + start), a)
            b = multiply_add(factor, load(matrix, at + second), b)
            c = multiply_add(factor, load(matrix, at + third), c)
        store(out, start, a)
        store(out, second, b)
        store(out, third, c)


@inlined
def argmax(values: np.ndarray, stop: int) -> int:
    """Return the first index of the maximum of values[:stop]. The padding must not hold a larger value."""
    highest = load(values, 0)
    for start in range(vector_length(values), stop, vector_length(values)):
        highest = maximum(highest, load(values, start))
    best = reduce_max(highest)
    index = np.uint32(0)
    while values[index] < best:
        index += np.uint32(1)
    return as_index(index)
