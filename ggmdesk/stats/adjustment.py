"""Values with the influence of other genes, or of covariates, taken out."""

import numpy as np
from scipy.linalg import orth

from ggmdesk.stats.correlation import standardise


def residuals(values: np.ndarray, genes: list[int], given: np.ndarray) -> np.ndarray:
    """Regress the standardised ``genes`` on the ``given`` ones, and return the (n_samples, len(genes)) residuals.

    ``values`` is (n_samples, n_genes), and the other two index its columns.
    """
    targets, predictors = standardise(values[:, genes]), standardise(values[:, given])
    return targets - predictors @ np.linalg.lstsq(predictors, targets)[0]


def basis(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal (n_samples, rank) basis for the span of ``columns`` and the intercept."""
    return orth(np.column_stack([np.ones(len(columns)), columns]), rcond=1e-9)


def unused_directions(standardised: np.ndarray, count: int) -> np.ndarray:
    """Return (n_samples, count) vectors that are orthogonal to every gene.

    They stand in for covariates that were regressed out elsewhere and are no longer known.
    """
    draws = np.random.default_rng(0).normal(size=(len(standardised), count))
    return (draws - standardised @ np.linalg.lstsq(standardised, draws, rcond=1e-8)[0]).round(6)


def independent_rows(values: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Turn (n, p) residuals into (n − k, p) standardised rows that can be resampled.

    ``directions`` is the (n, k) basis that was regressed out. Plain residuals depend on each other, so a held-out one
    can be predicted from the rest and a shuffled one stands out. Each Householder reflection moves one direction into
    the first row, which is dropped, and leaves the other rows much as they were.
    """
    augmented = np.column_stack([directions, standardise(values / np.abs(values).max(axis=0).clip(1e-300))])
    for _ in range(directions.shape[1]):
        reflector = augmented[:, 0].copy()
        reflector[0] += np.copysign(np.linalg.norm(reflector), reflector[0])
        augmented = (augmented - np.outer(reflector, 2 * reflector @ augmented / (reflector @ reflector)))[1:, 1:]
    return augmented / np.maximum(np.sqrt((augmented**2).mean(axis=0)), 1e-9)
