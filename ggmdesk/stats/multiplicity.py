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


def permutation_q_values(scores: np.ndarray, n_higher: np.ndarray, n_permutations: int) -> np.ndarray:
    """Set the tests found against how many of any kind a permutation puts as high.

    ``n_higher`` counts those over all permutations, for each of the scores from the highest down. A test's own p-value
    stops at 1/(B + 1), which no correction for thousands would pass.
    """
    n_found, q_values = np.arange(1, len(scores) + 1), np.empty(len(scores))
    rates = (n_higher + n_found) / (n_permutations + 1) / n_found
    q_values[np.argsort(-scores, kind="stable")] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
    return q_values
