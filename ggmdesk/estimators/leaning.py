"""Penalised methods that lower their penalty on known pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field, PrivateAttr

from ggmdesk.estimators.method import TuningResult
from ggmdesk.estimators.penalised import PenalisedMethod
from ggmdesk.estimators.solvers.weighted import glasso_path
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.cross_validation import by_lowest_loss
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate

_SHARES = (1.0, 0.7, 0.5, 0.3, 0.15)


class LeaningMethod(PenalisedMethod):
    """Its `solve_path` multiplies the penalty by `weights`, if there are any."""

    leans = True

    prior_share: float | None = Field(
        None,
        gt=0,
        le=1,
        title="On known pairs",
        description="With a list of known pairs, the share of the penalty that they bear. Automatic: by tuning.",
    )
    _weights: np.ndarray | None = PrivateAttr(None)

    @property
    def weights(self) -> np.ndarray | None:
        """The (p, p) factors on the penalty, in a copy that is about to be fitted with known pairs."""
        return self._weights

    def _weighted(self, data: StandardisedData, share: float | None) -> Self:
        copy, scores = self.model_copy(), data.known_matrix()
        copy._weights = None if scores is None or share in (None, 1) else share ** (scores / scores.max())
        return copy

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        if data.known_matrix() is None:
            return super().choose(data, seed, jobs)
        share = self.prior_share or self._best_share(data.independent(), seed, jobs)
        tuned = PenalisedMethod.choose(self._weighted(data, share), data, seed, jobs)
        estimates = tuned.estimates or self.but(prior_share=share).estimates(
            data, tuned.penalties, seed, jobs.pool.cancel
        )
        return replace(tuned, estimates=estimates, learnt_settings={**tuned.learnt_settings, "prior_share": share})

    def _best_share(self, data: StandardisedData, seed: int, jobs: JobGroup) -> float:
        """By cross-validation, going down for as long as that helps."""
        method = self.but(shuffles=1, folds=min(self.folds, len(data.values)))
        best, lowest, grid = 1.0, np.inf, self.grid(data.correlation, data.n_effective).tolist()
        for share in _SHARES:
            curve = by_lowest_loss(method._weighted(data, share), data, grid, seed, jobs).criterion
            if curve is None or not (loss := np.fmin.reduce(curve.values)) < lowest:
                break
            best, lowest = share, loss
        return best

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        return self._weighted(data, self.prior_share).solve_path(data.correlation, data.n_effective, penalties, cancel)

    def warm_up(self, data: StandardisedData, cancel: CancelToken) -> None:
        super().warm_up(data, cancel)
        next(glasso_path(data.correlation, np.ones_like(data.correlation), [0.5], cancel))
