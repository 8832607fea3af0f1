"""A fitted network."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.network.estimate import Estimate
from ggmdesk.network.structure import modules_of


@dataclass(frozen=True, eq=False)
class Network:
    """Genes and the direct dependences between them, stored as a list of edges.

    Attributes
    ----------
    genes : tuple of str
        Every gene given to the fit. One that never varies has no edges.
    penalty : float
        The penalty it was fitted at; for a method without one, its threshold or cut-off.
    """

    genes: tuple[str, ...]
    n_varying: int
    penalty: float
    estimate: Estimate
    correlations: np.ndarray  # plain correlations on the edges
    refit: Callable[[], Estimate] | None = None  # gives the precision matrix, where a method finds edges only
    whole: Network | None = None  # the network that this is a `subset` of

    def __repr__(self) -> str:
        return f"Network({len(self.genes)} genes, {self.n_edges} edges, penalty={self.penalty:.4g})"

    @property
    def edge_index(self) -> np.ndarray:
        """(n_edges, 2) positions in ``genes``."""
        return self.estimate.edge_index

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return len(self.edge_index)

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
        """Whether the solver met its tolerance, or the chains agreed."""
        return self.estimate.converged

    @property
    def is_signed(self) -> bool:
        """Whether strengths are partial correlations. A forest's edges carry mutual information instead."""
        return self.estimate.mutual_information is None

    @cached_property
    def model(self) -> Estimate:
        """The entries of the precision matrix. A subset has the whole's, since fewer would be no valid model."""
        if self.whole:
            return self.whole.model
        return self.refit() if self.refit else self.estimate

    @cached_property
    def strengths(self) -> np.ndarray:
        """The partial correlation on each edge. An indefinite estimate's are capped at ±1.

        For mutual information, it is the size of the correlation that would carry as much.
        """
        if self.estimate.mutual_information is not None:
            return np.sqrt(-np.expm1(-2 * self.estimate.mutual_information))
        if self.estimate.partial_correlations is not None:
            return self.estimate.partial_correlations
        return _partial_correlations(self.estimate)

    @property
    def weights(self) -> np.ndarray:
        """The absolute partial correlation on each edge, or its mutual information."""
        information = self.estimate.mutual_information
        return np.abs(self.strengths) if information is None else information

    @cached_property
    def pairs(self) -> np.ndarray:
        """A number for each edge that is the same in every network on these genes."""
        return pair_numbers(self.edge_index, len(self.genes))

    @cached_property
    def degrees(self) -> np.ndarray:
        """Each gene's number of edges."""
        return np.bincount(self.edge_index.ravel(), minlength=len(self.genes))

    @property
    def total_strengths(self) -> np.ndarray:
        """For each gene, the sum of its edges' absolute strengths."""
        return np.bincount(self.edge_index.ravel(), np.repeat(np.abs(self.strengths), 2), len(self.genes)).astype(float)

    @cached_property
    def modules(self) -> np.ndarray:
        """Each gene's module, from 1 for the largest; 0 for a gene without edges."""
        return modules_of(self.genes, self.edge_index, np.abs(self.strengths))

    @property
    def adjacency(self) -> np.ndarray:
        """Which pairs are joined, of shape (n_genes, n_genes)."""
        return self.matrix(np.ones(self.n_edges, bool), False)

    @property
    def precision(self) -> np.ndarray:
        """The precision matrix of the standardised data, of shape (n_genes, n_genes), whichever edges are shown."""
        return (self.whole or self).matrix(self.model.values, self.model.diagonal)

    @property
    def partial_correlation(self) -> np.ndarray:
        """The partial correlations that go with `precision`, of shape (n_genes, n_genes)."""
        if self.whole:
            return self.whole.partial_correlation
        return self.matrix(self.strengths if self.is_signed else _partial_correlations(self.model), 1.0)

    def subset(self, edges: np.ndarray) -> Network:
        """Some of the edges, with their values as they are. Asked again at once, it gives the same object."""
        if edges.all():
            return self
        asked, found = self._last_subset[0]
        if found is None or asked != edges.tobytes():
            estimate, correlations = self.estimate.subset(edges), self.correlations[edges]
            found = Network(self.genes, self.n_varying, self.penalty, estimate, correlations, whole=self.whole or self)
            self._last_subset[0] = edges.tobytes(), found
        return found

    @cached_property
    def _last_subset(self) -> list[tuple[bytes, Network | None]]:
        return [(b"", None)]

    def edge_between(self, first: int, second: int) -> int | None:
        """The row of ``edge_index`` that joins two genes, if there is one."""
        found = np.flatnonzero(self.pairs == pair_numbers(np.array([[first, second]]), len(self.genes)))
        return int(found[0]) if len(found) else None

    def edges_of(self, gene: int) -> tuple[np.ndarray, np.ndarray]:
        """A gene's neighbours and the strengths of its edges to them, strongest first."""
        edges, side = np.nonzero(self.edge_index == gene)
        order = np.argsort(-np.abs(self.strengths[edges]), kind="stable")
        return self.edge_index[edges, 1 - side][order], self.strengths[edges][order]

    def edges(self, **more: np.ndarray | str) -> pd.DataFrame:
        """One row per edge, strongest first, in columns that Cytoscape and Gephi both understand.

        ``more`` are further columns, in the order of ``edge_index``.
        """
        names = np.sort(np.array(self.genes, dtype=object)[self.edge_index], axis=1)
        table = pd.DataFrame(
            {
                "Source": pd.array(names[:, 0], dtype="str"),
                "Target": pd.array(names[:, 1], dtype="str"),
                "Interaction": np.where(self.strengths > 0, "positive", "negative"),
                "Type": "Undirected",
                "Weight": self.weights,
                "partial_correlation": self.strengths,
                "correlation": self.correlations,
                **more,
            }
        )
        if not self.is_signed:
            table = table.assign(Interaction="dependent", partial_correlation=np.nan, mutual_information=self.weights)
        return table.sort_values(["Weight", "Source", "Target"], ascending=[False, True, True], ignore_index=True)

    def to_networkx(self) -> Any:
        """A ``networkx.Graph`` of every gene. An edge's ``weight`` is the ``Weight`` of `edges`."""
        import networkx  # slow to import, and most uses never need it

        edges = self.edges().rename(columns={"Weight": "weight"})
        numbers = edges.select_dtypes(float).dropna(axis=1).columns.tolist()
        graph = networkx.from_pandas_edgelist(edges, "Source", "Target", numbers)
        graph.add_nodes_from(self.genes)
        return graph

    def matrix(self, on_edges: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray:
        """A symmetric (n_genes, n_genes) matrix with these values on the edges, and 0 off them."""
        matrix = np.zeros((len(self.genes), len(self.genes)), on_edges.dtype)
        first, second = self.edge_index.T
        matrix[first, second] = matrix[second, first] = on_edges
        np.fill_diagonal(matrix, diagonal)
        return matrix


def _partial_correlations(estimate: Estimate) -> np.ndarray:
    first, second = np.sqrt(np.maximum(estimate.diagonal, 1e-100)).take(estimate.edge_index.T)
    return np.clip(-estimate.values / (first * second), -1, 1)


def pair_numbers(edge_index: np.ndarray, n_genes: int) -> np.ndarray:
    """For (n_edges, 2) gene numbers, one number for each pair, whichever of its genes comes first."""
    first, second = edge_index.astype(np.int64).T
    return np.minimum(first, second) * n_genes + np.maximum(first, second)


def pairs_in_any(networks: Iterable[Network]) -> np.ndarray:
    """The `pair_numbers` of all these networks' edges, in rising order. ``np.unique`` hashes, which is slower."""
    pairs = np.sort(np.concatenate([np.empty(0, np.int64), *(network.pairs for network in networks)]))
    return pairs[np.diff(pairs, prepend=-1) > 0]


def pair_edge_index(pairs: np.ndarray, n_genes: int) -> np.ndarray:
    """The (n_pairs, 2) gene numbers behind `pair_numbers`."""
    return np.column_stack(np.divmod(pairs, n_genes))


def jaccard(first: Network, second: Network) -> float:
    """Shared edges over the edges in either. Two empty networks agree fully."""
    shared = len(np.intersect1d(first.pairs, second.pairs, assume_unique=True))
    either = first.n_edges + second.n_edges - shared
    return shared / either if either else 1.0
