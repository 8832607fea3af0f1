"""What a Bayesian method has found out about every pair of genes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from ggmdesk.network.pairs import PairValues

TOO_DIFFERENT = 0.15


@dataclass(frozen=True, eq=False)
class Posterior:
    """Summaries of the chains' draws, for every pair."""

    probabilities: PairValues
    strengths: PairValues  # the mean partial correlation, given that there is an edge
    deviations: PairValues  # and its SD
    n_sweeps: int  # kept, in each chain
    disagreement: float
    gene_draws: np.ndarray | None = None  # (n_draws, 2, n_genes): each gene's degree and strength
    # With known pairs: how many times the odds of an edge they have, and what each pair's log odds owe to the list.
    trust: float | None = None
    prior_offsets: PairValues | None = None
    # With other groups: the share of a group's edges that another has too, and that a pair is an edge in only some.
    shared: float | None = None
    differing: PairValues | None = None

    def least_probability(self, fdr: float) -> float:
        """That of the last pair that can be taken with an expected false share of at most ``fdr``, or else infinity.

        No pair is taken that is more likely false than true, however sure the others are (Newton et al. 2004).
        """
        n_taken = np.searchsorted(self._false_shares[1], fdr, "right")
        return float(self._false_shares[0][n_taken - 1]) if n_taken else np.inf

    @cached_property
    def _false_shares(self) -> tuple[np.ndarray, np.ndarray]:
        falling = -np.sort(-self.probabilities.values[self.probabilities.values > 0.5])
        return falling, np.cumsum(1 - falling) / np.arange(1, len(falling) + 1)

    @property
    def converged(self) -> bool:
        """Whether the chains agree well enough on the edges."""
        return self.disagreement <= TOO_DIFFERENT

    def interval(self, pick: Callable[[PairValues], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """95% credible intervals: of a point mass at 0, mixed with a normal for the edge.

        ``pick`` takes the wanted pairs from each summary, and the two ends have the shape of what it returns.
        """
        chance, mean, deviation = pick(self.probabilities), pick(self.strengths), pick(self.deviations)

        def lower(mean: np.ndarray) -> np.ndarray:
            with np.errstate(divide="ignore", invalid="ignore"):
                is_negative = chance * ndtr(-mean / deviation) > 0.025
                quantile = mean + deviation * ndtri(np.where(is_negative, 0.025, chance - 0.975) / chance)
            return np.where(is_negative, quantile, np.where(chance > 0.975, np.maximum(quantile, 0), 0 * mean))

        return lower(mean).clip(-1, 1) + 0.0, -lower(-mean).clip(-1, 1) + 0.0
