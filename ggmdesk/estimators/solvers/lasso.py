"""The lasso of one gene on the rest, by coordinate descent on a Gram matrix with a unit diagonal."""

from typing import NamedTuple

import numpy as np

from ggmdesk.kernels import inlined
from ggmdesk.kernels.rows import add_row, combine_rows, padded
from ggmdesk.kernels.simd import absolute, broadcast, greater_mask, load, subtract, trailing_zeros, vector_length

_PACK_BELOW = 4  # a lasso on under a quarter of the genes works on a packed copy


class LassoWorkspace(NamedTuple):
    """The buffers that `solve_lasso` works in."""

    packed: np.ndarray  # the Gram matrix of the active set
    vectors: np.ndarray  # the first is the fit: gram · beta
    active: np.ndarray  # (p,) gene indices
    all_rows: np.ndarray  # 0, 1, 2, …

    @classmethod
    def empty(cls, p: int, dtype: type) -> LassoWorkspace:
        """Allocate them for p genes, in the precision of the Gram matrix."""
        packed, vectors = padded(p // _PACK_BELOW + 1, p, dtype), padded(4, p, dtype)
        return cls(packed, vectors, np.empty(p, np.uint32), np.arange(p, dtype=np.uint32))


@inlined
def _coordinate_descent(
    gram: np.ndarray, rows: np.ndarray, count: int, target: np.ndarray, beta: np.ndarray, fit: np.ndarray,
    penalty: float, tolerance: float, max_passes: int, start: int, stop: int,
) -> None:  # fmt: skip
    """Coordinate descent over ``rows[:count]``, keeping fit = gram · beta. The diagonal of gram is 1."""
    for _ in range(max_passes):
        max_change = gram.dtype.type(0)
        i = rows[0]
        residual = target[i] - fit[i]
        for k in range(count):
            following = rows[min(k + 1, count - 1)]
            change = min(max(-beta[i], residual - penalty), residual + penalty)  # soft thresholding, as a step
            beta[i] += change
            # Working out the next residual here spares the wait for the vector update below.
            residual = target[following] - fit[following] - change * gram[i, following]
            add_row(fit, change, gram, i, start, stop)
            max_change = max(max_change, abs(change))
            i = following
        if not max_change > tolerance:
            break


@inlined
def _active_masks(
    s: np.ndarray, beta: np.ndarray, fit: np.ndarray, at: int, low: int, high: int, limit: float
) -> tuple[int, int]:
    """For one vector of genes, return bit masks of non-zero coefficients and of gradients over the limit."""
    inside = (-1 << max(low - at, 0)) & ~(-1 << min(high - at, 32))
    nonzero = greater_mask(absolute(load(beta, at)), broadcast(beta, 0.0))
    return inside & nonzero, inside & greater_mask(
        absolute(subtract(load(s, at), load(fit, at))), broadcast(beta, limit)
    )


@inlined
def solve_lasso(
    gram: np.ndarray, s: np.ndarray, beta: np.ndarray, j: int, low: int, high: int, penalty: float, tolerance: float,
    max_passes: int, max_rounds: int, workspace: LassoWorkspace,
) -> None:  # fmt: skip
    """Minimise ½ βᵀ gram β − sᵀβ + penalty ‖β‖₁ over genes ``low:high`` without j, starting from ``beta``.

    This is coordinate descent with covariance updates on an active set (Friedman, Hastie and Tibshirani 2010). ``gram``
    is (p, p) and ``s`` and ``beta`` are (p,), all padded. The workspace's fit has to hold a guess, which shows the zero
    coefficients that are about to enter.
    """
    packed, vectors, active, all_rows = workspace
    fit, weights, packed_target, packed_fit = vectors[0], vectors[1], vectors[2], vectors[3]
    start = low - low % vector_length(gram)
    for _ in range(max_rounds):
        fit[j] = s[j]
        k = 0
        for at in range(start, high, vector_length(gram)):
            nonzero, violating = _active_masks(s, beta, fit, at, low, high, 0.98 * penalty)
            bits = nonzero | violating
            while bits:
                active[k], k, bits = at + trailing_zeros(bits), k + 1, bits & (bits - 1)
        for a in range(k):
            weights[a] = beta[active[a]]
        if k * _PACK_BELOW > high - low:
            combine_rows(fit, weights, gram, active, k, start, high)
            _coordinate_descent(gram, active, k, s, beta, fit, penalty, tolerance, max_passes, start, high)
        else:
            for a in range(k):
                packed_target[a] = s[active[a]]
                source, copy = gram[active[a]], packed[a]
                for b in range(k):
                    copy[b] = source[active[b]]
            if k:
                combine_rows(packed_fit, weights, packed, all_rows, k, 0, k)
                _coordinate_descent(
                    packed, all_rows, k, packed_target, weights, packed_fit, penalty, tolerance, max_passes, 0, k
                )
            for a in range(k):
                beta[active[a]] = weights[a]
            combine_rows(fit, weights, gram, active, k, start, high)
        fit[j] = s[j]
        outside = 0
        for at in range(start, high, vector_length(gram)):
            nonzero, violating = _active_masks(s, beta, fit, at, low, high, penalty + tolerance)
            outside |= violating & ~nonzero
        if not outside:
            break
