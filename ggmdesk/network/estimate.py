"""What a solver returns for one penalty."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """A sparse symmetric precision matrix. Each edge is listed once, with its ends in either order."""

    ends: np.ndarray  # (n_edges, 2) gene numbers
    values: np.ndarray  # the precision matrix on the edges
    diagonal: np.ndarray
    log_determinant: float = np.nan  # −∞ if not positive definite; NaN if the method has no use for it
    violation: float = 0.0  # of the optimality conditions; exact methods leave it at 0
    converged: bool = True
    work: float = 0.0  # multiplications since the last penalty, for methods whose cost can explode
    partial_correlations: np.ndarray | None = None  # only where they do not follow from ``values``
    coefficients: np.ndarray | None = None  # (2, n_edges): each end's regression coefficient on the other
