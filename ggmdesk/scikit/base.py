"""The scikit-learn face of a method."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ggmdesk.estimators.fitting import fit, fit_path
from ggmdesk.estimators.method import Method, TuningResult
from ggmdesk.jobs import Pool
from ggmdesk.network import Network
from ggmdesk.prepare import Dataset
from ggmdesk.prepare.screening import gene_notices
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import standardise


class _WrongType(Refusal, TypeError):
    """ggmdesk promises a Refusal for bad input, and scikit-learn a TypeError for this kind of it."""


def _as_dataset(X: Any, n_adjusted: int = 0) -> Dataset:
    try:
        # Gaps and too few samples are left for messages that name the genes and the limit.
        values = check_array(X, dtype=float, ensure_all_finite=False, ensure_min_features=2, ensure_min_samples=0)
    except (TypeError, ValueError) as error:
        kind = _WrongType if isinstance(error, TypeError) else Refusal
        raise kind(
            "The data must be a dense table of real numbers only, with samples in rows and at least 2 genes in "
            f"columns. {str(error).splitlines()[0]}"
        ) from None
    return Dataset.of(
        pd.DataFrame(values, X.index, X.columns, copy=False) if isinstance(X, pd.DataFrame) else values, n_adjusted
    )


class GraphEstimator(BaseEstimator):
    """Base of the estimators. Constructor parameters are the method's settings, a seed and a thread count.

    Attributes
    ----------
    network_ : Network
        The fitted network; ``.edges()`` gives a DataFrame and ``.to_networkx()`` a graph.
    adjacency_, partial_correlation_, precision_ : ndarray of shape (n_genes, n_genes)
        The edges, their strengths, and the precision matrix of the standardised data.
    penalty_ : float
        The penalty or cut-off used, whether tuned or given.
    path_ : tuple of Network
        The networks at every penalty that tuning looked at, sparsest first.
    criterion_ : ndarray of shape (len(path_),), or None
        What tuning went by: the held-out loss, EBIC, instability, and so on.
    notices_ : list of Notice
        Constant genes, an empty network, a solver that did not converge, and the like.
    """

    method_type: ClassVar[type[Method]]
    random_state: int | None
    n_jobs: int | None

    def fit(self, X: Any, y: None = None, *, n_adjusted: int = 0) -> Self:
        """Fit to an array or DataFrame with samples in rows, which is standardised first.

        ``n_adjusted`` is the number of degrees of freedom that earlier adjustment of X has used up.
        """
        dataset = _as_dataset(X, n_adjusted)
        validate_data(self, X, skip_check_array=True)
        with Pool(self.n_jobs) as pool:
            result = fit(self._method(), {dataset.name: dataset}, self.random_state, pool.job_group())[dataset.name]
            self.network_ = result.path[result.chosen]
            self.precision_ = self.network_.precision
        self.path_, self.penalty_ = result.path, self.network_.penalty
        self.criterion_ = result.criterion and result.criterion.values
        self.adjacency_: np.ndarray = self.network_.adjacency
        self.partial_correlation_ = self.network_.partial_correlation
        self.notices_ = [*gene_notices(dataset), *result.notices(result.chosen)]
        self._keep(result.tuning)
        return self

    def score(self, X: Any, y: None = None) -> float:
        """The mean Gaussian log-likelihood under `precision_` of other samples, standardised. Higher is better."""
        check_is_fitted(self, "precision_")
        values = standardise(validate_data(self, X, reset=False, dtype=float))
        sign, log_determinant = np.linalg.slogdet(self.precision_)
        misfit = np.vdot(values @ self.precision_, values) / len(values) + values.shape[1] * np.log(2 * np.pi)
        return float(log_determinant - misfit) / 2 if sign > 0 else -np.inf

    def path(self, X: Any, penalties: Sequence[float]) -> list[Network]:
        """The networks at the given penalties, in the order given."""
        with Pool(1) as pool:
            return fit_path(self._method(), _as_dataset(X), penalties, self.random_state, pool.cancel)

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments as they are, which is all that scikit-learn lets it do."""
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def _keep(self, tuning: TuningResult) -> None:
        """Set the attributes that only this kind of estimator has."""

    def _method(self) -> Method:
        settings = self.get_params()
        del settings["random_state"], settings["n_jobs"]
        return self.method_type(**settings)


class PenalisedEstimator(GraphEstimator):
    """An estimator with a tuning rule. See `GraphEstimator` for the other attributes.

    Attributes
    ----------
    cv_losses_ : ndarray of shape (n_folds · n_shuffles, len(path_)), or None
        The held-out losses, if the penalty was cross-validated.
    """

    def _keep(self, tuning: TuningResult) -> None:
        self.cv_losses_ = tuning.cv_losses
