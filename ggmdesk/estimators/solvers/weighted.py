"""The graphical and the neighbourhood lasso with a penalty for each pair, by plain coordinate descent."""

from collections.abc import Iterator, Sequence

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import kernel
from ggmdesk.network.estimate import Estimate

_MAX_SWEEPS, _MAX_PASSES = 500, 200
_TOLERANCE = 1e-5
_DENSE = 20  # coefficients for each gene, beyond which a step counts as expensive


def glasso_path(
    correlation: np.ndarray, weights: np.ndarray, penalties: Sequence[float], cancel: CancelToken
) -> Iterator[Estimate]:
    """Yield the graphical lasso's estimate at each falling penalty, which (p, p) ``weights`` multiply."""
    covariance, B, previous = np.eye(len(correlation)), np.zeros_like(correlation), 1 / weights.min()
    for penalty in penalties:
        # Shrinking toward S keeps it feasible and positive definite.
        covariance = correlation + min(penalty / previous, 1) * (covariance - correlation)
        converged, previous = _solved(covariance, correlation, B, penalty * weights, True, cancel), penalty
        diagonal = 1 / (1 - (B * covariance).sum(axis=1)).clip(1e-12)
        precision = -B * diagonal[:, None]
        precision = (precision + precision.T) / 2 + np.diag(diagonal)
        yield Estimate.of_matrix(precision)._replace(converged=converged, work=_work(B))


def neighborhood_path(
    correlation: np.ndarray, weights: np.ndarray, penalties: Sequence[float], cancel: CancelToken, needs_both: bool
) -> Iterator[Estimate]:
    """The same for neighbourhood selection."""
    B, gram = np.zeros_like(correlation), correlation.copy()
    for penalty in penalties:
        converged = _solved(gram, correlation, B, penalty * weights, False, cancel)
        diagonal = 1 / (1 - (B * correlation).sum(axis=1)).clip(1e-12)
        is_edge = (B != 0) & (B.T != 0) if needs_both else (B != 0) | (B.T != 0)
        edge_index = np.argwhere(np.triu(is_edge)).astype(np.int32, order="C")
        coefficients, ends = np.array([B[*edge_index.T], B.T[*edge_index.T]]), diagonal[edge_index.T]
        values = -(coefficients * ends).mean(axis=0)
        strengths = (-values / np.sqrt(ends.prod(axis=0))).clip(-1, 1)
        yield Estimate(edge_index, values, diagonal, np.nan, 0, converged, _work(B), strengths, coefficients)


def _work(B: np.ndarray) -> float:
    return float(_DENSE * np.count_nonzero(B) * len(B))


def _solved(
    gram: np.ndarray, S: np.ndarray, B: np.ndarray, penalties: np.ndarray, updates_gram: bool, cancel: CancelToken
) -> bool:
    fit, change = np.empty(len(S)), 0.1
    for _ in range(_MAX_SWEEPS):
        change = _sweep(gram, np.ascontiguousarray(S), B, penalties, fit, updates_gram, change / 10, cancel.flag)
        cancel.check()
        if change < _TOLERANCE:
            return True
    return False


@kernel
def _sweep(
    gram: np.ndarray, S: np.ndarray, B: np.ndarray, penalties: np.ndarray, fit: np.ndarray, updates_gram: bool,
    tolerance: float, cancelled: np.ndarray,
) -> float:  # fmt: skip
    """Solve each gene's lasso on ``gram`` into its row of B, and return the largest step that any took."""
    p, largest = len(S), 0.0
    for j in range(p):
        if cancelled[0]:
            break
        for i in range(p):
            fit[i] = 0.0
        for i in range(p):
            if B[j, i] != 0:
                for k in range(p):
                    fit[k] += B[j, i] * gram[i, k]
        for _ in range(_MAX_PASSES):
            change = 0.0
            for i in range(p):
                residual = S[j, i] - fit[i]
                step = min(max(-B[j, i], residual - penalties[j, i]), residual + penalties[j, i])
                if step != 0 and i != j:
                    B[j, i], change = B[j, i] + step, max(change, abs(step))
                    for k in range(p):
                        fit[k] += step * gram[i, k]
            largest = max(largest, change)
            if change <= tolerance:
                break
        for i in range(p if updates_gram else 0):
            if i != j:
                largest = max(largest, abs(fit[i] - gram[j, i]))
                gram[j, i] = gram[i, j] = fit[i]
    return largest
