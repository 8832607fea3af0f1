"""Gibbs sweeps over the genes. A sweep redraws each gene's edges, and then their strengths."""

from typing import NamedTuple

import numpy as np

from ggmdesk.estimators.solvers.bayes.gaussian import (
    MAX_PENDING,
    Gaussian,
    add_pending,
    change_prior,
    close_column,
    evidence,
    open_column,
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
    N_EFFECTS,
    N_PARAMETERS,
    NO_EDGE,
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
    PriorGradient,
    follow,
    lean_odds,
    score_slab,
    set_odds,
    slab_of,
    stretch,
    untie,
)
from ggmdesk.kernels import as_index, f32, inlined, kernel
from ggmdesk.kernels.exponential import fast_exp
from ggmdesk.kernels.rows import dot_row, padded

_ODDS_AT_A_TIME = 32  # and no more, since a changed edge invalidates the odds after it


class Graph(NamedTuple):
    """A chain's present graph, with the buffers for visiting one gene."""

    kinds: np.ndarray  # (p, p)
    degrees: np.ndarray
    neighbours: np.ndarray
    log_degree: np.ndarray  # log(1 + d) for each d
    # For the gene being visited, and each other one:
    shared: np.ndarray  # neighbours in common
    other_degrees: np.ndarray
    other_logs: np.ndarray
    units: np.ndarray  # of their entry
    odds: np.ndarray  # of each kind of entry against no edge
    scores: np.ndarray  # derivatives of the log evidence; then the effects' features, weighted by prior SD
    # Empty unless there are known pairs or other groups:
    leaning: np.ndarray  # (5, p, p)
    reports: np.ndarray  # (4, p, p)

    @classmethod
    def empty(cls, p: int) -> Graph:
        """Start p genes with no edges."""
        shared, other_degrees, other_logs = padded(3, p, f32)
        return cls(
            np.zeros((p, p), np.uint8), np.zeros(p, np.int32), np.zeros(p, np.uint32),
            np.log1p(np.arange(p), dtype=f32), shared, other_degrees, other_logs, np.zeros(p),
            padded(5, p, f32),
            padded(N_PARAMETERS + N_EFFECTS, p, f32), np.empty((5, 0, 0), f32), np.empty((4, 0, 0), f32),
        )  # fmt: skip


@inlined
def _features(g: Gaussian, graph: Graph, degree: int, i: int) -> tuple[float, float, float]:
    """Of a pair, leaving out its own edge. Shared neighbours count only beyond those that chance would give."""
    is_edge = g.prior_variances[i] > 0
    own, other = f32(degree) - f32(is_edge), graph.other_degrees[i]
    with_edge, without = graph.log_degree[degree], graph.log_degree[max(degree - 1, 0)]
    chance = own * other * f32(1 / len(graph.degrees))
    return (
        (without if is_edge else with_edge) + graph.other_logs[i],
        min(graph.shared[i], f32(1)) - min(chance, f32(1)),
        (graph.shared[i] - chance) / (f32(0.5) * (own + other) + f32(1)),
    )


@inlined
def _edge_odds(
    g: Gaussian, graph: Graph, prior: Prior, j: int, degree: int, base: float, start: int, stop: int
) -> None:
    """The odds of each kind of edge between gene j and the genes ``start:stop``."""
    by_hubs, by_any, by_overlap = f32(prior.effects[HUBS]), f32(prior.effects[ANY_SHARED]), f32(prior.effects[OVERLAP])
    slab = slab_of(prior)
    for i in range(np.uint32(start), np.uint32(stop)):
        curvature, slope = evidence(g, i, graph.units[i])
        hubs, any_shared, overlap = _features(g, graph, degree, i)
        log_odds = base + by_hubs * hubs + by_any * any_shared + by_overlap * overlap
        set_odds(graph.odds, i, slab, log_odds, curvature, slope)


@inlined
def _lean_odds(g: Gaussian, graph: Graph, prior: Prior, j: int, start: int, stop: int) -> None:
    odds, leaning = graph.odds, graph.leaning
    for i in range(np.uint32(start), np.uint32(stop)):
        curvature, slope = evidence(g, i, graph.units[i])
        offset, mean, variance = leaning[OFFSET, j, i], leaning[TIED_MEAN, j, i], leaning[TIED_VARIANCE, j, i]
        lean_odds(odds, i, offset, leaning[LOG_OWN, j, i], leaning[LOG_TIED, j, i], mean, variance, curvature, slope)
        graph.reports[CURVATURE, j, i] = follow(graph.reports[CURVATURE, j, i], curvature)
        graph.reports[SLOPE, j, i] = follow(graph.reports[SLOPE, j, i], slope)


@inlined
def _score(
    g: Gaussian,
    graph: Graph,
    prior: Prior,
    j: int,
    i: int,
    degree: int,
    base: float,
    usual_hubs: float,
    gradient: PriorGradient,
) -> None:
    """Store the derivatives of pair (j, i)'s log evidence with respect to the prior's parameters."""
    scores, odds, effects = graph.scores, graph.odds, prior.effects
    hubs, any_shared, overlap = _features(g, graph, degree, i)
    log_odds = base + effects[HUBS] * hubs + effects[ANY_SHARED] * any_shared + effects[OVERLAP] * overlap
    if graph.leaning.size:
        log_odds += graph.leaning[OFFSET, j, i]
        untie(odds, i)
    expected = 1 / (1 + fast_exp(f32(-log_odds)))
    share = 1 / (1.0 + odds[ABOVE, i] + odds[BELOW, i] + odds[BROAD, i])
    deviation = np.sqrt(expected * (1 - expected))
    for row, feature in enumerate((f32(1), f32(hubs - usual_hubs), any_shared, overlap)):
        scores[row, i], scores[N_PARAMETERS + row, i] = feature * (1 - share - expected), feature * deviation
        gradient.expected[row] += feature * expected
    curvature, slope = evidence(g, i, graph.units[i])
    if graph.leaning.size:
        graph.reports[EXPECTED, j, i], graph.reports[CHANCE, j, i] = expected, 1 - share
    score_slab(scores, odds, i, prior, share, curvature, slope)


@inlined
def _add_scores(scores: np.ndarray, j: int, p: int, gradient: PriorGradient) -> None:
    """Add gene j's scores to the gradient, and their outer products to the information."""
    for a in range(len(scores)):
        scores[a, j] = 0
    for a in range(N_PARAMETERS):
        total = 0.0
        for i in range(p):
            total += scores[a, i]
        gradient.gradient[a] += total
        for b in range(N_PARAMETERS):
            gradient.information[a, b] += dot_row(scores, a, scores[b], p)
    for a in range(N_EFFECTS):
        for b in range(N_EFFECTS):
            gradient.expected_information[a, b] += dot_row(scores, N_PARAMETERS + a, scores[N_PARAMETERS + b], p)


@inlined
def _set_kind(g: Gaussian, graph: Graph, prior: Prior, n: float, j: int, i: int, kind: int, n_terms: int) -> int:
    """Change the kind of entry (j, i), and return the change in gene j's degree."""
    unit, change = graph.units[i], int(kind != NO_EDGE) - int(g.prior_variances[i] > 0)
    if kind == TIED:
        mean, variance = np.float64(graph.leaning[TIED_MEAN, j, i]), np.float64(graph.leaning[TIED_VARIANCE, j, i])
    else:
        mean, variance = prior.means[kind], prior.variances[kind]
    change_prior(g, n, i, mean * unit, variance * unit * unit, n_terms)
    graph.kinds[j, i] = kind
    if change:
        theirs = graph.kinds[i]
        for other in range(len(theirs)):
            graph.shared[other] += f32(change) * f32(theirs[other] != NO_EDGE)
    return change


@inlined
def _base_odds(graph: Graph, prior: Prior) -> tuple[float, float]:
    """The log odds' constant, and a usual pair's hub feature.

    Hubs only shift edges between genes. If they could also raise the total, the network would run away.
    """
    p, by_hubs, total, weighted = len(graph.degrees), f32(prior.effects[HUBS]), 0.0, 0.0
    for i in range(p):
        graph.other_logs[i] = graph.log_degree[graph.degrees[i]]
    for i in range(p):
        graph.odds[NO_EDGE, i] = fast_exp(by_hubs * graph.other_logs[i])
    for i in range(p):
        total += graph.odds[NO_EDGE, i]
        weighted += graph.odds[NO_EDGE, i] * graph.other_logs[i]
    return f32(prior.effects[DENSITY] - 2 * np.log(total / p)), 2 * weighted / total


@inlined
def _redraw_edges(
    g: Gaussian, graph: Graph, prior: Prior, n: float, j: int, n_terms: int, probabilities: np.ndarray,
    gradient: PriorGradient, learns: bool, rng: np.random.Generator,
) -> int:  # fmt: skip
    """Visit each other gene in turn. Return gene j's new degree; its neighbours are left in the graph."""
    p, kinds, odds, degree = len(graph.degrees), graph.kinds[j], graph.odds, 0
    base, usual_hubs = _base_odds(graph, prior)
    for i in range(p):
        graph.shared[i], graph.other_degrees[i] = 0, graph.degrees[i]
    for i in range(p):
        if kinds[i] != NO_EDGE:
            graph.kinds[i, j], g.precision[i, j], g.precision[j, i] = NO_EDGE, 0.0, 0.0
            graph.degrees[i] -= 1
            graph.other_degrees[i], graph.other_logs[i] = graph.degrees[i], graph.log_degree[graph.degrees[i]]
            degree += _set_kind(g, graph, prior, n, j, i, as_index(kinds[i]), n_terms)
            n_terms += 1
    # One draw decides how far non-edges stay so: for as long as their chances multiply to more than it.
    survival, threshold, i, ready = 1.0, rng.random(), -1, 0
    while i < p - 1:
        i += 1
        if i >= ready:
            ready = min(p, i + _ODDS_AT_A_TIME)
            _edge_odds(g, graph, prior, j, degree, base, i, ready)
            if graph.leaning.size:
                _lean_odds(g, graph, prior, j, i, ready)
        if i == j:
            continue
        above, narrow = odds[ABOVE, i], odds[ABOVE, i] + odds[BELOW, i]
        own = np.float64(narrow + odds[BROAD, i])
        total = own + odds[TIED, i]
        against = 1 / (1 + total)
        probabilities[i] += total * against
        if learns:
            _score(g, graph, prior, j, i, degree, base, usual_hubs, gradient)
        if kinds[i] == NO_EDGE:
            survival *= against
            if survival > threshold:
                continue
            survival, threshold, draw = 1.0, rng.random(), rng.random() * total
        else:
            draw = rng.random() * (1 + total)
        kind = ABOVE if draw < above else BELOW if draw < narrow else BROAD if draw < own else NO_EDGE
        kind = TIED if own <= draw < total else kind
        if kind != kinds[i]:
            degree += _set_kind(g, graph, prior, n, j, i, kind, n_terms)
            n_terms, ready = n_terms + 1, 0
    degree = 0
    for i in range(p):
        if kinds[i] != NO_EDGE:
            graph.kinds[i, j], graph.neighbours[degree] = kinds[i], i
            graph.degrees[i] += 1
            degree += 1
    graph.degrees[j] = degree
    return degree


@kernel
def sweep(
    S: np.ndarray, n: float, g: Gaussian, graph: Graph, prior: Prior, sums: np.ndarray, gene_draws: np.ndarray,
    gradient: PriorGradient, learns: bool, rng: np.random.Generator, cancelled: np.ndarray,
) -> None:  # fmt: skip
    """Run sweeps of the column-wise Gibbs sampler, after Wang (2015), on (p, p) correlations S.

    ``n`` is their degrees of freedom. Each sweep adds to ``sums`` (4, p, p), from both ends of each pair, and
    writes each gene's degree and strength to ``gene_draws`` (n_sweeps, 2, p). If it ``learns``, the last
    sweep also adds to ``gradient``.
    """
    p, n_pending, n_sweeps = len(S), 0, len(gene_draws)
    for count in range(n_sweeps):
        adds_gradient = learns and count == n_sweeps - 1
        for j in range(p):
            if cancelled[0]:
                return
            open_column(g, S[j], n, j, n_pending)
            for i in range(p):
                graph.units[i] = prior.units[j] * prior.units[i] * stretch(S[j, i])
            degree = _redraw_edges(
                g, graph, prior, n, j, n_pending + 1, sums[PROBABILITY, j], gradient, adds_gradient, rng
            )
            close_column(g, n, j, graph.neighbours[:degree], n_pending + 1, rng)
            n_pending += 2
            if n_pending == MAX_PENDING:
                add_pending(g, n_pending)
                n_pending = 0
            if adds_gradient:
                _add_scores(graph.scores, j, p, gradient)
            gene_draws[count, 0, j] = degree
            for i in graph.neighbours[:degree]:
                strength = -g.precision[j, i] / np.sqrt(g.precision[j, j] * g.precision[i, i])
                gene_draws[count, 1, j] += abs(strength)
                sums[DRAWS, j, i] += 1
                sums[STRENGTH, j, i] += strength
                sums[SQUARED_STRENGTH, j, i] += strength * strength
    add_pending(g, n_pending)
