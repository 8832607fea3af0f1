"""The network of pairs that pass a test."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk import defaults
from ggmdesk.citations import Work
from ggmdesk.estimators.method import Criterion, Method, TuningResult
from ggmdesk.estimators.pair_tests import PairTests, TestKind, run_tests
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import triangle_edge_index
from ggmdesk.settings import Option
from ggmdesk.stats.multiplicity import holm_sidak
from ggmdesk.stats.ranks import CorrelationKind
from ggmdesk.stats.refit import regress_on_neighbours

_LEVELS = (1e-4, 3e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


class EdgeTestsMethod(Method):
    """Joins the pairs whose partial correlation passes a test. The penalty is the test's level."""

    label = "Tests"
    full_name = "a test of every pair"
    citation = Work(
        "Drton M, Perlman MD", 2004, "Model selection for Gaussian concentration graphs", "Biometrika 91, 591–602"
    )
    penalty_name = "level"
    summary = "Tests every pair, and keeps the share of false edges under a level that you set."
    penalty_label = "Level"
    tunes = False
    rises = True
    refits = True
    options: ClassVar = Method.options | {
        "test": {
            "auto": Option("Automatic", "Exact with at least 1.5 samples for each gene; otherwise high-dimensional."),
            "exact": Option("Exact", "A t test of each partial correlation. It needs more samples than genes."),
            "high-dimensional": Option("High-dimensional", "An approximate test for sparse networks of many genes."),
        },
        "correction": {
            "benjamini-hochberg": Option("Share false (FDR)", "The level limits the expected share of false edges."),
            "holm-sidak": Option("Any false (SIN)", "The level limits the chance of even one false edge."),
        },
    }

    name: Literal["tests"] = "tests"
    fdr: float = Field(
        defaults.FDR, gt=0, lt=1, title="Level", description="Lower gives fewer edges, and fewer false ones."
    )
    test: TestKind = Field("auto", title="Test")
    correction: Literal["benjamini-hochberg", "holm-sidak"] = Field("benjamini-hochberg", title="Limits")

    @property
    def input_kind(self) -> CorrelationKind:
        # The null distributions hold for sums of products only, which the sine of a rank correlation is not.
        return "pearson" if self.correlation == "pearson" else "normal-scores"

    def warm_up(self, data: StandardisedData, cancel: CancelToken) -> None:
        list(self._passing(data, run_tests(data, "high-dimensional", cancel), [0.99], cancel))

    def adjusted(self, tests: PairTests) -> np.ndarray:
        """The p-values of all pairs after this method's correction."""
        return holm_sidak(tests.p_values.values) if self.correction == "holm-sidak" else tests.q_values.values

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        [tests] = jobs.map([partial(run_tests, data, self.test)])
        levels, adjusted, curve = sorted({*_LEVELS, self.fdr}), self.adjusted(tests), None
        if self.correction == "benjamini-hochberg":
            passing = np.searchsorted(np.sort(adjusted[adjusted <= levels[-1]]), levels, "right")
            curve = Criterion("False, at most", passing * np.array(levels))
        estimates = self._passing(data, tests, levels, jobs.pool.cancel)
        return TuningResult(levels, levels.index(self.fdr), "level", len(levels), curve, (), estimates, tests=tests)

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        yield from self._passing(data, run_tests(data, self.test, cancel), penalties, cancel)

    def _passing(
        self, data: StandardisedData, tests: PairTests, levels: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        adjusted = self.adjusted(tests)
        for level in levels:
            passing = np.flatnonzero(adjusted <= level)
            edge_index = triangle_edge_index(passing, data.n_genes)
            if tests.partial_correlations:
                yield Estimate.of_strengths(edge_index, tests.partial_correlations.values[passing], data.n_genes)
            else:
                yield Estimate.of(
                    regress_on_neighbours(data.correlation, edge_index, data.n_effective, cancel), edge_index
                )
