"""What the tests and the Bayesian method say about any pair of genes, whichever method drew it."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import methodcaller

import numpy as np

from ggmdesk.estimators.method import Method
from ggmdesk.estimators.methods.tests import EdgeTestsMethod
from ggmdesk.estimators.pair_tests import PairTests, run_tests
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Refusal


@dataclass(frozen=True, eq=False)
class Evidence:
    """The tests of one group's pairs, and the posterior if a Bayesian method has been fitted to it."""

    tests: PairTests
    posterior: Posterior | None = None
    asks_for_tests: bool = False

    @property
    def is_bayesian(self) -> bool:
        """Whether the verdict goes by the probabilities."""
        return self.posterior is not None and not (self.asks_for_tests and self.tests.were_made)

    @property
    def interval_kind(self) -> str | None:
        """Where the intervals come from, if there are any."""
        return "exact" if self.tests.partial_correlations else "Bayesian" if self.posterior else None

    def holds(self, edge_index: np.ndarray, fdr: float) -> np.ndarray:
        """Which of the (n_edges, 2) pairs hold at a false discovery rate: by their probabilities, or else the tests."""
        if self.posterior and self.is_bayesian:
            return self.posterior.probabilities.at(edge_index) >= self.posterior.least_probability(fdr)
        return self.tests.q_values.at(edge_index) <= fdr

    @property
    def basis(self) -> str:
        """What the verdict goes by, in words that can follow "by"."""
        return "the Bayesian probabilities" if self.is_bayesian else "the q-values of the tests"

    def on(self, edge_index: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of an edge table that are known."""
        columns = {}
        if self.tests.partial_correlations:
            columns["ci_low"], columns["ci_high"] = self.tests.interval(self.tests.partial_correlations.at(edge_index))
        elif self.posterior:
            columns["ci_low"], columns["ci_high"] = self.posterior.interval(methodcaller("at", edge_index))
        columns["q_value"] = self.tests.q_values.at(edge_index)
        if self.posterior:
            columns["probability"] = self.posterior.probabilities.at(edge_index)
        if self.posterior and self.posterior.differing:
            columns["probability_differs"] = self.posterior.differing.at(edge_index)
        return columns


def tests_for(methods: Sequence[Method]) -> EdgeTestsMethod:
    """The tests to judge these methods' edges by: on ranks if any of them uses ranks, unless they are a method too."""
    own = [method for method in methods if isinstance(method, EdgeTestsMethod)]
    uses_ranks = any(method.correlation != "pearson" for method in methods)
    return own[0] if own else EdgeTestsMethod(correlation="normal-scores" if uses_ranks else "pearson")


def gather_tests(method: EdgeTestsMethod, dataset: Dataset, cancel: CancelToken) -> PairTests:
    """Test every pair of a dataset's genes."""
    data = StandardisedData.of(dataset, method.input_kind, cancel)
    if not data.has_matrix:
        return PairTests.not_made(len(data.genes))
    try:
        return run_tests(data, method.test, cancel)
    except Refusal:  # an exact test that the samples rule out must not leave the other methods without evidence
        return run_tests(data, "auto", cancel)
