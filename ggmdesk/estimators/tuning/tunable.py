"""What the tuning rules need of a method, and their settings."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk.estimators.lazy_path import LazyPath
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.solvers.losses import likelihood_loss
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken
from ggmdesk.network.estimate import Estimate

# The first few edges may all come from outliers, so a rise in the loss proves nothing before this many for each gene.
LEAST_EDGES = 0.5


class TunableMethod(Method):
    """A method that solves one problem at each of a grid of penalties."""

    loss_label: ClassVar[str] = "Held-out misfit"
    # The loss has turned once it has stayed above its minimum for this many decades, ending this much higher.
    patience: ClassVar[float] = 0.17
    clear_rise: ClassVar[float] = 0.0
    steep_rise: ClassVar[float] = np.inf  # so high that two steps are proof enough
    least_edges: ClassVar[float] = LEAST_EDGES
    least_shuffles_to_settle: ClassVar[int] = 0  # with fewer, a jagged loss can look settled by chance

    tuning: Literal["cv", "1se", "ebic", "stars", "edges"] = Field("cv", title="Tuning")
    folds: int = Field(5, ge=2, le=100, title="Folds", description="Parts the samples are split into for tuning.")
    shuffles: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Shuffles",
        description="How often cross-validation is repeated. Automatic: until the choice settles.",
    )
    gamma: float = Field(0.5, ge=0, le=1, title="γ", description="Higher gives fewer edges. 0 is the plain BIC.")
    instability: float = Field(
        0.05, gt=0, lt=0.5, title="Instability", description="How much subsamples may disagree about the pairs."
    )
    n_edges: int | None = Field(None, ge=0, title="Edges", description="The number of edges to aim for.")

    @abstractmethod
    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        """Falling, log-spaced penalties to tune over, from an empty network down to the method's floor."""

    @abstractmethod
    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        """An estimate for each of the falling penalties, from a (p, p) correlation matrix that it must not change.

        Yield them one at a time: tuning stops asking once it has passed the best.
        """

    def loss(self, estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
        """How badly an estimate describes held-out samples. By default it needs the estimate's ``log_determinant``."""
        return likelihood_loss(estimate, held_out, n_samples)

    def lowest(self, mean_losses: np.ndarray) -> int:
        """The best penalty's index on the grid."""
        return int(np.argmin(mean_losses))

    def lazy_path(self, data: StandardisedData, grid: list[float], cancel: CancelToken) -> LazyPath:
        """The path of all the samples, of which nothing is solved until it is read."""
        return LazyPath(len(grid), self.solve_path(data.correlation, data.n_effective, grid, cancel))
