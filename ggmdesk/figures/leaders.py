"""Placing every label: beside its point and clear of the lines if it can be, or else farther off with a line to it."""

from collections.abc import Callable

import numpy as np

from ggmdesk.figures.figure import Labels

_ANGLES = np.arange(16) * np.pi / 8
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_GAPS = np.array([0.5, 5, 10, 17, 26, 38])  # points
TIED_FROM = 2.5  # a label that is farther from its dot needs a line
_MOST_LABELS, _MOST_LINKS, _N_PASSES = 300, 600, 3
_COVERING, _CROSSING, _TYING, _MISLEADING = 100.0, 3.0, 1.0, 2.0


def place_all(
    labels: Labels, points: np.ndarray, area: np.ndarray, measure: Callable[[int], tuple[float, float]]
) -> dict[int, tuple[np.ndarray, np.ndarray | None]]:
    """As `place_labels`, but with each centre goes the (2, 2) line that ties it to its point, if it needs one."""
    radii, n = np.broadcast_to(labels.dot_size, len(points)) / 2, min(len(labels.texts), _MOST_LABELS)
    links = points[np.empty((0, 2), int) if labels.links is None else labels.links[:_MOST_LINKS]]
    halves = np.reshape([measure(label) for label in range(n)], (n, 2)) / 2
    spots = [_spots(label, halves[label], points, radii, links, area) for label in range(n)]
    centres, ties = np.full((n, 2), np.nan), np.full((n, 2, 2), np.nan)
    for _ in range(_N_PASSES):
        for label, (own, leaders, costs) in enumerate(spots):
            centres[label] = ties[label] = np.nan
            is_covering = (np.abs(own[:, None] - centres) < halves[label] + halves).all(axis=2).any(axis=1)
            crossings = _crosses(ties[np.isfinite(ties[:, 0, 0])], own, halves[label]).sum(axis=1)
            crossings += _crosses(leaders, centres, halves[:, None]).sum(axis=0)
            costs = costs + _COVERING * is_covering + _CROSSING * crossings
            if costs.min() < _COVERING:
                centres[label], ties[label] = own[costs.argmin()], leaders[costs.argmin()]
    return {
        label: (centres[label], ties[label] if np.isfinite(ties[label]).all() else None)
        for label in np.flatnonzero(np.isfinite(centres[:, 0])).tolist()
    }


def _spots(
    label: int, half: np.ndarray, points: np.ndarray, radii: np.ndarray, links: np.ndarray, area: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centres that a label could have, the line that each needs or NaN, and what each costs by itself."""
    point, directions, gaps = points[label], np.tile(_DIRECTIONS, (len(_GAPS), 1)), np.repeat(_GAPS, len(_DIRECTIONS))
    centres = point + directions * (radii[label] + gaps[:, None]) + np.clip(1.5 * directions, -1, 1) * half
    centres = np.clip(centres, half, np.maximum(area - half, half))
    distances = np.linalg.norm(np.maximum(np.abs(points - centres[:, None]) - half, 0), axis=2) - radii
    own, others = distances[:, label], np.delete(distances, label, axis=1).min(axis=1, initial=np.inf)
    ends = np.clip(point, centres - half, centres + half)
    starts = point + (ends - point) * (radii[label] / np.maximum(own + radii[label], 1e-9))[:, None]
    is_tied = own > TIED_FROM
    costs = (
        _COVERING * (distances.min(axis=1) < 0)
        + _CROSSING * np.minimum(_crosses(links, centres, half).sum(axis=1), 3)
        + is_tied * (_TYING + own / 10)
        + _MISLEADING * (~is_tied & (others < own + 1.5))
        + 0.2 * np.abs(directions[:, 0])
    )
    return centres, np.where(is_tied[:, None, None], np.stack([starts, ends], axis=1), np.nan), costs


def _crosses(lines: np.ndarray, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
    """(n_boxes, n_lines): which of the (n_lines, 2, 2) lines pass through each box, by their separating axes."""
    along, offsets = (lines[:, 1] - lines[:, 0]) / 2, centres[:, None] - lines.mean(axis=1)
    sideways = np.abs(offsets[..., 0] * along[:, 1] - offsets[..., 1] * along[:, 0])
    is_near = (np.abs(offsets) < half + np.abs(along)).all(axis=2)
    return is_near & (sideways < (half * np.abs(along[:, ::-1])).sum(axis=-1))
