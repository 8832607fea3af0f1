"""The graphical lasso."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from ggmdesk.citations import Work
from ggmdesk.estimators.leaning import LeaningMethod
from ggmdesk.estimators.penalised import lasso_grid
from ggmdesk.estimators.solvers import glasso as solver
from ggmdesk.estimators.solvers.weighted import glasso_path
from ggmdesk.jobs import CancelToken
from ggmdesk.network.estimate import Estimate
from ggmdesk.stats.correlation import largest_correlation


class GlassoMethod(LeaningMethod):
    """Minimises tr(SΩ) − log det Ω + λ Σ |ω_ij| over i ≠ j."""

    label = "Glasso"
    full_name = "the graphical lasso"
    abbreviation = "Glasso"
    citation = Work(
        "Friedman J, Hastie T, Tibshirani R",
        2008,
        "Sparse inverse covariance estimation with the graphical lasso",
        "Biostatistics 9, 432–441",
        "10.1093/biostatistics/kxm045",
    )
    summary = "The standard method. It finds most real edges, along with many weak false ones."

    name: Literal["glasso"] = "glasso"
    penalty: float | None = Field(
        None, gt=0, title="Penalty", description="Higher gives fewer edges. Automatic: by tuning."
    )
    tolerance: float | None = Field(
        None,
        gt=0,
        title="Tolerance",
        description="How exactly the optimality conditions must hold. Automatic: 0.0001, or less at low penalties.",
    )
    n_penalties: int | None = Field(
        None,
        ge=2,
        le=200,
        title="Grid size",
        description="Tune over this many penalties, down to 1% of the highest. Automatic: a finer, longer grid.",
    )

    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        if self.n_penalties:
            return max(largest_correlation(correlation), 1e-3) * np.geomspace(1, 0.01, self.n_penalties)
        return lasso_grid(correlation, n_samples)

    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        if self.weights is not None:
            return glasso_path(correlation, self.weights, penalties, cancel)
        return solver.solve_path(correlation, penalties, cancel, self.tolerance)
