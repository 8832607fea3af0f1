"""A local form of the likelihood, which needs no inverse of the whole network.

Each gene is regressed on its neighbours, as in the pseudo-likelihood of Mohammadi et al. (2023). A pair's evidence is
what it adds to its two genes' regressions, less what both count: the evidence in the correlation of their residuals.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from ggmdesk.kernels import f32, inlined
from ggmdesk.kernels.rows import dot_row, padded
from ggmdesk.kernels.simd import broadcast, load, multiply_add, prefetch, reduce_sum, vector_length

MAX_NEIGHBOURS = 31
_MOST_PRODUCTS = 5000  # genes
_MOST_FETCHED = 128  # samples
_OWN = 3  # the first of two rows of the scratch
_VARIANCE = 1.001  # of each gene. The excess keeps exact copies apart.


class Regressions(NamedTuple):
    """Each gene's regression on its present neighbours."""

    values: np.ndarray  # (p, n) padded rows of unit length
    products: np.ndarray  # theirs, (p, p), or empty if they are worked out as they are needed
    degrees: np.ndarray
    neighbours: np.ndarray  # (p, the most that a gene may have)
    signatures: np.ndarray  # a bit for each neighbour, by its number modulo 64
    coefficients: np.ndarray
    inverses: np.ndarray  # of each gene's neighbours' correlations
    residuals: np.ndarray  # the variance that is left
    scratch: np.ndarray
    ridges: np.ndarray  # each coefficient's normal prior: its weight,
    targets: np.ndarray  # and its mean

    @classmethod
    def empty(cls, values: np.ndarray, products: np.ndarray, degrees_of_freedom: float) -> Self:
        """Start without edges, from `unit_rows` and `products_of` those."""
        p, most = len(values), int(np.clip(degrees_of_freedom // 3, 1, MAX_NEIGHBOURS))
        return cls(
            values, products, np.zeros(p, np.int32), np.zeros((p, most), np.int32), np.zeros(p, np.uint64),
            np.zeros((p, most)),
            np.zeros((p, most, most)), np.full(p, _VARIANCE), np.zeros((5, most)),
            np.zeros((p, most)), np.zeros((p, most)),
        )  # fmt: skip


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Centred (n, p) values as a padded row of unit length for each gene."""
    rows = padded(values.shape[1], len(values), f32)
    # A chain magnifies any change in the last digit, such as other units would bring.
    rows[:, : len(values)] = (values / np.linalg.norm(values, axis=0).clip(1e-12)).T.round(5)
    return rows


def products_of(values: np.ndarray) -> np.ndarray:
    """The products of all pairs of `unit_rows`, or none where working one out is as quick as looking it up."""
    return values @ values.T if len(values) <= min(_MOST_PRODUCTS, 10 * values.shape[1]) else np.empty((0, 0), f32)


@inlined
def product(state: Regressions, j: int, i: int) -> float:
    """Two genes' correlation."""
    if state.products.size:
        return state.products[np.uint32(j), np.uint32(i)]
    return dot_row(state.values, j, state.values[i], state.values.shape[1])


@inlined
def fetch_regression(state: Regressions, j: int) -> None:
    """Start to bring a gene's regression into the cache. Among thousands of genes, the wait is long."""
    most = state.neighbours.shape[1]
    prefetch(state.neighbours, j * most)
    prefetch(state.coefficients, j * most)
    prefetch(state.ridges, j * most)
    prefetch(state.targets, j * most)
    for a in range(state.degrees[j]):
        prefetch(state.inverses, (j * most + a) * most)


@inlined
def fetch_values(state: Regressions, j: int) -> None:
    """Likewise for the values of a gene and its neighbours, as far as the processor would not foresee them."""
    length = state.values.shape[1]
    for a in range(-1, state.degrees[j]):
        first = length * (state.neighbours[j, a] if a >= 0 else j)
        for at in range(first, first + min(length, _MOST_FETCHED), vector_length(state.values)):
            prefetch(state.values, at)


@inlined
def place_of(state: Regressions, j: int, i: int) -> int:
    """Where i stands among j's neighbours, or −1."""
    for a in range(state.degrees[j]):
        if state.neighbours[j, a] == i:
            return a
    return -1


@inlined
def count_shared(state: Regressions, j: int, i: int) -> int:
    """How many genes are joined to both."""
    count = 0
    for a in range(state.degrees[j] if state.signatures[j] & state.signatures[i] else 0):
        for b in range(state.degrees[i]):
            count += state.neighbours[j, a] == state.neighbours[i, b]
    return count


@inlined
def _without(state: Regressions, j: int, i: int, correlation: float, end: int) -> tuple[int, float, float, float]:
    """Gene i's place among j's neighbours, or −1; and given the others, their covariance, i's variance and j's.

    The scratch gets j's regression on the others in row ``_OWN + end``, and in row ``end`` i's, if it is not there.
    """
    degree, place, scratch = state.degrees[j], place_of(state, j, i), state.scratch
    if place >= 0:
        variance, slope = 1 / state.inverses[j, place, place], state.coefficients[j, place]
        for a in range(degree):
            scratch[_OWN + end, a] = state.coefficients[j, a] - slope * variance * state.inverses[j, place, a]
        ridge, target = state.ridges[j, place], state.targets[j, place]
        own = state.residuals[j] + slope * slope * variance - ridge * target * target
        return place, slope * variance - ridge * target, max(variance - ridge, 1e-4), own
    covariance, variance = np.float64(correlation), _VARIANCE
    for a in range(degree):
        scratch[2, a] = product(state, i, state.neighbours[j, a])
    for a in range(degree):
        weight = 0.0
        for b in range(degree):
            weight += state.inverses[j, a, b] * scratch[2, b]
        scratch[end, a], scratch[_OWN + end, a] = weight, state.coefficients[j, a]
        covariance -= state.coefficients[j, a] * scratch[2, a]
        variance -= weight * scratch[2, a]
    return -1, covariance, max(variance, 1e-4), state.residuals[j]


@inlined
def _fitted(state: Regressions, j: int, end: int, at: int) -> Any:
    """A vector of the fitted values, from sample ``at`` on, of a regression that `_without` has left."""
    values, fit = state.values, broadcast(state.values, 0.0)
    for a in range(state.degrees[j]):
        own = load(values, state.neighbours[j, a] * values.shape[1] + at)
        fit = multiply_add(broadcast(values, f32(state.scratch[_OWN + end, a])), own, fit)
    return fit


@inlined
def _between_fits(state: Regressions, j: int, i: int) -> float:
    """The covariance of the two regressions that `_without` has left."""
    if not state.products.size:
        sums = broadcast(state.values, 0.0)
        for at in range(0, state.values.shape[1], vector_length(state.values)):
            sums = multiply_add(_fitted(state, j, 0, at), _fitted(state, i, 1, at), sums)
        return np.float64(reduce_sum(sums))
    covariance = 0.0
    for a in range(state.degrees[j]):
        own, with_fit = state.neighbours[j, a], 0.0
        for b in range(state.degrees[i]):
            with_fit += state.scratch[_OWN + 1, b] * product(state, own, state.neighbours[i, b])
        covariance += state.scratch[_OWN, a] * with_fit
    return covariance


@inlined
def _evidence(covariance: float, variance: float, own: float, n: float, n_others: int) -> tuple[float, float, float]:
    """One regression's curvature and slope in the entry of Ω, and its residual variance with the edge.

    The parabola peaks at the regression's estimate, as high as its likelihood ratio.
    """
    explained, n_free = min(covariance * covariance / (variance * own), 0.9999), max(n - n_others - 1, 1.0)
    left = own * (1 - explained) * n / n_free
    ratio = -np.log(f32(1 - explained)) / explained if explained > 1e-3 else 1.0
    curvature = n_free * ratio * variance * left * left / own
    return curvature, -curvature * covariance / (variance * left), left


@inlined
def pair_evidence(
    state: Regressions, j: int, i: int, correlation: float, n: float
) -> tuple[float, float, float, float, float, int]:
    """The curvature and slope in the pair's entry of Ω, as if it were not an edge.

    Then its partial correlation, the two residual variances with the edge, and the number of shared neighbours.
    """
    place, covariance, variance, own = _without(state, j, i, correlation, 0)
    _, covariance_2, variance_2, own_2 = _without(state, i, j, correlation, 1)
    between, n_shared = _between_fits(state, j, i), count_shared(state, j, i)
    first = _evidence(covariance, variance, own, n, state.degrees[j] - (place >= 0))
    second = _evidence(covariance_2, variance_2, own_2, n, state.degrees[i] - (place >= 0))
    both = _evidence(covariance + covariance_2 - correlation + between, own_2, own, n, n_shared)
    share = min(1.0, min(first[0], second[0]) / both[0])
    curvature, slope = first[0] + second[0], first[1] + second[1]
    strength = min(max(-slope / curvature * np.sqrt(first[2] * second[2]), -0.999), 0.999)
    return curvature - share * both[0], slope - share * both[1], strength, first[2], second[2], n_shared


@inlined
def _sign(state: Regressions, j: int) -> None:
    state.signatures[j] = 0
    for a in range(state.degrees[j]):
        state.signatures[j] |= np.uint64(1) << np.uint64(state.neighbours[j, a] % 64)


@inlined
def join(state: Regressions, j: int, i: int, correlation: float, ridge: float, target: float) -> None:
    """Make i a neighbour of j. The prior on its coefficient counts as one more sample."""
    _, covariance, variance, _ = _without(state, j, i, correlation, 0)
    covariance, variance = covariance + ridge * target, variance + ridge
    last, slope = state.degrees[j], covariance / variance
    state.ridges[j, last], state.targets[j, last] = ridge, target
    for a in range(last):
        weight = state.scratch[0, a]
        state.coefficients[j, a] -= slope * weight
        for b in range(last):
            state.inverses[j, a, b] += weight * state.scratch[0, b] / variance
        state.inverses[j, a, last] = state.inverses[j, last, a] = -weight / variance
    state.neighbours[j, last], state.coefficients[j, last], state.inverses[j, last, last] = i, slope, 1 / variance
    state.residuals[j] += ridge * target * target - slope * covariance
    state.degrees[j] += 1
    _sign(state, j)


@inlined
def part(state: Regressions, j: int, i: int) -> None:
    """Undo `join`."""
    place = place_of(state, j, i)
    degree, slope, pivot = state.degrees[j], state.coefficients[j, place], state.inverses[j, place, place]
    for a in range(degree):
        state.scratch[2, a] = state.inverses[j, place, a]
    for a in range(degree):
        state.coefficients[j, a] -= slope * state.scratch[2, a] / pivot
        for b in range(degree):
            state.inverses[j, a, b] -= state.scratch[2, a] * state.scratch[2, b] / pivot
    last = degree - 1
    for a in range(degree):
        state.inverses[j, place, a] = state.inverses[j, last, a]
    for a in range(degree):
        state.inverses[j, a, place] = state.inverses[j, a, last]
    state.neighbours[j, place], state.coefficients[j, place] = state.neighbours[j, last], state.coefficients[j, last]
    state.residuals[j] += slope * slope / pivot - state.ridges[j, place] * state.targets[j, place] ** 2
    state.ridges[j, place], state.targets[j, place] = state.ridges[j, last], state.targets[j, last]
    state.degrees[j] = last
    _sign(state, j)
