"""The spike-and-slab prior on one pair, for any sampler.

A sampler gives its log evidence for the pair's entry w as slope · w − curvature · w² / 2. Each function here works on
column ``i`` of arrays that have a row for each kind of entry, or for each parameter.
"""

from typing import NamedTuple

import numpy as np

from ggmdesk.kernels import f32, inlined
from ggmdesk.kernels.exponential import fast_exp

# The kinds of entry. The slab has two narrow parts, one for each sign, and a broad one around zero. A tied edge is
# one that other groups have too, and has a normal prior of its own.
NO_EDGE, ABOVE, BELOW, BROAD, TIED = range(5)
# What the prior odds of an edge depend on; then the slab's parameters. These are the rows of the scores.
DENSITY, HUBS, ANY_SHARED, OVERLAP, SIGN_SHARE, BROAD_SHARE, SIZE, NARROW_SD, BROAD_SD = range(9)
N_EFFECTS, N_PARAMETERS = 4, 9
# What is summed for each pair: the conditional probability, and the count and moments of drawn strengths.
PROBABILITY, DRAWS, STRENGTH, SQUARED_STRENGTH = range(4)
# What a pair's prior takes from elsewhere, and what is reported of the pair in return.
OFFSET, LOG_OWN, LOG_TIED, TIED_MEAN, TIED_VARIANCE = range(5)
CURVATURE, SLOPE, EXPECTED, CHANCE = range(4)
_CLOSE = 0.4  # 1 − r²


class Prior(NamedTuple):
    """The spike-and-slab prior: logistic odds of an edge, and a mixture of three normals for its entry of Ω."""

    effects: np.ndarray  # (4,), on the log odds of an edge
    means: np.ndarray  # (4,), of each kind of entry, in the pair's unit
    variances: np.ndarray
    log_shares: np.ndarray
    units: np.ndarray  # (p,); a pair's unit is the product of its genes'


class PriorGradient(NamedTuple):
    """What one sweep says about the prior's parameters. Each pair is counted from both ends."""

    gradient: np.ndarray  # (N_PARAMETERS,), of the log marginal likelihood
    information: np.ndarray  # the sum of the scores' outer products
    expected: np.ndarray  # the effects' features, summed over the edges that the prior expects
    expected_information: np.ndarray

    @classmethod
    def empty(cls) -> PriorGradient:
        """Start every sum at zero."""
        return cls(*(np.zeros((size,) * order) for size in (N_PARAMETERS, N_EFFECTS) for order in (1, 2)))


@inlined
def stretch(correlation: float) -> float:
    """How much larger the unit is for two very close genes, whose entry could otherwise lie far outside the slab."""
    return np.sqrt(max(1.0, _CLOSE / (1.001 - correlation * correlation)))


@inlined
def slab_of(prior: Prior) -> tuple[float, float, float, tuple[float, float, float]]:
    """What `set_odds` needs of the prior, to be read once before a loop."""
    shares = f32(prior.log_shares[ABOVE]), f32(prior.log_shares[BELOW]), f32(prior.log_shares[BROAD])
    return f32(prior.means[ABOVE]), f32(prior.variances[ABOVE]), f32(prior.variances[BROAD]), shares


@inlined
def set_odds(odds: np.ndarray, i: int, slab: tuple, log_odds: float, curvature: float, slope: float) -> None:
    """The posterior odds of each kind of edge against none, from the prior ``log_odds`` of any."""
    size, narrow, broad, shares = slab
    half = f32(0.5)
    of_narrow, of_broad = (
        f32(1) / np.sqrt(f32(1) + narrow * curvature),
        f32(1) / np.sqrt(f32(1) + broad * curvature),
    )
    even = log_odds + half * (narrow * slope * slope - size * size * curvature) * of_narrow * of_narrow
    odd = size * slope * of_narrow * of_narrow
    above, below = even + odd + shares[0], even - odd + shares[1]
    wide = log_odds + half * broad * slope * slope * of_broad * of_broad + shares[2]
    excess = max(max(max(above, below), wide) - f32(30), f32(0))  # the edge is certain, but not its kind
    odds[ABOVE, i] = of_narrow * fast_exp(above - excess)
    odds[BELOW, i] = of_narrow * fast_exp(below - excess)
    odds[BROAD, i] = of_broad * fast_exp(wide - excess)
    odds[NO_EDGE, i] = log_odds - excess


@inlined
def lean_odds(
    odds: np.ndarray, i: int, offset: float, log_own: float, log_tied: float, mean: float, variance: float,
    curvature: float, slope: float,
) -> None:  # fmt: skip
    """Change those odds by what known pairs and other groups say, and add the odds of a tied edge."""
    half = f32(0.5)
    own, shrinkage = fast_exp(offset + log_own), f32(1) / (f32(1) + variance * curvature)
    odds[ABOVE, i], odds[BELOW, i], odds[BROAD, i] = (
        own * odds[ABOVE, i],
        own * odds[BELOW, i],
        own * odds[BROAD, i],
    )
    log_evidence = (half * (variance * slope * slope - mean * mean * curvature) + mean * slope) * shrinkage
    log_odds = odds[NO_EDGE, i] + offset + log_tied + log_evidence
    odds[TIED, i] = np.sqrt(shrinkage) * fast_exp(min(max(log_odds, f32(-80)), f32(45)))


@inlined
def follow(average: float, latest: float) -> float:
    """A moving average of a pair's evidence. Passed on from a single sweep, it would keep the groups from settling."""
    return average + f32(0.1) * (latest - average)


@inlined
def untie(odds: np.ndarray, i: int) -> None:
    """Share a tied edge's odds out among the other kinds, since it tells of the slab as much as any edge."""
    own = odds[ABOVE, i] + odds[BELOW, i] + odds[BROAD, i] + f32(1e-30)
    for kind in (ABOVE, BELOW, BROAD):
        odds[kind, i] += odds[TIED, i] * (odds[kind, i] / own)


@inlined
def score_slab(
    scores: np.ndarray, odds: np.ndarray, i: int, prior: Prior, share: float, curvature: float, slope: float
) -> None:
    """The derivatives of the log evidence by the slab's parameters. ``share`` is the probability of no edge."""
    scores[SIZE, i] = scores[NARROW_SD, i] = scores[BROAD_SD, i] = 0
    for kind in (ABOVE, BELOW, BROAD):
        mean, variance, weight = prior.means[kind], prior.variances[kind], odds[kind, i] * share
        shrinkage = 1 / (1 + variance * curvature)
        mean_score = (slope - mean * curvature) * shrinkage
        scores[SIZE, i] += weight * mean_score * mean
        scores[BROAD_SD if kind == BROAD else NARROW_SD, i] += (
            weight * variance * (mean_score**2 - curvature * shrinkage)
        )
    above, below, broad = (
        fast_exp(f32(prior.log_shares[ABOVE])),
        fast_exp(f32(prior.log_shares[BELOW])),
        fast_exp(f32(prior.log_shares[BROAD])),
    )
    scores[SIGN_SHARE, i] = share * (odds[ABOVE, i] * below - odds[BELOW, i] * above) / (above + below)
    scores[BROAD_SHARE, i] = share * odds[BROAD, i] - (1 - share) * broad
