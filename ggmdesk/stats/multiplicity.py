"""p-values adjusted for the number of tests."""

import numpy as np


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """Return the q-value of each p-value in a vector (Benjamini and Hochberg 1995).

    That is the lowest false discovery rate at which its hypothesis is rejected.
    """
    order = np.argsort(p_values)[::-1]
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted


def holm_sidak(p_values: np.ndarray) -> np.ndarray:
    """Adjust a vector of p-values by Holm's step-down procedure with Šidák's bound.

    Each result is the lowest family-wise error rate at which its hypothesis is rejected.
    """
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    with np.errstate(divide="ignore"):
        adjusted[order] = np.maximum.accumulate(-np.expm1(np.arange(len(order), 0, -1) * np.log1p(-p_values[order])))
    return adjusted
