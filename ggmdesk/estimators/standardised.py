"""A dataset as the methods see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import PairValues, as_square, triangle_entries
from ggmdesk.prepare import Dataset
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, KnownPairs
from ggmdesk.problems import Refusal
from ggmdesk.stats.adjustment import basis, independent_rows, unused_directions
from ggmdesk.stats.correlation import CanonicalData, from_products, standardise
from ggmdesk.stats.ranks import CorrelationKind, correlation_of, normal_scores
from ggmdesk.stats.refit import refit_on_edges
from ggmdesk.stats.samples.similarity import effective_dimension

_GENES_TO_WHITEN = 10  # for each sample
_LEAST_VARIANCE = 0.02  # of a usual direction's. Those below have been adjusted away.


@dataclass(frozen=True, eq=False)
class StandardisedData:
    """Standardised values of the genes that vary, and their correlations.

    Fits, tuning, tests and permutations all take their correlations and their effective n from here.
    """

    values: np.ndarray  # (n_samples, p)
    correlation: np.ndarray  # (p, p), or empty with over `MAX_MATRIX_GENES`
    kind: CorrelationKind
    n_effective: int
    genes: tuple[str, ...]  # all of the dataset's
    columns: np.ndarray  # where each column of the values stands among those
    directions: np.ndarray | None = None  # those that adjustment or centring has taken out of the samples
    sets: np.ndarray | None = None  # a code for each row, shared by those that are resampled together
    known: KnownPairs | None = None
    alone: StandardisedData | None = None  # the same group, before it took on the genes of others

    @classmethod
    def of(cls, dataset: Dataset, kind: CorrelationKind, cancel: CancelToken) -> Self:
        """With samples and genes in an order that the values set, so that the order in the file changes nothing."""
        dataset.check()
        data = CanonicalData.of(dataset.values if kind == "pearson" else _ranked(dataset), dataset.genes)
        if len(data.columns) < 2:
            raise Refusal("Fewer than two genes vary across these samples. A network needs at least two that do.")
        correlation = _matrix_of(data.values, kind, cancel)
        directions = None
        if dataset.n_adjusted:
            known = dataset.covariates
            directions = basis(
                unused_directions(data.values, dataset.n_adjusted) if known is None else known[data.rows]
            )
        columns, sets = data.columns.astype(np.int32), None if dataset.sets is None else dataset.sets[data.rows]
        return cls(
            data.values, correlation, kind, dataset.n_effective, dataset.genes, columns, directions, sets, dataset.known
        )

    @classmethod
    def exchangeable(cls, dataset: Dataset, rows: np.ndarray, columns: np.ndarray, on_ranks: bool) -> Self:
        """These samples and genes in this order, with one row for each degree of freedom, to shuffle among groups."""
        values = dataset.values[rows][:, columns]
        directions = basis(np.empty((len(rows), 0)) if dataset.covariates is None else dataset.covariates[rows])
        values = independent_rows(normal_scores(values) if on_ranks else values, directions)
        kind: CorrelationKind = "normal-scores" if on_ranks else "pearson"
        sets = None if dataset.sets is None else dataset.sets[rows][-len(values) :]
        return cls(values, from_products(values.T @ values), kind, len(values) + 1, dataset.genes, columns, sets=sets)

    @property
    def n_genes(self) -> int:
        """p, the number of genes that vary."""
        return len(self.columns)

    @property
    def has_matrix(self) -> bool:
        """Whether the genes are few enough for ``correlation`` to be there."""
        return self.correlation.size > 0

    def correlations_at(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Those entries of the correlation matrix, whether it is there or not."""
        if self.has_matrix:
            return self.correlation[first, second]
        return np.einsum("i...,i...->...", self.values[:, first], self.values[:, second]) / len(self.values)

    def known_columns(self) -> tuple[np.ndarray, np.ndarray]:
        """The (n_pairs, 2) known pairs of these columns, and their scores."""
        if self.known is None:
            return np.empty((0, 2), int), np.empty(0)
        ends = self.column_of_each_gene()[self.known.edge_index]
        return ends[is_there := (ends >= 0).all(axis=1)], self.known.scores[is_there]

    def known_matrix(self) -> np.ndarray | None:
        """The (p, p) scores of the known pairs, with 0 for the rest, or None if no pair of these genes is known."""
        scores = self.known_scores()
        return None if scores is None else as_square(scores)

    def known_scores(self, pairs: np.ndarray | None = None) -> np.ndarray | None:
        """The same as an upper triangle, or for sorted ``pairs`` among which are all the known ones."""
        (ends, scores), p = self.known_columns(), self.n_genes
        if not len(scores):
            return None
        found, places = np.zeros(p * (p - 1) // 2 if pairs is None else len(pairs)), triangle_entries(ends, p)
        found[places if pairs is None else np.searchsorted(triangle_entries(pairs, p), places)] = scores
        return found

    def on_genes(self, columns: np.ndarray) -> Self:
        """With these of the dataset's genes, in this order. One that does not vary here is uncorrelated."""
        own = self.column_of_each_gene()[columns]
        correlation = np.pad(self.correlation, (0, 1))[np.ix_(own, own)] if self.has_matrix else self.correlation
        np.fill_diagonal(correlation, 1)
        values = np.pad(self.values, ((0, 0), (0, 1)))[:, own]
        return replace(self, values=values, correlation=correlation, columns=columns.astype(np.int32), alone=self)

    def whitened(self) -> Self:
        """With uncorrelated samples, if so many genes show how they correlate (Efron 2009), and without the matrix.

        What thousands of genes share is then gone, and each sample counts in full for what is left.
        """
        if self.n_genes < _GENES_TO_WHITEN * len(values := self.values):
            return self
        for _ in range(3):  # standardising the genes undoes a little of it
            variances, axes = np.linalg.eigh(values @ values.T)
            is_used = variances > _LEAST_VARIANCE * np.quantile(variances, 0.75)
            values = standardise(axes[:, is_used] / np.sqrt(variances[is_used]) @ axes[:, is_used].T @ values)
        n_free = effective_dimension(values[:, values.any(axis=0)], max(2, int(is_used.sum())))
        return replace(self, values=values, correlation=np.empty((0, 0)), n_effective=n_free + 1)

    def independent(self) -> Self:
        """With rows that can be resampled. Among adjusted ones, held-out samples would bear out edges in noise."""
        if self.directions is None:
            return self
        values = independent_rows(self.values, self.directions)
        sets = None if self.sets is None else self.sets[-len(values) :]
        return replace(self, values=values, directions=None, sets=sets)

    def part(self, rows: np.ndarray, cancel: CancelToken) -> Self:
        """Some of the samples. A gene that is constant among them stays, uncorrelated with the rest."""
        values = standardise(self.values[rows])
        n_effective = max(4, round(self.n_effective * len(rows) / len(self.values)))
        correlation = _matrix_of(values, self.kind, cancel)
        sets = None if self.sets is None else self.sets[rows]
        return replace(self, values=values, correlation=correlation, n_effective=n_effective, sets=sets)

    def network(self, penalty: float, estimate: Estimate, refits: bool = False) -> Network:
        """The estimate on the dataset's own genes. If it ``refits``, its precision matrix is made on demand."""
        renumbered = _renumbered(estimate, self.columns, len(self.genes))
        refit = Refit(self._itself, renumbered.edge_index) if refits else None
        return Network(
            self.genes,
            self._itself().n_genes,
            penalty,
            renumbered,
            self.correlations_at(*estimate.edge_index.T),
            refit,
        )

    def pair_values(self, values: np.ndarray, absent: float = np.nan, pairs: np.ndarray | None = None) -> PairValues:
        """Values for the upper triangle or else for sorted ``pairs`` of columns, to be looked up by gene numbers."""
        listed = None if pairs is None else triangle_entries(pairs, self.n_genes)
        return PairValues(values, self.column_of_each_gene(), absent, listed)

    def column_of_each_gene(self) -> np.ndarray:
        """For each of the dataset's genes its column here, or −1 if it does not vary."""
        found = np.full(len(self.genes), -1)
        found[self.columns] = np.arange(self.n_genes)
        return found

    def _itself(self) -> StandardisedData:
        return self.alone or self


def on_common_genes(groups: Sequence[StandardisedData]) -> list[StandardisedData]:
    """The groups with one order of all the genes that vary in any."""
    columns = np.array(list(dict.fromkeys(gene for data in groups for gene in data.columns.tolist())))
    return [data.on_genes(columns) for data in groups]


def _matrix_of(values: np.ndarray, kind: CorrelationKind, cancel: CancelToken) -> np.ndarray:
    return correlation_of(values, kind, cancel) if values.shape[1] <= MAX_MATRIX_GENES else np.empty((0, 0))


def _ranked(dataset: Dataset) -> np.ndarray:
    """Centring keeps the order within a group only, so centred groups are ranked one by one."""
    groups = np.array(dataset.sample_groups) if dataset.is_centred else np.zeros(len(dataset.values))
    scores = np.empty_like(dataset.values)
    for group in np.unique(groups):
        scores[groups == group] = normal_scores(dataset.values[groups == group])
    return scores


def _renumbered(estimate: Estimate, columns: np.ndarray, n_genes: int) -> Estimate:
    diagonal = np.ones(n_genes)
    diagonal[columns] = estimate.diagonal
    return estimate._replace(edge_index=columns.take(estimate.edge_index), diagonal=diagonal)


@dataclass(frozen=True, eq=False)
class Deferred:
    """A dataset that is standardised when it is first called for, and only then."""

    dataset: Dataset
    kind: CorrelationKind

    def __call__(self) -> StandardisedData:
        return self._data

    @cached_property
    def _data(self) -> StandardisedData:
        return StandardisedData.of(self.dataset, self.kind, CancelToken())


@dataclass(frozen=True, eq=False)
class Refit:
    """The maximum-likelihood precision matrix on a set of edges, worked out when it is called."""

    get_data: Callable[[], StandardisedData]
    edge_index: np.ndarray  # (n_edges, 2), among the dataset's genes

    def __call__(self) -> Estimate:
        if not (data := self.get_data()).has_matrix:
            raise Refusal(f"Whole matrices are made for at most {MAX_MATRIX_GENES:,} genes. Use the edge list.")
        edge_index = data.column_of_each_gene()[self.edge_index]
        precision = refit_on_edges(data.correlation, edge_index, data.n_effective, CancelToken())
        return _renumbered(Estimate.of(precision, edge_index), data.columns, len(data.genes))
