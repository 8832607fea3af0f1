"""Gibbs sweeps over a list of pairs, on the pseudo-likelihood of Mohammadi et al. (2023).

Each gene is regressed on its neighbours, and a pair's evidence is half of what it adds to its two genes' regressions.
"""

from typing import NamedTuple, Self

import numpy as np

from ggmdesk.estimators.solvers.bayes.slab import (
    ABOVE,
    ANY_SHARED,
    BELOW,
    BROAD,
    CHANCE,
    CURVATURE,
    DENSITY,
    DRAWS,
    EXPECTED,
    HUBS,
    LOG_OWN,
    LOG_TIED,
    OFFSET,
    OVERLAP,
    PROBABILITY,
    SLOPE,
    SQUARED_STRENGTH,
    STRENGTH,
    TIED,
    TIED_MEAN,
    TIED_VARIANCE,
    Prior,
    lean_odds,
    score_slab,
    set_odds,
    slab_of,
    untie,
)
from ggmdesk.kernels import f32, inlined, kernel
from ggmdesk.kernels.rows import dot_row, padded

MAX_NEIGHBOURS = 31
_VARIANCE = 1.001  # of each gene. The excess keeps exact copies apart.
_PRIOR_WEIGHT = 15.0  # in samples, by which the other neighbours' coefficients shrink, as the slab would have them


class Regressions(NamedTuple):
    """Each gene's regression on its present neighbours."""

    values: np.ndarray  # (p, n) padded rows of unit length
    degrees: np.ndarray
    neighbours: np.ndarray  # (p, the most that a gene may have)
    coefficients: np.ndarray
    inverses: np.ndarray  # of each gene's neighbours' correlations
    residuals: np.ndarray  # the variance that is left
    scratch: np.ndarray
    ridges: np.ndarray

    @classmethod
    def empty(cls, values: np.ndarray, degrees_of_freedom: float) -> Self:
        """Start without edges, from `unit_rows`."""
        p, most = len(values), int(np.clip(degrees_of_freedom // 3, 1, MAX_NEIGHBOURS))
        return cls(
            values, np.zeros(p, np.int32), np.zeros((p, most), np.int32), np.zeros((p, most)),
            np.zeros((p, most, most)), np.full(p, _VARIANCE), np.zeros((3, most)),
            np.zeros(p),
        )  # fmt: skip


class Pairs(NamedTuple):
    """The pairs that are visited. The arrays after the first have a column for each."""

    edge_index: np.ndarray
    correlations: np.ndarray
    sums: np.ndarray
    odds: np.ndarray
    scores: np.ndarray  # the effects' features, and then the slab's scores
    reports: np.ndarray
    leaning: np.ndarray  # empty unless there are known pairs or other groups


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Centred (n, p) values as a padded row of unit length for each gene."""
    rows = padded(values.shape[1], len(values), f32)
    # A chain magnifies any change in the last digit, such as other units would bring.
    rows[:, : len(values)] = (values / np.linalg.norm(values, axis=0).clip(1e-12)).T.round(5)
    return rows


@kernel
def correlate_pairs(values: np.ndarray, edge_index: np.ndarray, out: np.ndarray) -> None:
    """The products of these pairs of rows."""
    for k in range(len(out)):
        out[k] = dot_row(values, edge_index[k, 0], values[edge_index[k, 1]], values.shape[1])


@inlined
def _without(state: Regressions, j: int, i: int, correlation: float, end: int) -> tuple[int, float, float, float]:
    """Gene i's place among j's neighbours, or −1; and given the others, their covariance, i's variance and j's.

    For a gene that is not there, its regression on them is left in row ``end`` of the scratch.
    """
    degree = state.degrees[j]
    for a in range(degree):
        if state.neighbours[j, a] == i:
            variance, slope = 1 / state.inverses[j, a, a], state.coefficients[j, a]
            return a, slope * variance, variance, state.residuals[j] + slope * slope * variance
    covariance, variance = np.float64(correlation), _VARIANCE + state.ridges[j]
    for a in range(degree):
        state.scratch[2, a] = dot_row(state.values, state.neighbours[j, a], state.values[i], state.values.shape[1])
    for a in range(degree):
        weight = 0.0
        for b in range(degree):
            weight += state.inverses[j, a, b] * state.scratch[2, b]
        state.scratch[end, a] = weight
        covariance -= state.coefficients[j, a] * state.scratch[2, a]
        variance -= weight * state.scratch[2, a]
    return -1, covariance, max(variance, 1e-4), state.residuals[j]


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
def _join(state: Regressions, j: int, i: int, covariance: float, variance: float, end: int) -> None:
    last, slope = state.degrees[j], covariance / variance
    for a in range(last):
        weight = state.scratch[end, a]
        state.coefficients[j, a] -= slope * weight
        for b in range(last):
            state.inverses[j, a, b] += weight * state.scratch[end, b] / variance
        state.inverses[j, a, last] = state.inverses[j, last, a] = -weight / variance
    state.neighbours[j, last], state.coefficients[j, last], state.inverses[j, last, last] = i, slope, 1 / variance
    state.residuals[j] -= slope * covariance
    state.degrees[j] += 1


@inlined
def _part(state: Regressions, j: int, place: int) -> None:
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
    state.residuals[j] += slope * slope / pivot
    state.degrees[j] = last


@kernel
def renew_ridges(state: Regressions, n: float, before: np.ndarray) -> None:
    """Regress each gene afresh on its neighbours, which ``before`` is a copy of.

    The ridge goes by the variance that they leave. A fixed one would leave part of a strong link to false neighbours.
    """
    for j in range(len(state.degrees)):
        degree, left = state.degrees[j], state.residuals[j]
        for a in range(degree):
            left -= state.ridges[j] * state.coefficients[j, a] ** 2
        state.ridges[j], state.degrees[j], state.residuals[j] = _PRIOR_WEIGHT * max(left, 0.0) / n, 0, _VARIANCE
        for i in before[j, :degree]:
            correlation = dot_row(state.values, j, state.values[i], state.values.shape[1])
            _, covariance, variance, _ = _without(state, j, i, correlation, 0)
            _join(state, j, i, covariance, variance, 0)


@inlined
def _n_shared(state: Regressions, j: int, i: int) -> int:
    count = 0
    for a in range(state.degrees[j]):
        for b in range(state.degrees[i]):
            count += state.neighbours[j, a] == state.neighbours[i, b]
    return count


@inlined
def _usual_hubs(degrees: np.ndarray, by_hubs: float) -> tuple[float, float]:
    """What keeps hubs from raising the total of edges, and the hub feature of a pair that the prior would join."""
    total = weighted = 0.0
    for degree in degrees:
        weight = np.exp(by_hubs * np.log1p(degree))
        total, weighted = total + weight, weighted + weight * np.log1p(degree)
    return 2 * np.log(total / len(degrees)), 2 * weighted / total


@kernel
def sweep_pairs(
    state: Regressions, pairs: Pairs, n: float, prior: Prior, log_degrees: np.ndarray, gene_draws: np.ndarray,
    learns: bool, rng: np.random.Generator, cancelled: np.ndarray,
) -> tuple[float, float]:  # fmt: skip
    """Redraw each pair, once for each row of ``gene_draws``, and return the last `_usual_hubs`.

    If it ``learns``, the last sweep fills the pairs' scores and reports.
    """
    slab, odds, leaning, effects, most = (
        slab_of(prior),
        pairs.odds,
        pairs.leaning,
        prior.effects,
        state.neighbours.shape[1],
    )
    level = usual = 0.0
    for count in range(len(gene_draws)):
        level, usual = _usual_hubs(state.degrees, effects[HUBS])
        reports = learns and count == len(gene_draws) - 1
        for k in range(len(pairs.edge_index)):
            if cancelled[0]:
                return level, usual
            j, i, at = pairs.edge_index[k, 0], pairs.edge_index[k, 1], k * reports
            place, covariance, variance, own = _without(state, j, i, pairs.correlations[k], 0)
            place_2, covariance_2, variance_2, own_2 = _without(state, i, j, pairs.correlations[k], 1)
            was_edge = place >= 0
            degree, degree_2 = state.degrees[j] - was_edge, state.degrees[i] - was_edge
            first, second = (
                _evidence(covariance, max(variance - state.ridges[j], 1e-4), own, n, degree),
                _evidence(covariance_2, max(variance_2 - state.ridges[i], 1e-4), own_2, n, degree_2),
            )
            unit = prior.units[j] * prior.units[i]
            curvature, slope = f32((first[0] + second[0]) / 2 * unit * unit), f32((first[1] + second[1]) / 2 * unit)
            shared, hubs = _n_shared(state, j, i), log_degrees[degree] + log_degrees[degree_2]
            any_shared, overlap = min(shared, 1), shared / (0.5 * (degree + degree_2) + 1)
            log_odds = (
                effects[DENSITY]
                - level
                + effects[HUBS] * hubs
                + effects[ANY_SHARED] * any_shared
                + effects[OVERLAP] * overlap
            )
            set_odds(odds, at, slab, f32(log_odds), curvature, slope)
            if leaning.size:
                mean, spread = leaning[TIED_MEAN, k], leaning[TIED_VARIANCE, k]
                lean_odds(
                    odds,
                    at,
                    leaning[OFFSET, k],
                    leaning[LOG_OWN, k],
                    leaning[LOG_TIED, k],
                    mean,
                    spread,
                    curvature,
                    slope,
                )
                log_odds += leaning[OFFSET, k]
            total = np.float64(odds[ABOVE, at] + odds[BELOW, at] + odds[BROAD, at]) + odds[TIED, at]
            chance = total / (1 + total) * (max(degree, degree_2) < most)
            strength = -(first[1] + second[1]) / (first[0] + second[0]) * np.sqrt(first[2] * second[2])
            strength = min(max(strength, -0.999), 0.999)
            pairs.sums[PROBABILITY, k] += chance
            pairs.sums[DRAWS, k] += chance
            pairs.sums[STRENGTH, k] += chance * strength
            pairs.sums[SQUARED_STRENGTH, k] += chance * (
                strength**2 + (1 - strength**2) ** 2 / max(n - degree - degree_2, 2.0)
            )
            if reports:
                untie(odds, k)
                score_slab(pairs.scores, odds, k, prior, 1 / (1 + total), curvature, slope)
                pairs.scores[DENSITY, k], pairs.scores[HUBS, k] = 1, hubs - usual
                pairs.scores[ANY_SHARED, k], pairs.scores[OVERLAP, k] = any_shared, overlap
                pairs.reports[CURVATURE, k], pairs.reports[SLOPE, k] = curvature, slope
                pairs.reports[EXPECTED, k], pairs.reports[CHANCE, k] = 1 / (1 + np.exp(-log_odds)), chance
            is_edge = rng.random() < chance
            if is_edge and not was_edge:
                _join(state, j, i, covariance, variance, 0)
                _join(state, i, j, covariance_2, variance_2, 1)
            elif was_edge and not is_edge:
                _part(state, j, place)
                _part(state, i, place_2)
            if is_edge:
                for gene in (j, i):
                    gene_draws[count, 0, gene] += 1
                    gene_draws[count, 1, gene] += abs(strength)
    return level, usual
