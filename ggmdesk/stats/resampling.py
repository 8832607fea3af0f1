"""Splitting samples for cross-validation."""

import numpy as np


def held_out_sets(n_samples: int, n_folds: int, n_shuffles: int, seed: int) -> list[np.ndarray]:
    """The samples that each fold holds out, shuffle after shuffle. More shuffles leave earlier ones alone."""
    return [
        fold
        for shuffle_seed in np.random.SeedSequence(seed).spawn(n_shuffles)
        for fold in np.array_split(np.random.default_rng(shuffle_seed).permutation(n_samples), n_folds)
    ]
