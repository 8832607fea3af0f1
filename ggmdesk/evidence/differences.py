"""A permutation test of whether groups have different networks, overall and pair by pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ggmdesk import defaults
from ggmdesk.estimators.pair_tests import (
    allows_exact,
    debiased_statistics,
    lasso_regressions,
    sample_partial_correlations,
)
from ggmdesk.evidence import rewiring
from ggmdesk.evidence.permutation import LabelPermutation
from ggmdesk.evidence.rewiring import Rewiring
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.pairs import PairValues, triangle_edge_index
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Notice, Refusal, Remedy
from ggmdesk.stats.correlation import from_products
from ggmdesk.stats.multiplicity import permutation_q_values
from ggmdesk.stats.ranks import ranks_of

_PILOTS = 100  # shuffles that set each pair's scale, and are not counted
_SHUFFLES_PER_JOB = 50
_MIN_LISTED, _LISTED_Q = 50, 0.5


@dataclass(frozen=True, eq=False)
class Differences:
    """The outcome of the test.

    Attributes
    ----------
    p_value : float
        For the networks as a whole.
    groups : tuple of str
    n_permutations : int
    """

    gene_names: tuple[str, ...]
    groups: tuple[str, ...]
    n_permutations: int
    is_paired: bool
    p_value: float
    p_values: PairValues
    q_values: PairValues
    edge_index: np.ndarray  # of the pairs that differ most clearly, best first
    strengths: np.ndarray  # those pairs × groups
    notices: tuple[Notice, ...]
    rewiring: Rewiring | None = None  # a project from before there were such tests has none
    # `Results` adds these two, since the second follows the view.
    levels: pd.DataFrame | None = None
    module_labels: np.ndarray | None = None

    def n_found(self, fdr: float) -> int:
        """Count the pairs that differ at a false discovery rate."""
        return int((self.q_values.values <= fdr).sum())

    @property
    def apart(self) -> tuple[np.ndarray, np.ndarray]:
        """For each listed pair, the group that lies furthest from the others, and whether it is higher than those.

        Of two groups, it is the higher.
        """
        if len(self.groups) == 2:
            return self.strengths.argmax(axis=1), np.ones(len(self.strengths), bool)
        deviations = self.strengths - self.strengths.mean(axis=1, keepdims=True)
        furthest = np.abs(deviations).argmax(axis=1)
        return furthest, deviations[np.arange(len(furthest)), furthest] > 0

    def genes(self) -> pd.DataFrame:
        """Test whether each gene's edges differ, clearest first. Beside that is its plain difference in level."""
        table = self._rewiring().of_genes().assign(gene=self.gene_names)[["gene", "p_value", "q_value"]]
        table = table if self.levels is None else table.join(self.levels, on="gene")
        return table.sort_values(["q_value", "p_value"], kind="stable", ignore_index=True)

    def modules(self) -> pd.DataFrame:
        """The same for each module of the main pooled network, by the edges of all its genes."""
        labels = np.zeros(len(self.gene_names), int) if self.module_labels is None else self.module_labels
        table, names = self._rewiring().of_sets(labels), np.array(self.gene_names, dtype=object)
        table.insert(0, "module", table.index + 1)
        table["n_genes"] = np.bincount(labels)[1:]
        table["genes"] = pd.array([", ".join(names[labels == module]) for module in table.module], dtype="str")
        return table.sort_values(["q_value", "p_value"], kind="stable", ignore_index=True)

    def _rewiring(self) -> Rewiring:
        if self.rewiring is None:
            remedy = Remedy("Test again", {"permutations": self.n_permutations + 1})
            raise Refusal("These results were saved without tests of genes and modules. Test again.", remedy)
        return self.rewiring

    def table(self) -> pd.DataFrame:
        """List the pairs with q ≤ 0.5, and at least the 50 best. ``Weight`` is their partial correlations' range."""
        names = np.sort(np.array(self.gene_names, dtype=object)[self.edge_index], axis=1)
        return pd.DataFrame(
            {
                "Source": pd.array(names[:, 0], dtype="str"),
                "Target": pd.array(names[:, 1], dtype="str"),
                "Interaction": [
                    f"{'higher' if is_up else 'lower'} in {self.groups[k]}"
                    for k, is_up in zip(*self.apart, strict=True)
                ],
                "Type": "Undirected",
                "Weight": np.ptp(self.strengths, axis=1),
                "p_value": self.p_values.at(self.edge_index),
                "q_value": self.q_values.at(self.edge_index),
                **{f"partial_correlation_{group}": self.strengths[:, k] for k, group in enumerate(self.groups)},
            }
        )


def default_permutations(n_genes: int) -> int:
    """Return how many permutations are made unless the user says."""
    return defaults.PERMUTATIONS if n_genes <= defaults.MOST_GENES_PERMUTED_FULLY else defaults.FEWER_PERMUTATIONS


def expected_jobs(n_permutations: int) -> int:
    """Count the jobs that `compare_groups` hands out."""
    return -(-(_PILOTS + n_permutations) // _SHUFFLES_PER_JOB)


def compare_groups(
    datasets: Sequence[Dataset], on_ranks: bool, n_permutations: int, seed: int, jobs: JobGroup
) -> Differences:
    """Test whether the groups' partial correlations differ. A p-value is (b + 1)/(B + 1) (Phipson and Smyth 2010)."""
    cancel, permutation = jobs.pool.cancel, LabelPermutation.of(datasets, on_ranks)
    observed = permutation.correlations(None)
    # The exact statistic gives up p degrees of freedom, so it has to have twice the samples that it needs.
    statistic = _Statistic(
        permutation, all(allows_exact(S, n // 2) for S, n in zip(observed, permutation.sizes, strict=True))
    )
    pilot_seeds, test_seeds = np.random.SeedSequence(seed).spawn(2)
    moments = jobs.map([partial(_moments, statistic, *batch) for batch in _batches(_PILOTS, pilot_seeds)])
    centre, squares = (np.sum(parts, axis=0) / _PILOTS for parts in zip(*moments, strict=True))
    statistic = _Statistic(
        permutation, statistic.is_exact, centre, np.maximum(squares - (centre**2).sum(axis=0), 1e-12)
    )

    scores, of_genes = statistic.scores(observed, cancel)
    order = np.argsort(-scores, kind="stable")
    batches = _batches(n_permutations, test_seeds)
    tally_jobs = [partial(_tally, statistic, scores, scores[order], *batch) for batch in batches]
    per_pair, pooled, overall = np.zeros(len(scores)), np.zeros(len(scores)), [(scores.sum(), scores.max())]
    gene_rows = {-1: [of_genes]}
    for number, (per_pair_part, pooled_part, overall_part, gene_part) in jobs.as_finished(tally_jobs):
        gene_rows[number] = gene_part
        per_pair += per_pair_part
        pooled += pooled_part
        overall += overall_part
    q_values = permutation_q_values(scores, pooled, n_permutations)
    gene_scores = np.full((1 + n_permutations, len(datasets[0].genes)), np.nan, np.float32)
    gene_scores[:, permutation.columns] = [row for number in sorted(gene_rows) for row in gene_rows[number]]
    # Many small differences raise the sum, and one large one the maximum. Each labelling counts by its better rank.
    best_ranks = ranks_of(-np.array(overall), "max").min(axis=1)

    edge_index = triangle_edge_index(order[: max(_MIN_LISTED, (q_values <= _LISTED_Q).sum())], len(permutation.columns))
    genes, gene_index = datasets[0].genes, np.full(len(datasets[0].genes), -1)
    gene_index[permutation.columns] = np.arange(len(permutation.columns))
    return Differences(
        genes,
        tuple(dataset.name for dataset in datasets),
        n_permutations,
        permutation.is_paired,
        float(np.mean(best_ranks <= best_ranks[0])),
        PairValues((per_pair + 1) / (n_permutations + 1), gene_index),
        PairValues(q_values, gene_index),
        permutation.columns[edge_index],
        np.column_stack(
            [statistic.strengths(S, n, edge_index, cancel) for S, n in zip(observed, permutation.sizes, strict=True)]
        ),
        (*permutation.notices, *_resolution_notices(permutation, n_permutations)),
        Rewiring(gene_scores),
    )


@dataclass(frozen=True, eq=False)
class _Statistic:
    """How far each pair's strengths lie apart, in units of how far they do by chance."""

    permutation: LabelPermutation
    is_exact: bool
    centre: np.ndarray | float = 0.0  # unequal groups are biased unequally
    scale: np.ndarray | float = 1.0

    def contrasts(self, correlations: list[np.ndarray], cancel: CancelToken) -> tuple[np.ndarray, np.ndarray]:
        """Groups × pairs; and for each pair, the z score that the groups give together."""
        sizes = self.permutation.sizes
        if self.is_exact:
            ridge = 1e-9 * np.eye(len(correlations[0]))  # a shuffle can make sparse genes collinear
            values = np.arctanh([sample_partial_correlations(S + ridge) for S in correlations])
            sizes = sizes - len(ridge)
        else:
            values = np.array([debiased_statistics(S, n, cancel) for S, n in zip(correlations, sizes, strict=True)])
        means = sizes @ values / sizes.sum()
        return (values - means) * np.sqrt(sizes)[:, None], means * np.sqrt(sizes.sum())

    def scores(self, correlations: list[np.ndarray], cancel: CancelToken) -> tuple[np.ndarray, np.ndarray]:
        """Of each pair, and of each gene."""
        contrasts, pooled = self.contrasts(correlations, cancel)
        # Rounding makes a shuffle that only reorders the real groups tie with them.
        scores = (((contrasts - self.centre) ** 2).sum(axis=0) / self.scale).round(7)
        sizes = self.permutation.sizes
        variances = np.outer((1 - sizes / sizes.sum()) / (len(sizes) - 1), self.scale)
        apart = (contrasts - self.centre) / np.sqrt(variances)
        return scores, rewiring.gene_scores(apart, pooled, sizes, len(correlations[0]))

    def strengths(self, S: np.ndarray, n: int, edge_index: np.ndarray, cancel: CancelToken) -> np.ndarray:
        """Partial correlations given all other genes or, with too few samples for that, the pair's neighbours."""
        if self.is_exact:
            return -from_products(np.linalg.inv(S))[*edge_index.T]
        coefficients, strengths = np.abs(lasso_regressions(S, n, cancel)[0]), []
        for pair in edge_index:
            weights = coefficients[pair].sum(axis=0)
            weights[pair] = 0
            genes = np.append(pair, np.argsort(-weights)[: min(np.count_nonzero(weights), n // 3)])
            strengths.append(sample_partial_correlations(S[np.ix_(genes, genes)] + 1e-9 * np.eye(len(genes)))[0])
        return np.array(strengths)


def _batches(count: int, seeds: np.random.SeedSequence) -> list[tuple[int, np.random.SeedSequence]]:
    counts = [min(_SHUFFLES_PER_JOB, left) for left in range(count, 0, -_SHUFFLES_PER_JOB)]
    return list(zip(counts, seeds.spawn(len(counts)), strict=True))


def _shuffles(
    permutation: LabelPermutation, count: int, seed: np.random.SeedSequence, cancel: CancelToken
) -> Iterator[list]:
    rng = np.random.default_rng(seed)
    for _ in range(count):
        cancel.check()
        yield permutation.correlations(rng)


def _moments(statistic: _Statistic, count: int, seed: np.random.SeedSequence, cancel: CancelToken) -> tuple:
    sums = squares = np.zeros(1)
    for correlations in _shuffles(statistic.permutation, count, seed, cancel):
        contrasts, _ = statistic.contrasts(correlations, cancel)
        sums, squares = sums + contrasts, squares + (contrasts**2).sum(axis=0)
    return sums, squares


def _tally(
    statistic: _Statistic, observed: np.ndarray, descending: np.ndarray, count: int, seed: np.random.SeedSequence,
    cancel: CancelToken,
) -> tuple[np.ndarray, np.ndarray, list[tuple[float, float]], list[np.ndarray]]:  # fmt: skip
    """How often shuffles reach each observed score: at the same pair, and at any.

    Then each shuffle's sum and maximum, and its scores of the genes.
    """
    per_pair, pooled, overall, gene_rows = np.zeros(len(observed)), np.zeros(len(observed)), [], []
    for correlations in _shuffles(statistic.permutation, count, seed, cancel):
        scores, of_genes = statistic.scores(correlations, cancel)
        gene_rows.append(of_genes)
        per_pair += scores >= observed
        pooled += len(scores) - np.searchsorted(np.sort(scores), descending)
        overall.append((scores.sum(), scores.max()))
    return per_pair, pooled, overall, gene_rows


def _resolution_notices(permutation: LabelPermutation, n_permutations: int) -> list[Notice]:
    if permutation.log_count < np.log(n_permutations):
        count = round(np.exp(permutation.log_count))
        text = (
            f"These samples can be relabelled in only {count:,} ways, so no p-value can be much under {1 / count:.2g}."
        )
        return [Notice("few_permutations", text)]
    if n_permutations < defaults.FEWER_PERMUTATIONS:
        text = (
            f"With {n_permutations} permutations no p- or q-value can be under {1 / (n_permutations + 1):.2g}, "
            f"which is too coarse for a strict correction. Use {defaults.PERMUTATIONS}."
        )
        remedy = Remedy(f"Use {defaults.PERMUTATIONS} permutations", {"permutations": defaults.PERMUTATIONS})
        return [Notice("few_permutations", text, remedy=remedy)]
    return []
