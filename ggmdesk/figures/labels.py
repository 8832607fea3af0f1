"""Placing labels so that they cover neither each other nor the points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ggmdesk.figures.figure import Labels

_MOST_TRIED = 250
_MOST_COVERED = 0.25  # of the area; more would hide the edges
_ALONG = np.linspace(0.06, 0.94, 9)
_SIGNS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
_DIRECTIONS = np.vstack([(0, 1), (0, -1), (1, 0), (-1, 0), _SIGNS, _SIGNS * (0.55, 1), _SIGNS * (1, 0.5)])
_REACH = np.trunc(_DIRECTIONS) / np.linalg.norm(np.trunc(_DIRECTIONS), axis=1, keepdims=True)
_UNTIDINESS = np.repeat([0, 0.1, 0.15, 0.12, 0.14], [2, 2, 4, 4, 4])


def place_labels(
    labels: Labels, points: np.ndarray, area: np.ndarray, measure: Callable[[int], tuple[float, float]], tries: int = 1
) -> dict[int, np.ndarray]:
    """The centre of each label that finds room. Earlier labels choose first; in later tries, those that found none.

    ``points`` are the labels' points on the page, measured from the lower left of an ``area`` of (width,
    height), and ``measure`` gives a label's own width and height. All are in typographic points.
    """
    visible = np.flatnonzero(is_inside(points, area))
    room = _MOST_COVERED * area.prod() * (1 if len(visible) <= _MOST_TRIED else 0.4)
    tried, best = visible[:_MOST_TRIED], dict[int, np.ndarray]()
    options = _options(labels, tried, points, area, np.reshape([measure(label) for label in tried.tolist()], (-1, 2)))
    order, n_bold = np.flatnonzero((2 * options.halves <= area).all(axis=1)).tolist(), (tried < labels.n_bold).sum()
    for _ in range(tries):
        placed, blocked = _place_in_order(options, order, n_bold, room)
        best = max(best, placed, key=len)
        if not blocked:
            break
        order = list(dict.fromkeys([*(label for label in order if label < n_bold), *blocked, *order]))
    return {int(tried[label]): centre for label, centre in best.items()}


def is_inside(points: np.ndarray, area: np.ndarray) -> np.ndarray:
    return np.all((points >= 0) & (points <= area), axis=1)


class _Options(NamedTuple):
    """For each label, the places around its point."""

    halves: np.ndarray  # (labels, xy)
    centres: np.ndarray  # (xy, labels, places)
    clashes: np.ndarray  # with points
    costs: np.ndarray


def _options(labels: Labels, tried: np.ndarray, points: np.ndarray, area: np.ndarray, sizes: np.ndarray) -> _Options:
    halves, radii = sizes / 2, np.broadcast_to(labels.dot_size, len(points))[tried] / 2
    centres = points[tried, None] + _DIRECTIONS * halves[:, None] + _REACH * (radii[:, None, None] + 0.5)
    x, y = centres = np.clip(centres, halves[:, None], area - halves[:, None]).transpose(2, 0, 1).copy()

    def covered(spots: np.ndarray, reach: np.ndarray, weights: np.ndarray) -> np.ndarray:
        is_near = np.ones((len(tried), len(spots)), bool)
        for own, half, other in zip(centres, halves.T[:, :, None], spots.T, strict=True):
            is_near &= (other + reach > own.min(1)[:, None] - half) & (other - reach < own.max(1)[:, None] + half)
        label, spot = np.nonzero(is_near)
        (wide, tall), (spot_x, spot_y) = (halves[label] + reach[spot, None]).T[:, :, None], spots[spot].T[:, :, None]
        pair, place = np.nonzero((np.abs(x[label] - spot_x) < wide) & (np.abs(y[label] - spot_y) < tall))
        return np.bincount(label[pair] * len(_DIRECTIONS) + place, weights[spot[pair]], x.size).reshape(x.shape)

    starts, ends = points[np.empty((2, 0), int) if labels.links is None else labels.links.T]
    on_links = (starts + _ALONG[:, None, None] * (ends - starts)).reshape(-1, 2)
    lengths = np.tile(np.linalg.norm(ends - starts, axis=1), len(_ALONG)) / len(_ALONG)
    costs = np.minimum(covered(on_links, 0 * lengths, lengths) / 12, 2) + 0.4 * labels.busy_sides[tried] @ _REACH.T
    # In a crowd, labels have to cover lesser points or there would be none at all.
    return _Options(halves, centres, covered(points[tried], radii - 0.1, np.ones(len(tried))), costs + _UNTIDINESS)


def _place_in_order(
    options: _Options, order: list[int], n_bold: int, room: float
) -> tuple[dict[int, np.ndarray], list[int]]:
    (x, y), (wide, tall), clashes = options.centres, options.halves.T[:, :, None], options.clashes.copy()
    lefts, rights, bottoms, tops = x - wide, x + wide, y - tall, y + tall
    placed, blocked = dict[int, np.ndarray](), []
    for label in order:
        if room < 0 and label >= n_bold:
            return placed, []
        best = label, (3 * clashes[label] + options.costs[label]).argmin()
        if clashes[best] and label >= n_bold:
            blocked.append(label)
            continue
        placed[label] = options.centres[:, *best]
        clashes += (lefts < rights[best]) & (rights > lefts[best]) & (bottoms < tops[best]) & (tops > bottoms[best])
        room -= 4 * wide[label, 0] * tall[label, 0]
    return placed, blocked


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
