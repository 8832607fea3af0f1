"""Quantiles of many columns with gaps. NumPy's own take the columns one by one in Python."""

from collections.abc import Sequence

import numpy as np


def quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Return the (len(shares), n_columns) quantiles of a matrix's columns, interpolated linearly and ignoring NaN."""
    ordered = np.sort(values, axis=0)
    last = np.maximum(len(values) - 1 - np.isnan(ordered).sum(axis=0), 0)
    below, fraction = np.divmod(np.outer(shares, last), 1)
    low, high = (np.take_along_axis(ordered, np.minimum(below + k, last).astype(int), axis=0) for k in (0, 1))
    return low + fraction * (high - low)
