"""Independent runs, each with a chain for every group, until they agree."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.solvers.bayes.chains import Chain
from ggmdesk.estimators.solvers.bayes.leaning import Likelihoods, Sharing, Trust
from ggmdesk.estimators.solvers.bayes.sampler import PROBABILITY
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.pairs import upper_triangle

STAGE = 200  # sweeps between comparisons of the chains
_EARLY_ROUND, _LATE_ROUND = 10, 40  # sweeps between updates of the prior
_BURN_IN_STAGES, _MIN_STAGES = 2, 2
USUAL_STAGES = _BURN_IN_STAGES + 2 * _MIN_STAGES
_MAX_DISAGREEMENT = 0.04
_ROUNDS_ALONE, _ROUNDS_TO_LEARN_SHARING = 4, 3
_MAX_GENE_DRAWS = 200


class Run:
    """A chain for each group, with what they learn together. All the groups have the same genes in the same order."""

    def __init__(self, groups: Sequence[StandardisedData], seed: np.random.SeedSequence) -> None:
        seeds = [seed] if len(groups) == 1 else seed.spawn(len(groups))
        # A chain magnifies any change in the last digit, such as other units would bring.
        self.chains = [
            Chain(data.correlation.round(7), (data.n_effective - 1) / _excess_variance(data), own)
            for data, own in zip(groups, seeds, strict=True)
        ]
        known = groups[0].known_matrix()
        self.trust = None if known is None else Trust(upper_triangle(known))
        self.sharing = Sharing() if len(groups) > 1 else None
        self._n_stages, self._n_rounds, self.differing = 0, 0, list[np.ndarray]()
        for chain in self.chains if self.trust or self.sharing else ():
            chain.lean()

    def run_stage(self, cancel: CancelToken) -> None:
        """Run `STAGE` sweeps, updating the priors between rounds. The sums of a burn-in stage are discarded."""
        is_burning_in = self._n_stages < _BURN_IN_STAGES
        n_sweeps = _EARLY_ROUND if is_burning_in else _LATE_ROUND
        for k in range(STAGE // n_sweeps):
            for chain in self.chains:
                chain.run_round(n_sweeps, cancel)
            self._n_rounds += 1
            self._learn_trust()
            if self.sharing and self._n_rounds >= _ROUNDS_ALONE and (k % 2 or not is_burning_in):
                self._tie(
                    self.sharing, [chain.likelihoods() for chain in self.chains], keeps=not is_burning_in and not k
                )
        self._n_stages += 1
        for chain in self.chains if is_burning_in else ():
            chain.forget()

    def _learn_trust(self) -> None:
        if self.trust:
            self.trust.learn(*np.mean([chain.chances() for chain in self.chains], axis=0))
            for chain in self.chains:
                chain.lean(self.trust.offsets())

    def _tie(self, sharing: Sharing, groups: list[Likelihoods], keeps: bool) -> None:
        slab = np.mean([chain.slab() for chain in self.chains], axis=0)
        if self._n_rounds % _ROUNDS_TO_LEARN_SHARING == 0:
            sharing.learn(groups, slab)
        for chain, tie in zip(self.chains, sharing.ties(groups, slab), strict=True):
            chain.lean(tie=tie)
        if keeps:
            self.differing.append(sharing.chances_of_differing(groups, slab).astype(np.float32))


def sample_posteriors(
    groups: Sequence[StandardisedData], n_runs: int, max_sweeps: int, seed: int, jobs: JobGroup
) -> list[Posterior]:
    """Do runs in parallel until they agree on the edges, and pool their posterior means for each group.

    ``max_sweeps`` limits each chain's sweeps after burn-in, in whole stages and at least one.
    """
    runs = [Run(groups, child) for child in np.random.SeedSequence(seed).spawn(n_runs)]
    last_stage, disagreement = _BURN_IN_STAGES + max(1, max_sweeps // STAGE), np.inf
    for stage in range(1, last_stage + 1):
        jobs.map([partial(Run.run_stage, run) for run in runs])
        if (n_kept := stage - _BURN_IN_STAGES) > 0:
            disagreement = _disagreement([np.concatenate([c.means(PROBABILITY) for c in run.chains]) for run in runs])
            if disagreement <= _MAX_DISAGREEMENT and n_kept >= _MIN_STAGES:
                break
            needed = min(last_stage, _BURN_IN_STAGES + n_kept * (disagreement / _MAX_DISAGREEMENT) ** 2)
            jobs.expected = jobs.done + n_runs * max(1, int(needed) - stage)
    return [_posterior(data, runs, k, disagreement) for k, data in enumerate(groups)]


def _posterior(data: StandardisedData, runs: list[Run], group: int, disagreement: float) -> Posterior:
    """Each pair's strength and its standard deviation are conditional on the edge being present."""
    chains = [run.chains[group] for run in runs]
    probabilities, draws, strengths, squares = (np.mean([chain.means(k) for chain in chains], 0) for k in range(4))
    strengths, squares = (sums / np.maximum(draws, 1e-100) for sums in (strengths, squares))
    deviations = np.sqrt(np.maximum(squares - strengths**2, 1e-12))
    drawn = np.concatenate([each for chain in chains for each in chain.gene_draws])
    drawn = drawn[np.linspace(0, len(drawn) - 1, min(len(drawn), _MAX_GENE_DRAWS)).astype(int)]
    gene_draws = np.zeros((*drawn.shape[:2], len(data.genes)), np.float32)
    gene_draws[:, :, data.columns] = drawn
    trusts, sharings = [run.trust for run in runs if run.trust], [run.sharing for run in runs if run.sharing]
    differing = [each for run in runs for each in run.differing]
    return Posterior(
        data.pair_values(probabilities.clip(0, 1), 0),
        data.pair_values(strengths),
        data.pair_values(deviations),
        chains[0].n_sweeps,
        disagreement,
        gene_draws,
        float(np.exp(np.mean([trust.effects[0] for trust in trusts]))) if trusts else None,
        data.pair_values(np.mean([trust.offsets() for trust in trusts], axis=0), 0) if trusts else None,
        float(np.mean([sharing.kept for sharing in sharings])) if sharings else None,
        data.pair_values(np.mean(differing, axis=0, dtype=float), 0) if differing else None,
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
