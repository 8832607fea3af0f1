"""Neighbourhood selection with the lasso."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk.citations import Work
from ggmdesk.estimators.leaning import LeaningMethod
from ggmdesk.estimators.penalised import PenalisedMethod, lasso_grid
from ggmdesk.estimators.solvers import neighborhood as solver
from ggmdesk.estimators.solvers.losses import prediction_loss
from ggmdesk.estimators.solvers.weighted import neighborhood_path
from ggmdesk.jobs import CancelToken
from ggmdesk.network.estimate import Estimate
from ggmdesk.settings import Option


class NeighborhoodMethod(LeaningMethod):
    """A lasso of each gene on the rest."""

    label = "Neighbourhood"
    full_name = "the neighbourhood lasso"
    citation = Work(
        "Meinshausen N, Bühlmann P",
        2006,
        "High-dimensional graphs and variable selection with the Lasso",
        "The Annals of Statistics 34, 1436–1462",
        "10.1214/009053606000000281",
    )
    summary = "A lasso that predicts each gene from the rest. Quick, and sparser than Glasso."
    loss_label = "Prediction error"
    refits = True
    options: ClassVar = PenalisedMethod.options | {
        "rule": {
            "and": Option("Both genes", "A pair is joined if each gene picks the other."),
            "or": Option("Either gene", "A pair is joined if one gene picks the other. This gives more edges."),
        }
    }

    name: Literal["neighborhood"] = "neighborhood"
    penalty: float | None = Field(
        None, gt=0, title="Penalty", description="Higher gives fewer edges. Automatic: by tuning."
    )
    rule: Literal["and", "or"] = Field("and", title="Picked by")
    tolerance: float | None = Field(
        None,
        gt=0,
        title="Tolerance",
        description="How exactly the optimality conditions must hold. Automatic: 0.00001, or less at low penalties.",
    )

    @property
    def symmetry_rule(self) -> str:
        picks = "each picks" if self.rule == "and" else "either picks"
        return f", joining two genes if {picks} the other (the {self.rule.upper()} rule)"

    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        return lasso_grid(correlation, n_samples)

    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        if self.weights is not None:
            return neighborhood_path(correlation, self.weights, penalties, cancel, self.rule == "and")
        return solver.solve_path(correlation, penalties, cancel, self.rule == "and", self.tolerance)

    def loss(self, estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
        return prediction_loss(estimate, held_out, n_samples)
