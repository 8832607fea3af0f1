"""Repeated cross-validation, from sparse networks to dense ones, until the loss has turned."""

from functools import partial

import numpy as np

from ggmdesk.estimators.method import Method
from ggmdesk.jobs import Cancel, Stream
from ggmdesk.kernels.rows import padded_copy
from ggmdesk.stats.correlation import correlate, standardise
from ggmdesk.stats.resampling import held_out_sets

# A fold's loss is an average over its cells, so larger tables need fewer shuffles for the same noise.
_CELLS_FOR_ONE_SHUFFLE = 50_000
_USUAL_SHUFFLES = 10
# Tables of up to 30 genes can afford this many shuffles to settle a close call; larger ones, fewer.
_MOST_SHUFFLES, _CHEAP_GENES = 160, 30
_SETTLED_STEPS = 0.45  # SD of the chosen place on the grid, over resampled shuffles
_DEAR_WORK = 1e9


def planned_shuffles(method: Method, n_samples: int, n_genes: int) -> int:
    return method.shuffles or min(_USUAL_SHUFFLES, -(-_CELLS_FOR_ONE_SHUFFLE // (n_samples * n_genes)))


def cross_validate(
    method: Method, values: np.ndarray, n_effective: int, grid: np.ndarray, seed: int | None, stream: Stream
) -> np.ndarray:
    """Held-out losses, folds × penalties, for as much of the grid as it takes to pass the minimum."""
    n_samples, n_genes = values.shape
    seed = int(np.random.default_rng().integers(2**32)) if seed is None else seed
    planned = planned_shuffles(method, n_samples, n_genes)
    most = method.shuffles or _MOST_SHUFFLES * min(1, _CHEAP_GENES / n_genes) ** 2
    traces: dict[int, np.ndarray] = {}
    # The first shuffle's folds each find their own turn. That tells the others how far to go, which keeps
    # them off the dense, slow end of the path.
    n_shuffles, depth = 1, 0
    while True:
        folds = held_out_sets(n_samples, method.folds, n_shuffles, seed)
        short = [k for k in range(len(folds)) if k not in traces or len(traces[k]) < depth]
        score = partial(_score_fold, method, values, n_effective, grid[: depth or None].tolist(), not depth)
        traces.update(zip(short, stream.map([partial(score, folds[k]) for k in short]), strict=True))
        depth = min(len(trace) for trace in traces.values())
        shared = np.array([traces[k][:depth] for k in range(len(folds))])
        losses = shared[:, :, 0]
        if any(map(_is_past_its_worth, shared)):
            grid = grid[:depth]
        if depth < len(grid) and not _has_turned(method, shared.mean(axis=0), n_genes):
            depth = min(len(grid), depth + method.patience)
        elif n_shuffles < planned:
            n_shuffles, depth = planned, min(len(grid), depth + 1)
        elif 2 * n_shuffles <= most and not _has_settled(method, losses):
            n_shuffles *= 2
        else:
            return losses


def _has_settled(method: Method, losses: np.ndarray) -> bool:
    """Whether other shuffles would choose much the same penalty."""
    by_shuffle = losses.reshape(-1, method.folds, losses.shape[1]).mean(axis=1)
    draws = np.random.default_rng(0).integers(len(by_shuffle), size=(50, len(by_shuffle)))
    return bool(np.std([method.choose(mean) for mean in by_shuffle[draws].mean(axis=1)]) < _SETTLED_STEPS)


def _score_fold(
    method: Method,
    values: np.ndarray,
    n_effective: int,
    penalties: list[float],
    stop_at_turn: bool,
    held_out: np.ndarray,
    cancel: Cancel,
) -> np.ndarray:
    """The loss, the edge count and the work at each penalty."""
    training = np.delete(values, held_out, axis=0)
    testing = padded_copy(standardise(values[held_out], like=training).T)
    estimates = method.descend(correlate(standardise(training)), n_effective, penalties, cancel)
    trace = np.empty((len(penalties), 3))
    for step, estimate in enumerate(estimates):
        trace[step] = method.loss(estimate, testing, len(held_out)), len(estimate.ends), estimate.work
        so_far = trace[: step + 1]
        if stop_at_turn and (_has_turned(method, so_far, values.shape[1], spare=1) or _is_past_its_worth(so_far)):
            return so_far
    return trace


def _has_turned(method: Method, trace: np.ndarray, n_genes: int, spare: int = 0) -> bool:
    losses, edges, _ = trace.T
    # The first few edges may all come from outliers, so a rise among them proves nothing.
    if edges[-1] < n_genes / 2:
        return False
    best = int(np.argmin(losses))
    return len(losses) - 1 - best >= method.patience + spare and losses[-1] > losses[best] + method.clear_rise


def _is_past_its_worth(trace: np.ndarray) -> bool:
    """Whether the loss has levelled off just as the cost explodes.

    With far more genes than samples, the step after the minimum can cost a thousand times the one before it.
    """
    losses, _, work = trace.T
    if len(trace) < 3 or work[-1] < max(_DEAR_WORK, 3 * work[-2]):
        return False
    best_before = losses[:-1].min()
    return bool(best_before - losses[-1] < 0.05 * (losses[0] - best_before))
