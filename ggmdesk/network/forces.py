"""The force layout.

Genes repel as charges in a plane and are drawn to the centre, which by itself spreads them evenly over a
disc and leaves room for labels. Each gene's strongest edges then pull its neighbours in.
"""

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import kernel
from ggmdesk.kernels.rows import padded
from ggmdesk.kernels.simd import load, multiply_add, quotient, spread, total, width

_EDGES_PER_GENE = 2.5
_READ_EDGE_BY_EDGE = 100  # genes
_PAIR_VISITS = 1.5e9  # the most work to spend, which only thousands of genes reach


def by_forces(p: int, edge_index: np.ndarray, weights: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """(p, 2) positions within ±1, for edges that come strongest first."""
    edge_index, weights = (
        np.ascontiguousarray(edge_index[: int(_EDGES_PER_GENE * p)]),
        weights[: int(_EDGES_PER_GENE * p)],
    )
    pulls = weights / max(weights.mean(), 1e-3)
    rounds = int(np.clip(_PAIR_VISITS / p**2, 60, 600))
    best, shortest = np.empty((p, 2)), np.inf
    # Small networks can afford several starts to lose their tangles.
    for start in range(8 if p <= _READ_EDGE_BY_EDGE else 1):
        state = padded(4, p)
        state[:2] = 1e9  # the padding is far away, where it pushes on nothing
        state[:2, :p] = np.random.default_rng(start).uniform(-0.7, 0.7, (2, p)) * np.sqrt(p)
        _settle(state, p, edge_index, pulls, rounds, cancel.flag)
        cancel.check()
        positions = state[:2, :p].T
        length = pulls @ np.linalg.norm(positions[edge_index[:, 0]] - positions[edge_index[:, 1]], axis=1)
        if length < shortest:
            best, shortest = positions, length
    # Mixing in each coordinate's rank opens up the crowded middle and fills the panel's corners.
    low, high = best.min(axis=0), best.max(axis=0)
    plain, ranked = (
        (best - low) / np.maximum(high - low, 1e-9),
        best.argsort(axis=0).argsort(axis=0) / (p - 1),
    )
    positions = 0.8 * plain + 1.2 * ranked - 1
    return _stepped_off_edges(positions, edge_index) if p <= _READ_EDGE_BY_EDGE else positions


def _stepped_off_edges(positions: np.ndarray, edge_index: np.ndarray) -> np.ndarray:
    """Nudge genes aside from strong edges that pass behind them, which would look like their own."""
    clearance = 0.3 / np.sqrt(len(positions))
    for _ in range(20):
        offsets, shares = offsets_from_edges(positions, positions[edge_index])
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        passes = (shares > 0.02) & (shares < 0.98)
        pushes = offsets / (distances + 1e-9) * np.maximum(clearance - distances, 0) * passes[..., None]
        positions = np.clip(positions + 0.5 * pushes.sum(axis=1), -1, 1)
    return positions


def offsets_from_edges(points: np.ndarray, segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point and segment: the vector from the segment's nearest spot, and how far along that spot is."""
    along, from_start = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    shares = np.clip((from_start * along).sum(axis=2) / ((along * along).sum(axis=1) + 1e-12), 0, 1)
    return from_start - shares[..., None] * along, shares


@kernel
def _settle(
    state: np.ndarray, p: int, edge_index: np.ndarray, pulls: np.ndarray, rounds: int, stop: np.ndarray
) -> None:
    x, y, push_x, push_y = state[0], state[1], state[2], state[3]
    one, minus, softening, contact = spread(x, 1.0), spread(x, -1.0), spread(x, 1e-3), spread(x, 2.0)
    for step in range(rounds):
        if stop[0]:
            return
        cooled = step / rounds
        for i in range(p):
            own_x, own_y = spread(x, x[i]), spread(x, y[i])
            sum_x = sum_y = spread(x, 0.0)
            for k in range(0, p, width(x)):
                dx, dy = multiply_add(minus, load(x, k), own_x), multiply_add(minus, load(y, k), own_y)
                inverse = quotient(one, multiply_add(dx, dx, multiply_add(dy, dy, softening)))
                # 1/d, plus 2/d³ that keeps close genes apart.
                push = multiply_add(multiply_add(inverse, inverse, spread(x, 0.0)), contact, inverse)
                sum_x, sum_y = multiply_add(push, dx, sum_x), multiply_add(push, dy, sum_y)
            push_x[i], push_y[i] = total(sum_x) - x[i], total(sum_y) - y[i]
        # Edges pull hard at first, to find the arrangement, and then ease off, to give it room.
        tension = 1.3 + 12 * (1 - cooled) ** 3
        for edge in range(len(edge_index)):
            i, j = edge_index[edge, 0], edge_index[edge, 1]
            gap_x, gap_y = x[i] - x[j], y[i] - y[j]
            pull = tension * pulls[edge] / (gap_x * gap_x + gap_y * gap_y + 1e-3) ** 0.25
            push_x[i] -= pull * gap_x
            push_y[i] -= pull * gap_y
            push_x[j] += pull * gap_x
            push_y[j] += pull * gap_y
        longest = 0.3 * np.sqrt(p) * (1 - cooled) ** 2 + 0.01
        for i in range(p):
            share = min(0.3, longest / (np.sqrt(push_x[i] ** 2 + push_y[i] ** 2) + 1e-9))
            x[i] += share * push_x[i]
            y[i] += share * push_y[i]
