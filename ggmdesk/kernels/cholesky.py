"""Small positive-definite systems, for which a call into LAPACK would cost more than the work."""

import numpy as np

from ggmdesk.kernels import inlined


@inlined
def factor(matrix: np.ndarray, size: int) -> None:
    """Replace the lower triangle of matrix[:size, :size] by its Cholesky factor L, row by row.

    A pivot that rounding has made too small is raised to 1e-14.
    """
    for a in range(size):
        for b in range(a + 1):
            rest = matrix[a, b]
            for k in range(b):
                rest -= matrix[a, k] * matrix[b, k]
            matrix[a, b] = rest / matrix[b, b] if b < a else np.sqrt(max(rest, 1e-14))


@inlined
def solve_lower(factored: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Replace vector[:size] by L⁻¹ vector, by forward substitution with the L that `factor` left."""
    for a in range(size):
        rest = vector[a]
        for k in range(a):
            rest -= factored[a, k] * vector[k]
        vector[a] = rest / factored[a, a]


@inlined
def solve_upper(factored: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Replace vector[:size] by L⁻ᵀ vector, by back substitution with the L that `factor` left."""
    for a in range(size - 1, -1, -1):
        vector[a] /= factored[a, a]
        for k in range(a):
            vector[k] -= factored[a, k] * vector[a]
