"""The prior, learnt from the data while a chain runs, by Newton steps on the marginal likelihood."""

import numpy as np
from scipy.special import log_expit

from ggmdesk.estimators.solvers.bayes.sampler import (
    BROAD_SHARE,
    DENSITY,
    HUBS,
    N_EFFECTS,
    SIGN_SHARE,
    SIZE,
    Prior,
    PriorGradient,
)

# Where the data say nothing, each parameter stays near its usual value. The order is the sampler's. Shares are
# logits, and the slab's three sizes are logs of what they exceed their floors by.
_USUAL = np.array([0, 0.3, 0, 0, 0, -0.5, np.log(0.15), np.log(0.06), np.log(0.2)])
_DEVIATIONS = np.array([3, 0.8, 0.7, 4, 1.5, 1.5, 0.7, 0.6, 0.4])
# Without floors, a dense network of edges too weak to see would explain anything.
_LEAST_SIZE = 0.1
# Times 1/√n. If edges could be more alike than the samples can show, their intervals would be too narrow.
_LEAST_SPREAD = 0.6
# The density's prior is worth one edge, against some pairs seen not to be: this many, within these shares of all.
_UNJOINED_PAIRS, _UNJOINED_SHARES = 30, (0.01, 0.1)
_LONGEST_STEP = 0.5
_QUICK_LESSONS = 28
_CLEAR_PULL, _LONGEST_STRIDE = 1.5, 12


class LearntPrior:
    def __init__(self, p: int, n: float) -> None:
        self._floors = np.array([_LEAST_SIZE, _LEAST_SPREAD / np.sqrt(n), _LEAST_SIZE])
        self._unjoined = min(_UNJOINED_SHARES[0] + _UNJOINED_PAIRS / (p * (p - 1) / 2), _UNJOINED_SHARES[1])
        self._usual = _USUAL.copy()
        self._usual[DENSITY] = -np.log(p)
        self._values = self._usual.copy()
        self._values[DENSITY] += np.log(2)
        self._log_diagonal = np.zeros(p)
        self._n_lessons, self._last_pull, self._stride = 0, 0.0, 1.0

    def current(self) -> Prior:
        size, spread, broad = self._floors + np.exp(self._values[SIZE:])
        sign, wide = self._values[[SIGN_SHARE, BROAD_SHARE]]
        narrow = log_expit(-wide)
        return Prior(
            self._values[:N_EFFECTS].copy(),
            np.array([0, size, -size, 0]),
            np.array([0, spread, spread, broad]) ** 2,
            np.array([0, narrow + log_expit(sign), narrow + log_expit(-sign), log_expit(wide)]),
            # Halfway between the scale of Ω and that of partial correlations. The first suits hubs, whose
            # diagonal is large because of their edges, and the second genes that are all strongly correlated.
            np.exp(self._log_diagonal / 4),
        )

    def learn(self, lesson: PriorGradient, precision: np.ndarray) -> None:
        """Steps shrink after the first few, so that the prior settles."""
        self._n_lessons += 1
        pace = 0.7 if self._n_lessons <= _QUICK_LESSONS else 1.7 / np.sqrt(self._n_lessons)
        self._log_diagonal += 0.7 * pace * (np.log(precision.diagonal()) - self._log_diagonal)
        chain_rule = np.ones_like(self._values)
        chain_rule[SIZE:] = 1 / (1 + self._floors * np.exp(-self._values[SIZE:]))
        gradient = chain_rule * lesson.gradient / 2 - (self._values - self._usual) / _DEVIATIONS**2
        information = np.outer(chain_rule, chain_rule) * lesson.information / 2 + np.diag(_DEVIATIONS**-2.0)
        gradient[DENSITY] += 1
        gradient[:N_EFFECTS] -= self._unjoined * lesson.expected / 2
        information[:N_EFFECTS, :N_EFFECTS] += self._unjoined * lesson.expected_information / 2
        step = pace * np.linalg.solve(information, gradient)
        # In a tight module the edges follow the size, and it them, in steps that are all far too short.
        pull = gradient[SIZE] / np.sqrt(information[SIZE, SIZE])
        is_creeping = pull * np.sign(self._last_pull) > _CLEAR_PULL
        self._last_pull, self._stride = pull, min(1.5 * self._stride, _LONGEST_STRIDE) if is_creeping else 1.0
        step[SIZE] *= self._stride
        self._values += step / max(1, np.abs(step).max() / _LONGEST_STEP)
        # Beyond 1, one gene would end up with every edge.
        self._values[HUBS] = min(self._values[HUBS], 1)
