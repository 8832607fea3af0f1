"""Samples that scatter more than others in every gene. They make unrelated genes correlate by chance."""

import numpy as np
from scipy.special import chdtri

from ggmdesk.stats.correlation import standardise

_CHANCE = 0.002  # that samples which scatter alike are taken for uneven
_LEAST_INFLATION = 1.1  # of the variance of chance correlations
_PRIOR_GENES = 2  # keeps a sample that is near the mean by chance from being blown up
_TIMES_USUAL, _DEVIATIONS = 8, 5
_MAX_FAILED_SHARE = 0.1


def relative_variances(residuals: np.ndarray) -> np.ndarray:
    """Each sample's mean square over the genes, as (n,) values around 1.

    Each gene's own scale comes from the weighted samples, so that an outlier cannot hide by widening it (Tyler 1987).
    """
    squares, variances, n_genes = residuals**2, np.ones(len(residuals)), residuals.shape[1]
    for _ in range(5):
        of_genes = np.maximum((1 / variances) @ squares / len(squares), 1e-100)
        variances = (squares @ (1 / of_genes) + _PRIOR_GENES * np.median(variances)) / (n_genes + _PRIOR_GENES)
        variances /= np.median(variances)
    return variances


def uneven_scales(residuals: np.ndarray) -> np.ndarray | None:
    """Each sample's relative SD, or None if they differ no more than chance would have it."""
    variances, n = relative_variances(residuals), len(residuals)
    standardised = standardise(residuals)
    # A sample that is far out in one module is what a network is learnt from, and is not to be scaled down.
    in_most_genes = np.median(standardised**2, axis=1)
    if np.mean(in_most_genes**2) < _LEAST_INFLATION * np.mean(in_most_genes) ** 2 and variances.max() < _TIMES_USUAL:
        return None
    n_genes = _degrees_of_freedom(standardised)
    # A cube root makes χ² about normal, with this variance (Wilson and Hilferty 1931).
    spread = np.var(np.cbrt(variances / variances.mean())) / (2 / (9 * n_genes))
    is_spread = spread > max(1.5, chdtri(n - 1, _CHANCE) / (n - 1))
    # Among correlated genes the tail is somewhat longer than that of χ².
    has_outlier = variances.max() > max(2, 1.3 * chdtri(n_genes, _CHANCE / n) / chdtri(n_genes, 0.5))
    return np.sqrt(variances) if is_spread or has_outlier else None


def _degrees_of_freedom(standardised: np.ndarray) -> float:
    """Of a sample's sum of squares, given how the genes correlate (Satterthwaite 1946).

    It comes from products of different samples only, so their uneven scatter cancels out.
    """
    n, n_genes = standardised.shape
    products = standardised @ standardised.T if n < n_genes else standardised.T @ standardised
    own = (standardised**2).sum(axis=1)
    between = (np.vdot(products, products) - own @ own) / (own.sum() ** 2 - own @ own)
    # Centring alone makes any two samples correlate by −1 / (n − 1).
    return float(np.clip(1 / max(between - 1 / (n - 1) ** 2, 1e-12), 2, n_genes))


def failed_samples(deviations: np.ndarray) -> np.ndarray:
    """A mask of the few samples, if any, that lie far further from the genes' medians than all the rest."""
    logs = np.log(relative_variances(deviations))
    usual_spread = 1.4826 * np.median(np.abs(logs))
    is_failed = logs > max(np.log(_TIMES_USUAL), _DEVIATIONS * usual_spread)
    # Many such samples are a population of their own.
    return is_failed & (is_failed.sum() <= max(1, _MAX_FAILED_SHARE * len(logs)))
