"""The positive-definite model on a given set of edges."""

import numpy as np

from ggmdesk.jobs import Cancel

_MOST_SWEEPS = 200


def refit_on_edges(correlation: np.ndarray, adjacency: np.ndarray, n_samples: int, cancel: Cancel) -> np.ndarray:
    """The maximum-likelihood precision matrix that is zero off the edges.

    Each gene in turn is regressed on its neighbours within the fitted covariance W. With no more samples
    than genes the maximum need not exist, so the correlations are then shrunk by 5% first.
    """
    p = len(correlation)
    shrinkage = 0.05 if n_samples <= p else 1e-6
    S = (1 - shrinkage) * correlation + shrinkage * np.eye(p)
    W, coefficients = S.copy(), np.zeros((p, p))
    neighbours = [np.flatnonzero(row) for row in adjacency]
    for _ in range(_MOST_SWEEPS):
        change = 0.0
        for j, near in enumerate(neighbours):
            cancel.check()
            coefficients[j, near] = beta = np.linalg.solve(W[np.ix_(near, near)], S[near, j])
            row = beta @ W[near]
            row[j] = 1
            change = max(change, np.abs(row - W[j]).max())
            W[j] = W[:, j] = row
        if change < 1e-7:
            break
    precision = (np.eye(p) - coefficients) / (1 - (coefficients * W).sum(axis=1, keepdims=True))
    precision = (precision + precision.T) / 2
    # Only a refit that ran out of sweeps needs lifting.
    return precision + max(1e-4 - np.linalg.eigvalsh(precision)[0], 0) * np.eye(p)
