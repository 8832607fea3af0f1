"""Whether edges and modules are found again in other samples."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ggmdesk.network import Network
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Notice
from ggmdesk.stats.correlation import correlate, standardise, varies
from ggmdesk.stats.multiplicity import benjamini_hochberg

CHANCE = 0.05  # that a pair which is no edge replicates
_RANDOM_SETS, _LEAST_GENES = 999, 3


class Cohort(NamedTuple):
    """All that is kept of the other samples."""

    genes: np.ndarray  # those that they have, by their numbers in the analysis
    correlation: np.ndarray
    n_effective: int

    @classmethod
    def of(cls, dataset: Dataset, numbers: np.ndarray) -> Self:
        """``numbers`` has each of the dataset's genes' number in the analysis, or −1."""
        is_kept = (numbers >= 0) & varies(dataset.values)
        return cls(numbers[is_kept], correlate(standardise(dataset.values[:, is_kept])), dataset.n_effective)

    def columns(self, n_genes: int) -> np.ndarray:
        """For each analysed gene its place here, or −1."""
        found = np.full(n_genes, -1)
        found[self.genes] = np.arange(len(self.genes))
        return found


@dataclass(frozen=True, eq=False)
class Validation:
    """A second cohort, or samples that were held out: pooled, and by group where it has the same groups."""

    source: str
    n_samples: int
    cohorts: dict[str, Cohort]
    notices: tuple[Notice, ...] = ()


def replicated_edges(network: Network, cohort: Cohort) -> pd.DataFrame:
    """Each edge's partial correlation in the cohort, given its two genes' neighbours, and whether it has its sign.

    The test is one-sided, at the level `CHANCE`. An edge whose genes the cohort lacks gets NaN.
    """
    p, ends = len(cohort.genes), cohort.columns(len(network.genes))[network.edge_index]
    is_there, S = (ends >= 0).all(axis=1), cohort.correlation
    weights, found = np.zeros((p, p)), np.full((2, network.n_edges), np.nan)
    weights[*ends[is_there].T] = weights[*ends[is_there].T[::-1]] = np.abs(network.strengths[is_there])
    for edge in np.flatnonzero(is_there):
        near = weights[ends[edge]].sum(axis=0)
        near[ends[edge]] = 0
        genes = np.r_[ends[edge], np.argsort(-near)[: min(np.count_nonzero(near), cohort.n_effective // 3)]]
        inverse = np.linalg.inv(S[np.ix_(genes, genes)] + 1e-9 * np.eye(len(genes)))
        found[:, edge] = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]), cohort.n_effective - len(genes)
    strengths, n_free = found
    signs = np.sign(network.strengths if network.is_signed else network.correlations)
    p_values = stdtr(n_free, -signs * strengths * np.sqrt(n_free / (1 - strengths**2).clip(1e-12)))
    replicates = pd.arrays.BooleanArray(p_values <= CHANCE, ~is_there)
    return pd.DataFrame({"validation_strength": strengths, "validation_p_value": p_values, "replicates": replicates})


def replicated_modules(network: Network, own: Dataset, cohort: Cohort) -> pd.DataFrame:
    """Whether each module's genes correlate in the cohort, in the same directions, more than random sets do."""
    first = correlate(standardise(own.values[:, cohort.genes]))
    agreement, modules = np.sign(first) * cohort.correlation, network.modules[cohort.genes]
    np.fill_diagonal(agreement, 0)
    rng, rows = np.random.default_rng(0), []
    for module in range(1, network.modules.max(initial=0) + 1):
        if (size := (modules == module).sum()) >= _LEAST_GENES:
            sets = [np.flatnonzero(modules == module)]
            sets += [rng.choice(len(modules), size, replace=False) for _ in range(_RANDOM_SETS)]
            means = np.array([agreement[np.ix_(each, each)].sum() for each in sets]) / (size * (size - 1))
            rows.append((module, size, means[0], means[1:].mean(), (means >= means[0] - 1e-12).mean()))
    table = pd.DataFrame(rows, columns=["module", "n_genes", "coherence", "by_chance", "p_value"])
    return table.assign(q_value=benjamini_hochberg(table.p_value.to_numpy(float)))
