"""What a figure shows, without saying how: matplotlib draws it into files, and Qt onto the screen.

Positions are in data units. Widths, sizes and padding are in points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Segments:
    """Holds separate straight lines that share one pen."""

    points: np.ndarray  # (n, 2 ends, xy)
    colour: str
    width: float
    dashed: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Line:
    """Joins its points in order."""

    points: np.ndarray  # (n, xy)
    colour: str
    width: float = 1.2
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Area:
    """Fills a polygon, without a border."""

    outline: np.ndarray  # (n, xy)
    colour: str
    opacity: float = 0.2


@dataclass(frozen=True, eq=False)
class Rule:
    """Runs right across the plot, at one x or, unless ``vertical``, at one y."""

    at: float
    colour: str
    width: float = 1.0
    dashed: bool = False
    vertical: bool = True


@dataclass(frozen=True, eq=False)
class Dots:
    """Marks (n, 2) points with discs. The colour and the size are given once, or for each point."""

    points: np.ndarray
    colour: str | Sequence[str]
    size: float | np.ndarray  # diameter
    outline: str | None = None
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Labels:
    """Names beside points, the most important first. Any that would overlap an earlier one is left out."""

    points: np.ndarray
    texts: Sequence[str]
    colour: str
    dot_size: float | np.ndarray
    busy_sides: np.ndarray  # (n, xy): the direction, if any, in which each label would hide the most
    n_bold: int = 0  # this many of the first are bold, and are always shown
    links: np.ndarray | None = None  # (k, 2) indices into the points, for lines that labels had better not cover
    is_thorough: bool = False  # whether every name is placed, by a line if need be. Only then may there be more points.


@dataclass(frozen=True, eq=False)
class Image:
    """Stretches a grid of colours over the ranges ``x`` and ``y``, without smoothing."""

    rgb: np.ndarray  # (rows, columns, 3) bytes, top row first
    x: Range
    y: Range


@dataclass(frozen=True, eq=False)
class EdgeNames:
    """Names outside the data area: ending at the left of points, or standing upright on top of them."""

    points: np.ndarray
    texts: Sequence[str]
    colour: str
    upright: bool = False


@dataclass(frozen=True, eq=False)
class Texts:
    """Short texts, each centred on its point."""

    points: np.ndarray
    texts: Sequence[str]
    colour: str


Mark = Segments | Line | Area | Rule | Dots | Labels | Texts | Image | EdgeNames


@dataclass(frozen=True)
class Axis:
    """Holds limits in data units, and ticks as pairs of a position and a text."""

    limits: Range
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None  # None leaves them to the renderer
    shown: bool = True


@dataclass(frozen=True, eq=False)
class Plot:
    """Describes one panel. Later marks are drawn over earlier ones."""

    marks: Sequence[Mark]
    x: Axis
    y: Axis
    title: str = ""
    caption: str = ""
    message: str = ""  # written in the middle
    padding: tuple[float, float, float, float] = (0, 0, 0, 0)  # left, top, right, bottom
    targets: Sequence[tuple[float, float, Any]] = ()  # x, y and what the pointer picks there

    def padded_limits(self, width: float, height: float) -> tuple[Range, Range]:
        """Return the x and y ranges that leave the padding free in an area of this many points."""

        def widen(limits: Range, length: float, before: float, after: float) -> Range:
            unit = (limits[1] - limits[0]) / max(length - before - after, length / 4, 1)
            return limits[0] - before * unit, limits[1] + after * unit

        left, top, right, bottom = self.padding
        return widen(self.x.limits, width, left, right), widen(self.y.limits, height, bottom, top)


@dataclass(frozen=True)
class LegendEntry:
    """Labels a sample line or dot. ``width`` is the line's thickness or the dot's diameter, in points."""

    text: str
    colour: str
    width: float
    dashed: bool = False
    is_dot: bool = False
    is_hollow: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    """Arranges plots in rows. ``size_mm`` is the width and height used unless a page sets others."""

    rows: Sequence[Sequence[Plot]]
    size_mm: tuple[float, float]
    legend: Sequence[LegendEntry] = ()
    gene_legend: Sequence[LegendEntry] = ()  # on a line of its own


def spanning(values: np.ndarray, margin: float = 0.06) -> Range:
    """Return limits that hold the finite values, widened at each end by ``margin`` times their range."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    spare = (high - low) * margin or abs(high) * margin or 0.5
    return low - spare, high + spare
