"""The extended Bayesian information criterion (Foygel and Drton 2010)."""

from functools import partial

import numpy as np

from ggmdesk.estimators.lazy_path import LazyPath
from ggmdesk.estimators.method import Criterion, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.tunable import TunableMethod
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Notice, counted
from ggmdesk.stats.refit import refit_on_edges

_NEAR_TIE = 2.0  # less than this is no evidence to speak of
_LEAST_STEPS_PAST = 4
_MAX_AHEAD = 3  # steps past the end are wasted, and each costs more than the last


def by_ebic(
    method: TunableMethod, data: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    """The penalty whose edges, refitted, have the lowest −2 log-likelihood + edges · (log n + 4γ log p)."""
    whole = method.lazy_path(data, grid, jobs.pool.cancel)
    scores, edges = _scores(method, data, whole, jobs)
    best = int(np.argmin(scores))
    rivals = edges[(scores < scores[best] + _NEAR_TIE) & (np.abs(edges - edges[best]) > max(2, edges[best] / 5))]
    notices = [
        Notice("near_tie", f"A network of {counted(count, 'edge')} has almost the same EBIC. Look at both.")
        for count in rivals[:1]
    ]
    return TuningResult(
        grid, best, "EBIC", len(scores), Criterion("EBIC above lowest", scores - scores[best]), (*notices,), whole
    )


def _scores(method: TunableMethod, data: StandardisedData, whole: LazyPath, jobs: JobGroup) -> tuple[np.ndarray, ...]:
    p = data.n_genes
    price = np.log(data.n_effective) + 4 * method.gamma * np.log(p)
    scores, edges, misfits = list[float](), list[int](), list[float]()

    def solve_ahead(_: CancelToken) -> list[Estimate]:
        return whole.first(len(misfits) + min(jobs.pool.size, _MAX_AHEAD))

    for step in range(whole.length):
        if step == len(misfits):
            [solved] = jobs.map([solve_ahead])
            misfits += jobs.map([partial(_misfit, data, estimate.edge_index) for estimate in solved[step:]])
        edges.append(len(whole.solved[step].edge_index))
        scores.append(misfits[step] + price * edges[step])
        # The same edges in another order would differ in the last digit.
        best = int(np.argmin(np.round(scores, 6)))
        if edges[step] > max(2 * edges[best], method.least_edges * p) and len(scores) - best > _LEAST_STEPS_PAST:
            break
    return np.round(scores, 6), np.array(edges)


def _misfit(data: StandardisedData, edge_index: np.ndarray, cancel: CancelToken) -> float:
    """The edges are refitted without a penalty, so that shrinkage does not count against them."""
    precision = refit_on_edges(data.correlation, edge_index, data.n_effective, cancel)
    return data.n_effective * (np.vdot(data.correlation, precision) - np.linalg.slogdet(precision)[1])
