"""The forest of the most informative pairs."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.sparse.csgraph import minimum_spanning_tree

from ggmdesk.citations import Work
from ggmdesk.estimators.method import BY_CROSS_VALIDATION, BY_HAND, Criterion, Method, TuningResult
from ggmdesk.estimators.solvers.densities import PairDensities
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.stats.ranks import CorrelationKind
from ggmdesk.stats.resampling import held_out_sets

_MAX_STEPS = 80
_SMOOTHINGS = (0.3, 0.2, 0.11)  # weak links need much, and sharply curved ones little
_FOLDS = 5  # halves, as first published, leave so few samples to learn from that most edges are pruned


class Tree(NamedTuple):
    """A maximum spanning tree, most informative edge first."""

    edge_index: np.ndarray
    information: np.ndarray


class ForestMethod(Method):
    """The maximum spanning tree of mutual information, pruned by its fit to held-out samples."""

    label = "Forest"
    full_name = "forest density estimation"
    citation = Work(
        "Liu H, Xu M, Gu H, Gupta A, Lafferty J, Wasserman L",
        2011,
        "Forest density estimation",
        "Journal of Machine Learning Research 12, 907–951",
    )
    penalty_name = "least mutual information"
    summary = "Also finds curved links, such as a U shape, but allows no loops. Its edges have no sign."
    penalty_label = "Least information"
    is_log_scaled = False
    refits = True
    working_bytes = 90

    name: Literal["forest"] = "forest"
    penalty: float | None = Field(
        None,
        gt=0,
        title="Least information",
        description="Edges with less mutual information are dropped. Automatic: by the fit to held-out samples.",
    )
    smoothing: float | None = Field(
        None,
        ge=0.05,
        le=1,
        title="Smoothing",
        description="Less follows sharper curves, but needs more samples. Automatic: by the fit to held-out samples.",
    )

    @property
    def input_kind(self) -> CorrelationKind:
        return "normal-scores"

    def applies(self, setting: str) -> bool:
        return setting != "correlation"

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        return 1 + len(_SMOOTHINGS) * _FOLDS * _n_shuffles(n_genes) if self.penalty is None else 1

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        if self.penalty is not None:
            return TuningResult([self.penalty], 0, BY_HAND)
        folds = held_out_sets(len(data.values), _FOLDS, _n_shuffles(data.n_genes), seed, data.sets)
        tried = {}
        for smoothing in [self.smoothing] if self.smoothing else _SMOOTHINGS:
            densities = PairDensities.of(data.values, smoothing)
            tried[smoothing] = np.array(jobs.map([partial(_held_out_losses, densities, fold) for fold in folds]))
        smoothing, losses = min(tried.items(), key=lambda item: item[1].mean(axis=0).min())
        [tree] = jobs.map([partial(_whole_tree, data, smoothing)])
        means, errors = losses.mean(axis=0), losses.std(axis=0, ddof=1) / np.sqrt(_FOLDS)
        # Size k is reached at the information of the k-th edge. Ties leave some sizes out of reach.
        thresholds = np.append(1.05 * tree.information[0], tree.information)
        reachable = np.flatnonzero(np.diff(thresholds, append=0) < 0)
        best = reachable[means[reachable].argmin()]
        sizes = np.union1d(reachable[:: -(-len(reachable) // _MAX_STEPS)], [best, reachable[-1]])
        curve = Criterion("Held-out misfit", means[sizes], errors[sizes])
        chosen = int(np.searchsorted(sizes, best))
        penalties = thresholds[sizes].tolist()
        return TuningResult(
            penalties,
            chosen,
            BY_CROSS_VALIDATION,
            len(sizes),
            curve,
            estimates=_pruned(data, tree, penalties),
            learnt_settings={"smoothing": smoothing},
        )

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        yield from _pruned(data, _whole_tree(data, self.smoothing or _SMOOTHINGS[1], cancel), penalties)


def _pruned(data: StandardisedData, tree: Tree, penalties: Sequence[float]) -> Iterator[Estimate]:
    whole = Estimate.of_strengths(tree.edge_index, data.correlation[*tree.edge_index.T], data.n_genes)
    for least in penalties:
        yield whole._replace(mutual_information=tree.information).subset(tree.information >= least)


def _whole_tree(data: StandardisedData, smoothing: float, cancel: CancelToken) -> Tree:
    return _tree(PairDensities.of(data.values, smoothing), cancel)


def _n_shuffles(n_genes: int) -> int:
    return 2 if n_genes <= 200 else 1


def _tree(densities: PairDensities, cancel: CancelToken) -> Tree:
    information = np.maximum(densities.mutual_information(cancel), 1e-9)
    edge_index = np.column_stack(minimum_spanning_tree(-np.triu(information, 1)).nonzero()).astype(np.int32)
    edge_index = edge_index[np.argsort(-information[*edge_index.T], kind="stable")]
    return Tree(edge_index, information[*edge_index.T].astype(float))


def _held_out_losses(densities: PairDensities, held_out: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """Minus the log-likelihood gained, for each gene, by the first 0, 1, 2, … edges of the other samples' tree."""
    p, n = densities.cells.shape
    training = densities.part(np.delete(np.arange(n), held_out))
    gains = training.gains(_tree(training, cancel).edge_index, densities.part(held_out))
    return -np.append(0, gains.cumsum()) / p
