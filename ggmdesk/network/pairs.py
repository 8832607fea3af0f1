"""A number for every pair of genes."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import squareform


class PairValues(NamedTuple):
    """Holds a symmetric matrix as its upper triangle, row by row, over the genes that vary, in the fit's order."""

    values: np.ndarray
    positions: np.ndarray  # each dataset gene's index in the fit's order, or −1 if it is constant
    absent: float = np.nan  # for a pair with a gene that never varies, or one that is not listed
    listed: np.ndarray | None = None  # if there are values for only some pairs, their rising `triangle_entries`

    def at(self, edge_index: np.ndarray) -> np.ndarray:
        """Return the (n_edges,) values of the pairs in ``edge_index``, an (n_edges, 2) array of gene indices."""
        if not len(self.values):
            return np.full(len(edge_index), self.absent, float)
        ends = self.positions.take(edge_index)
        is_there = ends.min(axis=-1, initial=len(self.positions)) >= 0
        entries = triangle_entries(ends, self.positions.max() + 1) * is_there
        if self.listed is not None:
            places = np.searchsorted(self.listed[:-1], entries)
            is_there, entries = is_there & (self.listed[places] == entries), places
        return np.where(is_there, self.values[entries], self.absent)

    def columns_of(self, places: np.ndarray) -> np.ndarray:
        """The (n_pairs, 2) pairs, in the fit's order, that are at these places of ``values``."""
        return triangle_edge_index(places if self.listed is None else self.listed[places], self.positions.max() + 1)

    def genes_of(self, places: np.ndarray) -> np.ndarray:
        """The same by the dataset's gene numbers."""
        return self.gene_order[self.columns_of(places)]

    @property
    def gene_order(self) -> np.ndarray:
        """The dataset's numbers of the genes, in the fit's order."""
        return np.argsort(self.positions, kind="stable")[np.count_nonzero(self.positions < 0) :]

    def matrix(self) -> np.ndarray:
        """Return the (n_genes, n_genes) matrix in the dataset's order, with ``absent`` on the diagonal."""
        matrix, ends = (
            np.full((len(self.positions),) * 2, self.absent, float),
            self.genes_of(np.arange(len(self.values))),
        )
        matrix[*ends.T] = matrix[*ends.T[::-1]] = self.values
        return matrix


def among_best(edge_index: np.ndarray, count: int) -> np.ndarray:
    """Which of these pairs, the best first, are among the first ``count`` of either of their genes."""
    ends = edge_index.ravel()
    order, ranks = np.argsort(ends, kind="stable"), np.empty(len(ends), int)
    ranks[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    return (ranks[::2] < count) | (ranks[1::2] < count)


def triangle_entries(edge_index: np.ndarray, p: int) -> np.ndarray:
    """Where these (n_pairs, 2) pairs stand in the `upper_triangle` of a (p, p) matrix."""
    first, second = edge_index.astype(np.int64).T
    low, high = np.minimum(first, second), np.maximum(first, second)
    return low * (2 * p - low - 3) // 2 + high - 1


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
