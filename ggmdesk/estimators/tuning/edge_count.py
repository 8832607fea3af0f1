"""The penalty that gives a wanted number of edges."""

from functools import partial

import numpy as np

from ggmdesk.estimators.method import TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.tunable import TunableMethod
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.problems import Notice

_STEPS_PAST = 3
_REFINEMENTS, _PIECES = 5, 6


def by_edge_count(
    method: TunableMethod, data: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    """The penalty that comes nearest to the method's ``n_edges``, which need not be on the grid."""
    [(penalty, count)] = jobs.map([partial(_search, method, data, grid)])
    penalties = sorted({*grid, penalty}, reverse=True)
    chosen = penalties.index(penalty)
    text = f"No penalty gives exactly {method.n_edges:,} edges. The nearest gives {count:,}."
    notices = (Notice("edge_count", text),) if count != method.n_edges else ()
    return TuningResult(
        penalties, chosen, "number of edges", min(len(penalties), chosen + 1 + _STEPS_PAST), None, notices
    )


def _search(method: TunableMethod, data: StandardisedData, grid: list[float], cancel: CancelToken) -> tuple[float, int]:
    """Go down until there are enough edges, and then through the last step again in smaller pieces."""
    wanted, counts = method.n_edges or 0, dict[float, int]()
    for _ in range(_REFINEMENTS + 1):
        above = grid[0]
        estimates = method.solve_path(data.correlation, data.n_effective, grid, cancel)
        for penalty, estimate in zip(grid, estimates, strict=True):
            counts[penalty] = len(estimate.edge_index)
            if counts[penalty] >= wanted:
                break
            above = penalty
        if counts[penalty] <= wanted or penalty == above:
            break
        grid = np.geomspace(above, penalty, _PIECES + 1).tolist()
    return min(counts.items(), key=lambda item: abs(item[1] - wanted))
