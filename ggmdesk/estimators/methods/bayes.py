"""The Bayesian spike-and-slab estimator."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk.citations import Work
from ggmdesk.estimators.method import Criterion, Method, TuningResult, groups_together
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.solvers.bayes.chains import ExactChain
from ggmdesk.estimators.solvers.bayes.sampling import STAGE, USUAL_STAGES, OnDraft, sample_posteriors
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup, Pool
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare.dataset import MAX_GENES
from ggmdesk.problems import Notice, too_many_genes
from ggmdesk.settings import Option

_EXACT_GENES, _MOST_EXACT_GENES = 400, 2000  # by default, and if asked
_FEW_GENES = 200  # with more, the default spends fewer sweeps on the exact sampler, and none on groups together
_JOINT_SWEEPS = 800  # by then the groups' exchange has settled, and more sweeps change little
_MOST_SWEEPS, _OVERTIME = 8000, 3  # chains that have not converged go on for that many times their usual limit
_CUT_OFFS = (0.99, *(step / 20 for step in range(19, 0, -1)))


class BayesMethod(Method):
    """A spike-and-slab prior on each pair, sampled a column at a time. The penalty is a cut-off on probability."""

    label = "Bayesian"
    full_name = "a Bayesian spike-and-slab model, with a prior learnt from the data and a column-wise sampler"
    citation = Work(
        "Wang H",
        2015,
        "Scaling it up: stochastic search structure learning in graphical models",
        "Bayesian Analysis 10, 351–377",
        "10.1214/14-BA916",
    )
    penalty_name = "cut-off on the posterior probability"
    summary = "Gives every pair a probability, and learns the network's hubs and modules as it goes."
    penalty_label = "Probability above"
    tunes = False
    is_log_scaled = False
    refits = True
    is_recommended = True
    leans = True
    quick_genes = 400
    most_genes = MAX_GENES
    working_bytes = 90
    kept_bytes = 20
    seconds_for_1000 = 600
    most_workers = 2
    options: ClassVar = Method.options | {
        "sampler": {
            "auto": Option("Automatic", f"Exact for up to {_EXACT_GENES} genes, and screened for more."),
            "exact": Option("Exact", "Every pair, on the exact likelihood. It takes minutes for hundreds of genes."),
            "screened": Option("Screened", "Only the pairs that could be edges, by regressions on neighbours."),
        }
    }

    name: Literal["bayes"] = "bayes"
    cutoff: float = Field(0.5, gt=0, lt=1, title="Cut-off", description="Pairs more probable than this are joined.")
    chains: int = Field(2, ge=2, le=16, title="Chains", description="Independent runs, which have to agree.")
    max_sweeps: int | None = Field(
        None,
        ge=STAGE,
        title="Most sweeps",
        description="Chains stop here even if they disagree. Automatic: 8,000, or fewer for groups or many genes.",
    )

    joint: bool = Field(
        True, title="Fit groups together", description="Groups lend each other evidence, as far as they prove alike."
    )

    sampler: Literal["auto", "exact", "screened"] = Field("auto", title="Sampler")

    def is_screened(self, n_genes: int) -> bool:
        return n_genes > _EXACT_GENES if self.sampler == "auto" else self.sampler == "screened"

    def is_quick(self, n_genes: int) -> bool:
        return n_genes <= self.quick_genes or self.is_screened(n_genes)

    def check_genes(self, n_genes: int) -> None:
        if n_genes > _MOST_EXACT_GENES and not self.is_screened(n_genes):
            text = (
                f"The exact sampler takes at most {_MOST_EXACT_GENES:,} genes. These {n_genes:,} would need about "
                f"{2 * self.working_bytes * n_genes**2 / 1e9:.1f} GB, and hours. The screened one takes them all."
            )
            raise too_many_genes(text, _MOST_EXACT_GENES)

    def rough_seconds(self, n_samples: int, n_genes: int) -> float:
        if not self.is_screened(n_genes):
            return super().rough_seconds(n_samples, n_genes)
        return 2 + n_genes * (2e-3 + 6e-6 * min(n_samples, max(n_genes / 10, 300)))

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        return self.chains * USUAL_STAGES

    def fitted_together(self, groups: Sequence[str]) -> list[tuple[str, ...]]:
        return groups_together(groups) if self.joint else super().fitted_together(groups)

    def _posteriors(
        self, groups: Sequence[StandardisedData], seed: int, jobs: JobGroup, on_draft: OnDraft = None
    ) -> list[Posterior]:
        p, is_joint = groups[0].n_genes, len(groups) > 1
        is_dear = self.sampler == "auto" and p > _FEW_GENES
        is_screened = self.is_screened(p) or (is_dear and is_joint)
        usual = np.clip(6e5 / p, STAGE, 1200) if is_screened else np.clip(7.2e8 / p**2, 2000, _MOST_SWEEPS)
        if is_joint:
            usual = min(usual, _JOINT_SWEEPS)
        elif is_dear and not is_screened:
            usual = 2 * STAGE
        sweeps = (self.max_sweeps, 0) if self.max_sweeps else (int(usual), int(min(_OVERTIME * usual, _MOST_SWEEPS)))
        may_ease = is_screened or is_joint or is_dear
        return sample_posteriors(groups, self.chains, sweeps, is_screened, may_ease, seed, jobs, on_draft)

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        return self._cut(data, *self._posteriors([data], seed, jobs))

    def choose_together(
        self, datasets: Mapping[str, StandardisedData], seed: int, jobs: JobGroup
    ) -> dict[str, TuningResult]:
        def cut(posteriors: list[Posterior]) -> dict[str, TuningResult]:
            return {name: self._cut(datasets[name], each) for name, each in zip(datasets, posteriors, strict=True)}

        take = jobs.on_draft
        return cut(self._posteriors(list(datasets.values()), seed, jobs, take and (lambda rough: take(cut(rough)))))

    def _cut(self, data: StandardisedData, posterior: Posterior) -> TuningResult:
        cut_offs = sorted({*_CUT_OFFS, self.cutoff}, reverse=True)
        chances = posterior.probabilities.values
        curve = Criterion("Expected false", np.array([(1 - chances[chances > cut]).sum() for cut in cut_offs]))
        text = (
            f"After {posterior.n_sweeps:,} sweeps the chains still differ on {posterior.disagreement:.0%} of the "
            "edges, so another seed would give another network. Raise Most sweeps (max_sweeps), or use fewer genes."
        )
        notices = () if posterior.converged else (Notice("not_converged", text),)
        estimates, chosen = _above(cut_offs, posterior, data.n_genes), cut_offs.index(self.cutoff)
        return TuningResult(
            cut_offs, chosen, "probability", len(cut_offs), curve, notices, estimates, posterior=posterior
        )

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        yield from _above(penalties, self._posteriors([data], seed, Pool(1, cancel).job_group())[0], data.n_genes)

    def warm_up(self, data: StandardisedData, cancel: CancelToken) -> None:
        chain = ExactChain(data.correlation, data.n_effective, np.random.SeedSequence(0))
        chain.gaussian.refresh()
        chain.run(chain.prior.current(), 1, cancel)

    def for_subsamples(self) -> Method:
        # The average over subsamples smooths out what one short run leaves.
        return self.but(max_sweeps=STAGE)


def _above(cut_offs: Sequence[float], posterior: Posterior, n_genes: int) -> Iterator[Estimate]:
    for cut_off in cut_offs:
        likely = np.flatnonzero(posterior.probabilities.values > cut_off)
        edge_index, strengths = posterior.probabilities.columns_of(likely), posterior.strengths.values[likely]
        yield Estimate.of_strengths(edge_index, strengths, n_genes)._replace(converged=posterior.converged)
