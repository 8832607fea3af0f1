"""The estimators that give every pair a number, and keep the best."""

import numpy as np

from ggmdesk import defaults
from ggmdesk.estimators.method import TuningResult
from ggmdesk.estimators.methods.bayes import BayesMethod
from ggmdesk.estimators.methods.forest import ForestMethod
from ggmdesk.estimators.methods.tests import EdgeTestsMethod
from ggmdesk.network.pairs import PairValues
from ggmdesk.scikit.base import GraphEstimator

# scikit-learn reads parameters from a constructor's signature, whose defaults are those of the methods.
_BAYES, _TESTS = BayesMethod(), EdgeTestsMethod()


class SpikeSlab(GraphEstimator):
    """A Gaussian graphical model with a spike-and-slab prior, sampled a column at a time (after Wang 2015).

    The prior is learnt from the data: how many edges there are, their usual sign and size, and whether they
    gather at hubs and in modules. ``partial_correlation_`` holds each edge's posterior mean, given that it is
    there, and ``precision_`` the maximum-likelihood refit of the edges.

    Parameters
    ----------
    cutoff : float
        Pairs with a higher probability are joined. It is also ``penalty_``, and what `path` varies.
    chains : int
        Independent chains. They run until they agree.
    max_sweeps : int, optional
        The most sweeps to keep from each. By default that depends on the genes, and on whether the chains agree.
    sampler : {"auto", "exact", "screened"}
        By default exact for up to 400 genes. The screened one is far quicker, and takes up to 5,000 here. It gives
        the pairs that it never visited a probability of 0.
    random_state, correlation, n_jobs
        As for `Glasso`.

    Attributes
    ----------
    probability_ : ndarray of shape (n_genes, n_genes)
        Each pair's posterior probability of being an edge. See `GraphEstimator` for the other attributes.
    ci_low_, ci_high_ : ndarray of shape (n_genes, n_genes)
        95% credible intervals for the partial correlations, or NaN for a pair that was never visited.
    n_sweeps_ : int
        The sweeps kept from each chain.
    """

    method_type = BayesMethod

    def __init__(
        self,
        cutoff: float = _BAYES.cutoff,
        *,
        chains: int = _BAYES.chains,
        max_sweeps: int | None = None,
        sampler: str = _BAYES.sampler,
        correlation: str = _BAYES.correlation,
        random_state: int | None = defaults.SEED,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _keep(self, tuning: TuningResult) -> None:
        posterior = tuning.posterior
        assert posterior is not None
        self.probability_, self.n_sweeps_ = posterior.probabilities.matrix(), posterior.n_sweeps
        self.ci_low_, self.ci_high_ = posterior.interval(PairValues.matrix)


class EdgeTests(GraphEstimator):
    """A test of every pair's partial correlation, with an edge wherever it passes.

    ``partial_correlation_`` holds the edges' sample partial correlations or, for the high-dimensional test, those
    from regressing each gene on its neighbours. ``precision_`` is the maximum-likelihood refit of the edges.

    Parameters
    ----------
    fdr : float
        The level: the false discovery rate, or with Holm-Šidák the chance of any false edge.
    test : {"auto", "exact", "high-dimensional"}
        A t test, or the bias-corrected statistic of Liu (2013). By default exact if n ≥ 1.5 p.
    correction : {"benjamini-hochberg", "holm-sidak"}
        The second gives the simultaneous p-values of SIN (Drton and Perlman 2008).
    correlation : str
        As for `Glasso`, but every rank-based kind uses normal scores.
    random_state, n_jobs
        Have no effect.

    Attributes
    ----------
    p_value_, q_value_ : ndarray of shape (n_genes, n_genes)
        Before and after the correction; 1 on the diagonal. See `GraphEstimator` for the other attributes.
    ci_low_, ci_high_ : ndarray of shape (n_genes, n_genes), or None
        95% intervals for the partial correlations, if the test was exact.
    """

    method_type = EdgeTestsMethod
    ci_low_: np.ndarray | None
    ci_high_: np.ndarray | None

    def __init__(
        self,
        fdr: float = _TESTS.fdr,
        *,
        test: str = _TESTS.test,
        correction: str = _TESTS.correction,
        correlation: str = _BAYES.correlation,
        random_state: int | None = defaults.SEED,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _keep(self, tuning: TuningResult) -> None:
        tests = tuning.tests
        assert tests is not None
        method, partials = self._method(), tests.partial_correlations
        assert isinstance(method, EdgeTestsMethod)
        self.p_value_ = tests.p_values.matrix()
        self.q_value_ = tests.p_values._replace(values=method.adjusted(tests)).matrix()
        self.ci_low_, self.ci_high_ = tests.interval(partials.matrix()) if partials else (None, None)


class Forest(GraphEstimator):
    """Forest density estimation (Chow and Liu 1968; Liu et al. 2011), which also finds links that are not monotone.

    The maximum spanning tree of the pairs' mutual information is pruned to the size that best describes
    held-out samples. It uses ranks only. The edges carry mutual information and have no sign;
    ``precision_`` and ``partial_correlation_`` are those of the Gaussian model on them, which misses curved links.

    Parameters
    ----------
    penalty : float, optional
        The least mutual information of an edge, in nats. By default it is tuned.
    smoothing : float, optional
        The kernel's bandwidth is this times n^(−1/6), on ranks from 0 to 1. By default the best of 0.11, 0.2 and
        0.3, or 0.2 if the penalty is set.
    random_state, n_jobs
        As for `Glasso`.

    Attributes
    ----------
    mutual_information_ : ndarray of shape (n_genes, n_genes)
        On the edges, and 0 elsewhere. See `GraphEstimator` for the other attributes.
    """

    method_type = ForestMethod

    def __init__(
        self,
        penalty: float | None = None,
        *,
        smoothing: float | None = None,
        random_state: int | None = defaults.SEED,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _keep(self, tuning: TuningResult) -> None:
        self.mutual_information_ = self.network_.matrix(self.network_.weights, 0.0)
