"""A lasso of each gene on the rest. Row j of B holds gene j's coefficients."""

from collections.abc import Iterator, Sequence

import numpy as np

from ggmdesk.estimators.solvers.batch import (
    BACKWARD_COEFFICIENT,
    CONVERGED,
    FORWARD_COEFFICIENT,
    LOG_DETERMINANT,
    N_EDGES,
    PARTIAL_CORRELATION,
    VALUE,
    VIOLATION,
    Batch,
)
from ggmdesk.estimators.solvers.lasso import LassoWorkspace, solve_lasso
from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import cholesky, inlined, kernel
from ggmdesk.kernels.rows import argmax, combine_rows, dot_row, padded, padded_copy
from ggmdesk.network.estimate import Estimate

_MAX_ATTEMPTS = 300
_CHEAP_NEWTON_SIZE, _MAX_NEWTON_SIZE = 30, 600  # coefficients


def solve_path(
    correlation: np.ndarray, penalties: Sequence[float], cancel: CancelToken, needs_both: bool, tolerance: float | None
) -> Iterator[Estimate]:
    """Yield neighbourhood selection's estimate (Meinshausen and Bühlmann 2006) at each decreasing penalty.

    ``correlation`` is (p, p). With ``needs_both``, an edge needs both of its genes to choose it (the AND rule). Each
    lasso goes on until the optimality conditions hold to ``tolerance``.
    """
    p = len(correlation)
    S, B, fits, workspace = padded_copy(correlation), padded(p, p), padded(p, p), LassoWorkspace.empty(p, np.float64)
    batch = Batch.empty(len(penalties), p, p * (p - 1) // 2, with_regressions=True)
    for first in range(0, len(penalties), batch.size):
        targets = np.array(penalties[first : first + batch.size], float)
        tolerances = np.full_like(targets, tolerance) if tolerance else np.minimum(1e-5, targets / 100)
        _solve_batch(S, B, fits, *workspace, _newton_matrix(p), targets, tolerances, needs_both, *batch, cancel.flag)
        cancel.check()
        yield from batch.estimates(len(targets))


def scaled_lasso(correlation: np.ndarray, penalty: float, cancel: CancelToken) -> tuple[np.ndarray, np.ndarray]:
    """Regress each gene on the rest by the scaled lasso (Sun and Zhang 2012), and return B and BS, both (p, p).

    Each gene's penalty is multiplied by the SD of its own residual.
    """
    p = len(correlation)
    B, fits = padded(p, p), padded(p, p)
    _solve_scaled(
        padded_copy(correlation), B, fits, *LassoWorkspace.empty(p, np.float64), _newton_matrix(p), penalty, cancel.flag
    )
    cancel.check()
    return B[:, :p], fits[:, :p]


def _newton_matrix(p: int) -> np.ndarray:
    return np.empty((min(p, _MAX_NEWTON_SIZE),) * 2)


@inlined
def _newton_step(
    S: np.ndarray, j: int, beta: np.ndarray, penalty: float, workspace: LassoWorkspace, square: np.ndarray
) -> int:
    """Go to the exact optimum for the present signs, or as far as they hold. Return the number of coefficients.

    Coordinate descent finds the signs quickly, but among strongly correlated genes it is slow to reach the values.
    """
    p, fit, step, active, k = len(S), workspace.vectors[0], workspace.vectors[1], workspace.active, 0
    for i in range(p):
        active[k] = i
        k += beta[i] != 0
    if k > len(square):
        return k
    for a in range(k):
        step[a] = S[j, active[a]] - fit[active[a]] - np.copysign(penalty, beta[active[a]])
        for b in range(a + 1):
            square[a, b] = S[active[a], active[b]]
        square[a, a] += 1e-10  # copies of a gene make the system singular
    cholesky.factor(square, k)
    cholesky.solve_lower(square, k, step)
    cholesky.solve_upper(square, k, step)
    fraction, leaving = 1.0, -1
    for a in range(k):
        if 0 < -beta[active[a]] / step[a] < fraction:
            fraction, leaving = -beta[active[a]] / step[a], a
    for a in range(k):
        beta[active[a]] = step[a] = 0.0 if a == leaving else beta[active[a]] + fraction * step[a]
    combine_rows(fit, step, S, active, k, 0, p)
    return k


@inlined
def _violation(s: np.ndarray, workspace: LassoWorkspace, beta: np.ndarray, j: int, p: int, penalty: float) -> float:
    fit, excess = workspace.vectors[0], workspace.vectors[2]
    fit[j] = s[j]
    for i in range(p):
        gradient = s[i] - fit[i]
        excess[i] = abs(gradient - np.copysign(penalty, beta[i])) if beta[i] != 0 else max(abs(gradient) - penalty, 0.0)
    return excess[argmax(excess, p)]


@inlined
def _solve_gene(
    S: np.ndarray, B: np.ndarray, fits: np.ndarray, workspace: LassoWorkspace, square: np.ndarray, j: int,
    penalty: float, tolerance: float, cancelled: np.ndarray,
) -> float:  # fmt: skip
    """Update row j of B and of fits = BS, and return its violation of the optimality conditions."""
    p, s, beta, fit = len(S), S[j], B[j], workspace.vectors[0]
    k = 0
    for i in range(p):
        fit[i] = fits[j, i]
        k += beta[i] != 0
    violation = np.inf
    for attempt in range(_MAX_ATTEMPTS):
        # Most of the time a Newton step from the last solution goes nearly all the way.
        if k < _CHEAP_NEWTON_SIZE or attempt > 1:
            k = _newton_step(S, j, beta, penalty, workspace, square)
            violation = _violation(s, workspace, beta, j, p, penalty)
            if violation <= tolerance or cancelled[0]:
                break
        # As many passes as cost about two Newton steps.
        solve_lasso(S, s, beta, j, 0, p, penalty, tolerance / (2 + 2 * attempt), 4 + k * k // 30, 1, workspace)
        violation = _violation(s, workspace, beta, j, p, penalty)
        if violation <= tolerance:
            break
    for i in range(p):
        fits[j, i] = fit[i]
    fits[j, j] = dot_row(B, j, s, p)
    return violation


@kernel
def _solve_batch(
    S: np.ndarray, B: np.ndarray, fits: np.ndarray, packed: np.ndarray, vectors: np.ndarray, active: np.ndarray,
    all_rows: np.ndarray, square: np.ndarray, targets: np.ndarray, tolerances: np.ndarray, needs_both: bool,
    edge_index: np.ndarray, edge_values: np.ndarray, diagonals: np.ndarray, scalars: np.ndarray, cancelled: np.ndarray,
) -> None:  # fmt: skip
    """Carry B and fits = BS, padded (p, p), through the k targets, and fill the `Batch` whose fields follow them."""
    p, workspace = len(S), LassoWorkspace(packed, vectors, active, all_rows)
    for k in range(len(targets)):
        worst, edge, diagonal, out = 0.0, 0, diagonals[k], edge_values[k]
        for j in range(p):
            if cancelled[0]:
                return
            worst = max(worst, _solve_gene(S, B, fits, workspace, square, j, targets[k], tolerances[k], cancelled))
            diagonal[j] = 1 / max(1 - fits[j, j], 1e-12)
        for j in range(p):
            for i in range(p):
                # A pair is listed by the first of its genes to choose the other.
                if B[j, i] == 0 or (i < j if B[i, j] != 0 else needs_both):
                    continue
                value = -0.5 * (B[j, i] * diagonal[j] + B[i, j] * diagonal[i])
                edge_index[k, edge, 0], edge_index[k, edge, 1], out[VALUE, edge] = j, i, value
                out[PARTIAL_CORRELATION, edge] = min(max(-value / np.sqrt(diagonal[i] * diagonal[j]), -1.0), 1.0)
                out[FORWARD_COEFFICIENT, edge], out[BACKWARD_COEFFICIENT, edge] = B[j, i], B[i, j]
                edge += 1
        scalars[k, N_EDGES], scalars[k, LOG_DETERMINANT] = edge, np.nan
        scalars[k, VIOLATION], scalars[k, CONVERGED] = worst, worst <= tolerances[k]


@kernel
def _solve_scaled(
    S: np.ndarray, B: np.ndarray, fits: np.ndarray, packed: np.ndarray, vectors: np.ndarray, active: np.ndarray,
    all_rows: np.ndarray, square: np.ndarray, penalty: float, cancelled: np.ndarray,
) -> None:  # fmt: skip
    """Fill B and fits = BS, padded (p, p), alternating each gene's lasso with an update of its residual SD."""
    p, workspace = len(S), LassoWorkspace(packed, vectors, active, all_rows)
    for j in range(p):
        deviation = 1.0
        while not cancelled[0]:
            _solve_gene(S, B, fits, workspace, square, j, penalty * deviation, penalty * deviation / 200, cancelled)
            variance = 1 - 2 * fits[j, j] + dot_row(B, j, fits[j], p)
            # The floor stops a gene that others explain fully.
            before, deviation = deviation, np.sqrt(max(variance, 1e-3))
            if not deviation < 0.98 * before:
                break
