"""CLIME's linear programs, solved exactly by following their path down from λ = 1.

Column j minimises ‖b‖₁ subject to ‖q‖∞ ≤ λ, where q = e_j − A b and A = S + ρI. The basis is the
non-zero set I with signs s, the tight constraints J with signs t, and N, the inverse of A[J, I]. Then
b_I = N (e_J − λ t), the dual solution is y_J = Nᵀ s, and g = A y must stay within ±1.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggmdesk.estimators.solvers.batch import CONVERGED, LOG_DETERMINANT, N_EDGES, VALUE, VIOLATION, WORK, Batch
from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import as_index, inlined, kernel
from ggmdesk.kernels.lapack import factor_log_determinant
from ggmdesk.kernels.rows import (
    add_outer,
    add_row,
    argmax,
    combine_rows,
    dot_row,
    dot_rows,
    padded,
    padded_copy,
)
from ggmdesk.kernels.simd import (
    broadcast,
    divide,
    greater_mask,
    load,
    maximum,
    multiply_add,
    store,
    trailing_zeros,
    vector_length,
)
from ggmdesk.network.estimate import Estimate

_TINY = 1e-10  # slopes below this are rounding noise, and pivoting on one would ruin N
_ZERO = 1e-12  # a coefficient that sits exactly on a breakpoint is no edge
_TOLERANCE = 1e-7
# Each call rebuilds every column's N, so it covers several penalties, unless one too many could take long.
_PENALTIES_PER_CALL, _FEW_GENES, _CHEAP_WORK = 3, 300, 2e7

# Rows of ``_Basis.vectors``.
_B, _DB, _Y, _DY, _Q, _DQ, _G, _DG, _U, _V, _GATHERED, _RATES, _S, _T = range(14)


class _Basis(NamedTuple):
    A: np.ndarray
    N: np.ndarray  # zero outside its k × k corner
    vectors: np.ndarray
    nonzero: np.ndarray
    tight: np.ndarray
    all_rows: np.ndarray  # 0, 1, 2, …


def solve_path(
    correlation: np.ndarray, penalties: Sequence[float], cancel: CancelToken, ridge: float
) -> Iterator[Estimate]:
    """Yield CLIME's estimate (Cai, Liu and Luo 2011) from a (p, p) correlation matrix at each decreasing penalty.

    ``ridge`` is added to the diagonal. Each column is solved by the parametric simplex method.
    """
    p = len(correlation)
    A = padded_copy(correlation)
    np.fill_diagonal(A, 1 + ridge)
    N, vectors, all_rows = padded(p, p), padded(_T + 1, p + 16), np.arange(p, dtype=np.uint32)
    members, signs = np.empty((p, 2, p), np.uint32), np.empty((p, 2, p), np.int8)
    sizes, reached, work = np.zeros(p, np.intp), 1.0, 0.0
    batch = Batch.empty(len(penalties), p, p * (p - 1) // 2, _PENALTIES_PER_CALL + 1 if p <= _FEW_GENES else 1)
    remaining = np.minimum(penalties, 1.0)
    while len(remaining):
        # The last penalty never gets a call to itself: its N are the largest.
        count = batch.size if len(remaining) <= batch.size else max(1, batch.size - 1)
        targets, remaining = np.split(remaining, [count if work < _CHEAP_WORK else 1])
        columns = np.zeros((len(targets), p, p))
        violation, work = _solve(A, N, vectors, all_rows, members, signs, sizes, reached, targets, columns, cancel.flag)
        cancel.check()
        _symmetrise(columns, violation, *batch)
        batch.scalars[:, WORK] = work / len(targets)
        reached = float(targets[-1])
        yield from batch.estimates(len(targets))


@kernel
def _symmetrise(
    columns: np.ndarray, violation: float, edge_index: np.ndarray, edge_values: np.ndarray, diagonals: np.ndarray,
    scalars: np.ndarray,
) -> None:  # fmt: skip
    """Fill the batch with the smaller in magnitude of ω_ij and ω_ji. ``columns`` (k, p, p) is overwritten."""
    for k in range(len(columns)):
        square, p = columns[k], columns.shape[1]
        n_edges = 0
        for j in range(p):
            diagonals[k, j] = square[j, j]
            for i in range(j + 1, p):
                upper = square[j, i]
                if upper != 0:
                    lower = square[i, j]
                    smaller = upper if abs(upper) <= abs(lower) else lower
                    square[j, i] = edge_values[k, VALUE, n_edges] = smaller
                    edge_index[k, n_edges, 0], edge_index[k, n_edges, 1] = j, i
                    n_edges += abs(smaller) > _ZERO
        scalars[k, N_EDGES], scalars[k, LOG_DETERMINANT] = n_edges, factor_log_determinant(square, p)
        scalars[k, VIOLATION], scalars[k, CONVERGED] = violation, violation <= _TOLERANCE


@inlined
def _refactor(basis: _Basis, k: int, j: int, penalty: float) -> None:
    """Work out N, b, db, y, q and g afresh from the index sets, which sheds any drift."""
    A, N, vectors, nonzero, tight, all_rows = basis
    b, db, y, q, g = vectors[_B], vectors[_DB], vectors[_Y], vectors[_Q], vectors[_G]
    s, t, pivot_row, factors = vectors[_S], vectors[_T], vectors[_V], vectors[_GATHERED]
    p = len(A)
    for r in range(k):
        for c in range(k):
            N[r, c] = A[tight[r], nonzero[c]]
    # Gauss-Jordan in place. Swapping rows only reorders J, so nothing has to be swapped back.
    for c in range(k):
        best = c
        for r in range(c + 1, k):
            if abs(N[r, c]) > abs(N[best, c]):
                best = r
        tight[c], tight[best] = tight[best], tight[c]
        t[c], t[best] = t[best], t[c]
        scale = 1 / N[best, c]
        N[best, c] = 1.0
        for x in range(k):
            pivot_row[x] = N[best, x] * scale
        for x in range(k):
            N[best, x] = N[c, x]
        for x in range(8):
            pivot_row[k + x] = 0.0
        for r in range(k):
            factors[r], N[r, c] = N[r, c], 0.0
        add_outer(N, -1.0, factors, k, pivot_row, k)
        for x in range(k):
            N[c, x] = pivot_row[x]
    dot_rows(db, N, k, t, k)
    for r in range(k):
        b[r] = -penalty * db[r]
    for c in range(k):
        if tight[c] == j:
            for r in range(k):
                b[r] += N[r, c]
    combine_rows(y, s, N, all_rows, k, 0, k)
    combine_rows(g, y, A, tight, k, 0, p)
    combine_rows(q, b, A, nonzero, k, 0, p)
    for x in range(p):
        q[x] = -q[x]
    q[j] += 1
    # Members of the basis are parked at 0, where no ratio test sees them.
    for x in range(k):
        q[tight[x]] = g[nonzero[x]] = 0.0


@inlined
def _ratio_test_to_zero(
    values: np.ndarray, slopes: np.ndarray, signs: np.ndarray, k: int, step: float
) -> tuple[float, int]:
    """Shorten the step to where one of values + step · slopes loses its sign."""
    found, zero = -1, broadcast(values, 0.0)
    for at in range(0, k, vector_length(values)):
        ahead = multiply_add(broadcast(values, step), load(slopes, at), load(values, at))
        bits = greater_mask(zero, multiply_add(load(signs, at), ahead, zero)) & ~(-1 << min(k - at, 32))
        while bits:
            x, bits = np.uint32(at + trailing_zeros(bits)), bits & (bits - 1)
            if signs[x] * (values[x] + step * slopes[x]) < 0 and signs[x] * slopes[x] < -_TINY:
                step, found = max(-values[x] / slopes[x], 0.0), as_index(x)
    return step, found


@inlined
def _ratio_test_to_bound(
    values: np.ndarray,
    slopes: np.ndarray,
    rates: np.ndarray,
    p: int,
    bound: float,
    closing: float,
    step: float,
) -> tuple[float, int, float]:
    """Shorten the step to where one of |values + step · slopes| meets bound − step · closing.

    A rate is speed over gap. Of tied gaps the fastest wins, which is also the safest pivot.
    """
    plus, minus, min_gap = broadcast(rates, 1.0), broadcast(rates, -1.0), broadcast(rates, 1e-16)
    limit, base_speed = broadcast(rates, bound), broadcast(rates, closing - _TINY)
    for x in range(0, p, vector_length(rates)):
        value, slope = load(values, x), load(slopes, x)
        up = divide(multiply_add(plus, slope, base_speed), maximum(multiply_add(minus, value, limit), min_gap))
        down = divide(multiply_add(minus, slope, base_speed), maximum(multiply_add(plus, value, limit), min_gap))
        store(rates, x, maximum(up, down))
    found = argmax(rates, p)
    if not rates[found] * step > 1:
        return step, -1, 0.0
    rises = (closing + slopes[found]) * (bound + values[found]) > (closing - slopes[found]) * (bound - values[found])
    side = 1.0 if rises else -1.0
    return max((bound - side * values[found]) / (closing + side * slopes[found]), 0.0), found, side


@inlined
def _pivot(basis: _Basis, k: int, penalty: float, leaving: int, binding: int, side: float) -> int:
    """Restore optimality once coefficient ``leaving`` has hit zero or constraint ``binding`` its bound.

    Return the new size of the basis, or −1 if rounding has left no way on.
    """
    A, N, vectors, nonzero, tight, all_rows = basis
    b, db, y, dy = vectors[_B], vectors[_DB], vectors[_Y], vectors[_DY]
    q, g, dg, s, t = vectors[_Q], vectors[_G], vectors[_DG], vectors[_S], vectors[_T]
    u, v, gathered = vectors[_U], vectors[_V], vectors[_GATHERED]
    p = len(A)
    grows = binding >= 0

    # The dual direction, and the ratio test along it.
    if grows:
        for x in range(k):
            gathered[x] = A[binding, nonzero[x]]
        combine_rows(v, gathered, N, all_rows, k, 0, k)
        tight[k], dy[k] = binding, side
    else:
        side = s[leaving]
        for x in range(k):
            v[x] = N[leaving, x]
    for x in range(9):
        v[k + x] = 0.0
    for x in range(k):
        dy[x] = -side * v[x]
    combine_rows(dg, dy, A, tight, k + grows, 0, p)
    for x in range(k):
        dg[nonzero[x]] = 0.0
    if not grows:
        g[nonzero[leaving]], dg[nonzero[leaving]] = side, -side
    step, released = _ratio_test_to_zero(y, dy, t, k, 1e14)
    step, entering, sign = _ratio_test_to_bound(g, dg, vectors[_RATES], p, 1.0, 0.0, step)
    if entering < 0 and released < 0:
        return -1
    add_row(y, step, vectors, _DY, 0, k)
    add_row(g, step, vectors, _DG, 0, p)

    # Each of the four changes of basis is N += scale · u vᵀ.
    if entering >= 0:
        for x in range(k):
            gathered[x] = A[entering, tight[x]]
        dot_rows(u, N, k, gathered, k)
        g[entering] = 0.0
    else:
        for x in range(k):
            u[x] = N[x, released]
        q[tight[released]] = penalty * t[released]
    if grows and entering >= 0:
        scale = 1 / (A[binding, entering] - dot_row(vectors, _V, gathered, k))
        u[k] = v[k] = -1.0
        nonzero[k], s[k], b[k], db[k] = entering, sign, 0.0, 0.0
        t[k], y[k], q[binding] = side, step * side, 0.0
        k += 1
    elif grows:
        scale = -1 / v[released]
        v[released] -= 1
        add_row(db, side - t[released], vectors, _U, 0, k)
        tight[released], t[released], y[released], q[binding] = binding, side, step * side, 0.0
    elif entering >= 0:
        scale = -1 / u[leaving]
        u[leaving] -= 1
        nonzero[leaving], s[leaving], b[leaving] = entering, sign, 0.0
    else:
        scale = -1 / v[released]
    add_outer(N, scale, u, k, v, k)
    add_row(db, scale * dot_row(vectors, _V, t, k), vectors, _U, 0, k)

    if not grows and entering < 0:
        k -= 1
        for x in range(k + 1):
            N[leaving, x] = N[k, x]
            N[k, x] = 0.0
        for x in range(k):
            N[x, released] = N[x, k]
            N[x, k] = 0.0
        nonzero[leaving], s[leaving], b[leaving], db[leaving] = nonzero[k], s[k], b[k], db[k]
        tight[released], t[released], y[released] = tight[k], t[k], y[k]
    # Vector arithmetic runs past k, and what it leaves there must not grow.
    for x in range(k, k + 8):
        y[x] = dy[x] = b[x] = db[x] = u[x] = 0.0
    return k


@kernel
def _solve(
    A: np.ndarray, N: np.ndarray, vectors: np.ndarray, all_rows: np.ndarray, members: np.ndarray, signs: np.ndarray,
    sizes: np.ndarray, start: float, targets: np.ndarray, columns: np.ndarray, cancelled: np.ndarray,
) -> tuple[float, float]:  # fmt: skip
    """Carry every column's basis from λ = ``start`` through the k targets, writing ``columns`` (k, p, p).

    ``members`` and ``signs`` (p, 2, p) and ``sizes`` (p,) keep the bases between calls. Return the worst infeasibility,
    and the number of multiplications.
    """
    p = len(A)
    b, db, q, dq, s, t = vectors[_B], vectors[_DB], vectors[_Q], vectors[_DQ], vectors[_S], vectors[_T]
    violation = work = 0.0
    for j in range(p):
        nonzero, tight = members[j, 0], members[j, 1]
        basis = _Basis(A, N, vectors, nonzero, tight, all_rows)
        k, penalty, target = sizes[j], start, np.intp(0)
        for x in range(k):
            s[x], t[x] = signs[j, 0, x], signs[j, 1, x]
        refactor_at = 0
        for pivots in range(100 * p + 1000):
            if cancelled[0]:
                return np.inf, work
            work += k * (2 * p + 3 * k)
            if pivots >= refactor_at:
                _refactor(basis, k, j, penalty)
                refactor_at = pivots + 100 + 4 * k
            combine_rows(dq, db, A, nonzero, k, 0, p)
            for x in range(p):
                dq[x] = -dq[x]
            for x in range(k):
                dq[tight[x]] = 0.0
            step, leaving = _ratio_test_to_zero(b, db, s, k, penalty - targets[-1])
            step, binding, side = _ratio_test_to_bound(q, dq, vectors[_RATES], p, penalty, 1.0, step)
            arrived = leaving < 0 and binding < 0
            while target < len(targets) and (arrived or targets[target] >= penalty - step):
                for x in range(k):
                    columns[target, j, nonzero[x]] = b[x] + (penalty - targets[target]) * db[x]
                target += 1
            add_row(b, step, vectors, _DB, 0, k)
            add_row(q, step, vectors, _DQ, 0, p)
            penalty -= step
            if target == len(targets):
                break
            resized = _pivot(basis, k, penalty, leaving, binding, side)
            if resized < 0:
                refactor_at = 0
            else:
                k = resized
        # A column that got stuck keeps its last solution, and shows up in the violation.
        for unreached in range(target, len(targets)):
            for x in range(k):
                columns[unreached, j, nonzero[x]] = b[x]
        combine_rows(q, b, A, nonzero, k, 0, p)
        q[j] -= 1
        for x in range(p):
            violation = max(violation, abs(q[x]) - targets[-1])
        sizes[j] = k
        for x in range(k):
            signs[j, 0, x], signs[j, 1, x] = s[x], t[x]
            for c in range(k):
                N[x, c] = 0.0
    return violation, work
