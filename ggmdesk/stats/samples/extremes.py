"""Single values that lie far out. One sample that does so in two genes is enough to join them."""

import numpy as np
from scipy.special import ndtr, ndtri, pdtrc

from ggmdesk.stats.correlation import standardise

_TAIL, _CHANCE, _TIMES_EXPECTED = 0.001, 1e-4, 2
_ROUNDS = 3  # more would wear away a gene that is seen in only a few samples


def furthest_expected(n_samples: int) -> float:
    """The distance from the mean, in SDs, that so many normal values pass in only one gene of ten."""
    return float(-ndtri(0.05 / n_samples))


def has_extremes(residuals: np.ndarray) -> bool:
    """Whether (n, p) residuals have far more outlying values than normal ones would, or one that none would have."""
    n = len(residuals)
    sizes = np.abs(standardise(residuals))
    expected, n_outlying = _TAIL * sizes.size, (sizes > -ndtri(_TAIL / 2)).sum()
    if n_outlying > _TIMES_EXPECTED * expected and pdtrc(n_outlying - 1, expected) < _CHANCE:
        return True
    # The chance of the furthest, given that it has itself widened its gene's SD.
    log_ratio = -np.log((1 - sizes.max() ** 2 / (n - 1)).clip(1e-300))
    return bool(2 * ndtr(-np.sqrt((n - 2.5) * log_ratio)) * sizes.size < _CHANCE)


def capped(values: np.ndarray, limit: float) -> np.ndarray:
    """Winsorise each column at ``limit`` SDs from its mean, both taken from the capped values themselves."""
    found = values
    for _ in range(_ROUNDS):
        mean, reach = found.mean(axis=0), limit * found.std(axis=0)
        found = values.clip(mean - reach, mean + reach)
    return found
