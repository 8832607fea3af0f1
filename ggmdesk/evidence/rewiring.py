"""Which genes and modules have other edges in one group than in another."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ggmdesk.stats.multiplicity import permutation_q_values

# The statistic is a log Bayes factor under this picture of a difference. It sets the power, and not the level.
_SIZE, _REWIRED_SHARE, _DENSITY = 0.2, 0.03, 0.05
_MAX_EXPONENT = 30


@cache
def _ends(p: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.triu_indices(p, 1)
    return first, second


def gene_scores(pair_scores: np.ndarray, pooled_scores: np.ndarray, n_samples: int, p: int) -> np.ndarray:
    """For each gene, the evidence that a few of its pairs differ.

    Both kinds of score are about χ² with a mean of 1 for a pair that is no edge. An edge of only some groups shows in
    the pooled samples too, so a pair that is nothing there counts for less.
    """
    variance = _SIZE**2 * n_samples / 4

    def bayes_factors(scores: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(scores * variance / (1 + variance) / 2, _MAX_EXPONENT)) / np.sqrt(1 + variance)

    of_pooled = bayes_factors(pooled_scores)
    evidence = np.log1p(_REWIRED_SHARE * bayes_factors(pair_scores) * of_pooled / (1 + _DENSITY * of_pooled))
    return sum(np.bincount(end, evidence, p) for end in _ends(p))  # type: ignore[return-value]


@dataclass(frozen=True, eq=False)
class Rewiring:
    """Each gene's score as the groups are, in the first row, and under each permutation. NaN if it was not compared."""

    scores: np.ndarray  # (1 + n_permutations, n_genes)

    def of_genes(self) -> pd.DataFrame:
        """A row for each gene."""
        return _tested(self.scores)

    def of_sets(self, labels: np.ndarray) -> pd.DataFrame:
        """A row for each label from 1, by the sum of its genes' scores. The labels must not depend on the groups."""
        members = labels[:, None] == np.arange(1, labels.max(initial=0) + 1)
        return _tested(np.nan_to_num(self.scores) @ members)


def _tested(scores: np.ndarray) -> pd.DataFrame:
    is_tested = np.isfinite(scores[0])
    found, columns = scores[:, is_tested].astype(float), np.full((2, len(is_tested)), np.nan)
    # In their own units, so that each can be set against the permutations of all.
    found = ((found - np.median(found, axis=0)) / _spread(found)).round(6)
    n_higher = found[1:].size - np.searchsorted(np.sort(found[1:], axis=None), np.sort(found[0])[::-1])
    columns[0, is_tested] = (found >= found[0]).mean(axis=0)
    columns[1, is_tested] = permutation_q_values(found[0], n_higher, len(found) - 1)
    return pd.DataFrame({"p_value": columns[0], "q_value": np.fmax(*columns)})


def _spread(scores: np.ndarray) -> np.ndarray:
    middle, high = np.quantile(scores, (0.5, 0.95), axis=0)
    return np.maximum(high - middle, 1e-9)
