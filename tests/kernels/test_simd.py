"""The intrinsics and the row arithmetic against NumPy. test_installation.py runs these on their Python twins too."""

import numba
import numpy as np
import pytest

from ggmdesk.kernels import _OPTIONS, rows, simd
from ggmdesk.kernels.exponential import fast_exp
from ggmdesk.kernels.lapack import factor_log_determinant, invert_factored

compiled = numba.njit(**_OPTIONS)
precisions = pytest.mark.parametrize("dtype, tolerance", [(np.float32, 1e-5), (np.float64, 1e-13)])


@compiled
def every_operation(given, at, out):
    a, b, c = simd.load(given[0], at), simd.load(given[1], at), simd.load(given[2], at)
    results = (
        simd.broadcast(given, 0.1), simd.multiply_add(a, b, c), simd.subtract(a, b), simd.divide(a, b),
        simd.maximum(a, b), simd.minimum(a, b), simd.absolute(a), simd.select_greater(a, b, c, a),
    )  # fmt: skip
    for k, vector in enumerate(results):
        simd.store(out, k * out.shape[1] + at, vector)
    mask = simd.greater_mask(a, b)
    return simd.vector_length(given), simd.reduce_sum(a), simd.reduce_max(a), mask, simd.trailing_zeros(mask)


@precisions
@pytest.mark.parametrize("at", [0, 3, 16])
def test_vector_operations_match_numpy(dtype, tolerance, at):
    given, out = np.random.default_rng(at).normal(size=(3, 40)).astype(dtype), np.zeros((8, 40), dtype)
    given[1, at] = given[0, at]  # a tie is not greater
    length, total, largest, mask, lowest = every_operation(given, at, out)
    assert length * given.itemsize == simd.VECTOR_BYTES
    a, b, c = given[:, at : at + length]
    expected = np.zeros_like(out)
    expected[:, at : at + length] = [
        np.full(length, 0.1), a * b + c, a - b, a / b, np.maximum(a, b), np.minimum(a, b), abs(a), np.where(a > b, c, a)
    ]  # fmt: skip
    np.testing.assert_allclose(out, expected, tolerance, tolerance)
    assert total == pytest.approx(a.sum(), abs=tolerance)
    assert largest == a.max()
    assert mask == (a > b) @ 2 ** np.arange(length)
    assert lowest == np.argmax(a > b)


@compiled
def every_row_operation(matrix, vector, weights, chosen, count, start, stop, out):
    rows.add_row(out[0], 0.5, matrix, 2, start, stop)
    rows.dot_rows(out[1], matrix, count, vector, stop)
    rows.combine_rows(out[2], weights, matrix, chosen, count, start, stop)
    product, largest = rows.dot_row(matrix, 1, vector, stop), rows.argmax(vector, stop)
    rows.add_outer(matrix, -2.0, weights, count, vector, stop)
    return product, largest


@precisions
@pytest.mark.parametrize("p, start", [(1, 0), (8, 0), (16, 0), (17, 16), (41, 0), (64, 0), (70, 16), (113, 0)])
def test_row_operations_match_numpy_for_every_remainder(dtype, tolerance, p, start):
    rng, n_rows = np.random.default_rng(p), 9
    for count in (0, 3, 4, 9):
        matrix, vector = rows.padded(n_rows, p, dtype), rows.padded(1, p, dtype)[0]
        matrix[:, :p], vector[:p] = rng.normal(size=(n_rows, p)), rng.integers(1, 9, p) / 8  # with tied maxima
        weights, chosen = rng.normal(size=n_rows).astype(dtype), rng.permutation(n_rows)
        out, before = rows.padded(3, max(p, n_rows), dtype), matrix.astype(float)
        out[:] = 1
        product, largest = every_row_operation(matrix, vector, weights, chosen, count, start, p, out)
        added, products, combined = np.ones((3, max(p, n_rows)))
        added[start:p] += 0.5 * before[2, start:p]
        products[:count] = before[:count] @ vector
        combined[start:p] = weights[:count] @ before[chosen[:count], start:p]
        np.testing.assert_allclose(out[0, :p], added[:p], atol=tolerance)
        np.testing.assert_allclose(out[1, :n_rows], products[:n_rows], atol=tolerance)
        np.testing.assert_allclose(out[2, :p], combined[:p], atol=tolerance)
        assert product == pytest.approx(before[1] @ vector, abs=tolerance)
        assert largest == np.argmax(vector)
        before[:count] -= 2 * np.outer(weights[:count], vector)
        np.testing.assert_allclose(matrix, before, atol=tolerance)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("p", [1, 16, 17, 32])
def test_padded_rows_are_aligned_and_an_odd_number_of_vectors(dtype, p):
    matrix = rows.padded(3, p, dtype)
    assert matrix.shape[1] >= p
    assert matrix.ctypes.data % simd.VECTOR_BYTES == 0
    assert matrix.strides[0] % (2 * simd.VECTOR_BYTES) == simd.VECTOR_BYTES


def test_fast_exp_is_good_to_five_digits_and_saturates():
    exp = compiled(lambda x: fast_exp(x))
    given = np.random.default_rng(0).uniform(-80, 80, 300).astype(np.float32)
    np.testing.assert_allclose([exp(x) for x in given], np.exp(given.clip(-60, 60)), 1e-5)


@compiled
def invert(matrix, size):
    log_determinant = factor_log_determinant(matrix, size)
    invert_factored(matrix, size)
    return log_determinant


def test_lapack_works_on_the_upper_triangle_of_a_corner():
    covariance = np.cov(np.random.default_rng(0).normal(size=(7, 30)))
    matrix, expected, upper = covariance.copy(), covariance.copy(), np.triu_indices(5)
    assert invert(matrix, 5) == pytest.approx(np.linalg.slogdet(covariance[:5, :5])[1])
    expected[upper] = np.linalg.inv(covariance[:5, :5])[upper]
    np.testing.assert_allclose(matrix, expected)
    assert invert(-covariance, 5) == -np.inf
