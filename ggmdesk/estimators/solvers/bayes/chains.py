"""Independent chains, run until they agree."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.solvers.bayes.gaussian import Gaussian
from ggmdesk.estimators.solvers.bayes.learning import LearntPrior
from ggmdesk.estimators.solvers.bayes.sampler import PROBABILITY, Graph, Prior, PriorGradient, sweep
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.pairs import upper_triangle

STAGE = 200  # sweeps between comparisons of the chains
_EARLY_ROUND, _LATE_ROUND = 10, 40  # sweeps between updates of the prior
_BURN_IN_STAGES, _MIN_STAGES = 2, 2
USUAL_STAGES = _BURN_IN_STAGES + 2 * _MIN_STAGES
_MAX_DISAGREEMENT = 0.04


class Chain:
    """Holds one Gibbs chain on (p, p) correlations: its state, the prior that it learns, and its running sums."""

    def __init__(self, correlation: np.ndarray, degrees_of_freedom: float, seed: np.random.SeedSequence) -> None:
        p = len(correlation)
        self._data, self._rng = (correlation, float(degrees_of_freedom)), np.random.default_rng(seed)
        self.gaussian, self._graph, self._prior = (
            Gaussian.independent(p),
            Graph.empty(p),
            LearntPrior(p, degrees_of_freedom),
        )
        self._sums, self.n_sweeps, self._n_stages = np.zeros((4, p, p)), 0, 0

    def run(self, prior: Prior, n_sweeps: int, cancel: CancelToken, learns: bool = False) -> PriorGradient:
        """Sweep under a fixed prior. The gradient returned is from the last sweep if it ``learns``, or else empty."""
        (S, n), gradient = self._data, PriorGradient.empty()
        sweep(S, n, self.gaussian, self._graph, prior, n_sweeps, self._sums, gradient, learns, self._rng, cancel.flag)
        cancel.check()
        self.n_sweeps += n_sweeps
        return gradient

    def run_stage(self, cancel: CancelToken) -> None:
        """Run `STAGE` sweeps, updating the prior between rounds. The sums of a burn-in stage are discarded."""
        is_burning_in = self._n_stages < _BURN_IN_STAGES
        n_sweeps = _EARLY_ROUND if is_burning_in else _LATE_ROUND
        for _ in range(STAGE // n_sweeps):
            self.gaussian.refresh()
            gradient = self.run(self._prior.current(), n_sweeps, cancel, learns=True)
            self._prior.learn(gradient, self.gaussian.precision)
        self._n_stages += 1
        if is_burning_in:
            self.forget()

    def forget(self) -> None:
        """Discard the running sums, but keep the chain's state and its prior."""
        self._sums[:], self.n_sweeps = 0, 0

    def means(self, statistic: int) -> np.ndarray:
        """Average a statistic such as `PROBABILITY` over the kept sweeps, as the upper triangle's p(p − 1)/2 values."""
        return upper_triangle(self._sums[statistic] + self._sums[statistic].T) / (2 * self.n_sweeps)


def sample_posterior(data: StandardisedData, n_chains: int, max_sweeps: int, seed: int, jobs: JobGroup) -> Posterior:
    """Run chains in parallel until they agree on the edges, and pool their posterior means.

    ``max_sweeps`` limits each chain's sweeps after burn-in, in whole stages and at least one. Each pair's strength and
    its standard deviation are conditional on the edge being present.
    """
    n = (data.n_effective - 1) / _excess_variance(data)
    # A chain magnifies any change in the last digit, such as other units would bring.
    correlation = data.correlation.round(7)
    chains = [Chain(correlation, n, child) for child in np.random.SeedSequence(seed).spawn(n_chains)]
    last_stage, disagreement = _BURN_IN_STAGES + max(1, max_sweeps // STAGE), np.inf
    for stage in range(1, last_stage + 1):
        jobs.map([partial(Chain.run_stage, chain) for chain in chains])
        if (n_kept := stage - _BURN_IN_STAGES) > 0:
            disagreement = _disagreement([chain.means(PROBABILITY) for chain in chains])
            if disagreement <= _MAX_DISAGREEMENT and n_kept >= _MIN_STAGES:
                break
            needed = min(last_stage, _BURN_IN_STAGES + n_kept * (disagreement / _MAX_DISAGREEMENT) ** 2)
            jobs.expected = jobs.done + n_chains * max(1, int(needed) - stage)
    probabilities, draws, strengths, squares = (np.mean([chain.means(k) for chain in chains], 0) for k in range(4))
    strengths, squares = (sums / np.maximum(draws, 1e-100) for sums in (strengths, squares))
    deviations = np.sqrt(np.maximum(squares - strengths**2, 1e-12))
    return Posterior(
        data.pair_values(probabilities.clip(0, 1), 0),
        data.pair_values(strengths),
        data.pair_values(deviations),
        chains[0].n_sweeps,
        disagreement,
    )


def _excess_variance(data: StandardisedData) -> float:
    """How much more chance correlations vary than in normal data, which the prior would take for many weak edges.

    They do when some samples are noisier in every gene. The measure is the mean of x²y² over pairs of genes, which
    normal data put at 1 + 2r². Spearman's and Kendall's correlations vary π²/9 times as much again.
    """
    squares, (n, p) = data.values**2, data.values.shape
    observed = (squares.sum(axis=1) ** 2 - (squares**2).sum(axis=1)).mean()
    normal = (p * (p - 1) + 2 * (np.vdot(data.correlation, data.correlation) - p)) * (n - 1) / (n + 1)
    return max(1.0, float(observed / normal)) * (np.pi**2 / 9 if data.kind in ("spearman", "kendall") else 1)


def _disagreement(probabilities: Sequence[np.ndarray]) -> float:
    """About the share of edges that one chain draws and another does not.

    An edge counts in part between probabilities of 0.3 and 0.7, or one at exactly ½ could never be agreed on.
    """
    edges = [np.clip((chain_probabilities - 0.3) / 0.4, 0, 1) for chain_probabilities in probabilities]
    return float(np.mean([np.abs(a - b).sum() / (np.maximum(a, b).sum() + 5) for a, b in combinations(edges, 2)]))
