"""The prior, learnt from the data while a chain runs, by Newton steps on the marginal likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_expit

from ggmdesk.estimators.solvers.bayes.slab import (
    ABOVE,
    ANY_SHARED,
    BROAD_SHARE,
    DENSITY,
    HUBS,
    N_EFFECTS,
    N_PARAMETERS,
    OVERLAP,
    SIGN_SHARE,
    SIZE,
    Prior,
    PriorGradient,
)

# The hyperprior is normal, and holds each parameter where the data say nothing. The order is the sampler's. Shares
# are logits, and the slab's three sizes are logs of what they exceed their floors by.
_HYPERPRIOR_MEANS = np.array([0, 0.3, 0, 0, 0, -0.5, np.log(0.15), np.log(0.06), np.log(0.2)])
_HYPERPRIOR_SDS = np.array([3, 0.8, 0.7, 4, 1.5, 1.5, 0.7, 0.6, 0.4])
# Without floors, a dense network of edges too weak to see would explain anything.
_MIN_SIZE = 0.1
# Times 1/√n. If edges could be more alike than the samples can show, their intervals would be too narrow.
_MIN_NARROW_SD = 0.6
# The density's prior is worth one edge, against some pairs seen not to be: this many, within these shares of all.
_UNJOINED_PAIRS, _UNJOINED_SHARES = 30, (0.01, 0.1)
_MAX_STEP = 0.5
_EASED, _EASING = [ANY_SHARED, OVERLAP], np.array([0.6, 1 / 3])
_CLEAR_EDGE = 3  # standard errors
_FULL_RATE_UPDATES = 28
_CLEAR_Z_SCORE, _MAX_ACCELERATION = 1.5, 12


class LearntPrior:
    """An empirical Bayes prior for p genes whose correlations have n degrees of freedom."""

    def __init__(self, p: int, n: float) -> None:
        self._root_n = np.sqrt(n)
        self._floors = np.array([_MIN_SIZE, _MIN_NARROW_SD / np.sqrt(n), _MIN_SIZE])
        self._unjoined = min(_UNJOINED_SHARES[0] + _UNJOINED_PAIRS / (p * (p - 1) / 2), _UNJOINED_SHARES[1])
        self._hyperprior_means = _HYPERPRIOR_MEANS.copy()
        self._hyperprior_means[DENSITY] = -np.log(p)
        self._values = self._hyperprior_means.copy()
        self._values[DENSITY] += np.log(2)
        self._log_diagonal, self._limits = np.zeros(p), np.full(N_PARAMETERS, np.inf)
        self._limits[HUBS] = 1  # beyond that, one gene would end up with every edge
        self._n_updates, self._last_z_score, self._acceleration = 0, 0.0, 1.0

    def current(self) -> Prior:
        """Return the prior at the present parameters, in the form that the sampler takes."""
        size, narrow_sd, broad_sd = self._floors + np.exp(self._values[SIZE:])
        sign, wide = self._values[[SIGN_SHARE, BROAD_SHARE]]
        narrow = log_expit(-wide)
        return Prior(
            self._values[:N_EFFECTS].copy(),
            np.array([0, size, -size, 0]),
            np.array([0, narrow_sd, narrow_sd, broad_sd]) ** 2,
            np.array([0, narrow + log_expit(sign), narrow + log_expit(-sign), log_expit(wide)]),
            # Halfway between the scale of Ω and that of partial correlations. The first suits hubs, whose
            # diagonal is large because of their edges, and the second genes that are all strongly correlated.
            np.exp(self._log_diagonal / 4),
        )

    def learn(self, gradient: PriorGradient, diagonal: np.ndarray) -> None:
        """Take one damped Newton step, given a sweep's gradient and the diagonal of the chain's precision matrix.

        Steps shrink after the first few, so that the prior settles.
        """
        self._n_updates += 1
        learning_rate = 0.7 if self._n_updates <= _FULL_RATE_UPDATES else 1.7 / np.sqrt(self._n_updates)
        self._log_diagonal += 0.7 * learning_rate * (np.log(diagonal) - self._log_diagonal)
        chain_rule = np.ones_like(self._values)
        chain_rule[SIZE:] = 1 / (1 + self._floors * np.exp(-self._values[SIZE:]))
        score = chain_rule * gradient.gradient / 2 - (self._values - self._hyperprior_means) / _HYPERPRIOR_SDS**2
        information = np.outer(chain_rule, chain_rule) * gradient.information / 2 + np.diag(_HYPERPRIOR_SDS**-2.0)
        score[DENSITY] += 1
        score[:N_EFFECTS] -= self._unjoined * gradient.expected / 2
        information[:N_EFFECTS, :N_EFFECTS] += self._unjoined * gradient.expected_information / 2
        step = learning_rate * np.linalg.solve(information, score)
        # In a tight module the edges follow the size, and it them, in steps that are all far too short.
        z_score = score[SIZE] / np.sqrt(information[SIZE, SIZE])
        is_slow = z_score * np.sign(self._last_z_score) > _CLEAR_Z_SCORE
        self._last_z_score = z_score
        self._acceleration = min(1.5 * self._acceleration, _MAX_ACCELERATION) if is_slow else 1.0
        step[SIZE] *= self._acceleration
        self._values += step / max(1, np.abs(step).max() / _MAX_STEP)
        self._values = np.minimum(self._values, self._limits)

    @staticmethod
    def make_alike(priors: Sequence[LearntPrior]) -> None:
        """Average all but the densities. Apart, one of several tied groups can come to draw the others' edges."""
        means = np.mean([prior._values[HUBS:] for prior in priors], axis=0)
        for prior in priors:
            prior._values[HUBS:] = means

    @property
    def has_clear_edges(self) -> bool:
        """Whether a usual edge is so strong that the samples hold it up, and not the prior."""
        return bool(self.current().means[ABOVE] * self._root_n > _CLEAR_EDGE)

    def ease(self) -> None:
        """From now on, let shared neighbours count for only a part of what they do now."""
        self._limits[_EASED] = self._values[_EASED] = self._values[_EASED].clip(0) * _EASING
