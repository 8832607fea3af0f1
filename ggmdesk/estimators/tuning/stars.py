"""StARS, the stability approach to choosing a penalty (Liu, Roeder and Wasserman 2010)."""

from functools import partial

import numpy as np

from ggmdesk.estimators.method import Criterion, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.tunable import TunableMethod
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.network import pair_numbers
from ggmdesk.stats.resampling import subsamples

_SUBSAMPLES = 20


def by_stability(
    method: TunableMethod, data: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    """The densest network on whose pairs subsamples disagree no more than the method's ``instability``."""
    n, p = data.values.shape
    parts = subsamples(n, int(min(10 * np.sqrt(n), 0.8 * n)), _SUBSAMPLES, seed, data.sets)
    # One subsample finds how far down a network gets dense enough to be unstable, to keep the rest from going further.
    least_pairs = method.instability * p * (p - 1) / 2
    [pilot] = jobs.map([partial(_edge_sets, method, data, parts[0], grid, least_pairs)])
    depth = len(pilot) + 1
    while True:
        paths = jobs.map([partial(_edge_sets, method, data, rows, grid[:depth], np.inf) for rows in parts])
        shares = [
            np.unique(np.concatenate(step), return_counts=True)[1] / len(parts) for step in zip(*paths, strict=True)
        ]
        instability = np.array([(2 * share * (1 - share)).sum() for share in shares]) / (p * (p - 1) / 2)
        n_stable = int((np.maximum.accumulate(instability) <= method.instability).sum())
        if n_stable < len(instability) or depth >= len(grid):
            return TuningResult(
                grid, max(n_stable - 1, 0), "StARS", len(instability), Criterion("Instability", instability)
            )
        depth += max(3, depth // 3)


def _edge_sets(
    method: TunableMethod,
    data: StandardisedData,
    rows: np.ndarray,
    penalties: list[float],
    enough: float,
    cancel: CancelToken,
) -> list[np.ndarray]:
    part, found = data.part(rows, cancel), []
    for estimate in method.solve_path(part.correlation, part.n_effective, penalties, cancel):
        found.append(pair_numbers(estimate.edge_index, part.n_genes))
        if len(estimate.edge_index) >= enough:
            break
    return found
