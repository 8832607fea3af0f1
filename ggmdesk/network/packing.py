"""A layout for sparse networks: each connected part by itself, with room for names, and the parts packed together."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from ggmdesk.jobs import CancelToken
from ggmdesk.network.forces import by_forces, offsets_from_edges

# Lengths are in edges, and names are wider than they are high.
_LEAST_GAP, _CLEARANCE, _MARGINS = 0.8, 0.25, np.array([1.25, 0.95])
_MAX_FOR_STRESS, _MAX_FOR_CLEARING = 400, 120  # genes in a part
_CELL = 0.25


def packed_layout(
    p: int, edge_index: np.ndarray, weights: np.ndarray, cancel: CancelToken, aspect: float = 1.15
) -> np.ndarray:
    """(p, 2) positions within ±1, for a panel that is ``aspect`` times as wide as high. Strong edges come first."""
    if p == 0:
        return np.empty((0, 2))
    _, labels = connected_components(_graph(p, edge_index, np.ones(len(edge_index))), directed=False)
    positions, parts = np.zeros((p, 2)), [np.flatnonzero(labels == k) for k in range(labels.max() + 1)]
    parts.sort(key=len, reverse=True)
    for genes in (genes for genes in parts if len(genes) > 1):
        cancel.check()
        is_inside = labels[edge_index[:, 0]] == labels[genes[0]]
        own = _one_part(len(genes), np.searchsorted(genes, edge_index[is_inside]), weights[is_inside], cancel)
        positions[genes] = own - own.min(axis=0)
    sizes = np.array([positions[genes].max(axis=0) + _MARGINS for genes in parts])
    for genes, corner in zip(parts, _corners(sizes, aspect), strict=True):
        positions[genes] += corner
    positions = (positions - (positions.min(axis=0) + positions.max(axis=0)) / 2) * (1, -1)
    # The panel is filled as far as that does not distort it, and a few genes are not blown up.
    half = np.abs(positions).max(axis=0)
    whole = max(half[0] / aspect, half[1], 1.5) * np.array([aspect, 1])
    return positions / np.maximum(half, whole / 1.3)


def _graph(p: int, edge_index: np.ndarray, lengths: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((lengths, edge_index.T.astype(np.int32)), (p, p))


def _one_part(p: int, edge_index: np.ndarray, weights: np.ndarray, cancel: CancelToken) -> np.ndarray:
    if p == 2:
        return np.array([(0, 0), (1.0, 0)])
    if p > _MAX_FOR_STRESS:
        return by_forces(p, edge_index, weights, cancel) * np.sqrt(p) / 2
    degrees = np.bincount(edge_index.ravel(), minlength=p)
    # A gene with many neighbours needs a wider ring of them.
    lengths = np.sqrt(np.maximum(degrees[edge_index].sum(axis=1) / 7, 1))
    positions = _by_stress(shortest_path(_graph(p, edge_index, lengths), directed=False))
    positions = positions @ np.linalg.svd(positions - positions.mean(axis=0), full_matrices=False)[2].T
    for _ in range(40):
        positions += _pushes(positions, edge_index)
    return positions


def _by_stress(distances: np.ndarray) -> np.ndarray:
    """Stress majorisation (Gansner, Koren and North 2004), from classical scaling."""
    p, squares = len(distances), distances**2
    weights = 1 / (squares + np.eye(p)) - np.eye(p)
    solver = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    values, vectors = np.linalg.eigh(squares.mean(0) + squares.mean(1)[:, None] - squares - squares.mean())
    # Genes with the same neighbours would otherwise start, and stay, in one spot.
    positions = vectors[:, -2:] * np.sqrt(values[-2:].clip(0) / 2) + np.random.default_rng(0).normal(0, 0.05, (p, 2))
    for _ in range(120):
        pulls = weights * distances / (_gaps(positions) + np.eye(p))
        positions = solver @ (pulls.sum(axis=1, keepdims=True) * positions - pulls @ positions)
    return positions


def _gaps(positions: np.ndarray) -> np.ndarray:
    x, y = positions.T
    return np.hypot(x[:, None] - x, y[:, None] - y)


def _pushes(positions: np.ndarray, edge_index: np.ndarray) -> np.ndarray:
    """Away from genes that are too close, and from edges that pass behind and would look like the gene's own."""
    gaps = _gaps(positions) + _LEAST_GAP * np.eye(len(positions)) + 1e-9
    shares = np.maximum(_LEAST_GAP - gaps, 0) / gaps / 2
    pushes = shares.sum(axis=1, keepdims=True) * positions - shares @ positions
    if len(positions) <= _MAX_FOR_CLEARING and len(edge_index) <= 3 * len(positions):
        offsets, fractions = offsets_from_edges(positions, positions[edge_index])
        distances = np.linalg.norm(offsets, axis=2) + 1e-9
        shares = np.maximum(_CLEARANCE - distances, 0) / distances * ((fractions > 0.02) & (fractions < 0.98))
        pushes += (offsets * shares[..., None]).sum(axis=1) / 3
    return pushes


def _corners(sizes: np.ndarray, aspect: float) -> np.ndarray:
    """Where boxes go, each as high and then as far left as it fits, in whichever width wastes least."""
    cells = np.ceil(sizes / _CELL).astype(int)
    usual, best, least = np.sqrt(cells.prod(axis=1).sum() * aspect), cells, np.inf
    for width in np.unique(np.maximum(usual * np.linspace(0.95, 1.3, 8), cells[:, 0].max()).astype(int)):
        skyline, corners = np.zeros(width, int), np.empty_like(cells)
        for box, (across, down) in enumerate(cells):
            tops = np.lib.stride_tricks.sliding_window_view(skyline, across).max(axis=1)
            corners[box] = left, top = tops.argmin(), tops.min()
            skyline[left : left + across] = top + down
        if (size := max(width / aspect, skyline.max())) < least:
            best, least = corners, size
    return best * _CELL
