"""A fitted network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.network.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Network:
    """Genes and the direct dependences between them, stored as a list of edges.

    Attributes
    ----------
    genes : tuple of str
        Every gene given to the fit. One that never varies has no edges.
    penalty : float
        The penalty it was fitted at; for StepGraph, the forward threshold.
    """

    genes: tuple[str, ...]
    n_varying: int
    penalty: float
    estimate: Estimate
    correlations: np.ndarray  # plain correlations on the edges

    def __repr__(self) -> str:
        return f"Network({len(self.genes)} genes, {self.n_edges} edges, penalty={self.penalty:.4g})"

    @property
    def ends(self) -> np.ndarray:
        """(n_edges, 2) positions in ``genes``."""
        return self.estimate.ends

    @property
    def n_edges(self) -> int:
        return len(self.ends)

    @property
    def density(self) -> float:
        """Edges as a share of the pairs of varying genes."""
        return self.n_edges / (self.n_varying * (self.n_varying - 1) / 2)

    @property
    def violation(self) -> float:
        """The largest violation of the method's optimality conditions."""
        return self.estimate.violation

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @cached_property
    def strengths(self) -> np.ndarray:
        """The partial correlation on each edge. An indefinite estimate's are capped at ±1."""
        if self.estimate.partial_correlations is not None:
            return self.estimate.partial_correlations
        scale = np.sqrt(np.maximum(self.estimate.diagonal, 1e-100))[self.ends].prod(axis=1)
        return np.clip(-self.estimate.values / scale, -1, 1)

    @cached_property
    def pairs(self) -> np.ndarray:
        """A number for each edge that is the same in every network on these genes."""
        return pair_numbers(self.ends, len(self.genes))

    @property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.ends.ravel(), minlength=len(self.genes))

    @property
    def adjacency(self) -> np.ndarray:
        return self._matrix(np.ones(self.n_edges, bool), False)

    @property
    def precision(self) -> np.ndarray:
        """The precision matrix of the standardised data."""
        return self._matrix(self.estimate.values, self.estimate.diagonal)

    @property
    def partial_correlation(self) -> np.ndarray:
        return self._matrix(self.strengths, 1.0)

    def edges_of(self, gene: int) -> tuple[np.ndarray, np.ndarray]:
        """A gene's neighbours and the strengths of its edges to them, strongest first."""
        edges, side = np.nonzero(self.ends == gene)
        order = np.argsort(-np.abs(self.strengths[edges]), kind="stable")
        return self.ends[edges, 1 - side][order], self.strengths[edges][order]

    def edges(self) -> pd.DataFrame:
        """One row per edge, strongest first, in columns that Cytoscape and Gephi both understand."""
        names = np.sort(np.array(self.genes, dtype=object)[self.ends], axis=1)
        table = pd.DataFrame(
            {
                "Source": pd.array(names[:, 0], dtype="str"),
                "Target": pd.array(names[:, 1], dtype="str"),
                "Interaction": np.where(self.strengths > 0, "positive", "negative"),
                "Type": "Undirected",
                "Weight": np.abs(self.strengths),
                "partial_correlation": self.strengths,
                "correlation": self.correlations,
            }
        )
        return table.sort_values(["Weight", "Source", "Target"], ascending=[False, True, True], ignore_index=True)

    def to_networkx(self) -> Any:
        """A ``networkx.Graph`` of every gene. An edge's ``weight`` is its absolute partial correlation."""
        import networkx  # slow to import, and most uses never need it

        edges = self.edges().rename(columns={"Weight": "weight"})
        graph = networkx.from_pandas_edgelist(
            edges, "Source", "Target", ["weight", "partial_correlation", "correlation"]
        )
        graph.add_nodes_from(self.genes)
        return graph

    def _matrix(self, on_edges: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray:
        matrix = np.zeros((len(self.genes), len(self.genes)), on_edges.dtype)
        first, second = self.ends.T
        matrix[first, second] = matrix[second, first] = on_edges
        np.fill_diagonal(matrix, diagonal)
        return matrix


def pair_numbers(ends: np.ndarray, n_genes: int) -> np.ndarray:
    first, second = ends.astype(np.int64).T
    return np.minimum(first, second) * n_genes + np.maximum(first, second)


def pair_ends(pairs: np.ndarray, n_genes: int) -> np.ndarray:
    return np.column_stack(np.divmod(pairs, n_genes))


def jaccard(first: Network, second: Network) -> float:
    """Shared edges over the edges in either. Two empty networks agree fully."""
    shared = len(np.intersect1d(first.pairs, second.pairs, assume_unique=True))
    either = first.n_edges + second.n_edges - shared
    return shared / either if either else 1.0
