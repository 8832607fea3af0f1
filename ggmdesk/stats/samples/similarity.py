"""How alike samples are, and what that says about how many independent genes and samples there are."""

import numpy as np
from scipy.special import betaincinv, ndtri

_ROWS_LOOKED_AT = 600


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-100)


def _some_cosines(values: np.ndarray) -> np.ndarray:
    """Of the angles between pairs of rows. Which rows are taken does not depend on their order."""
    order = np.argsort(np.einsum("ij,ij,ij->i", values, values, values).round(6), kind="stable")
    rows = unit_rows(values[order[:: -(-len(values) // _ROWS_LOOKED_AT)]])
    return (rows @ rows.T)[np.triu_indices(len(rows), 1)]


def effective_genes(residuals: np.ndarray) -> float:
    """The number of independent genes among which unrelated samples would correlate as much as these do.

    It goes by the quartiles of the correlations, which a few related samples do not move.
    """
    low, high = np.quantile(_some_cosines(residuals), (0.25, 0.75))
    variance = ((high - low) / (2 * ndtri(0.75))) ** 2
    return float(np.clip(1 / max(variance, 1e-12) + 1.5, 2, residuals.shape[1]))


def effective_dimension(residuals: np.ndarray, at_most: int) -> int:
    """The number of independent residuals in which unrelated genes would correlate as much as the median pair does.

    In d dimensions a squared correlation is Beta(½, (d − 1)/2). See Efron (2009), Ann. Appl. Stat. 3, 902–942.
    """
    dimensions = np.arange(2, at_most + 1)
    medians = betaincinv(0.5, (dimensions - 1) / 2, 0.5)
    return int(dimensions[np.abs(medians - np.median(_some_cosines(residuals.T) ** 2)).argmin()])
