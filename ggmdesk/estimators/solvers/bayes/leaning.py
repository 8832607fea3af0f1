"""What a pair's prior owes to other sources than its own group's samples: known pairs, and the other groups.

Both work on arrays with one entry for each pair, and know nothing of the sampler.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_TRUST_SD = 2.0  # of the hyperprior on each log odds ratio
_MAX_STEP = 0.5
_STRENGTHS = np.linspace(-1.2, 1.2, 49, dtype=np.float32)  # on the slab's scale
_KEPT = np.array([0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98])
_SPREADS = np.array([0.03, 0.06, 0.12, 0.24])
_LEAST_Z, _MAX_PAIRS_TO_LEARN = 1.0, 4000
_MAX_EXPONENT = 50


class Trust:
    """How far known pairs raise the odds of an edge, learnt by Newton steps on the marginal likelihood."""

    def __init__(self, scores: np.ndarray, n_in_all: int) -> None:
        """``n_in_all`` counts the pairs, also those that the sampler does not visit."""
        self._n_in_all, self.effects = n_in_all, np.zeros(2)
        self.set_scores(scores)

    def set_scores(self, scores: np.ndarray) -> None:
        """0 for a pair that is not listed, and up to 1 for one that is."""
        self._listed = np.flatnonzero(scores)
        own = scores[self._listed]
        self._features = np.column_stack([np.ones(len(own)), (own - own.mean()) / (own.std() or 1)])
        self._n_pairs = len(scores)

    def offsets(self) -> np.ndarray:
        """What each pair adds to its log odds. The total is kept level, so that the density need not follow."""
        offsets = np.zeros(self._n_pairs)
        offsets[self._listed] = self._features @ self.effects
        return offsets - np.log((np.exp(offsets).sum() + self._n_in_all - self._n_pairs) / self._n_in_all)

    def learn(self, probabilities: np.ndarray, expected: np.ndarray, unlisted: float) -> None:
        """Take a step, given each pair's posterior and prior probability, and the edges expected elsewhere."""
        surplus, variances = probabilities - expected, expected * (1 - expected)
        # Against the pairs as a whole, whose odds fall as those of the listed ones rise.
        centre = expected[self._listed] @ self._features / (expected.sum() + unlisted)
        score = (
            surplus[self._listed] @ self._features - (surplus.sum() - unlisted) * centre - self.effects / _TRUST_SD**2
        )
        weights = np.maximum(variances, surplus**2)[self._listed]
        step = np.linalg.solve(self._features.T * weights @ self._features + np.eye(2) / _TRUST_SD**2, score)
        self.effects += step / max(1, np.abs(step).max() / _MAX_STEP)


class Likelihoods(NamedTuple):
    """One group's log evidence for each pair's entry w, as slope · w − curvature · w² / 2, and its prior odds."""

    curvatures: np.ndarray
    slopes: np.ndarray
    odds: np.ndarray


class Tie(NamedTuple):
    """What the other groups do to a group's prior for each pair: factors on its odds, and a normal for a tied edge."""

    log_own: np.ndarray
    log_tied: np.ndarray
    means: np.ndarray
    variances: np.ndarray


class Sharing:
    """Edges come from a common pool, each with a strength. A group keeps a share of them, and varies that a little.

    The share and the variation are those under which the groups' evidence is likeliest.
    """

    def __init__(self) -> None:
        self.kept, self.spread = 0.5, 0.06

    def learn(self, groups: list[Likelihoods], slab: np.ndarray, unlisted: float) -> None:
        """Choose both afresh from a grid. ``slab`` is the weight of each of the strengths.

        The prior expects ``unlisted`` more edges in each group, among pairs for which none has evidence.
        """
        z_scores: np.ndarray = np.max([np.abs(own.slopes) / np.sqrt(own.curvatures.clip(1e-9)) for own in groups], 0)
        # The many pairs with little evidence are stood for by a part of them.
        order, n_clear = np.argsort(-z_scores), min(len(z_scores), _MAX_PAIRS_TO_LEARN // 2)
        step = max(1, (len(order) - n_clear) // (_MAX_PAIRS_TO_LEARN // 4))
        pairs = np.concatenate([order[:n_clear], order[n_clear::step]])
        weights = np.where(np.arange(len(pairs)) < n_clear, 1, step)
        some = [Likelihoods(*(part[pairs] for part in each)) for each in groups]
        density, fits = _density(some), np.empty((len(_SPREADS), len(_KEPT)))
        for row, spread in enumerate(_SPREADS):
            factors = [_bayes_factors(each, spread).astype(float) for each in some]
            for column, kept in enumerate(_KEPT):
                pooled, together = np.minimum(density / kept, 0.99), np.prod([1 - kept + kept * f for f in factors], 0)
                fits[row, column] = weights @ np.log(1 - pooled + pooled * (together @ slab))
        fits -= unlisted * (1 - (1 - _KEPT) ** len(groups)) / _KEPT
        chances = np.exp(fits - fits.max()) * np.gradient(_KEPT)
        chances /= chances.sum()
        self.kept = float(expit((logit(self.kept) + logit(chances.sum(axis=0) @ _KEPT)) / 2))
        self.spread = float(np.sqrt(self.spread * np.exp(chances.sum(axis=1) @ np.log(_SPREADS))))

    def ties(self, groups: list[Likelihoods], slab: np.ndarray) -> list[Tie]:
        """For each group, its prior given the evidence of the others."""
        kept, ties = self.kept, []
        terms = [1 - kept + kept * _bayes_factors(each, self.spread).astype(float) for each in groups]
        everyone, by_none = np.prod(terms, axis=0), (1 - kept) ** (len(groups) - 1)
        moments = slab * _STRENGTHS ** np.arange(3)[:, None]
        for own, term in zip(groups, terms, strict=True):
            total, first, second = moments @ np.maximum(everyone / term - by_none, 1e-30).T
            chance = own.odds / (1 + own.odds)
            pooled = np.minimum(chance / kept, 0.99)
            # No edge here: the pool has none, or this group has not kept it.
            log_scale = np.log(pooled * kept / (1 - pooled + pooled * (1 - kept) * (total + by_none)) / own.odds)
            means = first / total
            variances = np.maximum(second / total - means**2, 0) + self.spread**2
            ties.append(Tie(log_scale + np.log(by_none), log_scale + np.log(total), means, variances))
        return ties

    def chances_of_differing(self, groups: list[Likelihoods], slab: np.ndarray) -> np.ndarray:
        """For each pair, the probability that some groups have the edge and others do not."""
        kept, factors = self.kept, [_bayes_factors(each, self.spread).astype(float) for each in groups]
        pooled = np.minimum(_density(groups) / kept, 0.99)
        anyhow = np.prod([1 - kept + kept * each for each in factors], axis=0) @ slab
        alike = np.prod([kept * each for each in factors], axis=0) @ slab + (1 - kept) ** len(groups)
        return (pooled * (anyhow - alike) / (1 - pooled + pooled * anyhow)).clip(0, 1)


def slab_weights(means: np.ndarray, variances: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A mixture of normals, as weights on the grid of strengths."""
    densities = np.exp(-((_STRENGTHS - means[:, None]) ** 2) / (2 * variances[:, None])) + 1e-12
    return shares @ (densities / densities.sum(axis=1, keepdims=True))


def _density(groups: list[Likelihoods]) -> np.ndarray:
    return np.mean([each.odds / (1 + each.odds) for each in groups], axis=0)


def _bayes_factors(group: Likelihoods, spread: float) -> np.ndarray:
    """(n_pairs, n_strengths): for an edge that varies by ``spread`` around each strength, against none."""
    shrinkage = 1 / (1 + spread**2 * group.curvatures)
    constant = (np.log(shrinkage) + spread**2 * group.slopes**2 * shrinkage) / 2
    terms = np.column_stack([constant, group.slopes * shrinkage, -group.curvatures * shrinkage / 2]).astype(np.float32)
    exponents = terms @ _STRENGTHS ** np.arange(3, dtype=np.float32)[:, None]
    # Beyond that an edge is certain. Only the height is cut, and not the shape.
    exponents -= np.maximum(exponents.max(axis=1, keepdims=True) - _MAX_EXPONENT / 3, 0)
    return np.exp(exponents.clip(-_MAX_EXPONENT, out=exponents), out=exponents)
