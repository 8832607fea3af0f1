"""The scikit-learn face of a method."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from ggmdesk.estimators.fitting import fit, fit_path
from ggmdesk.estimators.method import Method
from ggmdesk.jobs import Pool
from ggmdesk.network import Network
from ggmdesk.prepare import Dataset


class GraphEstimator(BaseEstimator):
    """Base of the estimators. Constructor parameters are the method's settings, a seed and a thread count.

    Attributes
    ----------
    network_ : Network
        The fitted network; ``.edges()`` gives a DataFrame and ``.to_networkx()`` a graph.
    adjacency_, partial_correlation_, precision_ : ndarray of shape (n_genes, n_genes)
        The edges, their strengths, and the precision matrix of the standardised data.
    penalty_ : float
        The penalty used, whether tuned or given.
    path_ : tuple of Network
        The networks at every penalty that tuning looked at, sparsest first.
    cv_losses_ : ndarray of shape (n_folds · n_shuffles, len(path_)), or None
        The held-out losses, if the penalty was tuned.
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
        dataset = Dataset.of(X, n_adjusted)
        validate_data(self, X, skip_check_array=True)
        with Pool(self.n_jobs) as pool:
            result = fit(self._method(), dataset, self.random_state, pool.stream())
        self.path_, self.cv_losses_ = result.path, result.losses
        self.network_ = result.path[result.chosen]
        self.penalty_ = self.network_.penalty
        self.adjacency_: np.ndarray = self.network_.adjacency
        self.partial_correlation_ = self.network_.partial_correlation
        self.precision_ = self.network_.precision
        self.notices_ = [*result.data_notices, *result.notices(result.chosen)]
        return self

    def path(self, X: Any, penalties: Sequence[float]) -> list[Network]:
        """The networks at the given penalties, in the order given."""
        with Pool(1) as pool:
            return fit_path(self._method(), Dataset.of(X), penalties, pool.cancel)

    def _method(self) -> Method:
        settings = self.get_params()
        del settings["random_state"], settings["n_jobs"]
        return self.method_type(**settings)
