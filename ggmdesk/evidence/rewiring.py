"""Which genes and modules have other edges in one group than in another."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ggmdesk.stats.multiplicity import permutation_q_values

# The statistic is a log Bayes factor under this picture of a difference. It sets the power, and not the level.
_SIZE, _REWIRED_SHARE, _DENSITY = 0.3, 0.05, 0.05
_MAX_EXPONENT, _LEAST_POOLED = 30, 1.0


@cache
def _ends(p: int) -> np.ndarray:
    return np.array(np.triu_indices(p, 1))


def _bayes_factors(z: np.ndarray, n_samples: float) -> np.ndarray:
    variance = _SIZE**2 * n_samples
    return np.exp(np.minimum(z**2 * variance / (1 + variance) / 2, _MAX_EXPONENT)) / np.sqrt(1 + variance)


def gene_scores(contrasts: np.ndarray, pooled: np.ndarray, sizes: np.ndarray, p: int) -> np.ndarray:
    """For each gene, the evidence that it has gained a few edges in one group, lost a few, or changed them otherwise.

    Both arguments are z scores of the pairs: of each group against the rest, and of all the groups together.
    """
    n, shares = sizes.sum(), sizes / sizes.sum()
    is_changed = (np.abs(pooled) > _LEAST_POOLED) | (np.abs(contrasts).max(axis=0) > 2 * _LEAST_POOLED)
    ends, contrasts, pooled = _ends(p)[:, is_changed], contrasts[:, is_changed], pooled[is_changed]
    if_alike = 1 + _DENSITY * _bayes_factors(pooled, n)

    def of_genes(factors: np.ndarray) -> np.ndarray:
        return np.bincount(ends.ravel(), np.tile(np.log1p(_REWIRED_SHARE * factors / if_alike), 2), p)

    ways, mixed = [], np.zeros(len(pooled))
    for share, contrast in zip(shares, contrasts, strict=True):
        # The z scores in this group alone, and in the others alone. Of two groups, the other has its own turn.
        inside = np.sqrt(share) * pooled + np.sqrt(1 - share) * contrast
        outside = np.sqrt(1 - share) * pooled - np.sqrt(share) * contrast
        gained, lost = _bayes_factors(inside, n * share), _bayes_factors(outside, n * (1 - share))
        ways += [of_genes(gained)] if len(sizes) == 2 else [of_genes(gained), of_genes(lost)]
        mixed += (gained + lost + gained * lost * _DENSITY) / (2 * len(sizes))
    return np.logaddexp.reduce([*ways, of_genes(mixed)])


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
