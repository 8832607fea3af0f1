"""What a solver returns for one penalty."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """A sparse symmetric precision matrix. Each edge is listed once, with its ends in either order."""

    edge_index: np.ndarray  # (n_edges, 2) gene numbers
    values: np.ndarray  # the precision matrix on the edges
    diagonal: np.ndarray
    log_determinant: float = np.nan  # −∞ if not positive definite; NaN if the method has no use for it
    violation: float = 0.0  # of the optimality conditions; exact methods leave it at 0
    converged: bool = True
    work: float = 0.0  # multiplications since the last penalty, for methods whose cost can explode
    partial_correlations: np.ndarray | None = None  # only where they do not follow from ``values``
    coefficients: np.ndarray | None = None  # (2, n_edges): each end's regression coefficient on the other
    mutual_information: np.ndarray | None = None  # for edges that have no sign

    @classmethod
    def of(cls, precision: np.ndarray, edge_index: np.ndarray) -> Estimate:
        """A (p, p) precision matrix on the given edges."""
        return cls(edge_index, precision[*edge_index.T], precision.diagonal().copy())

    @classmethod
    def of_matrix(cls, precision: np.ndarray) -> Estimate:
        """From a symmetric (p, p) precision matrix, with an edge wherever it is not 0, and its log determinant."""
        try:
            log_determinant = 2 * float(np.log(np.linalg.cholesky(precision).diagonal()).sum())
        except np.linalg.LinAlgError:
            log_determinant = -np.inf
        edge_index = np.argwhere(np.triu(precision, 1)).astype(np.int32, order="C")
        return cls.of(precision, edge_index)._replace(log_determinant=log_determinant)

    @classmethod
    def of_strengths(cls, edge_index: np.ndarray, partial_correlations: np.ndarray, n_genes: int) -> Estimate:
        """For a method that gives no precision matrix. Its values are those of one scaled to a unit diagonal."""
        return cls(edge_index, -partial_correlations, np.ones(n_genes))

    def subset(self, edges: np.ndarray) -> Estimate:
        """The edges that a mask of shape (n_edges,) picks."""
        on_edges = ("values", "partial_correlations", "coefficients", "mutual_information")
        kept = {name: array[..., edges] for name in on_edges if (array := getattr(self, name)) is not None}
        return self._replace(edge_index=self.edge_index[edges], **kept)
