"""A number for every pair of genes."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import squareform


class PairValues(NamedTuple):
    """Holds a symmetric matrix as its upper triangle, row by row, over the genes that vary, in the fit's order."""

    values: np.ndarray
    positions: np.ndarray  # each dataset gene's index in the fit's order, or −1 if it is constant
    absent: float = np.nan  # for a pair with a gene that never varies

    def at(self, edge_index: np.ndarray) -> np.ndarray:
        """Return the (n_edges,) values of the pairs in ``edge_index``, an (n_edges, 2) array of gene indices."""
        first, second = self.positions.take(edge_index.T)
        low, high, p = np.minimum(first, second), np.maximum(first, second), self.positions.max() + 1
        return np.where(low < 0, self.absent, self.values[(low * (2 * p - low - 3) // 2 + high - 1) * (low >= 0)])

    def matrix(self) -> np.ndarray:
        """Return the (n_genes, n_genes) matrix in the dataset's order, with ``absent`` on the diagonal."""
        padded = np.pad(squareform(self.values), (0, 1), constant_values=self.absent)
        matrix = padded[np.ix_(self.positions, self.positions)]
        np.fill_diagonal(matrix, self.absent)
        return matrix


def upper_triangle(matrix: np.ndarray) -> np.ndarray:
    """Return the p(p − 1)/2 entries above the diagonal of a (p, p) matrix, row by row."""
    return squareform(matrix, "tovector", checks=False)


def as_square(triangle: np.ndarray) -> np.ndarray:
    """Undo `upper_triangle`, with 0 on the diagonal."""
    return squareform(triangle, "tomatrix", checks=False)


def triangle_edge_index(entries: np.ndarray, p: int) -> np.ndarray:
    """Convert indices into `upper_triangle` of a (p, p) matrix to (len(entries), 2) rows and columns."""
    starts = np.append(0, np.arange(p - 1, 1, -1).cumsum())
    rows = np.searchsorted(starts, entries, "right") - 1
    return np.column_stack([rows, entries - starts[rows] + rows + 1]).astype(np.int32)
