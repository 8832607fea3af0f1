"""The graphical lasso by block coordinate descent on W = Ω⁻¹ (Friedman, Hastie, Tibshirani 2008).

Row j of B holds the lasso coefficients of gene j on the rest. Genes are put in an order in which every
connected component of |S| > λ is a run of neighbours, for every λ, and each run is solved by itself.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggmdesk.estimators.solvers.batch import CONVERGED, LOG_DETERMINANT, N_EDGES, VALUE, VIOLATION, Batch
from ggmdesk.estimators.solvers.lasso import LassoWorkspace, solve_lasso
from ggmdesk.estimators.solvers.lasso_block import (
    BETA,
    BLOCK_GENES,
    BLOCK_ROWS,
    FIT,
    PENALTY,
    TARGET,
    block_workspace,
    solve_lasso_block,
)
from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import inlined, kernel
from ggmdesk.kernels.lapack import factor_log_determinant, invert_factored
from ggmdesk.kernels.rows import padded
from ggmdesk.kernels.simd import (
    FITS_A_REGISTER,
    absolute,
    broadcast,
    greater_mask,
    load,
    maximum,
    minimum,
    multiply_add,
    reduce_max,
    select_greater,
    store,
    subtract,
    trailing_zeros,
    vector_length,
)
from ggmdesk.network.estimate import Estimate

_INNER_TOLERANCE = 0.035  # of the last sweep's change; solving a column more exactly than that is wasted
_MIN_PENALTY_RATIO = 0.45  # a longer step along the path goes through intermediate penalties


class _Limits(NamedTuple):
    max_sweeps: int
    max_passes: int
    max_relaxation: float
    may_give_up: bool
    may_use_blocks: bool


# Single precision and over-relaxation suit nearly every input. The result is checked in double
# precision, and where it falls short the rest of the path is solved without either.
# Blocks of genes gain only where the processor has the registers for them.
_SINGLE_PRECISION = _Limits(80, 200, max_relaxation=1.45, may_give_up=True, may_use_blocks=FITS_A_REGISTER)
_DOUBLE_PRECISION = _Limits(1000, 2000, max_relaxation=1.0, may_give_up=False, may_use_blocks=False)


class _State(NamedTuple):
    S: np.ndarray
    W: np.ndarray
    B: np.ndarray
    packed: np.ndarray
    vectors: np.ndarray
    active: np.ndarray
    all_rows: np.ndarray


class _Solution(NamedTuple):
    S: np.ndarray  # always in double precision
    square: np.ndarray
    edge_index: np.ndarray
    values: np.ndarray
    diagonal: np.ndarray


def solve_path(
    correlation: np.ndarray, penalties: Sequence[float], cancel: CancelToken, tolerance: float | None = None
) -> Iterator[Estimate]:
    """Yield the graphical lasso's estimate from a (p, p) correlation matrix at each decreasing penalty.

    The diagonal is not penalised. Each solve starts from the last, and goes on until the optimality conditions hold to
    ``tolerance``. Splitting into components follows Witten, Friedman and Simon (2011) and Mazumder and Hastie (2012).
    """
    p = len(correlation)
    order, links = np.arange(p), np.zeros(p)
    _order_by_single_linkage(correlation, order, links)
    S, square, batch = (
        correlation.take(order, 0).take(order, 1),
        padded(p, p),
        Batch.empty(len(penalties), p, p * (p - 1) // 2),
    )
    limits, state, reached = _SINGLE_PRECISION, _initial_state(S, np.float32), float(links.max())
    workspace: np.ndarray | None = block_workspace(p)
    remaining = np.array(penalties, float)
    while len(remaining):
        targets = remaining[: batch.size]
        tolerances = np.full_like(targets, tolerance) if tolerance else np.minimum(1e-4, targets / 100)
        done = _solve_batch(
            *state, workspace, S, square, order, links, reached, targets, tolerances, *limits, *batch, cancel.flag
        )
        cancel.check()
        yield from batch.estimates(done)
        remaining, reached = remaining[done:], min(reached, targets[-1])
        if done < len(targets):
            limits, state, reached = _DOUBLE_PRECISION, _initial_state(S, np.float64), float(links.max())
            workspace = None


def _initial_state(S: np.ndarray, dtype: type) -> _State:
    """The solution at the largest useful penalty: W = I and no coefficients."""
    p = len(S)
    rounded, W, B = padded(p, p, dtype), padded(p + BLOCK_ROWS + 1, p, dtype), padded(p, p, dtype)
    rounded[:, :p] = S
    np.fill_diagonal(W[:p], 1)
    return _State(rounded, W, B, *LassoWorkspace.empty(p, dtype))


@kernel
def _order_by_single_linkage(S: np.ndarray, order: np.ndarray, links: np.ndarray) -> None:
    """Put ``order`` (p,) in the order of Prim's algorithm on |S|, with each gene's strongest link to earlier ones.

    A component at λ starts wherever ``links`` (p,) is ≤ λ.
    """
    p = len(order)
    for i in range(p):
        best = i
        for k in range(i, p):
            if links[k] > links[best]:
                best = k
        order[i], order[best] = order[best], order[i]
        links[i], links[best] = links[best], links[i]
        for k in range(i + 1, p):
            links[k] = max(links[k], abs(S[order[i], order[k]]))


@inlined
def _update_covariance(state: _State, j: int, low: int, high: int, penalty: float, relaxation: float) -> float:
    """Set gene j's row and column of W from its fit, and return the change."""
    W, zero = state.W, broadcast(state.W, 0.0)
    s, w, beta, fit = state.S[j], W[j], state.B[j], state.vectors[0]
    max_change, fit[j] = zero, s[j]
    # Only entries without a coefficient are free to overshoot, and only once there is over-relaxation.
    bound, free_up_to = broadcast(W, penalty), broadcast(W, 0.0 if relaxation > 1 else -1.0)
    negligible = broadcast(W, np.finfo(W.dtype).eps ** 2)  # smaller entries would decay into slow subnormals
    for at in range(low - low % vector_length(W), high, vector_length(W)):
        old, new, target = load(w, at), load(fit, at), load(s, at)
        change = subtract(new, old)
        max_change = maximum(max_change, absolute(change))
        relaxed = multiply_add(broadcast(W, relaxation), change, old)
        relaxed = minimum(maximum(relaxed, subtract(target, bound)), multiply_add(broadcast(W, 1.0), bound, target))
        entry = select_greater(absolute(load(beta, at)), free_up_to, new, relaxed)
        store(w, at, select_greater(absolute(entry), negligible, entry, zero))
    for i in range(np.uint32(low), np.uint32(high)):
        W[i, j] = w[i]
    return reduce_max(max_change)


@inlined
def _sweep(
    state: _State, workspace: np.ndarray | None, by_blocks: bool, low: int, high: int, penalty: float, tolerance: float,
    max_passes: int, relaxation: float, cancelled: np.ndarray,
) -> float:  # fmt: skip
    """Regress each gene of a component on the rest. Return the largest change in W."""
    S, W, B, packed, vectors, active, all_rows = state
    size, fit, change = high - low, vectors[0], 0.0
    # Genes that are solved together miss each other's updates, so they are taken from far apart in the order.
    n_blocks = -(-size // BLOCK_GENES) if by_blocks else size
    for first in range(low, low + n_blocks):
        if cancelled[0]:
            break
        if workspace is not None and by_blocks:
            _fill_block(workspace, state, range(first, high, n_blocks), low, size, penalty)
            solve_lasso_block(W, workspace, low, size, tolerance, max_passes)
        for slot, j in enumerate(range(first, high, n_blocks)):
            # Whole vectors, so that the fit is zero for other components' genes in them.
            for at in range(low - low % vector_length(W), high, vector_length(W)):
                store(fit, at, load(W[j], at))
            if workspace is not None and by_blocks:
                own_fit, beta = fit[low:], B[j, low:]
                for i in range(np.uint32(size)):
                    own_fit[i], beta[i] = workspace[FIT, i, slot], workspace[BETA, i, slot]
            else:
                buffers = LassoWorkspace(packed, vectors, active, all_rows)
                solve_lasso(W, S[j], B[j], j, low, high, penalty, tolerance, max_passes, 50, buffers)
            change = max(change, _update_covariance(state, j, low, high, penalty, relaxation))
    return change


@inlined
def _fill_block(workspace: np.ndarray, state: _State, genes: range, low: int, size: int, penalty: float) -> None:
    """Copy these genes' targets, coefficients and penalties into the block lasso's workspace."""
    for i in range(size + BLOCK_ROWS):
        store(workspace[TARGET], i * BLOCK_GENES, broadcast(workspace, 0.0))
        store(workspace[BETA], i * BLOCK_GENES, broadcast(workspace, 0.0))
        store(workspace[PENALTY], i * BLOCK_GENES, broadcast(workspace, penalty if i < size else np.inf))
    for slot, j in enumerate(genes):
        s, beta = state.S[j, low:], state.B[j, low:]
        for i in range(np.uint32(size)):
            workspace[TARGET, i, slot], workspace[BETA, i, slot] = s[i], beta[i]
        workspace[PENALTY, j - low, slot] = np.inf


@inlined
def _record_precision(W: np.ndarray, B: np.ndarray, out: _Solution, low: int, high: int, first: int) -> int:
    """Write the component's Ω, made symmetric, to ``out`` from edge ``first`` on; return the next free edge."""
    diagonal, edge = out.diagonal, first
    for j in range(low, high):
        variance = 1.0
        for at in range(low - low % vector_length(B), high, vector_length(B)):
            bits = greater_mask(absolute(load(B[j], at)), broadcast(B, 0.0))
            while bits:
                i, bits = at + trailing_zeros(bits), bits & (bits - 1)
                variance -= np.float64(B[j, i]) * W[j, i]
        diagonal[j] = 1 / variance if variance > 1e-14 else 1.0
    for j in range(low, high):
        for i in range(np.uint32(j + 1), np.uint32(high)):
            value = -0.5 * (B[j, i] * diagonal[j] + B[i, j] * diagonal[i])
            out.edge_index[edge, 0], out.edge_index[edge, 1], out.values[edge] = j, i, value
            edge += abs(value) > 0
    return edge


@inlined
def _check_optimality(
    out: _Solution, low: int, high: int, first: int, last: int, penalty: float
) -> tuple[float, float]:
    """log det of the component's Ω, and its largest violation of the optimality conditions."""
    S, square, edge_index, values, diagonal = out
    size = high - low
    for j in range(size):
        for i in range(np.uint32(j), np.uint32(size)):
            square[j, i] = 0.0
        square[j, j] = diagonal[low + j]
    for edge in range(first, last):
        square[edge_index[edge, 0] - low, edge_index[edge, 1] - low] = values[edge]
    log_determinant = factor_log_determinant(square, size)
    if log_determinant == -np.inf:
        return log_determinant, np.inf
    invert_factored(square, size)
    violation = 0.0
    for j in range(size):
        violation = max(violation, abs(square[j, j] - 1))
        s = S[low + j, low:]
        for i in range(np.uint32(j + 1), np.uint32(size)):
            violation = max(violation, abs(square[j, i] - s[i]) - penalty)
    for edge in range(first, last):
        j, i = edge_index[edge, 0], edge_index[edge, 1]
        violation = max(violation, abs(square[j - low, i - low] - S[j, i] - np.copysign(penalty, values[edge])))
    return log_determinant, violation


@inlined
def _solve(
    state: _State, workspace: np.ndarray | None, out: _Solution, links: np.ndarray, penalty: float, previous: float,
    tolerance: float, max_sweeps: int, max_passes: int, max_relaxation: float, may_use_blocks: bool,
    cancelled: np.ndarray,
) -> tuple[int, float, float]:  # fmt: skip
    """Move from the solution at ``previous`` to ``penalty``. Return n_edges, log det Ω and the violation."""
    S, W, B, diagonal = state.S, state.W, state.B, out.diagonal
    number = W.dtype.type
    resolution = 4 * np.finfo(W.dtype).eps
    p = len(links)
    n_edges, total_log_determinant, worst = 0, 0.0, 0.0
    high = 0
    while high < p:
        low = high
        high += 1
        while high < p and links[high] > penalty:
            high += 1
        if high - low == 1:
            diagonal[low] = 1.0
            continue
        # Shrinking W towards S keeps it feasible and positive definite.
        shrink, size, n_active = number(penalty / previous), high - low, 0
        for j in range(low, high):
            for i in range(np.uint32(low), np.uint32(high)):
                W[j, i] = S[j, i] + shrink * (W[j, i] - S[j, i])
                n_active += B[j, i] != 0
        by_blocks = may_use_blocks and size > BLOCK_GENES and n_active > size * size * size / (2.5 * size + 200)
        change, check_at, relaxation = max(previous - penalty, tolerance), tolerance, 1.0
        last, log_determinant, violation = n_edges, -np.inf, np.inf
        for sweep in range(max_sweeps):
            before, inner = change, number(max(_INNER_TOLERANCE * min(change, penalty), resolution))
            change = _sweep(
                state, workspace, by_blocks, low, high, number(penalty), inner, max_passes, number(relaxation),
                cancelled,
            )  # fmt: skip
            if cancelled[0]:
                return 0, 0.0, np.inf
            by_blocks &= sweep < 2 or change < 0.8 * before
            if sweep >= 2 and relaxation == 1 and 0.4 * before < change < before:
                relaxation = min(2 / (1 + np.sqrt(1 - change / before)), max_relaxation)
            exhausted = sweep == max_sweeps - 1 or not resolution < change < 4
            # The check costs p³, so it waits until the change in W suggests that it will pass.
            if change <= check_at or exhausted:
                last = _record_precision(W, B, out, low, high, n_edges)
                log_determinant, violation = _check_optimality(out, low, high, n_edges, last, penalty)
                if violation <= tolerance or exhausted:
                    break
                check_at = change * max(0.7 * tolerance / violation, 0.01)
        # Even an unconverged estimate is positive definite.
        jitter = 1e-6
        while log_determinant == -np.inf and jitter < 1e30:
            for j in range(low, high):
                diagonal[j] *= 1 + jitter
            log_determinant, violation = _check_optimality(out, low, high, n_edges, last, penalty)
            jitter *= 10
        n_edges = last
        total_log_determinant += log_determinant
        worst = max(worst, violation)
    return n_edges, total_log_determinant, worst


@kernel
def _solve_batch(
    S: np.ndarray, W: np.ndarray, B: np.ndarray, packed: np.ndarray, vectors: np.ndarray, active: np.ndarray,
    all_rows: np.ndarray, workspace: np.ndarray | None, exact_S: np.ndarray, square: np.ndarray, order: np.ndarray,
    links: np.ndarray, reached: float, targets: np.ndarray, tolerances: np.ndarray, max_sweeps: int, max_passes: int,
    max_relaxation: float, may_give_up: bool, may_use_blocks: bool, edge_index: np.ndarray, edge_values: np.ndarray,
    diagonals: np.ndarray, scalars: np.ndarray, cancelled: np.ndarray,
) -> int:  # fmt: skip
    """Go on from the solution at ``reached`` through the k targets, and return how many were solved.

    The arguments are the fields of `_State`, `_Limits` and `Batch`. S, W and B are padded (p, p) matrices in Prim's
    order; the batch gets the genes' own order.
    """
    state = _State(S, W, B, packed, vectors, active, all_rows)
    for k in range(len(targets)):
        out = _Solution(exact_S, square, edge_index[k], edge_values[k, VALUE], diagonals[k])
        while True:
            penalty = max(targets[k], reached * _MIN_PENALTY_RATIO)
            tolerance = tolerances[k] if penalty == targets[k] else penalty / 20
            n_edges, log_determinant, violation = _solve(
                state, workspace, out, links, penalty, reached, tolerance, max_sweeps, max_passes, max_relaxation,
                may_use_blocks, cancelled,
            )  # fmt: skip
            if cancelled[0] or (may_give_up and not violation <= tolerance):
                return k
            reached = min(penalty, reached)
            if penalty == targets[k]:
                break
        scalars[k, N_EDGES], scalars[k, LOG_DETERMINANT] = n_edges, log_determinant
        scalars[k, VIOLATION], scalars[k, CONVERGED] = violation, violation <= tolerance
        for edge in range(n_edges):
            edge_index[k, edge, 0], edge_index[k, edge, 1] = (
                order[edge_index[k, edge, 0]],
                order[edge_index[k, edge, 1]],
            )
        for i in range(len(order)):
            square[0, order[i]] = diagonals[k, i]
        for i in range(len(order)):
            diagonals[k, i] = square[0, i]
    return len(targets)
