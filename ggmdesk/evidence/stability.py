"""How often a method finds each of its edges again in half of the samples."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup, Pool
from ggmdesk.network.network import pair_numbers
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Notice, Refusal
from ggmdesk.stats.correlation import varies
from ggmdesk.stats.resampling import subsamples


@dataclass(frozen=True, eq=False)
class Stability:
    """The share of subsamples in which each edge is found again (Meinshausen and Bühlmann 2010)."""

    frequencies: tuple[np.ndarray, ...]  # for each step of the fit's path, on its edges
    notices: tuple[Notice, ...]


def beyond_chance(frequencies: np.ndarray, density: float) -> np.ndarray:
    """0 for an edge found again as often as one of a random network of that density would be, and 1 for always."""
    return (frequencies - density) / max(1 - density, 1e-9) if density < 1 else np.zeros_like(frequencies)


def selection_frequencies(fit: Fit, dataset: Dataset, count: int, seed: int, jobs: JobGroup) -> Stability:
    """Each subsample is fitted at the path's own penalties, without tuning again."""
    data = StandardisedData.of(dataset, fit.method.input_kind, jobs.pool.cancel).independent()
    n = len(data.values)
    parts = subsamples(n, max(n // 2, min(n - 2, 8)), count, seed, data.sets)
    found, n_failed = [np.zeros(network.n_edges) for network in fit.path], 0
    for _, again in jobs.as_finished([partial(_found_again, fit, data, *job) for job in enumerate(parts, seed)]):
        n_failed += again is None
        for counts, flags in zip(found, again or (), strict=False):
            counts += flags
    notices = []
    if n_constant := sum(not varies(data.values[rows]).all() for rows in parts):
        text = f"In {n_constant} of {count} subsamples some gene did not vary, so its edges were not found there."
        notices.append(Notice("constant_subsamples", text))
    if n_failed:
        text = f"{n_failed} of {count} subsamples were too small or singular for these settings, and were left out."
        notices.append(Notice("failed_subsamples", text))
    return Stability(tuple(counts / (count - n_failed or np.nan) for counts in found), tuple(notices))


def seconds_for_one(fit: Fit, dataset: Dataset, cancel: CancelToken) -> float:
    """How long a subsample takes, found by fitting one."""
    start = time.perf_counter()
    with Pool(1, cancel) as pool:
        selection_frequencies(fit, dataset, 1, 0, pool.job_group())
    return time.perf_counter() - start


def _found_again(
    fit: Fit, data: StandardisedData, seed: int, rows: np.ndarray, cancel: CancelToken
) -> list[np.ndarray] | None:
    try:
        method = fit.method.but(**fit.tuning.learnt_settings).for_subsamples()
        estimates = method.estimates(data.part(rows, cancel), fit.penalties.tolist(), seed, cancel)
        return [
            np.isin(network.pairs, pair_numbers(data.columns[estimate.edge_index], len(data.genes)), assume_unique=True)
            for network, estimate in zip(fit.path, estimates, strict=True)
        ]
    except Refusal:
        return None
