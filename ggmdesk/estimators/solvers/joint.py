"""The fused and the group graphical lasso (Danaher, Wang and Witten 2014), by ADMM."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from ggmdesk.jobs import CancelToken

Coupling = Literal["fused", "group"]
_MAX_STEPS = 2000
_OVER_RELAXATION = 1.6
_IMBALANCE = 5  # of the two residuals, at which the step size changes


def solve_path(
    correlations: np.ndarray, weights: np.ndarray, penalties: Sequence[float], ratio: float, coupling: Coupling,
    cancel: CancelToken, tolerance: float = 1e-4,
) -> Iterator[tuple[np.ndarray, bool]]:  # fmt: skip
    """Yield the (n_groups, p, p) precision matrices at each falling λ, and whether they converged.

    They minimise Σ w (tr SΩ − log det Ω) + λ Σ |ω| + ratio · λ · C over the entries off the diagonal, where C adds up
    each entry's absolute differences between all pairs of groups (fused), or its norm over the groups (group).
    """
    p, weights = correlations.shape[1], weights[:, None, None]
    sparse, duals, rho, diagonal = (
        np.tile(np.eye(p), (len(weights), 1, 1)),
        np.zeros_like(correlations),
        1.0,
        np.arange(p),
    )
    for penalty in penalties:
        for _ in range(_MAX_STEPS):
            cancel.check()
            values, vectors = np.linalg.eigh(sparse - duals - weights * correlations / rho)
            roots = (values + np.sqrt(values**2 + 4 * weights[:, 0] / rho)) / 2
            dense = vectors * roots[:, None] @ vectors.transpose(0, 2, 1)
            target = _OVER_RELAXATION * dense + (1 - _OVER_RELAXATION) * sparse + duals
            before, sparse = sparse, _shrunk(target, penalty / rho, ratio * penalty / rho, coupling)
            sparse[:, diagonal, diagonal] = target[:, diagonal, diagonal]
            duals = target - sparse
            primal, dual = np.abs(dense - sparse).max(), rho * np.abs(sparse - before).max()
            if converged := max(primal, dual) < tolerance:
                break
            change = 2.0 if primal > _IMBALANCE * dual else 0.5 if dual > _IMBALANCE * primal else 1.0
            rho, duals = rho * change, duals / change
        yield (sparse + sparse.transpose(0, 2, 1)) / 2, bool(converged)


def _shrunk(values: np.ndarray, penalty: float, tie: float, coupling: Coupling) -> np.ndarray:
    """The proximal step of both penalties, along the first axis."""
    if coupling == "fused":
        values = _fused(values, tie)
    values = values - values.clip(-penalty, penalty)
    if coupling == "group":
        values *= (1 - tie / np.linalg.norm(values, axis=0).clip(1e-300)).clip(0)
    return values


def _fused(values: np.ndarray, tie: float) -> np.ndarray:
    """Fusing keeps the groups' order, so it is an isotonic regression of the shifted values (Hocking et al. 2011)."""
    if (size := len(values)) < 3:
        gap = (values - values.mean(axis=0)).clip(-tie, tie)
        return np.where(np.abs(gap) < tie, values.mean(axis=0), values - gap)
    order = np.argsort(values, axis=0)
    shifted = np.take_along_axis(values, order, 0) - tie * (2 * np.arange(size) - size + 1)[:, None, None]
    sums, fitted = np.concatenate([np.zeros_like(values[:1]), shifted.cumsum(axis=0)]), np.full_like(values, -np.inf)
    for first in range(size):
        means = (sums[first + 1 :] - sums[first]) / np.arange(1, size - first + 1)[:, None, None]
        fitted[first:] = np.maximum(fitted[first:], np.minimum.accumulate(means[::-1], axis=0)[::-1])
    return np.take_along_axis(fitted, np.argsort(order, axis=0), 0)
