"""The textbook spike-and-slab prior, on our sampler, as the baseline that the learnt prior has to beat.

An entry is 0, or with probability π is N(0, v). π ~ Beta(p/10, p²/20), and v is scaled inverse χ²(20, 0.1).
"""

import numpy as np
from scipy.special import logit

from ggmdesk.estimators.solvers.bayes.chains import ExactChain
from ggmdesk.estimators.solvers.bayes.slab import PROBABILITY, Prior
from ggmdesk.jobs import CancelToken
from ggmdesk.network.pairs import upper_triangle

BURN_IN, KEPT = 200, 600


def probabilities(values: np.ndarray, seed: int) -> np.ndarray:
    """The upper triangle, from two chains."""
    n, p = values.shape
    found = []
    for child in np.random.SeedSequence(seed).spawn(2):
        chain, rng = ExactChain(np.corrcoef(values.T), n - 1, child), np.random.default_rng(child.spawn(1)[0])
        share, variance = 2 / p, 0.1
        for sweep in range(BURN_IN + KEPT):
            if sweep % 50 == 0:
                chain.gaussian.refresh()
            if sweep == BURN_IN:
                chain.forget()
            effects, log_shares = np.array([logit(share), 0, 0, 0]), np.array([0, -60, -60, 0.0])
            chain.run(
                Prior(effects, np.zeros(4), np.array([0, 1, 1, 1]) * variance, log_shares, np.ones(p)), 1, CancelToken()
            )
            entries = upper_triangle(chain.gaussian.precision)
            n_edges = np.count_nonzero(entries)
            share = rng.beta(p / 10 + n_edges, p * p / 20 + len(entries) - n_edges)
            variance = (20 * 0.1 + entries @ entries) / rng.chisquare(20 + n_edges)
        found.append(chain.means(PROBABILITY))
    return np.mean(found, axis=0)
