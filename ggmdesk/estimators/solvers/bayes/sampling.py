"""Independent runs, each with a chain for every group, until they agree."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ggmdesk.estimators.posterior import TOO_DIFFERENT, Posterior
from ggmdesk.estimators.solvers.bayes.candidates import Candidates
from ggmdesk.estimators.solvers.bayes.chains import Chain, ExactChain
from ggmdesk.estimators.solvers.bayes.leaning import Sharing, Trust
from ggmdesk.estimators.solvers.bayes.learning import LearntPrior
from ggmdesk.estimators.solvers.bayes.regressions import products_of, unit_rows
from ggmdesk.estimators.solvers.bayes.screened import ScreenedChain
from ggmdesk.estimators.solvers.bayes.slab import PROBABILITY
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.pairs import PairValues

STAGE, _OVERTIME_STAGE = 200, 80  # sweeps between comparisons of the chains
_EARLY_ROUND, _LATE_ROUND = 10, 40  # sweeps between updates of the prior
_BURN_IN_STAGES, USUAL_STAGES = 2, 6
_MAX_DISAGREEMENT = 0.04
_STALLED = 0.95  # twice the sweeps should leave 0.7 of a disagreement, and more will not help if they leave this much
_STUCK, _MAX_EASINGS = 0.2, 2  # a disagreement after one stage that more sweeps do not mend
_ROUNDS_ALONE, _ROUNDS_TO_LEARN_SHARING = 4, 3
_GENE_DRAWS = 80, 200  # the fewest and the most that are kept
# Screened chains burn in on one set of candidates after another: whether new ones are searched for, and the rounds.
_SCREENINGS, _SCREENING_SWEEPS = ((True, 6), (True, 8), (True, 10), (False, 16)), (2, 10)


class Run:
    """A chain for each group, with what they learn together. All the groups have the same genes in the same order."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        self.chains, self.sharing = chains, Sharing() if len(chains) > 1 else None
        self.trust: Trust | None = None
        self._n_rounds, self._is_kept, self.differing = 0, False, list[np.ndarray]()

    def start(self, known_scores: np.ndarray | None, p: int) -> None:
        """Get ready for the chains' present pairs, given each one's score among the known ones."""
        if known_scores is not None:
            self.trust = self.trust or Trust(known_scores, p * (p - 1) // 2)
            self.trust.set_scores(known_scores)
        for chain in self.chains if self.trust or self.sharing else ():
            chain.lean(self.trust.offsets() if self.trust else None)

    def run_stage(self, n_rounds: int, n_sweeps: int, is_burning_in: bool, cancel: CancelToken) -> None:
        """Run rounds of that many sweeps, and update the priors between them."""
        for chain in self.chains if is_burning_in or not self._is_kept else ():
            chain.forget()
        self._is_kept = not is_burning_in
        for k in range(n_rounds):
            for chain in self.chains:
                chain.run_round(n_sweeps, cancel)
            self._n_rounds += 1
            if self.sharing:
                LearntPrior.make_alike([chain.prior for chain in self.chains])
            self._learn_trust()
            if self.sharing and self._n_rounds >= _ROUNDS_ALONE and (k % 2 or not is_burning_in):
                self._tie(self.sharing, keeps=not is_burning_in and not k)

    def ease(self, cancel: CancelToken) -> None:
        """Weaken the prior's pull toward cliques, which can hold each run to its own ones, and burn in again."""
        for chain in self.chains:
            chain.prior.ease()
        self.differing = []
        self.run_stage(STAGE // _EARLY_ROUND // 2, _EARLY_ROUND, True, cancel)

    @property
    def _unlisted(self) -> float:
        return float(np.mean([chain.unlisted for chain in self.chains]))

    def _learn_trust(self) -> None:
        if self.trust:
            probabilities, expected = np.mean([chain.chances() for chain in self.chains], axis=0)
            self.trust.learn(probabilities, expected, self._unlisted)
            for chain in self.chains:
                chain.lean(self.trust.offsets())

    def _tie(self, sharing: Sharing, keeps: bool) -> None:
        groups = [chain.likelihoods() for chain in self.chains]
        slab = np.mean([chain.slab() for chain in self.chains], axis=0)
        if keeps or (not self._is_kept and self._n_rounds % _ROUNDS_TO_LEARN_SHARING == 0):
            sharing.learn(groups, slab, self._unlisted)
        for chain, tie in zip(self.chains, sharing.ties(groups, slab), strict=True):
            chain.lean(tie=tie)
        if keeps:
            self.differing.append(sharing.chances_of_differing(groups, slab).astype(np.float32))


_Sampled = tuple[list[Run], np.ndarray | None]  # after a stage of burn-in, with the pairs if only some are visited
OnDraft = Callable[[list[Posterior]], None] | None


def _seeds(n_groups: int, n_runs: int, seed: int) -> list[list[np.random.SeedSequence]]:
    return [[own] if n_groups == 1 else own.spawn(n_groups) for own in np.random.SeedSequence(seed).spawn(n_runs)]


def _burn_in_exact(groups: Sequence[StandardisedData], n_runs: int, seed: int, jobs: JobGroup) -> Iterator[_Sampled]:
    # A chain magnifies any change in the last digit, such as other units would bring.
    inputs = [(data.correlation.round(7), _degrees_of_freedom(data)) for data in groups]
    runs = [
        Run([ExactChain(*each, own) for each, own in zip(inputs, seeds, strict=True)])
        for seeds in _seeds(len(groups), n_runs, seed)
    ]
    for run in runs:
        run.start(groups[0].known_scores(), groups[0].n_genes)
    for _ in range(_BURN_IN_STAGES):
        jobs.map([partial(run.run_stage, STAGE // _EARLY_ROUND, _EARLY_ROUND, True) for run in runs])
        yield runs, None


def _burn_in_screened(groups: Sequence[StandardisedData], n_runs: int, seed: int, jobs: JobGroup) -> Iterator[_Sampled]:
    p, whitened = groups[0].n_genes, (data.whitened() for data in groups)
    inputs = [(rows := unit_rows(data.values), products_of(rows), _degrees_of_freedom(data)) for data in whitened]
    chains = [
        [ScreenedChain(*each, own) for each, own in zip(inputs, seeds, strict=True)]
        for seeds in _seeds(len(groups), n_runs, seed)
    ]
    runs, candidates = list(map(Run, chains)), Candidates(p, groups[0].known_columns()[0], seed)
    for searches, n_rounds in _SCREENINGS:
        candidates.renew(chains, searches, jobs)
        for run in runs:
            run.start(groups[0].known_scores(candidates.edge_index), p)
        jobs.map(
            [partial(run.run_stage, n_rounds, int(np.clip(10_000 // p, *_SCREENING_SWEEPS)), True) for run in runs]
        )
        yield runs, candidates.edge_index


def sample_posteriors(
    groups: Sequence[StandardisedData], n_runs: int, sweeps: tuple[int, int], is_screened: bool, may_ease: bool,
    seed: int, jobs: JobGroup, on_draft: OnDraft = None,
) -> list[Posterior]:  # fmt: skip
    """Do runs in parallel until they agree on the edges, and pool their posterior means for each group.

    ``sweeps`` are two limits on each chain's sweeps after burn-in, in whole stages and at least one: the usual one, and
    that for runs which have not converged. ``on_draft`` is given rough posteriors during burn-in.
    """
    for stage, (runs, pairs) in enumerate(
        (_burn_in_screened if is_screened else _burn_in_exact)(groups, n_runs, seed, jobs)
    ):
        if on_draft and stage % 2:
            on_draft([_posterior(data, pairs, runs, k, 0) for k, data in enumerate(groups)])
    disagreement = _keep_stage(runs, jobs)
    for _ in range(_MAX_EASINGS if may_ease else 0):
        # Tied groups can make an edge look clear to each other.
        is_held_by_samples = len(groups) == 1 and all(run.chains[0].prior.has_clear_edges for run in runs)
        if disagreement <= (_STUCK if len(groups) == 1 else TOO_DIFFERENT) or is_held_by_samples:
            break
        jobs.map([run.ease for run in runs])
        disagreement = _keep_stage(runs, jobs)
    last_stage, history = max(1, sweeps[0] // STAGE), [disagreement]
    for stage in range(2, last_stage + 1):
        history.append(disagreement := _keep_stage(runs, jobs))
        has_stalled = stage >= USUAL_STAGES and _STALLED * history[stage // 2 - 1] < disagreement <= TOO_DIFFERENT
        if disagreement <= _MAX_DISAGREEMENT or has_stalled:
            break
        needed = min(last_stage, stage * (disagreement / _MAX_DISAGREEMENT) ** 2)
        jobs.expected = jobs.done + n_runs * max(1, int(needed) - stage)
    while disagreement > TOO_DIFFERENT and runs[0].chains[0].n_sweeps + _OVERTIME_STAGE <= sweeps[1]:
        jobs.expected = jobs.done + n_runs
        disagreement = _keep_stage(runs, jobs, _OVERTIME_STAGE)
    return [_posterior(data, pairs, runs, k, disagreement) for k, data in enumerate(groups)]


def _keep_stage(runs: list[Run], jobs: JobGroup, n_sweeps: int = STAGE) -> float:
    """Run one more stage, and return how far the runs disagree."""
    jobs.map([partial(run.run_stage, n_sweeps // _LATE_ROUND, _LATE_ROUND, False) for run in runs])
    return _disagreement([np.concatenate([chain.means(PROBABILITY) for chain in run.chains]) for run in runs])


def _posterior(
    data: StandardisedData, pairs: np.ndarray | None, runs: list[Run], group: int, disagreement: float
) -> Posterior:
    """Each pair's strength and its standard deviation are conditional on the edge being present."""
    chains = [run.chains[group] for run in runs]
    probabilities, draws, strengths, squares = (np.mean([chain.means(k) for chain in chains], 0) for k in range(4))
    strengths, squares = (sums / np.maximum(draws, 1e-100) for sums in (strengths, squares))
    deviations = np.sqrt(np.maximum(squares - strengths**2, 1e-12))
    drawn = np.concatenate([each for chain in chains for each in chain.gene_draws])
    n_draws = int(np.clip(1e6 / data.n_genes, *_GENE_DRAWS))
    drawn = drawn[np.linspace(0, len(drawn) - 1, min(len(drawn), n_draws)).astype(int)]
    gene_draws = np.zeros((*drawn.shape[:2], len(data.genes)), np.float32)
    gene_draws[:, :, data.columns] = drawn
    trusts, sharings = [run.trust for run in runs if run.trust], [run.sharing for run in runs if run.sharing]
    differing = [each for run in runs for each in run.differing]

    def of_pairs(values: np.ndarray, absent: float = np.nan) -> PairValues:
        return data.pair_values(values, absent, pairs)

    return Posterior(
        of_pairs(probabilities.clip(0, 1), 0),
        of_pairs(strengths),
        of_pairs(deviations),
        chains[0].n_sweeps,
        disagreement,
        gene_draws,
        float(np.exp(np.mean([trust.effects[0] for trust in trusts]))) if trusts else None,
        of_pairs(np.mean([trust.offsets() for trust in trusts], axis=0), 0) if trusts else None,
        float(np.mean([sharing.kept for sharing in sharings])) if sharings else None,
        of_pairs(np.mean(differing, axis=0, dtype=float), 0) if differing else None,
    )


def _degrees_of_freedom(data: StandardisedData) -> float:
    return (data.n_effective - 1) / _excess_variance(data)


def _excess_variance(data: StandardisedData) -> float:
    """How much more chance correlations vary than in normal data, which the prior would take for many weak edges.

    They do when some samples are noisier in every gene. The measure is the mean of x²y² over pairs of genes, which
    normal data put at 1 + 2r². Spearman's and Kendall's correlations vary π²/9 times as much again.
    """
    squares, (n, p) = data.values**2, data.values.shape
    observed = (squares.sum(axis=1) ** 2 - (squares**2).sum(axis=1)).mean()
    # The samples' products with each other have the same sum of squares as the genes'.
    products = data.correlation if data.has_matrix else data.values @ data.values.T / n
    normal = (p * (p - 1) + 2 * (np.vdot(products, products) - p)) * (n - 1) / (n + 1)
    return max(1.0, float(observed / normal)) * (np.pi**2 / 9 if data.kind in ("spearman", "kendall") else 1)


def _disagreement(probabilities: Sequence[np.ndarray]) -> float:
    """About the share of edges that one chain draws and another does not.

    An edge counts in part between probabilities of 0.3 and 0.7, or one at exactly ½ could never be agreed on.
    """
    edges = [np.clip((chain_probabilities - 0.3) / 0.4, 0, 1) for chain_probabilities in probabilities]
    return float(np.mean([np.abs(a - b).sum() / (np.maximum(a, b).sum() + 5) for a, b in combinations(edges, 2)]))
