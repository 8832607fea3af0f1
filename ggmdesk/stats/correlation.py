"""Standardising samples × genes matrices, and their correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack


def varies(values: np.ndarray) -> np.ndarray:
    """Which columns differ by more than rounding."""
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    return highest - lowest > 1e-13 * np.maximum(np.abs(highest), np.abs(lowest))


def standardise(values: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Columns with the mean and SD of ``like`` (by default their own) taken out; constant ones become 0."""
    like = values if like is None else like
    mean = like.mean(axis=0)
    scale = np.divide(1, like.std(axis=0), out=np.zeros_like(mean), where=varies(like))
    return (values - mean) * scale


def correlate(standardised: np.ndarray) -> np.ndarray:
    """The correlation matrix. A constant gene counts as uncorrelated with the rest."""
    # NumPy computes XᵀX with a routine that makes it exactly symmetric.
    correlation = standardised.T @ standardised
    correlation /= len(standardised)
    np.clip(correlation, -1, 1, out=correlation)
    np.fill_diagonal(correlation, 1)
    return correlation


def from_products(products: np.ndarray) -> np.ndarray:
    """Sums of products, rescaled to a unit diagonal. A gene without any counts as uncorrelated."""
    scale = 1 / np.sqrt(np.maximum(products.diagonal(), 1e-100))
    correlation = np.clip(products * np.outer(scale, scale), -1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


def is_collinear(correlation: np.ndarray, least_eigenvalue: float) -> bool:
    return lapack.dpotrf(correlation - least_eigenvalue * np.eye(len(correlation)))[1] != 0


def largest_correlation(correlation: np.ndarray) -> float:
    return float(np.abs(np.triu(correlation, 1)).max())


@dataclass(frozen=True)
class CanonicalData:
    """Standardised data, with the varying genes and the samples in an order set by the values themselves.

    Ties between duplicate genes and the make-up of folds then cannot depend on the order in the file.
    """

    values: np.ndarray
    columns: np.ndarray  # where each gene stands in the original matrix
    rows: np.ndarray  # and each sample

    @classmethod
    def of(cls, values: np.ndarray, names: tuple[str, ...]) -> "CanonicalData":
        columns = np.flatnonzero(varies(values))
        kept = values[:, columns]
        kept = standardise(kept / np.abs(kept).max(axis=0))  # so that squares cannot overflow
        squares = kept * kept
        by_skew = np.lexsort((np.array(names)[columns], (squares * kept).mean(axis=0).round(7)))
        by_size = np.argsort(squares.sum(axis=1).round(6), kind="stable")
        return cls(kept[np.ix_(by_size, by_skew)], columns[by_skew], by_size)
