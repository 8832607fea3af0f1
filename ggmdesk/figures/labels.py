"""Placing labels so that they cover neither each other nor the points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ggmdesk.figures.figure import Labels

_MAX_TRIED = 250
_MAX_COVERED = 0.25  # of the area; more would hide the edges
_ALONG = np.linspace(0.06, 0.94, 9)
_SIGNS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
_DIRECTIONS = np.vstack([(0, 1), (0, -1), (1, 0), (-1, 0), _SIGNS, _SIGNS * (0.55, 1), _SIGNS * (1, 0.5)])
_REACH = np.trunc(_DIRECTIONS) / np.linalg.norm(np.trunc(_DIRECTIONS), axis=1, keepdims=True)
_DIRECTION_COSTS = np.repeat([0, 0.1, 0.15, 0.12, 0.14], [2, 2, 4, 4, 4])


def place_labels(
    labels: Labels,
    points: np.ndarray,
    area: np.ndarray,
    measure: Callable[[int], tuple[float, float]],
    n_attempts: int = 1,
) -> dict[int, np.ndarray]:
    """Return the centre of each label that fits, by index. In each attempt, those blocked in the last choose first.

    ``points`` are the labels' points on the page, measured from the lower left of an ``area`` of (width,
    height), and ``measure`` gives a label's own width and height. All are in typographic points.
    """
    visible = np.flatnonzero(is_inside(points, area))
    area_budget = _MAX_COVERED * area.prod() * (1 if len(visible) <= _MAX_TRIED else 0.4)
    tried, best = visible[:_MAX_TRIED], dict[int, np.ndarray]()
    candidates = _candidates(
        labels, tried, points, area, np.reshape([measure(label) for label in tried.tolist()], (-1, 2))
    )
    order, n_bold = (
        np.flatnonzero((2 * candidates.half_sizes <= area).all(axis=1)).tolist(),
        int((tried < labels.n_bold).sum()),
    )
    for _ in range(n_attempts):
        placed, blocked = _place_in_order(candidates, order, n_bold, area_budget)
        best = max(best, placed, key=len)
        if not blocked:
            break
        order = list(dict.fromkeys([*(label for label in order if label < n_bold), *blocked, *order]))
    return {int(tried[label]): centre for label, centre in best.items()}


def is_inside(points: np.ndarray, area: np.ndarray) -> np.ndarray:
    """Mark the (n, 2) points that lie in the rectangle from the origin to ``area``, a width and a height."""
    return np.all((points >= 0) & (points <= area), axis=1)


class _Candidates(NamedTuple):
    """Holds, for each label, the positions that it could take around its point."""

    half_sizes: np.ndarray  # (labels, xy)
    centres: np.ndarray  # (xy, labels, directions)
    overlaps: np.ndarray  # with points
    costs: np.ndarray


def _candidates(
    labels: Labels, tried: np.ndarray, points: np.ndarray, area: np.ndarray, sizes: np.ndarray
) -> _Candidates:
    half_sizes, radii = sizes / 2, np.broadcast_to(labels.dot_size, len(points))[tried] / 2
    centres = points[tried, None] + _DIRECTIONS * half_sizes[:, None] + _REACH * (radii[:, None, None] + 0.5)
    x, y = centres = np.clip(centres, half_sizes[:, None], area - half_sizes[:, None]).transpose(2, 0, 1).copy()

    def covered(obstacles: np.ndarray, reach: np.ndarray, weights: np.ndarray) -> np.ndarray:
        is_near = np.ones((len(tried), len(obstacles)), bool)
        for coordinates, half, other in zip(centres, half_sizes.T[:, :, None], obstacles.T, strict=True):
            is_near &= (other + reach > coordinates.min(1)[:, None] - half) & (
                other - reach < coordinates.max(1)[:, None] + half
            )
        label, obstacle = np.nonzero(is_near)
        (half_width, half_height), (obstacle_x, obstacle_y) = (
            (half_sizes[label] + reach[obstacle, None]).T[:, :, None],
            obstacles[obstacle].T[:, :, None],
        )
        pair, direction = np.nonzero(
            (np.abs(x[label] - obstacle_x) < half_width) & (np.abs(y[label] - obstacle_y) < half_height)
        )
        return np.bincount(label[pair] * len(_DIRECTIONS) + direction, weights[obstacle[pair]], x.size).reshape(x.shape)

    starts, ends = points[np.empty((2, 0), int) if labels.links is None else labels.links.T]
    on_links = (starts + _ALONG[:, None, None] * (ends - starts)).reshape(-1, 2)
    lengths = np.tile(np.linalg.norm(ends - starts, axis=1), len(_ALONG)) / len(_ALONG)
    costs = np.minimum(covered(on_links, 0 * lengths, lengths) / 12, 2) + 0.4 * labels.busy_sides[tried] @ _REACH.T
    # In a crowd, labels have to cover lesser points or there would be none at all.
    return _Candidates(
        half_sizes, centres, covered(points[tried], radii - 0.1, np.ones(len(tried))), costs + _DIRECTION_COSTS
    )


def _place_in_order(
    candidates: _Candidates, order: list[int], n_bold: int, area_left: float
) -> tuple[dict[int, np.ndarray], list[int]]:
    (x, y), (half_width, half_height), overlaps = (
        candidates.centres,
        candidates.half_sizes.T[:, :, None],
        candidates.overlaps.copy(),
    )
    lefts, rights, bottoms, tops = x - half_width, x + half_width, y - half_height, y + half_height
    placed, blocked = dict[int, np.ndarray](), []
    for label in order:
        if area_left < 0 and label >= n_bold:
            return placed, []
        best = label, (3 * overlaps[label] + candidates.costs[label]).argmin()
        if overlaps[best] and label >= n_bold:
            blocked.append(label)
            continue
        placed[label] = candidates.centres[:, *best]
        overlaps += (lefts < rights[best]) & (rights > lefts[best]) & (bottoms < tops[best]) & (tops > bottoms[best])
        area_left -= 4 * half_width[label, 0] * half_height[label, 0]
    return placed, blocked


def shortened(name: str, max_length: int) -> str:
    """Cut a long name to ``max_length`` characters, of which the last is an ellipsis."""
    return name if len(name) <= max_length else f"{name[: max_length - 1]}…"
