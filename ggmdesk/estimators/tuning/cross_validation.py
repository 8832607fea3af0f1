"""Repeated cross-validation, from sparse networks to dense ones, until the loss has turned."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ggmdesk.estimators.lazy_path import LazyPath
from ggmdesk.estimators.method import BY_CROSS_VALIDATION, EXPENSIVE_WORK, Criterion, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.tunable import LEAST_EDGES, TunableMethod
from ggmdesk.jobs import CancelToken, Job, JobGroup
from ggmdesk.kernels.rows import padded_copy
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.ranks import correlation_of
from ggmdesk.stats.resampling import held_out_sets

# A fold's loss is an average over its cells, so larger tables need fewer shuffles for the same noise.
_CELLS_FOR_ONE_SHUFFLE = 50_000
_PLANNED_SHUFFLES = 10
# Tables of up to 30 genes can afford this many shuffles to settle a close call; larger ones, fewer.
_MAX_SHUFFLES, _CHEAP_GENES = 160, 30
_SETTLED_STEPS = 0.45  # SD of the chosen place on the grid, over resampled shuffles
_HOPELESS_RISE = 0.25
_MAX_GENES_KEPT = 1000  # beyond that, keeping five solvers takes too much memory


def planned_shuffles(method: TunableMethod, n_samples: int, n_genes: int) -> int:
    """How often cross-validation is repeated at the least."""
    return method.shuffles or min(_PLANNED_SHUFFLES, -(-_CELLS_FOR_ONE_SHUFFLE // (n_samples * n_genes)))


def by_lowest_loss(
    method: TunableMethod, data: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    """The penalty whose networks best describe held-out samples."""
    whole = method.lazy_path(data, grid, jobs.pool.cancel)
    losses = _cross_validate(method, data, grid, whole, seed, jobs)
    finite = np.where(np.isfinite(losses), losses, np.nan)
    by_shuffle = finite.reshape(-1, method.folds, losses.shape[1])
    errors = np.sqrt(by_shuffle.var(axis=1, ddof=1).mean(axis=0) / method.folds)
    curve = Criterion(method.loss_label, finite.mean(axis=0), errors)
    return TuningResult(
        grid,
        method.lowest(losses.mean(axis=0)),
        BY_CROSS_VALIDATION,
        len(errors),
        curve,
        estimates=whole,
        n_shuffles=len(by_shuffle),
        cv_losses=losses,
    )


def by_one_standard_error(
    method: TunableMethod, data: StandardisedData, grid: list[float], seed: int, jobs: JobGroup
) -> TuningResult:
    """The sparsest network within one standard error of the best (Hastie, Tibshirani and Friedman 2009, 7.10)."""
    best = by_lowest_loss(method, data, grid, seed, jobs)
    assert best.criterion is not None
    assert best.criterion.errors is not None
    means, errors = best.criterion.values, best.criterion.errors
    lowest = np.nan_to_num(means, nan=np.inf).argmin()
    sparsest = int(np.argmax(means <= means[lowest] + errors[lowest]))
    return replace(best, chosen=min(sparsest, best.chosen), chosen_by="one standard error")


def _cross_validate(
    method: TunableMethod, data: StandardisedData, grid: list[float], whole: LazyPath, seed: int, jobs: JobGroup
) -> np.ndarray:
    """Held-out losses, folds × penalties, for as much of the grid as it takes to pass the minimum."""
    n_samples, n_genes = data.values.shape
    planned = planned_shuffles(method, n_samples, n_genes)
    most = method.shuffles or _MAX_SHUFFLES * min(1, _CHEAP_GENES / n_genes) ** 2
    patience = int(np.ceil(method.patience / np.log10(grid[0] / grid[1])))
    folds: list[_Fold] = []
    # The first shuffle's folds each find their own turn. That tells the others how far to go, which keeps
    # them off the dense, slow end of the path.
    n_shuffles, depth = 1, 0

    def follow(_: CancelToken) -> None:
        """The path of all the samples will be needed next, and fills a worker that five folds leave idle."""
        whole.first(depth or min((len(fold.trace) for fold in folds if len(fold.trace)), default=0))

    while True:
        resumable = not folds and n_genes <= _MAX_GENES_KEPT
        for held_out in held_out_sets(n_samples, method.folds, n_shuffles, seed, data.sets)[len(folds) :]:
            folds.append(_Fold(method, data, held_out, resumable))
        short = [fold for fold in folds if len(fold.trace) < (depth or 1)]
        advancing: list[Job] = [partial(fold.advance, grid, depth, patience) for fold in short]
        jobs.map([*advancing, follow] if jobs.pool.size > 1 else advancing)
        depth = min(len(fold.trace) for fold in folds)
        shared = np.array([fold.trace[:depth] for fold in folds])
        losses = shared[:, :, 0]
        if any(map(_has_levelled_off, shared)):
            grid = grid[:depth]
        if depth < len(grid) and not _has_turned(method, shared.mean(axis=0), n_genes, patience):
            depth = min(len(grid), depth + (1 if all(fold.resumable for fold in folds) else patience))
        elif n_shuffles < planned:
            is_steep = losses[:, -1].mean() - losses.mean(axis=0).min() > method.steep_rise
            n_shuffles, depth = planned, min(len(grid), depth + (not is_steep))
        elif 2 * n_shuffles <= most and not _has_settled(method, losses):
            n_shuffles *= 2
        else:
            return losses


def _has_settled(method: TunableMethod, losses: np.ndarray) -> bool:
    """Whether other shuffles would choose much the same penalty."""
    by_shuffle = losses.reshape(-1, method.folds, losses.shape[1]).mean(axis=1)
    if len(by_shuffle) < method.least_shuffles_to_settle:
        return False
    draws = np.random.default_rng(0).integers(len(by_shuffle), size=(50, len(by_shuffle)))
    return bool(np.std([method.lowest(mean) for mean in by_shuffle[draws].mean(axis=1)]) < _SETTLED_STEPS)


@dataclass
class _Fold:
    """One fold's trace: the loss, the edge count and the work at each penalty so far."""

    method: TunableMethod
    data: StandardisedData
    held_out: np.ndarray
    resumable: bool  # whether its solver is kept, so that going further need not start again
    trace: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    _steps: Iterator[tuple[float, int, float]] | None = None

    def advance(self, penalties: list[float], depth: int, patience: int, cancel: CancelToken) -> None:
        """Go on to ``depth`` penalties or, if that is 0, until this fold's own loss has turned."""
        rows = self.trace.tolist() if self._steps else []
        steps = self._steps or self._score(penalties if self.resumable else penalties[: depth or None], cancel)
        self._steps = steps if self.resumable else None
        for row in steps:
            rows.append(row)
            if len(rows) == depth or (not depth and self._may_stop(np.array(rows), patience)):
                break
        self.trace = np.array(rows)

    def _may_stop(self, trace: np.ndarray, patience: int) -> bool:
        # A fold that would have to start again goes one step further, to make that rare.
        spare = not self.resumable
        return _has_turned(self.method, trace, self.data.n_genes, patience + spare) or _has_levelled_off(trace)

    def _score(self, penalties: list[float], cancel: CancelToken) -> Iterator[tuple[float, int, float]]:
        values = self.data.values
        training = np.delete(np.arange(len(values)), self.held_out)
        standardised = standardise(values, like=values[training])
        testing = padded_copy(standardised[self.held_out].T)
        method, n_held_out = self.method, len(self.held_out)
        correlation = correlation_of(standardised[training], self.data.kind, cancel)
        estimates = method.solve_path(correlation, self.data.n_effective, penalties, cancel)
        return ((method.loss(e, testing, n_held_out), len(e.edge_index), e.work) for e in estimates)


def _has_turned(method: TunableMethod, trace: np.ndarray, n_genes: int, patience: int) -> bool:
    losses, edges, _ = trace.T
    best = int(np.argmin(losses))
    rise = losses[-1] - losses[best]
    is_early = edges[-1] < n_genes * (LEAST_EDGES if rise > _HOPELESS_RISE else method.least_edges)
    patience = 2 if rise > method.steep_rise else patience
    return bool(not is_early and len(losses) - 1 - best >= patience and rise > method.clear_rise)


def _has_levelled_off(trace: np.ndarray) -> bool:
    """Whether the loss has levelled off where steps are expensive.

    With far more genes than samples, the step after the minimum can cost a thousand times the one before it,
    so there one level step is enough.
    """
    losses, _, work = trace.T
    if len(trace) < 4 or work[-1] < EXPENSIVE_WORK:
        return False
    n_steps = 1 if work[-1] > 3 * work[-2] else 3
    best_before = losses[:-n_steps].min()
    return bool(best_before - losses[-n_steps:].min() < 0.05 * (losses[0] - best_before))
