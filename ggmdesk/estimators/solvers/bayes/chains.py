"""One Gibbs chain on one group's correlations."""

from abc import ABC, abstractmethod

import numpy as np

from ggmdesk.estimators.solvers.bayes.gaussian import Gaussian
from ggmdesk.estimators.solvers.bayes.leaning import Likelihoods, Tie, slab_weights
from ggmdesk.estimators.solvers.bayes.learning import LearntPrior
from ggmdesk.estimators.solvers.bayes.sampler import Graph, sweep
from ggmdesk.estimators.solvers.bayes.slab import (
    CHANCE,
    CURVATURE,
    EXPECTED,
    LOG_OWN,
    LOG_TIED,
    OFFSET,
    SLOPE,
    Prior,
    PriorGradient,
)
from ggmdesk.jobs import CancelToken
from ggmdesk.network.pairs import as_square, upper_triangle

_MEMORY = 0.6  # of the evidence that was passed on before
_SETTLING_SWEEPS = 60  # after these it grows, so that the exchange settles
_THINNING = 4  # sweeps between the kept draws of each gene's degree


class Chain(ABC):
    """One Gibbs chain: the prior that it learns, its running sums, and what it exchanges with other groups.

    Whatever it takes or gives for pairs is an array with one entry for each of its pairs.
    """

    def __init__(self, p: int, degrees_of_freedom: float, seed: np.random.SeedSequence) -> None:
        self._p, self._n, self._rng = p, float(degrees_of_freedom), np.random.default_rng(seed)
        self.prior, self.n_sweeps, self.gene_draws = LearntPrior(p, degrees_of_freedom), 0, list[np.ndarray]()
        self._sums: np.ndarray = np.empty(0)
        self._leaning: np.ndarray = np.empty(0)
        self._reports: np.ndarray = np.empty(0)
        self._likelihoods: Likelihoods | None = None
        self.unlisted = 0.0  # the edges that the prior expects among pairs that the chain does not visit

    @abstractmethod
    def _sweep(self, prior: Prior, draws: np.ndarray, learns: bool, cancel: CancelToken) -> PriorGradient:
        """Sweep once for each row of ``draws``."""

    @abstractmethod
    def _diagonal(self) -> np.ndarray:
        """That of the present precision matrix."""

    @abstractmethod
    def _start_leaning(self) -> None:
        """Make room in ``_leaning`` and ``_reports``."""

    def _listed(self, kept: np.ndarray) -> np.ndarray:
        """From the form in which the sampler keeps something for each pair."""
        return kept

    def _kept(self, listed: np.ndarray) -> np.ndarray:
        return listed

    def run(self, prior: Prior, n_sweeps: int, cancel: CancelToken, learns: bool = False) -> PriorGradient:
        """Sweep under a fixed prior. The gradient returned is from the last sweep if it ``learns``, or else empty."""
        draws = np.zeros((n_sweeps, 2, self._p), np.float32)
        gradient = self._sweep(prior, draws, learns, cancel)
        cancel.check()
        self.n_sweeps += n_sweeps
        self.gene_draws.append(draws[::_THINNING].copy())
        return gradient

    def run_round(self, n_sweeps: int, cancel: CancelToken) -> None:
        """Sweep, and then update the prior."""
        self.prior.learn(self.run(self.prior.current(), n_sweeps, cancel, learns=True), self._diagonal())

    def forget(self) -> None:
        """Discard the running sums, but keep the chain's state and its prior."""
        self._sums[:], self.n_sweeps, self.gene_draws = 0, 0, []

    def means(self, statistic: int) -> np.ndarray:
        """Average a statistic such as `PROBABILITY` over the kept sweeps."""
        return self._listed(self._sums[statistic]) / self.n_sweeps

    def lean(self, offsets: np.ndarray | None = None, tie: Tie | None = None) -> None:
        """From now on add these to the pairs' log odds, and tie them so to other groups."""
        if not self._leaning.size:
            self._start_leaning()
            self._leaning[LOG_TIED] = -np.inf
        if offsets is not None:
            self._leaning[OFFSET] = self._kept(offsets)
        for row, values in enumerate(tie or (), LOG_OWN):
            self._leaning[row] = self._kept(values)

    def chances(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's posterior and prior probability in the last sweep of a chain that leans."""
        return self._listed(self._reports[CHANCE]), self._listed(self._reports[EXPECTED])

    def likelihoods(self) -> Likelihoods:
        """What this group's own samples say about each pair given its other edges, over the last few rounds."""
        curvatures, slopes, expected = (self._listed(self._reports[k]) for k in (CURVATURE, SLOPE, EXPECTED))
        expected = expected.clip(1e-7, 0.95)
        now = Likelihoods(curvatures, slopes, expected / (1 - expected))
        before = self._likelihoods or now
        memory = max(_MEMORY, 1 - _SETTLING_SWEEPS / (self.n_sweeps + 1))
        self._likelihoods = Likelihoods(*(memory * a + (1 - memory) * b for a, b in zip(before, now, strict=True)))
        return self._likelihoods

    def slab(self) -> np.ndarray:
        """Its prior for an edge's entry, on a grid."""
        prior = self.prior.current()
        return slab_weights(prior.means[1:], prior.variances[1:], np.exp(prior.log_shares[1:]))


class ExactChain(Chain):
    """On the exact likelihood of (p, p) correlations. Its pairs are the upper triangle's."""

    def __init__(self, correlation: np.ndarray, degrees_of_freedom: float, seed: np.random.SeedSequence) -> None:
        super().__init__(p := len(correlation), degrees_of_freedom, seed)
        self._correlation, self._sums = correlation, np.zeros((4, p, p))
        self.gaussian, self._graph = Gaussian.independent(p), Graph.empty(p)

    def run_round(self, n_sweeps: int, cancel: CancelToken) -> None:
        self.gaussian.refresh()
        super().run_round(n_sweeps, cancel)

    def _sweep(self, prior: Prior, draws: np.ndarray, learns: bool, cancel: CancelToken) -> PriorGradient:
        gradient, state = PriorGradient.empty(), (self.gaussian, self._graph)
        sweep(self._correlation, self._n, *state, prior, self._sums, draws, gradient, learns, self._rng, cancel.flag)
        return gradient

    def _diagonal(self) -> np.ndarray:
        return self.gaussian.precision.diagonal()

    def _start_leaning(self) -> None:
        self._leaning, self._reports = (np.zeros((rows, self._p, self._p), np.float32) for rows in (5, 4))
        self._graph = self._graph._replace(leaning=self._leaning, reports=self._reports)

    def _listed(self, kept: np.ndarray) -> np.ndarray:
        return upper_triangle(kept + kept.T) / 2

    def _kept(self, listed: np.ndarray) -> np.ndarray:
        return as_square(listed)
