"""One set of positions for several networks on the same genes."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.network.forces import by_forces
from ggmdesk.network.network import Network, pair_edge_index
from ggmdesk.network.packing import packed_layout
from ggmdesk.network.structure import modules_of, name_ranks
from ggmdesk.settings import Option

Layout = Literal["force", "circle", "modules"]
LAYOUTS: dict[Layout, Option] = {
    "force": Option("By connections", "Strongly joined genes lie close together."),
    "circle": Option("In a circle", "Genes of one module are neighbours on the circle."),
    "modules": Option("By module", "Each module of the selected network gets a place of its own."),
}
_MAX_RING_SIZE, _MAX_PACKED = 14, 600


def shared_layout(
    genes: Sequence[str], networks: Sequence[Network], cancel: CancelToken, layout: Layout = "force"
) -> np.ndarray:
    """Return (n_genes, 2) positions within ±1, which depend on the genes' names and edges but not on their order.

    Genes that are isolated in every network go in rows at the bottom. The layout by module uses only the first network.
    """
    networks, rank = networks[:1] if layout == "modules" else networks, name_ranks(genes)
    edge_index, weights = summed_edges(networks, rank)
    joined, edge_index = np.unique(edge_index, return_inverse=True)
    positions, edge_index = np.zeros((len(genes), 2)), edge_index.reshape(-1, 2)
    if layout == "force" and len(joined) <= _MAX_PACKED and len(edge_index) <= 2 * len(joined):
        positions[joined] = packed_layout(len(joined), edge_index, weights, cancel, 1)
    elif len(joined) and layout == "force":
        positions[joined] = by_forces(len(joined), edge_index, weights, cancel)
    elif len(joined) and layout == "circle":
        modules = modules_of(sorted(genes)[: len(joined)], edge_index, weights)
        positions[joined[np.argsort(modules, kind="stable")]] = _ring(len(joined))
    elif len(joined):
        positions[joined] = _by_module(networks[0].modules[np.argsort(rank)][joined], edge_index, weights, cancel)
    return _with_isolated_below(positions, joined)[rank]


def summed_edges(networks: Sequence[Network], rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the union of the edges, as pairs of name ranks, and their summed strengths, strongest first."""
    pairs, inverse = np.unique(
        np.concatenate([np.empty(0, np.int64), *(network.pairs for network in networks)]), return_inverse=True
    )
    strengths = np.concatenate([np.empty(0), *(np.abs(network.strengths) for network in networks)])
    weights = np.bincount(inverse, strengths, len(pairs)).round(3)  # the layout would magnify rounding noise
    edge_index = np.sort(rank[pair_edge_index(pairs, len(rank))], axis=1)
    order = np.lexsort((edge_index[:, 1], edge_index[:, 0], -weights))
    return edge_index[order], weights[order]


def _ring(count: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _by_module(modules: np.ndarray, edge_index: np.ndarray, weights: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """Give each module a square with an area in proportion to its size, packed on shelves from the largest down."""
    sides = np.sqrt(np.bincount(modules)[1:] + 1.0)
    # Each shelf is as tall as its first square. The width is the one that makes the whole most nearly square.
    packings = [_shelf_pack(sides, width) for width in np.linspace(1, 1.7, 15) * np.sqrt(sides @ sides)]
    centres = min(packings, key=lambda centres: (np.abs(centres) + sides[:, None] / 2).max())
    positions = np.empty((len(modules), 2))
    for number, (centre, side) in enumerate(zip(centres, sides, strict=True), 1):
        members, inside = np.flatnonzero(modules == number), (modules[edge_index] == number).all(axis=1)
        local = _ring(len(members))
        if len(members) > 3:
            by_force = by_forces(len(members), np.searchsorted(members, edge_index[inside]), weights[inside], cancel)
            local = by_force if len(members) > _MAX_RING_SIZE else local[np.arctan2(*by_force.T).argsort().argsort()]
        positions[members] = centre + local * (0.44 * side - 0.42)
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / np.maximum(np.abs(positions).max(axis=0), np.abs(positions).max() / 1.5)


def _shelf_pack(sides: np.ndarray, width: float) -> np.ndarray:
    centres, top, first = np.empty((len(sides), 2)), 0.0, 0
    while first < len(sides):
        rights = sides[first:].cumsum()
        rights = rights[: max(1, (rights <= width).sum())]
        shelf = slice(first, first + len(rights))
        centres[shelf, 0], centres[shelf, 1] = rights - (sides[shelf] + rights[-1]) / 2, top - sides[first] / 2
        top, first = top - sides[first], shelf.stop
    return centres - (0, top / 2)


def _with_isolated_below(positions: np.ndarray, joined: np.ndarray) -> np.ndarray:
    isolated = np.delete(np.arange(len(positions)), joined)
    if not len(isolated):
        return positions
    n_columns = min(len(isolated), int(np.ceil(0.9 * np.sqrt(len(positions)))))
    rows, columns = np.divmod(np.arange(len(isolated)), n_columns)
    # An isolated gene needs about half the area of a connected one.
    height = 2 * len(isolated) / (len(isolated) + 2 * len(joined))
    spacing = max(height / (rows[-1] + 1), min(0.12, 0.8 / np.sqrt(len(positions))))
    used = min(spacing * (rows[-1] + 1.5), 1.5)
    positions[:, 1] = 1 - (1 - positions[:, 1]) * (1 - used / 2)
    positions[isolated, 0] = (2 * columns + 1) / n_columns - 1
    positions[isolated, 1] = (rows[-1] - rows) * (used / (rows[-1] + 1.5) if len(joined) else spacing) - 1
    return positions
