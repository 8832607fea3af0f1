"""Correlations that depend only on the order of each gene's values (Liu et al. 2009, 2012)."""

from typing import Literal

import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtri

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import correlate, from_products, standardise

CorrelationKind = Literal["pearson", "normal-scores", "spearman", "kendall"]

_MAX_KENDALL_SAMPLES = 20_000
_SIGNS_AT_A_TIME = 2_000_000
_MIN_EIGENVALUE = 1e-4


def ranks_of(values: np.ndarray, ties: str = "average") -> np.ndarray:
    """Rank each column of (n, p) values, from 1."""
    from scipy.stats import rankdata  # slow to import, and most analyses never need it

    return rankdata(values, ties, axis=0)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Turn each column of (n, p) values into centred normal quantiles of its ranks. Ties share a score."""
    scores = ndtri(ranks_of(values) / (len(values) + 1))
    return scores - scores.mean(axis=0)


def correlation_of(standardised: np.ndarray, kind: CorrelationKind, cancel: CancelToken) -> np.ndarray:
    """Return the (p, p) correlations of (n, p) values. For normal scores, the values have to be those already.

    Spearman's and Kendall's go through the sine that makes them estimate Pearson's in a Gaussian copula.
    """
    if kind == "spearman":
        return _positive_definite(2 * np.sin(np.pi / 6 * correlate(standardise(ranks_of(standardised)))))
    if kind == "kendall":
        return _positive_definite(np.sin(np.pi / 2 * _kendall(standardised, cancel)))
    return correlate(standardised)


def _kendall(values: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """τ-b, which is the correlation between the signs of the differences between samples."""
    n, p = values.shape
    if n > _MAX_KENDALL_SAMPLES:
        raise Refusal(f"Kendall's τ takes at most {_MAX_KENDALL_SAMPLES:,} samples. Use Spearman or normal scores.")
    ranks, products = ranks_of(values).astype(np.float32), np.zeros((p, p))
    step = max(1, _SIGNS_AT_A_TIME // (n * p))
    for first in range(0, n - 1, step):
        cancel.check()
        signs = np.sign(np.concatenate([ranks[k + 1 :] - ranks[k] for k in range(first, min(first + step, n - 1))]))
        products += signs.T @ signs
    return from_products(products)


def _positive_definite(correlation: np.ndarray) -> np.ndarray:
    """The sine can leave negative eigenvalues. They are raised, and the diagonal is brought back to 1."""
    np.fill_diagonal(correlation, 1)
    if lapack.dpotrf(correlation)[1] == 0:
        return correlation
    eigenvalues, vectors = np.linalg.eigh(correlation)
    root = vectors * np.sqrt(np.maximum(eigenvalues, _MIN_EIGENVALUE))
    return from_products(root @ root.T)
