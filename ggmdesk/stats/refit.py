"""Strengths for a given set of edges, from regressions of each gene on its neighbours."""

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import cholesky, kernel
from ggmdesk.kernels.rows import combine_rows, padded, padded_copy

_MAX_SWEEPS = 200


def refit_on_edges(correlation: np.ndarray, edge_index: np.ndarray, n_samples: int, cancel: CancelToken) -> np.ndarray:
    """Return the maximum-likelihood (p, p) precision matrix that is zero off the (n_edges, 2) edges.

    This is covariance selection (Dempster 1972). The result is positive definite.
    """
    precision, has_converged = _regress(correlation, edge_index, n_samples, _MAX_SWEEPS, cancel)
    if not has_converged:
        precision += max(1e-4 - np.linalg.eigvalsh(precision)[0], 0) * np.eye(len(precision))
    return precision


def regress_on_neighbours(
    correlation: np.ndarray, edge_index: np.ndarray, n_samples: int, cancel: CancelToken
) -> np.ndarray:
    """Return the (p, p) precision matrix that least squares on the (n_edges, 2) edges implies.

    It is far quicker than the refit, but can be indefinite.
    """
    return _regress(correlation, edge_index, n_samples, 0, cancel)[0]


def _regress(
    correlation: np.ndarray, edge_index: np.ndarray, n_samples: int, max_sweeps: int, cancel: CancelToken
) -> tuple[np.ndarray, bool]:
    p = len(correlation)
    # With no more samples than genes the maximum need not exist, unless the correlations are shrunk.
    W = padded_copy(correlation)
    W *= 0.95 if n_samples <= p else 1 - 1e-6
    np.fill_diagonal(W, 1)
    genes, neighbours = np.concatenate([edge_index, edge_index[:, ::-1]]).T
    order, degrees = np.argsort(genes, kind="stable"), np.bincount(genes, minlength=p)
    genes, neighbours = genes[order], neighbours[order].astype(np.uint32)
    targets, coefficients, max_degree = W[genes, neighbours], np.zeros(len(genes)), degrees.max()
    workspace = np.empty((max_degree, max_degree)), padded(1, p)[0]
    starts = np.append(0, degrees.cumsum())
    change = _sweep(W, starts, neighbours, targets, coefficients, *workspace, max_sweeps, cancel.flag)
    cancel.check()
    diagonal = 1 / np.maximum(1 - np.bincount(genes, coefficients * targets, p), 1e-12)
    precision = np.diag(diagonal)
    halves = coefficients * diagonal[genes] / 2
    precision[genes, neighbours] -= halves
    precision[neighbours, genes] -= halves
    return precision, change < 1e-7


@kernel
def _sweep(
    W: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, targets: np.ndarray, coefficients: np.ndarray,
    square: np.ndarray, row: np.ndarray, max_sweeps: int, cancelled: np.ndarray,
) -> float:  # fmt: skip
    """Regress each gene within the fitted covariance W, and update its row (Hastie et al. 2009, algorithm 17.1).

    W is padded (p, p). Gene j's ``neighbours``, ``targets`` and ``coefficients`` are at ``starts[j]:starts[j + 1]``.
    With no sweeps allowed, W stays as it is. Return the last sweep's largest change.
    """
    p, change = len(W), 0.0
    for _ in range(max(max_sweeps, 1)):
        change = 0.0
        for j in range(p):
            if cancelled[0]:
                return np.inf
            near, beta = neighbours[starts[j] : starts[j + 1]], coefficients[starts[j] : starts[j + 1]]
            for a in range(len(near)):
                beta[a] = targets[starts[j] + a]
                for b in range(a + 1):
                    square[a, b] = W[near[a], near[b]]
            cholesky.factor(square, len(near))
            cholesky.solve_lower(square, len(near), beta)
            cholesky.solve_upper(square, len(near), beta)
            if max_sweeps:
                combine_rows(row, beta, W, near, len(near), 0, p)
                row[j] = 1.0
                for i in range(p):
                    change = max(change, abs(row[i] - W[j, i]))
                    W[j, i] = W[i, j] = row[i] if abs(row[i]) > 1e-100 else 0.0  # subnormals are slow
        if change < 1e-9:
            break
    return change
