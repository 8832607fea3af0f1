"""Methods that solve a problem at each of a grid of penalties, one of which a tuning rule then picks."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from ggmdesk.estimators.method import BY_HAND, Method, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.cross_validation import planned_shuffles
from ggmdesk.estimators.tuning.rules import RULES, tune
from ggmdesk.estimators.tuning.tunable import TunableMethod
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.kernels.rows import padded_copy
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import is_collinear, largest_correlation


class PenalisedMethod(TunableMethod):
    """The base of such methods. A subclass gives `grid` and `solve_path`, and gets every tuning rule."""

    options: ClassVar = Method.options | {"tuning": {name: rule.option for name, rule in RULES.items()}}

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

    def warm_up(self, data: StandardisedData, cancel: CancelToken) -> None:
        [estimate] = self.solve_path(data.correlation, data.n_effective, [0.01], cancel)
        self.loss(estimate, padded_copy(data.correlation), 2)

    def applies(self, setting: str) -> bool:
        return setting in RULES[self.tuning].settings or all(setting not in rule.settings for rule in RULES.values())

    def check_size(self, n_samples: int, n_genes: int) -> None:
        if self.fixed_penalty is None and self.applies("folds") and self.folds > n_samples:
            raise Refusal(
                f"{n_samples} samples cannot be split into {self.label}'s {self.folds} folds. Use fewer folds."
            )

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        is_validated = self.fixed_penalty is None and self.applies("folds")
        return self.folds * planned_shuffles(self, n_samples, n_genes) if is_validated else 0

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        if self.fixed_penalty is not None:
            return TuningResult([self.fixed_penalty], 0, BY_HAND)
        return tune(self, data.independent(), seed, jobs)

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        return self.solve_path(data.correlation, data.n_effective, penalties, cancel)


def geometric_grid(highest: float, floor: float, per_decade: int) -> np.ndarray:
    """Log-spaced penalties that fall from ``highest`` to ``floor``."""
    highest = max(highest, 2 * floor)
    return np.geomspace(highest, floor, int(np.ceil(np.log10(highest / floor) * per_decade)) + 1)


def penalty_floor(n_samples: int, n_genes: int) -> float:
    """The lowest penalty to try. With no more samples than genes the loss may never turn, and small ones are slow."""
    return 0.01 if n_samples <= n_genes else 1e-4


def lasso_grid(correlation: np.ndarray, n_samples: int) -> np.ndarray:
    """Sixteen penalties to a decade, from the largest correlation down."""
    # Collinear genes have the same effect as too few samples.
    p = len(correlation)
    floor = penalty_floor(p if n_samples > p and is_collinear(correlation, 1e-3) else n_samples, p)
    return geometric_grid(largest_correlation(correlation), floor, 16)
