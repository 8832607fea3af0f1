"""The extended Bayesian information criterion (Foygel and Drton 2010)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ggmdesk.estimators.method import Criterion, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Notice, counted
from ggmdesk.stats.refit import refit_on_edges

if TYPE_CHECKING:
    from ggmdesk.estimators.penalised import PenalisedMethod

_NEAR_TIE = 2.0  # less than this is no evidence to speak of
_LEAST_STEPS_PAST = 4
_MOST_AHEAD = 3  # steps past the end are wasted, and each is dearer than the last


def by_ebic(
    method: PenalisedMethod, sample: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    scores, edges = _scores(method, sample, grid, jobs)
    best = int(np.argmin(scores))
    rivals = edges[(scores < scores[best] + _NEAR_TIE) & (np.abs(edges - edges[best]) > max(2, edges[best] / 5))]
    notices = [
        Notice("near_tie", f"A network of {counted(count, 'edge')} has almost the same EBIC. Look at both.")
        for count in rivals[:1]
    ]
    return TuningResult(
        grid, best, "EBIC", len(scores), Criterion("EBIC above lowest", scores - scores[best]), (*notices,)
    )


def _scores(
    method: PenalisedMethod, sample: StandardisedData, grid: list[float], jobs: JobGroup
) -> tuple[np.ndarray, ...]:
    p, whole = sample.n_genes, method.descent(sample, grid, jobs.pool.cancel)
    price = np.log(sample.n_effective) + 4 * method.gamma * np.log(p)
    scores, edges, misfits = list[float](), list[int](), list[float]()

    def solve_ahead(_: CancelToken) -> list[Estimate]:
        return whole.reach(len(misfits) + min(jobs.pool.size, _MOST_AHEAD))

    for step in range(len(grid)):
        if step == len(misfits):
            [solved] = jobs.map([solve_ahead])
            misfits += jobs.map([partial(_misfit, sample, estimate.edge_index) for estimate in solved[step:]])
        edges.append(len(whole.solved[step].edge_index))
        scores.append(misfits[step] + price * edges[step])
        # The same edges in another order would differ in the last digit.
        best = int(np.argmin(np.round(scores, 6)))
        if edges[step] > max(2 * edges[best], method.least_edges * p) and len(scores) - best > _LEAST_STEPS_PAST:
            break
    return np.round(scores, 6), np.array(edges)


def _misfit(sample: StandardisedData, edge_index: np.ndarray, cancel: CancelToken) -> float:
    """The edges are refitted without a penalty, so that shrinkage does not count against them."""
    precision = refit_on_edges(sample.correlation, edge_index, sample.n_effective, cancel)
    return sample.n_effective * (np.vdot(sample.correlation, precision) - np.linalg.slogdet(precision)[1])
