"""The force layout.

Genes repel as charges in a plane and are drawn to the centre, which by itself spreads them evenly over a
disc and leaves room for labels. Each gene's strongest edges then pull its neighbours in.
"""

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import kernel
from ggmdesk.kernels.rows import padded
from ggmdesk.kernels.simd import broadcast, divide, load, multiply_add, reduce_sum, vector_length

_EDGES_PER_GENE = 2.5
_SMALL_NETWORK = 100  # genes
_MAX_PAIR_VISITS = 1.5e9  # the most work to spend, which only thousands of genes reach


def by_forces(p: int, edge_index: np.ndarray, weights: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """Return (p, 2) positions within ±1, by a force-directed layout in the manner of Fruchterman and Reingold (1991).

    ``edge_index`` is (n_edges, 2) and ``weights`` is (n_edges,), with the strongest edges first.
    """
    edge_index, weights = (
        np.ascontiguousarray(edge_index[: int(_EDGES_PER_GENE * p)]),
        weights[: int(_EDGES_PER_GENE * p)],
    )
    attractions = weights / max(weights.sum() / max(len(weights), 1), 1e-3)
    rounds = int(np.clip(_MAX_PAIR_VISITS / p**2, 60, 600))
    best, shortest = np.empty((p, 2)), np.inf
    # Small networks can afford several starts to lose their tangles.
    for start in range(8 if p <= _SMALL_NETWORK else 1):
        state = padded(4, p)
        state[:2] = 1e9  # the padding is far away, where it pushes on nothing
        state[:2, :p] = np.random.default_rng(start).uniform(-0.7, 0.7, (2, p)) * np.sqrt(p)
        _simulate(state, p, edge_index, attractions, rounds, cancel.flag)
        cancel.check()
        positions = state[:2, :p].T
        length = attractions @ np.linalg.norm(positions[edge_index[:, 0]] - positions[edge_index[:, 1]], axis=1)
        if length < shortest:
            best, shortest = positions, length
    # Mixing in each coordinate's rank opens up the crowded middle and fills the panel's corners.
    low, high = best.min(axis=0), best.max(axis=0)
    plain, ranked = (
        (best - low) / np.maximum(high - low, 1e-9),
        best.argsort(axis=0).argsort(axis=0) / (p - 1),
    )
    positions = 0.8 * plain + 1.2 * ranked - 1
    return _moved_off_edges(positions, edge_index) if p <= _SMALL_NETWORK else positions


def _moved_off_edges(positions: np.ndarray, edge_index: np.ndarray) -> np.ndarray:
    """Nudge genes aside from strong edges that pass behind them, which would look like their own."""
    clearance = 0.3 / np.sqrt(len(positions))
    for _ in range(20):
        offsets, fractions = offsets_from_edges(positions, positions[edge_index])
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        passes = (fractions > 0.02) & (fractions < 0.98)
        pushes = offsets / (distances + 1e-9) * np.maximum(clearance - distances, 0) * passes[..., None]
        positions = np.clip(positions + 0.5 * pushes.sum(axis=1), -1, 1)
    return positions


def offsets_from_edges(points: np.ndarray, segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Project (n, 2) points onto (m, 2 ends, 2) segments.

    Return the (n, m, 2) vectors from each segment's nearest spot, and the (n, m) fractions of its length at which that
    lies.
    """
    along, from_start = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    fractions = np.clip((from_start * along).sum(axis=2) / ((along * along).sum(axis=1) + 1e-12), 0, 1)
    return from_start - fractions[..., None] * along, fractions


@kernel
def _simulate(
    state: np.ndarray, p: int, edge_index: np.ndarray, attractions: np.ndarray, rounds: int, cancelled: np.ndarray
) -> None:
    """Move the genes for ``rounds`` ever shorter steps. The four padded rows of ``state`` are x, y and their forces."""
    x, y, push_x, push_y = state[0], state[1], state[2], state[3]
    one, minus, softening, contact = broadcast(x, 1.0), broadcast(x, -1.0), broadcast(x, 1e-3), broadcast(x, 2.0)
    for step in range(rounds):
        if cancelled[0]:
            return
        progress = step / rounds
        for i in range(p):
            own_x, own_y = broadcast(x, x[i]), broadcast(x, y[i])
            sum_x = sum_y = broadcast(x, 0.0)
            for k in range(0, p, vector_length(x)):
                dx, dy = multiply_add(minus, load(x, k), own_x), multiply_add(minus, load(y, k), own_y)
                inverse = divide(one, multiply_add(dx, dx, multiply_add(dy, dy, softening)))
                # 1/d, plus 2/d³ that keeps close genes apart.
                push = multiply_add(multiply_add(inverse, inverse, broadcast(x, 0.0)), contact, inverse)
                sum_x, sum_y = multiply_add(push, dx, sum_x), multiply_add(push, dy, sum_y)
            push_x[i], push_y[i] = reduce_sum(sum_x) - x[i], reduce_sum(sum_y) - y[i]
        # Edges pull hard at first, to find the arrangement, and then ease off, to give it room.
        tension = 1.3 + 12 * (1 - progress) ** 3
        for edge in range(len(edge_index)):
            i, j = edge_index[edge, 0], edge_index[edge, 1]
            gap_x, gap_y = x[i] - x[j], y[i] - y[j]
            pull = tension * attractions[edge] / (gap_x * gap_x + gap_y * gap_y + 1e-3) ** 0.25
            push_x[i] -= pull * gap_x
            push_y[i] -= pull * gap_y
            push_x[j] += pull * gap_x
            push_y[j] += pull * gap_y
        longest = 0.3 * np.sqrt(p) * (1 - progress) ** 2 + 0.01
        for i in range(p):
            fraction = min(0.3, longest / (np.sqrt(push_x[i] ** 2 + push_y[i] ** 2) + 1e-9))
            x[i] += fraction * push_x[i]
            y[i] += fraction * push_y[i]
