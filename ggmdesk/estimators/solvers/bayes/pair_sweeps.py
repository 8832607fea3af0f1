"""Sweeps over a list of pairs. One that is unlikely to be an edge is visited rarely, and then taken more readily."""

from typing import NamedTuple

import numpy as np

from ggmdesk.estimators.solvers.bayes.regressions import (
    Regressions,
    count_shared,
    fetch_regression,
    fetch_values,
    join,
    pair_evidence,
    part,
    place_of,
    product,
)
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
    follow,
    lean_odds,
    score_slab,
    set_odds,
    slab_of,
    stretch,
    untie,
)
from ggmdesk.kernels import f32, inlined, kernel

_CAUTION = 0.5  # 1 would be a Gibbs step, and 0 a Metropolis one, with which even odds would flip at every visit
_SWEEPS_WITH_A_KIND = 4
# No edge is held further than about 3 SD from its prior, or false neighbours would take up the rest of a strong link.
_LEAST_WIDTH = 0.1


class Pairs(NamedTuple):
    """The pairs that are visited. The arrays after the first have a column for each."""

    edge_index: np.ndarray
    correlations: np.ndarray
    is_edge: np.ndarray
    rates: np.ndarray  # the share of sweeps that visit it while it is not an edge
    turns: np.ndarray  # in this sweep it is visited if its rate is higher
    queue: np.ndarray  # the pairs for which that may be so
    sums: np.ndarray
    odds: np.ndarray
    scores: np.ndarray  # the effects' features, and then the slab's scores
    reports: np.ndarray
    leaning: np.ndarray  # empty unless there are known pairs or other groups


@kernel
def look_up_pairs(state: Regressions, pairs: Pairs) -> None:
    """Fill in each pair's correlation, and whether it is an edge."""
    for k in range(len(pairs.edge_index)):
        j, i = pairs.edge_index[k, 0], pairs.edge_index[k, 1]
        pairs.correlations[k], pairs.is_edge[k] = product(state, j, i), place_of(state, j, i) >= 0


@inlined
def _usual_hubs(degrees: np.ndarray, by_hubs: float) -> tuple[float, float]:
    """The genes' mean pull, which keeps hubs from raising the total of edges, and a usual edge's hub feature."""
    total = weighted = 0.0
    for degree in degrees:
        weight = np.exp(by_hubs * np.log1p(degree))
        total, weighted = total + weight, weighted + weight * np.log1p(degree)
    return total / len(degrees), 2 * weighted / total


@inlined
def _lean(pairs: Pairs, k: int, at: int, curvature: float, slope: float) -> None:
    leaning, reports = pairs.leaning, pairs.reports
    offset, mean, variance = leaning[OFFSET, k], leaning[TIED_MEAN, k], leaning[TIED_VARIANCE, k]
    lean_odds(pairs.odds, at, offset, leaning[LOG_OWN, k], leaning[LOG_TIED, k], mean, variance, curvature, slope)
    is_first = reports[CURVATURE, k] == 0
    reports[CURVATURE, k] = curvature if is_first else follow(reports[CURVATURE, k], curvature)
    reports[SLOPE, k] = slope if is_first else follow(reports[SLOPE, k], slope)


@inlined
def _draw_kind(
    odds: np.ndarray, at: int, prior: Prior, curvature: float, slope: float, rng: np.random.Generator
) -> tuple[float, float]:
    """The mean and variance of the part of the slab that an edge is drawn to be from."""
    narrow = odds[ABOVE, at] + odds[BELOW, at]
    draw = rng.random() * (narrow + odds[BROAD, at])
    kind = ABOVE if draw < odds[ABOVE, at] else BELOW if draw < narrow else BROAD
    beyond_noise = (slope / curvature - prior.means[kind]) ** 2 - 4 / curvature
    return prior.means[kind], max(prior.variances[kind], _LEAST_WIDTH * beyond_noise)


@inlined
def _fill_queue(pairs: Pairs, open_rate: np.float64, takes_all: bool, rng: np.random.Generator) -> int:
    """Draw a sweep's turns beforehand, so that it can look ahead, and return the length of its queue."""
    n_queued = 0
    for k in range(len(pairs.edge_index)):
        pairs.turns[k], pairs.queue[n_queued] = 0.0 if pairs.is_edge[k] else rng.random(), k
        n_queued += takes_all | (pairs.turns[k] < max(pairs.rates[k], open_rate))
    return n_queued


@inlined
def _look_ahead(state: Regressions, pairs: Pairs, place: int, n_queued: int) -> None:
    """Pairs are in the order of their first gene, so only the second is far off in memory."""
    if place + 3 < n_queued and not state.products.size:
        fetch_regression(state, pairs.edge_index[pairs.queue[place + 3], 1])
        fetch_values(state, pairs.edge_index[pairs.queue[place + 1], 1])


@kernel
def sweep_pairs(
    state: Regressions, pairs: Pairs, n: float, prior: Prior, log_degrees: np.ndarray, gene_draws: np.ndarray,
    open_rate: np.float64, learns: bool, rng: np.random.Generator, cancelled: np.ndarray,
) -> tuple[float, float]:  # fmt: skip
    """Sweep once for each row of ``gene_draws``, and return the last log of the squared pull, and usual hub feature.

    Pairs with a neighbour in common are visited at no less than ``open_rate``. If it ``learns``, the last sweep
    fills every pair's scores and reports.
    """
    slab, odds, effects, (p, most) = slab_of(prior), pairs.odds, prior.effects, state.neighbours.shape
    level = usual = 0.0
    for count in range(len(gene_draws)):
        pull, usual = _usual_hubs(state.degrees, effects[HUBS])
        level, reports = 2 * np.log(pull), learns and count == len(gene_draws) - 1
        n_queued = _fill_queue(pairs, open_rate, reports, rng)
        for place in range(n_queued):
            _look_ahead(state, pairs, place, n_queued)
            k = pairs.queue[place]
            rate, was_edge = np.float64(pairs.rates[k]), pairs.is_edge[k]
            j, i, at = pairs.edge_index[k, 0], pairs.edge_index[k, 1], k * reports
            if rate < open_rate and count_shared(state, j, i):
                rate = open_rate
            is_visited = pairs.turns[k] < rate
            if not (is_visited or reports):
                continue
            if cancelled[0]:
                return level, usual
            in_entry, by_entry, strength, left, left_2, shared = pair_evidence(state, j, i, pairs.correlations[k], n)
            unit = prior.units[j] * prior.units[i] * stretch(pairs.correlations[k])
            curvature, slope = f32(in_entry * unit * unit), f32(by_entry * unit)

            degree, degree_2 = state.degrees[j] - was_edge, state.degrees[i] - was_edge
            hubs, by_chance = log_degrees[degree] + log_degrees[degree_2], degree * degree_2 / p
            any_shared = min(shared, 1) - min(by_chance, 1)
            overlap = (shared - by_chance) / (0.5 * (degree + degree_2) + 1)
            log_odds = effects[DENSITY] - level + effects[HUBS] * hubs
            log_odds += effects[ANY_SHARED] * any_shared + effects[OVERLAP] * overlap
            set_odds(odds, at, slab, f32(log_odds), curvature, slope)
            if pairs.leaning.size:
                _lean(pairs, k, at, curvature, slope)
                log_odds += pairs.leaning[OFFSET, k]
            total = np.float64(odds[ABOVE, at] + odds[BELOW, at] + odds[BROAD, at]) + odds[TIED, at]
            has_room = max(degree, degree_2) < most
            chance = total / (1 + total) * has_room

            weight = chance * is_visited * (1.0 if was_edge else 1 / rate)
            variance = (1 - strength**2) ** 2 / max(n - degree - degree_2, 2.0)
            pairs.sums[PROBABILITY, k] += weight
            pairs.sums[DRAWS, k] += weight
            pairs.sums[STRENGTH, k] += weight * strength
            pairs.sums[SQUARED_STRENGTH, k] += weight * (strength**2 + variance)
            if reports:
                untie(odds, k)
                score_slab(pairs.scores, odds, k, prior, 1 / (1 + total), curvature, slope)
                pairs.scores[DENSITY, k], pairs.scores[HUBS, k] = 1, hubs - usual
                pairs.scores[ANY_SHARED, k], pairs.scores[OVERLAP, k] = any_shared, overlap
                pairs.reports[EXPECTED, k], pairs.reports[CHANCE, k] = 1 / (1 + np.exp(-log_odds)), chance

            ratio, draw = total * has_room / rate, rng.random()
            is_edge = (
                draw * (ratio + _CAUTION) > 1 if was_edge else is_visited and draw * (1 + _CAUTION * ratio) < ratio
            )
            is_redrawn = is_edge != was_edge or count % _SWEEPS_WITH_A_KIND == 0
            if was_edge and is_redrawn:
                part(state, j, i)
                part(state, i, j)
            if is_edge and is_redrawn:
                mean, width = _draw_kind(odds, at, prior, curvature, slope, rng)
                # What is shrunk from a link between close genes, their neighbours would take up as false links.
                hold = (1.001 - pairs.correlations[k] ** 2) ** 2
                for gene, other, own in ((j, i, left), (i, j, left_2)):
                    ridge = hold / (n * width * unit * unit * own)
                    join(state, gene, other, pairs.correlations[k], ridge, -mean * unit * own)
            if is_edge != was_edge:
                # Left to the next sweep, the level would lag, and the number of edges would swing.
                for before in (degree, degree_2):
                    step = np.exp(effects[HUBS] * log_degrees[before + 1]) - np.exp(effects[HUBS] * log_degrees[before])
                    pull += (step if is_edge else -step) / p
                level, pairs.is_edge[k] = 2 * np.log(pull), is_edge
            if is_edge:
                for gene in (j, i):
                    gene_draws[count, 0, gene] += 1
                    gene_draws[count, 1, gene] += abs(strength)
    return level, usual
