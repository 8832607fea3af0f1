"""A network that could have given the user's samples, with the weak edges that those could not show."""

from collections.abc import Callable

import numpy as np

from ggmdesk.simulation.models import GraphModel

# In standard errors. An edge of this strength is seen about half of the time.
_SEEN_FROM = 3.0
_BAND = 1.6
_WEAKEST = 0.035
_LEAST_EIGENVALUE = 0.08
_MAX_DENSITY = 0.25


def plausible_model(
    fitted: GraphModel, chances: Callable[[np.ndarray], np.ndarray], n_samples: int, seed: int
) -> GraphModel:
    """Keep each fitted edge with the probability that ``chances`` gives it, and add the weak ones that went unseen.

    Real strengths fall off smoothly, so each halving of strength below what can be seen is given as many edges as the
    weakest that can. The added edges join random pairs.
    """
    rng, p, seen_from = np.random.default_rng(seed), len(fitted.genes), _SEEN_FROM / np.sqrt(n_samples)
    edge_index, found = np.array([edge[:2] for edge in fitted.edges]), np.array([edge[2] for edge in fitted.edges])
    probabilities, is_free = chances(edge_index), np.triu(np.ones((p, p), bool), 1)
    is_free[*edge_index.T] = False
    sizes, is_kept = np.abs(found), rng.random(len(found)) < probabilities
    # Of the edges that were only just seen, most owe part of their strength to luck.
    strengths = np.sign(found) * (sizes - seen_from / _SEEN_FROM * np.exp(1 - (sizes / seen_from) ** 2) / 2).clip(
        _WEAKEST
    )
    n_near = probabilities[sizes < _BAND * seen_from].sum()
    n_unseen = round(max(n_near, p / 10 * (seen_from > 0.3)) / np.log(_BAND) * max(np.log(seen_from / _WEAKEST), 0))
    free = np.argwhere(is_free)
    added = rng.permutation(free)[: min(n_unseen, int(_MAX_DENSITY * len(free)))]
    weak = rng.choice([-1, 1], len(added)) * np.exp(
        rng.uniform(np.log(_WEAKEST), np.log(max(seen_from, _WEAKEST)), len(added))
    )
    ends = np.concatenate([edge_index[is_kept], added])
    partial, matrix = np.r_[strengths[is_kept], weak], np.zeros((p, p))
    matrix[*ends.T] = partial
    partial *= min(1, (1 - _LEAST_EIGENVALUE) / max(np.linalg.eigvalsh(matrix + matrix.T)[-1], 1e-9))
    edges = sorted((i, j, round(value, 10)) for (i, j), value in zip(ends.tolist(), partial.tolist(), strict=True))
    return fitted.but(edges=edges)
