"""What a method has to provide. Its fields are its settings, from which forms and options are made."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk.choices import Choices
from ggmdesk.estimators.losses import likelihood_loss
from ggmdesk.jobs import Cancel
from ggmdesk.network.estimate import Estimate


class Method(Choices):
    """A way to estimate networks along a path of falling penalties."""

    label: ClassVar[str]
    summary: ClassVar[str]
    penalty_label: ClassVar[str] = "Penalty λ"
    loss_label: ClassVar[str] = "Held-out misfit"
    # The loss has turned once it has stayed above its minimum for this many decades, ending this much higher.
    patience: ClassVar[float] = 0.17
    clear_rise: ClassVar[float] = 0.0
    # The first few edges may all come from outliers, so a rise proves nothing before this many for each gene.
    least_edges: ClassVar[float] = 0.5

    name: str = ""
    tuning: Literal["cv"] = "cv"
    folds: int = Field(5, ge=2, le=100, title="Folds", description="Parts the samples are split into for tuning.")
    shuffles: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Shuffles",
        description="How often cross-validation is repeated. Automatic: until the choice settles.",
    )

    @property
    @abstractmethod
    def fixed_penalty(self) -> float | None:
        """The penalty, if the user has set one."""

    @abstractmethod
    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        """Falling penalties to tune over, from an empty network down to the method's floor."""

    @abstractmethod
    def descend(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: Cancel
    ) -> Iterator[Estimate]:
        """Estimates at falling penalties, worked out as they are asked for."""

    def loss(self, estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
        return likelihood_loss(estimate, held_out, n_samples)

    def choose(self, mean_losses: np.ndarray) -> int:
        """The best penalty's place on the grid."""
        return int(np.argmin(mean_losses))


def geometric_grid(highest: float, floor: float, per_decade: int) -> np.ndarray:
    highest = max(highest, 2 * floor)
    return np.geomspace(highest, floor, int(np.ceil(np.log10(highest / floor) * per_decade)) + 1)


def penalty_floor(n_samples: int, n_genes: int) -> float:
    """With no more samples than genes the loss may never turn, and small penalties cost dearly."""
    return 0.01 if n_samples <= n_genes else 1e-4
