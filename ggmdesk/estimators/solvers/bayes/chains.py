"""One Gibbs chain on one group's correlations."""

import numpy as np

from ggmdesk.estimators.solvers.bayes.gaussian import Gaussian
from ggmdesk.estimators.solvers.bayes.leaning import Likelihoods, Tie, slab_weights
from ggmdesk.estimators.solvers.bayes.learning import LearntPrior
from ggmdesk.estimators.solvers.bayes.sampler import (
    CHANCE,
    CURVATURE,
    EXPECTED,
    LOG_OWN,
    LOG_TIED,
    OFFSET,
    SLOPE,
    Graph,
    Prior,
    PriorGradient,
    sweep,
)
from ggmdesk.jobs import CancelToken
from ggmdesk.network.pairs import as_square, upper_triangle

_MEMORY = 0.6  # of the evidence that was passed on before
_THINNING = 4  # sweeps between the kept draws of each gene's degree


class Chain:
    """Holds one Gibbs chain on (p, p) correlations: its state, the prior that it learns, and its running sums."""

    def __init__(self, correlation: np.ndarray, degrees_of_freedom: float, seed: np.random.SeedSequence) -> None:
        p = len(correlation)
        self._data, self._rng = (correlation, float(degrees_of_freedom)), np.random.default_rng(seed)
        self.gaussian, self._graph = Gaussian.independent(p), Graph.empty(p)
        self.prior = LearntPrior(p, degrees_of_freedom)
        self._sums, self.n_sweeps, self.gene_draws = np.zeros((4, p, p)), 0, list[np.ndarray]()
        self._likelihoods: Likelihoods | None = None

    def run(self, prior: Prior, n_sweeps: int, cancel: CancelToken, learns: bool = False) -> PriorGradient:
        """Sweep under a fixed prior. The gradient returned is from the last sweep if it ``learns``, or else empty."""
        (S, n), gradient = self._data, PriorGradient.empty()
        draws = np.zeros((n_sweeps, 2, len(S)), np.float32)
        state = self.gaussian, self._graph
        sweep(S, n, *state, prior, self._sums, draws, gradient, learns, self._rng, cancel.flag)
        cancel.check()
        self.n_sweeps += n_sweeps
        self.gene_draws.append(draws[::_THINNING].copy())
        return gradient

    def run_round(self, n_sweeps: int, cancel: CancelToken) -> None:
        """Sweep, and then update the prior."""
        self.gaussian.refresh()
        self.prior.learn(self.run(self.prior.current(), n_sweeps, cancel, learns=True), self.gaussian.precision)

    def forget(self) -> None:
        """Discard the running sums, but keep the chain's state and its prior."""
        self._sums[:], self.n_sweeps, self.gene_draws = 0, 0, []

    def means(self, statistic: int) -> np.ndarray:
        """Average a statistic such as `PROBABILITY` over the kept sweeps, as the upper triangle's p(p − 1)/2 values."""
        return _of_both_ends(self._sums[statistic]) / self.n_sweeps

    def lean(self, offsets: np.ndarray | None = None, tie: Tie | None = None) -> None:
        """From now on add these to the pairs' log odds, and tie them so to other groups. Each is an upper triangle."""
        if not self._graph.leaning.size:
            p = len(self._data[0])
            self._graph = self._graph._replace(
                leaning=np.zeros((5, p, p), np.float32), reports=np.zeros((4, p, p), np.float32)
            )
            self._graph.leaning[LOG_TIED] = -np.inf
        if offsets is not None:
            self._graph.leaning[OFFSET] = as_square(offsets)
        for row, values in enumerate(tie or (), LOG_OWN):
            self._graph.leaning[row] = as_square(values)

    def chances(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's posterior and prior probability in the last sweep of a chain that leans."""
        return _of_both_ends(self._graph.reports[CHANCE]), _of_both_ends(self._graph.reports[EXPECTED])

    def likelihoods(self) -> Likelihoods:
        """What this group's own samples say about each pair given its other edges, over the last few rounds."""
        curvatures, slopes, expected = (_of_both_ends(self._graph.reports[k]) for k in (CURVATURE, SLOPE, EXPECTED))
        expected = expected.clip(1e-7, 0.95)
        now = Likelihoods(curvatures, slopes, expected / (1 - expected))
        before = self._likelihoods or now
        self._likelihoods = Likelihoods(*(_MEMORY * a + (1 - _MEMORY) * b for a, b in zip(before, now, strict=True)))
        return self._likelihoods

    def slab(self) -> np.ndarray:
        """Its prior for an edge's entry, on a grid."""
        prior = self.prior.current()
        return slab_weights(prior.means[1:], prior.variances[1:], np.exp(prior.log_shares[1:]))


def _of_both_ends(matrix: np.ndarray) -> np.ndarray:
    return upper_triangle(matrix + matrix.T) / 2
