"""A dataset as the methods see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import PairValues
from ggmdesk.prepare import Dataset
from ggmdesk.prepare.dataset import KnownPairs
from ggmdesk.prepare.screening import gene_notices
from ggmdesk.problems import Notice, Refusal
from ggmdesk.stats.adjustment import basis, independent_rows, unused_directions
from ggmdesk.stats.correlation import CanonicalData, from_products, standardise
from ggmdesk.stats.ranks import CorrelationKind, correlation_of, normal_scores
from ggmdesk.stats.refit import refit_on_edges


@dataclass(frozen=True, eq=False)
class StandardisedData:
    """Standardised values of the genes that vary, and their correlations.

    Fits, tuning, tests and permutations all take their correlations and their effective n from here.
    """

    values: np.ndarray  # (n_samples, p)
    correlation: np.ndarray  # (p, p)
    kind: CorrelationKind
    n_effective: int
    genes: tuple[str, ...]  # all of the dataset's
    columns: np.ndarray  # where each column of the values stands among those
    directions: np.ndarray | None = None  # those that adjustment or centring has taken out of the samples
    sets: np.ndarray | None = None  # a code for each row, shared by those that are resampled together
    known: KnownPairs | None = None
    n_constant: int = 0  # genes that are there only because they vary in another group

    @classmethod
    def of(cls, dataset: Dataset, kind: CorrelationKind, cancel: CancelToken) -> Self:
        """With samples and genes in an order that the values set, so that the order in the file changes nothing."""
        dataset.check()
        data = CanonicalData.of(dataset.values if kind == "pearson" else _ranked(dataset), dataset.genes)
        if len(data.columns) < 2:
            raise Refusal("Fewer than two genes vary across these samples. A network needs at least two that do.")
        correlation = correlation_of(data.values, kind, cancel)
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

    def known_matrix(self) -> np.ndarray | None:
        """The (p, p) scores of the known pairs, with 0 for the rest, or None if no pair of these genes is known."""
        if self.known is None:
            return None
        ends, matrix = self.column_of_each_gene()[self.known.edge_index], np.zeros((self.n_genes + 1,) * 2)
        matrix[*ends.T] = matrix[*ends.T[::-1]] = self.known.scores
        return matrix[:-1, :-1] if matrix[:-1, :-1].any() else None

    def on_genes(self, columns: np.ndarray) -> Self:
        """With these of the dataset's genes, in this order. One that does not vary here is uncorrelated."""
        own = self.column_of_each_gene()[columns]
        correlation = np.pad(self.correlation, (0, 1))[np.ix_(own, own)]
        np.fill_diagonal(correlation, 1)
        values = np.pad(self.values, ((0, 0), (0, 1)))[:, own]
        n_constant, columns = int((own < 0).sum()), columns.astype(np.int32)
        return replace(self, values=values, correlation=correlation, columns=columns, n_constant=n_constant)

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
        correlation = correlation_of(values, self.kind, cancel)
        sets = None if self.sets is None else self.sets[rows]
        return replace(self, values=values, correlation=correlation, n_effective=n_effective, sets=sets)

    def network(self, penalty: float, estimate: Estimate, refits: bool = False) -> Network:
        """The estimate on the dataset's own genes. If it ``refits``, its precision matrix is made on demand."""
        renumbered = _renumbered(estimate, self.columns, len(self.genes))
        refit = Refit(self._itself, renumbered.edge_index) if refits else None
        return Network(
            self.genes,
            self.n_genes - self.n_constant,
            penalty,
            renumbered,
            self.correlation[*estimate.edge_index.T],
            refit,
        )

    def pair_values(self, upper_triangle: np.ndarray, absent: float = np.nan) -> PairValues:
        """Values for the p(p − 1)/2 pairs of these columns, to be looked up by the dataset's gene numbers."""
        return PairValues(upper_triangle, self.column_of_each_gene(), absent)

    def column_of_each_gene(self) -> np.ndarray:
        """For each of the dataset's genes its column here, or −1 if it does not vary."""
        found = np.full(len(self.genes), -1)
        found[self.columns] = np.arange(self.n_genes)
        return found

    def notices(self) -> tuple[Notice, ...]:
        """About genes that are constant, near copies or collinear."""
        return tuple(gene_notices(self.genes, self.columns, self.correlation, self.n_effective))

    def _itself(self) -> Self:
        return self


def on_common_genes(groups: Sequence[StandardisedData]) -> list[StandardisedData]:
    """The groups with one order of all the genes that vary in any."""
    columns = np.array(list(dict.fromkeys(gene for data in groups for gene in data.columns.tolist())))
    return [data.on_genes(columns) for data in groups]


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
        data = self.get_data()
        edge_index = data.column_of_each_gene()[self.edge_index]
        precision = refit_on_edges(data.correlation, edge_index, data.n_effective, CancelToken())
        return _renumbered(Estimate.of(precision, edge_index), data.columns, len(data.genes))
