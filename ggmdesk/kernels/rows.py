"""Arithmetic on matrix rows that are padded to whole vectors.

A range ``start:stop`` begins on a vector boundary and runs on to the next boundary at or after ``stop``.
"""

import numpy as np
from numpy.typing import DTypeLike

from ggmdesk.kernels import as_index, inlined
from ggmdesk.kernels.simd import (
    VECTOR_BYTES,
    largest,
    load,
    maximum,
    multiply_add,
    spread,
    store,
    total,
    width,
)


def padded(n_rows: int, n_columns: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Zeros in aligned rows of an odd number of vectors, so that a column spreads over the whole cache."""
    row_bytes = (-(-n_columns * np.dtype(dtype).itemsize // VECTOR_BYTES) | 1) * VECTOR_BYTES
    memory = np.zeros(n_rows * row_bytes + VECTOR_BYTES, np.uint8)
    skip = -memory.__array_interface__["data"][0] % VECTOR_BYTES
    return memory[skip : skip + n_rows * row_bytes].view(dtype).reshape(n_rows, -1)


def padded_copy(matrix: np.ndarray) -> np.ndarray:
    copy = padded(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


@inlined
def add_row(out: np.ndarray, weight: float, matrix: np.ndarray, row: int, start: int, stop: int) -> None:
    """out += weight · matrix[row]"""
    factor = spread(matrix, weight)
    origin = row * matrix.shape[1]
    while start < stop:
        store(out, start, multiply_add(factor, load(matrix, origin + start), load(out, start)))
        start += width(matrix)


@inlined
def dot_row(matrix: np.ndarray, row: int, vector: np.ndarray, stop: int) -> float:
    sums = spread(matrix, 0.0)
    origin = row * matrix.shape[1]
    start = 0
    while start < stop:
        sums = multiply_add(load(matrix, origin + start), load(vector, start), sums)
        start += width(matrix)
    return total(sums)


@inlined
def dot_rows(out: np.ndarray, matrix: np.ndarray, count: int, vector: np.ndarray, stop: int) -> None:
    """out[k] = matrix[k] · vector over k < count"""
    stride = matrix.shape[1]
    for row in range(0, count - 3, 4):
        a = b = c = d = spread(matrix, 0.0)
        start, origin = 0, row * stride
        while start < stop:
            own, at = load(vector, start), origin + start
            a, b = multiply_add(load(matrix, at), own, a), multiply_add(load(matrix, at + stride), own, b)
            c = multiply_add(load(matrix, at + 2 * stride), own, c)
            d = multiply_add(load(matrix, at + 3 * stride), own, d)
            start += width(matrix)
        out[row], out[row + 1], out[row + 2], out[row + 3] = total(a), total(b), total(c), total(d)
    for row in range(count - count % 4, count):
        out[row] = dot_row(matrix, row, vector, stop)


@inlined
def add_outer(matrix: np.ndarray, scale: float, weights: np.ndarray, count: int, vector: np.ndarray, stop: int) -> None:
    """matrix[k] += scale · weights[k] · vector over k < count"""
    step, stride, start = width(matrix), matrix.shape[1], 0
    factor, zero = spread(matrix, scale), spread(matrix, 0.0)
    while start + step < stop:
        a, b = multiply_add(factor, load(vector, start), zero), multiply_add(factor, load(vector, start + step), zero)
        for k in range(count):
            weight, at = spread(matrix, weights[k]), k * stride + start
            store(matrix, at, multiply_add(weight, a, load(matrix, at)))
            store(matrix, at + step, multiply_add(weight, b, load(matrix, at + step)))
        start += 2 * step
    if start < stop:
        a = multiply_add(factor, load(vector, start), zero)
        for k in range(count):
            at = k * stride + start
            store(matrix, at, multiply_add(spread(matrix, weights[k]), a, load(matrix, at)))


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
    """out = Σ weights[k] · matrix[rows[k]] over k < count"""
    step = width(matrix)
    stride = matrix.shape[1]
    # Four sums at a time stay in registers and hide the latency of each other's additions.
    while start + 3 * step < stop:
        a = b = c = d = spread(matrix, 0.0)
        for k in range(count):
            factor = spread(matrix, weights[k])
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
        second, third = start + step * (start + step < stop), start + 2 * step * (start + 2 * step < stop)
        a = b = c = spread(matrix, 0.0)
        for k in range(count):
            factor, at = spread(matrix, weights[k]), rows[k] * stride
            a = multiply_add(factor, load(matrix, at + start), a)
            b = multiply_add(factor, load(matrix, at + second), b)
            c = multiply_add(factor, load(matrix, at + third), c)
        store(out, start, a)
        store(out, second, b)
        store(out, third, c)


@inlined
def first_largest(values: np.ndarray, stop: int) -> int:
    """The first place of the maximum. The padding after ``stop`` must not hold a larger value."""
    highest = load(values, 0)
    for start in range(width(values), stop, width(values)):
        highest = maximum(highest, load(values, start))
    best = largest(highest)
    place = np.uint32(0)
    while values[place] < best:
        place += np.uint32(1)
    return as_index(place)
