"""Splitting and subsampling the samples. Those with one code in ``sets`` are one subject's, and stay together."""

import numpy as np

_MIN_SETS = 8  # with fewer, a part would be one or two subjects, so the decorrelated rows are drawn one by one


def held_out_sets(
    n_samples: int, n_folds: int, n_shuffles: int, seed: int, sets: np.ndarray | None = None
) -> list[np.ndarray]:
    """Return the test indices of repeated k-fold cross-validation: ``n_folds`` arrays for each shuffle in turn.

    Asking for more shuffles does not change the earlier ones.
    """
    units = _units(n_samples, sets, n_folds)
    return [
        np.concatenate([units[k] for k in fold])
        for shuffle_seed in np.random.SeedSequence(seed).spawn(n_shuffles)
        for fold in np.array_split(np.random.default_rng(shuffle_seed).permutation(len(units)), n_folds)
    ]


def subsamples(n_samples: int, size: int, count: int, seed: int, sets: np.ndarray | None = None) -> list[np.ndarray]:
    """Draw ``count`` arrays of about ``size`` indices without replacement, in pairs that overlap the least."""
    rng, units = np.random.default_rng(seed), _units(n_samples, sets)
    n_units = round(size * len(units) / n_samples)
    orders = [rng.permutation(len(units)) for _ in range(-(-count // 2))]
    parts = [part for order in orders for part in (order[:n_units], order[-n_units:])]
    return [np.concatenate([units[k] for k in part]) for part in parts[:count]]


def _units(n_samples: int, sets: np.ndarray | None, least: int = 0) -> list[np.ndarray]:
    """The rows that are drawn together."""
    if sets is None or len(np.unique(sets)) < max(least, _MIN_SETS):
        return list(np.arange(n_samples)[:, None])
    # In the order of their first rows, so that the numbering of the sets changes nothing.
    return [np.flatnonzero(sets == code) for code in dict.fromkeys(sets.tolist())]


def settled_seed(seed: int | None) -> int:
    """Return ``seed``, or a fresh random one if it is None."""
    return int(np.random.default_rng().integers(2**32)) if seed is None else seed
