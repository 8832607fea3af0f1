"""Standardising samples × genes matrices, and their correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack


def varies(values: np.ndarray) -> np.ndarray:
    """Return a mask of the columns whose values differ by more than rounding error, ignoring NaN."""
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    return highest - lowest > 1e-13 * np.maximum(np.abs(highest), np.abs(lowest))


def standardise(values: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Centre and scale each column by the mean and SD (with divisor n) of ``like``, which defaults to ``values``.

    Both are (n_samples, n_genes), and may differ in their samples. A column that is constant in ``like`` becomes 0.
    """
    like = values if like is None else like
    mean = like.mean(axis=0)
    scale = np.divide(1, like.std(axis=0), out=np.zeros_like(mean), where=varies(like))
    return (values - mean) * scale


def correlate(standardised: np.ndarray) -> np.ndarray:
    """Return the (p, p) correlation matrix of (n, p) standardised data. A constant gene counts as uncorrelated."""
    # NumPy computes XᵀX with a routine that makes it exactly symmetric.
    correlation = standardised.T @ standardised
    correlation /= len(standardised)
    np.clip(correlation, -1, 1, out=correlation)
    np.fill_diagonal(correlation, 1)
    return correlation


def from_products(products: np.ndarray) -> np.ndarray:
    """Rescale a (p, p) covariance or Gram matrix to a unit diagonal. A gene without variance is uncorrelated."""
    scale = 1 / np.sqrt(np.maximum(products.diagonal(), 1e-100))
    correlation = np.clip(products * np.outer(scale, scale), -1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


def is_collinear(correlation: np.ndarray, least_eigenvalue: float) -> bool:
    """Test, by a Cholesky factorisation, whether any eigenvalue is at most ``least_eigenvalue``."""
    return lapack.dpotrf(correlation - least_eigenvalue * np.eye(len(correlation)))[1] != 0


def largest_correlation(correlation: np.ndarray) -> float:
    """Return max |S_ij| off the diagonal, which is the smallest penalty at which a lasso finds no edge."""
    return float(np.abs(np.triu(correlation, 1)).max())


@dataclass(frozen=True)
class CanonicalData:
    """Holds standardised data, with the varying genes and the samples in an order set by the values themselves.

    Ties between duplicate genes and the make-up of folds then cannot depend on the order in the file.
    """

    values: np.ndarray
    columns: np.ndarray  # each gene's index in the original matrix
    rows: np.ndarray  # each sample's index there

    @classmethod
    def of(cls, values: np.ndarray, names: tuple[str, ...]) -> CanonicalData:
        """Sort the genes of (n_samples, n_genes) values by skewness and then name, and the samples by their norm."""
        columns = np.flatnonzero(varies(values))
        kept = values[:, columns]
        kept = standardise(kept / np.abs(kept).max(axis=0))  # so that squares cannot overflow
        squares = kept * kept
        gene_order = np.lexsort((np.array(names)[columns], (squares * kept).mean(axis=0).round(7)))
        sample_order = np.argsort(squares.sum(axis=1).round(6), kind="stable")
        return cls(kept[np.ix_(sample_order, gene_order)], columns[gene_order], sample_order)
