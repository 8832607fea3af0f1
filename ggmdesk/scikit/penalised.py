"""The estimators that tune a penalty."""

from ggmdesk import defaults
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.estimators.methods.glasso import GlassoMethod
from ggmdesk.estimators.methods.neighborhood import NeighborhoodMethod
from ggmdesk.estimators.methods.stepgraph import StepGraphMethod
from ggmdesk.scikit.base import PenalisedEstimator

# scikit-learn reads parameters from a constructor's signature, whose defaults are those of the methods.
_DEFAULT = NeighborhoodMethod()


class Glasso(PenalisedEstimator):
    """The graphical lasso (Friedman, Hastie and Tibshirani 2008), with an unpenalised diagonal.

    Minimises tr(SΩ) − log det Ω + λ Σ_{i≠j} |ω_ij| over Ω, where S is the correlation matrix. The result is
    symmetric and positive definite. See `GraphEstimator` for the fitted attributes.

    Parameters
    ----------
    penalty : float, optional
        λ. By default it is chosen by ``tuning``.
    tuning : {"cv", "1se", "ebic", "stars", "edges"}
        Repeated cross-validation of the Gaussian likelihood, the sparsest network within one standard error
        of that, the extended BIC, StARS, or the penalty that comes nearest to ``n_edges``.
    random_state : int, optional
        Seed of the folds and subsamples.
    correlation : {"pearson", "normal-scores", "spearman", "kendall"}
        All but the first depend only on each gene's ranks.
    folds, shuffles : int
        The number of folds, and of repeats: by default more for small tables, until the choice settles.
    gamma, instability : float
        EBIC's γ, and the instability that StARS allows.
    n_edges : int, optional
        The number of edges to aim for. It implies ``tuning="edges"``.
    tolerance : float, optional
        The largest violation of the optimality conditions to accept; by default min(1e-4, λ/100).
    n_penalties : int, optional
        Tune over this many log-spaced penalties from max|S_ij| down to 1% of that, instead of the default grid.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.
    """

    method_type = GlassoMethod

    def __init__(
        self,
        penalty: float | None = None,
        tuning: str = _DEFAULT.tuning,
        random_state: int | None = defaults.SEED,
        *,
        correlation: str = _DEFAULT.correlation,
        folds: int = _DEFAULT.folds,
        shuffles: int | None = None,
        gamma: float = _DEFAULT.gamma,
        instability: float = _DEFAULT.instability,
        n_edges: int | None = None,
        tolerance: float | None = None,
        n_penalties: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())


class Clime(PenalisedEstimator):
    """CLIME (Cai, Liu and Luo 2011), solved exactly, so that its zeros need no threshold.

    Column j minimises ‖b‖₁ subject to ‖(S + ρI) b − e_j‖∞ ≤ λ, and of ω_ij and ω_ji the smaller in magnitude
    is kept. The result need not be positive definite. See `GraphEstimator` for the fitted attributes.

    Parameters
    ----------
    penalty : float, optional
        λ, between 0 and 1. By default it is chosen by ``tuning``.
    tuning, random_state, correlation, folds, shuffles, gamma, instability, n_edges, n_jobs
        As for `Glasso`.
    """

    method_type = ClimeMethod

    def __init__(
        self,
        penalty: float | None = None,
        tuning: str = _DEFAULT.tuning,
        random_state: int | None = defaults.SEED,
        *,
        correlation: str = _DEFAULT.correlation,
        folds: int = _DEFAULT.folds,
        shuffles: int | None = None,
        gamma: float = _DEFAULT.gamma,
        instability: float = _DEFAULT.instability,
        n_edges: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())


class StepGraph(PenalisedEstimator):
    """StepGraph (Lafit, Nogales, Ruiz and Zamar, arXiv:1808.06016): forward and backward selection of edges.

    ``precision_`` is the authors' estimate, which can be indefinite. ``partial_correlation_`` is therefore the
    backward step's correlation: that of two genes' residuals, each left out of the other's regression.
    ``penalty_`` is the forward threshold. See `GraphEstimator` for the other fitted attributes.

    Parameters
    ----------
    alpha_forward : float, optional
        Pairs are joined while their residuals correlate at least this strongly. By default it is tuned.
    alpha_backward : float, optional
        An edge this weak is removed. By default half of ``alpha_forward``.
    max_neighbors : int, optional
        A gene with this many edges takes no more, whereas the authors' code stops the whole search there.
        By default a third of the samples.
    tuning, random_state, correlation, folds, shuffles, gamma, instability, n_edges, n_jobs
        As for `Glasso`, but cross-validation scores how well each gene is predicted from its neighbours.
    """

    method_type = StepGraphMethod

    def __init__(
        self,
        alpha_forward: float | None = None,
        alpha_backward: float | None = None,
        max_neighbors: int | None = None,
        *,
        tuning: str = _DEFAULT.tuning,
        random_state: int | None = defaults.SEED,
        correlation: str = _DEFAULT.correlation,
        folds: int = _DEFAULT.folds,
        shuffles: int | None = None,
        gamma: float = _DEFAULT.gamma,
        instability: float = _DEFAULT.instability,
        n_edges: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())


class NeighborhoodLasso(PenalisedEstimator):
    """Neighbourhood selection (Meinshausen and Bühlmann 2006): a lasso of each gene on the rest.

    Each minimises ½ n⁻¹ ‖y − Xβ‖² + λ ‖β‖₁ on the standardised data. ``partial_correlation_`` is the mean of what
    a pair's two coefficients imply, and ``precision_`` the maximum-likelihood refit of the edges. See
    `GraphEstimator` for the other fitted attributes.

    Parameters
    ----------
    penalty : float, optional
        λ. By default it is chosen by ``tuning``.
    rule : {"and", "or"}
        Whether an edge needs both of its genes to pick the other, or only one.
    tolerance : float, optional
        The largest violation of the optimality conditions to accept; by default min(1e-5, λ/100).
    tuning, random_state, correlation, folds, shuffles, gamma, instability, n_edges, n_jobs
        As for `StepGraph`.
    """

    method_type = NeighborhoodMethod

    def __init__(
        self,
        penalty: float | None = None,
        rule: str = _DEFAULT.rule,
        *,
        tuning: str = _DEFAULT.tuning,
        random_state: int | None = defaults.SEED,
        correlation: str = _DEFAULT.correlation,
        folds: int = _DEFAULT.folds,
        shuffles: int | None = None,
        gamma: float = _DEFAULT.gamma,
        instability: float = _DEFAULT.instability,
        n_edges: int | None = None,
        tolerance: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())
