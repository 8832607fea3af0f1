"""A dataset as the methods see it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ggmdesk.estimators.lazy_path import LazyPath
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import PairValues
from ggmdesk.prepare import Dataset
from ggmdesk.prepare.screening import gene_notices
from ggmdesk.problems import Notice, Refusal
from ggmdesk.stats.adjustment import basis, independent_rows, unused_directions
from ggmdesk.stats.correlation import CanonicalData, standardise
from ggmdesk.stats.ranks import CorrelationKind, correlation_of, normal_scores
from ggmdesk.stats.refit import refit_on_edges


@dataclass(frozen=True, eq=False)
class StandardisedData:
    """Standardised values of the genes that vary, in canonical order, and their correlations."""

    values: np.ndarray
    correlation: np.ndarray
    kind: CorrelationKind
    n_effective: int
    genes: tuple[str, ...]  # all of the dataset's
    columns: np.ndarray  # where each column of the values stands among those
    directions: np.ndarray | None = None  # those that adjustment or centring has taken out of the samples
    descents: dict[object, LazyPath] = field(default_factory=dict)  # that methods have begun on the correlations

    @classmethod
    def of(cls, dataset: Dataset, kind: CorrelationKind, cancel: CancelToken) -> Self:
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
        columns = data.columns.astype(np.int32)
        return cls(data.values, correlation, kind, dataset.n_effective, dataset.genes, columns, directions)

    @property
    def n_genes(self) -> int:
        return len(self.columns)

    def independent(self) -> Self:
        """With rows that can be resampled. Among adjusted ones, held-out samples would bear out edges in noise."""
        if self.directions is None:
            return self
        return replace(self, values=independent_rows(self.values, self.directions), directions=None)

    def part(self, rows: np.ndarray, cancel: CancelToken) -> Self:
        """Some of the samples. A gene that is constant among them stays, uncorrelated with the rest."""
        values = standardise(self.values[rows])
        n_effective = max(4, round(self.n_effective * len(rows) / len(self.values)))
        correlation = correlation_of(values, self.kind, cancel)
        return replace(self, values=values, correlation=correlation, n_effective=n_effective, descents={})

    def network(self, penalty: float, estimate: Estimate, refits: bool = False) -> Network:
        """The estimate on the dataset's own genes. If it ``refits``, its precision matrix is made on demand."""
        renumbered = _renumbered(estimate, self.columns, len(self.genes))
        parts = self.correlation, estimate.edge_index, self.n_effective, self.columns, len(self.genes)
        refit = Refit(*parts) if refits else None
        return Network(self.genes, self.n_genes, penalty, renumbered, self.correlation[*estimate.edge_index.T], refit)

    def pair_values(self, upper_triangle: np.ndarray, absent: float = np.nan) -> PairValues:
        places = np.full(len(self.genes), -1)
        places[self.columns] = np.arange(self.n_genes)
        return PairValues(upper_triangle, places, absent)

    def notices(self) -> tuple[Notice, ...]:
        return tuple(gene_notices(self.genes, self.columns, self.correlation, self.n_effective))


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
class Refit:
    """The maximum-likelihood precision matrix on a set of edges, worked out when it is called."""

    correlation: np.ndarray
    edge_index: np.ndarray
    n_samples: int
    columns: np.ndarray
    n_genes: int

    def __call__(self) -> Estimate:
        precision = refit_on_edges(self.correlation, self.edge_index, self.n_samples, CancelToken())
        return _renumbered(Estimate.of(precision, self.edge_index), self.columns, self.n_genes)
