"""Methods that solve a problem at each of a grid of penalties, one of which a tuning rule then picks."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ggmdesk.estimators.lazy_path import LazyPath
from ggmdesk.estimators.method import Method, TuningResult
from ggmdesk.estimators.solvers.losses import likelihood_loss
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning import RULES, tune
from ggmdesk.estimators.tuning.cross_validation import LEAST_EDGES, planned_shuffles
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.kernels.rows import padded_copy
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import is_collinear, largest_correlation


class PenalisedMethod(Method):
    options: ClassVar = Method.options | {"tuning": {name: rule.option for name, rule in RULES.items()}}
    loss_label: ClassVar[str] = "Held-out misfit"
    # The loss has turned once it has stayed above its minimum for this many decades, ending this much higher.
    patience: ClassVar[float] = 0.17
    clear_rise: ClassVar[float] = 0.0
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

    @model_validator(mode="before")
    @classmethod
    def _edges_imply_their_rule(cls, given: Any) -> Any:
        is_implied = isinstance(given, dict) and given.get("n_edges") is not None and given.get("tuning", "cv") == "cv"
        return given | {"tuning": "edges"} if is_implied else given

    @model_validator(mode="after")
    def _edges_go_with_their_rule(self) -> Self:
        if self.tuning == "edges" and self.n_edges is None:
            raise Refusal(f"{self.label} needs the number of edges to aim for. Set Edges (n_edges).")
        if self.tuning != "edges" and self.n_edges is not None:
            raise Refusal(f"{self.label} cannot be tuned by both {self.tuning} and n_edges. Keep one.")
        return self

    @abstractmethod
    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        """Falling penalties to tune over, from an empty network down to the method's floor."""

    @abstractmethod
    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        """Estimates at falling penalties, worked out as they are asked for."""

    def loss(self, estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
        return likelihood_loss(estimate, held_out, n_samples)

    def warm_up(self, sample: StandardisedData, cancel: CancelToken) -> None:
        [estimate] = self.solve_path(sample.correlation, sample.n_effective, [0.01], cancel)
        self.loss(estimate, padded_copy(sample.correlation), 2)

    def lowest(self, mean_losses: np.ndarray) -> int:
        """The best penalty's place on the grid."""
        return int(np.argmin(mean_losses))

    def applies(self, setting: str) -> bool:
        return setting in RULES[self.tuning].settings or all(setting not in rule.settings for rule in RULES.values())

    def check_size(self, n_samples: int, n_genes: int) -> None:
        if self.fixed_penalty is None and self.applies("folds") and self.folds > n_samples:
            raise Refusal(
                f"{n_samples} samples cannot be split into {self.label}'s {self.folds} folds. Use fewer folds."
            )

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        is_validated = self.fixed_penalty is None and self.applies("folds")
        return is_validated * self.folds * planned_shuffles(self, n_samples, n_genes)

    def choose(self, sample: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        if self.fixed_penalty is not None:
            return TuningResult([self.fixed_penalty], 0, "hand")
        return tune(self, sample.independent(), seed, jobs)

    def estimates(
        self, sample: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken, findings: Any = None
    ) -> Iterator[Estimate]:
        begun = sample.descents.pop(self, None)
        if begun and list(penalties) == begun.grid[: len(penalties)]:
            return islice(begun, len(penalties))
        return self.solve_path(sample.correlation, sample.n_effective, penalties, cancel)

    def descent(self, sample: StandardisedData, grid: list[float], cancel: CancelToken) -> LazyPath:
        """The path of all the samples, for a tuning rule. `estimates` goes on from where that leaves it."""
        sample.descents[self] = LazyPath(grid, self.solve_path(sample.correlation, sample.n_effective, grid, cancel))
        return sample.descents[self]


def geometric_grid(highest: float, floor: float, per_decade: int) -> np.ndarray:
    highest = max(highest, 2 * floor)
    return np.geomspace(highest, floor, int(np.ceil(np.log10(highest / floor) * per_decade)) + 1)


def penalty_floor(n_samples: int, n_genes: int) -> float:
    """With no more samples than genes the loss may never turn, and small penalties cost dearly."""
    return 0.01 if n_samples <= n_genes else 1e-4


def lasso_grid(correlation: np.ndarray, n_samples: int) -> np.ndarray:
    # Collinear genes have the same effect as too few samples.
    p = len(correlation)
    floor = penalty_floor(p if n_samples > p and is_collinear(correlation, 1e-3) else n_samples, p)
    return geometric_grid(largest_correlation(correlation), floor, 16)
