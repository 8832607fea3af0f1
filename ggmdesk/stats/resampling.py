"""Splitting and subsampling the samples."""

import numpy as np


def held_out_sets(n_samples: int, n_folds: int, n_shuffles: int, seed: int) -> list[np.ndarray]:
    """Return the test indices of repeated k-fold cross-validation: ``n_folds`` arrays for each shuffle in turn.

    Asking for more shuffles does not change the earlier ones.
    """
    return [
        fold
        for shuffle_seed in np.random.SeedSequence(seed).spawn(n_shuffles)
        for fold in np.array_split(np.random.default_rng(shuffle_seed).permutation(n_samples), n_folds)
    ]


def subsamples(n_samples: int, size: int, count: int, seed: int) -> list[np.ndarray]:
    """Draw ``count`` arrays of ``size`` indices without replacement, in pairs that overlap as little as they can."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(n_samples) for _ in range(-(-count // 2))]
    return [part for order in orders for part in (order[:size], order[-size:])][:count]


def settled_seed(seed: int | None) -> int:
    """Return ``seed``, or a fresh random one if it is None."""
    return int(np.random.default_rng().integers(2**32)) if seed is None else seed
