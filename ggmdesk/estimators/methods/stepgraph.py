"""The stepwise Gaussian graphical model."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.ndimage import gaussian_filter1d

from ggmdesk.citations import Work
from ggmdesk.estimators.penalised import PenalisedMethod, geometric_grid
from ggmdesk.estimators.solvers import stepgraph as solver
from ggmdesk.estimators.solvers.losses import prediction_loss
from ggmdesk.jobs import CancelToken
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import largest_correlation

_SMOOTHING_STEPS = 3
# As shares of what the best network gains over the empty one.
_NEAR_TIE, _FLAT_BOTTOM = 0.002, 0.015


class StepGraphMethod(PenalisedMethod):
    """Forward and backward selection of edges by the correlation of residuals."""

    label = "StepGraph"
    full_name = "stepwise selection"
    abbreviation = "StepGraph"
    citation = Work(
        "Zamar R, Ruiz M, Lafit G, Nogales J",
        2021,
        "A stepwise approach for high-dimensional Gaussian graphical models",
        "Journal of Data Science, Statistics, and Visualisation 1(2)",
        "10.52933/jdssv.v1i2.11",
    )
    penalty_name = "threshold α"
    summary = "Adds edges one at a time. It finds fewer edges, and few of them are false."
    seconds_for_1000 = 2
    penalty_setting = "alpha_forward"
    penalty_label = "Threshold α"
    loss_label = "Prediction error"
    # The loss is flat and jagged, so it takes more to be sure that its minimum is past.
    patience = 0.115
    clear_rise = 0.002
    least_shuffles_to_settle = 40
    # In a tight module no edge helps until most are in, so the loss rises before it falls.
    least_edges = 5

    name: Literal["stepgraph"] = "stepgraph"
    alpha_forward: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Add above",
        description="A pair is joined if its residuals correlate this strongly. Automatic: by tuning.",
    )
    alpha_backward: float | None = Field(
        None,
        ge=0,
        lt=1,
        title="Remove below",
        description="An edge is dropped if it becomes this weak. Automatic: half of the threshold for adding.",
    )
    max_neighbors: int | None = Field(
        None,
        ge=1,
        title="Most neighbours",
        description="A gene with this many edges takes no more. Automatic: a third of the samples.",
    )

    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        # Folds have larger chance correlations than all samples do, and the grid must start empty in them too.
        noise = 1 / np.sqrt(n_samples)
        highest = min(largest_correlation(correlation) + noise, 1.0)
        return geometric_grid(highest, max(noise / 4, 1.01 * (self.alpha_backward or 0)), 40)

    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        thresholds = [(a, a / 2 if self.alpha_backward is None else self.alpha_backward) for a in penalties]
        for forward, backward in thresholds:
            if backward >= forward:
                raise Refusal(
                    f"StepGraph would remove each edge as soon as it was added. Set alpha_backward ({backward:g}) "
                    f"below alpha_forward ({forward:g})."
                )
        return solver.solve_path(correlation, thresholds, cancel, self.max_neighbors or max(1, n_samples // 3))

    def loss(self, estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
        return prediction_loss(estimate, held_out, n_samples)

    def lowest(self, mean_losses: np.ndarray) -> int:
        """The sparsest near tie on the smoothed curve, within the flat bottom of the real one."""
        gain = mean_losses[0] - mean_losses.min()
        smooth = gaussian_filter1d(mean_losses, _SMOOTHING_STEPS, mode="nearest")
        # Smoothing alone would pull the choice up the gentler side of a narrow valley.
        smooth[mean_losses > mean_losses.min() + _FLAT_BOTTOM * gain] = np.inf
        return int(np.argmax(smooth <= smooth.min() + _NEAR_TIE * gain))
