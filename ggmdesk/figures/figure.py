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
    points: np.ndarray  # (n, 2 ends, xy)
    colour: str
    width: float
    dashed: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Line:
    points: np.ndarray  # (n, xy)
    colour: str
    width: float = 1.2
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Area:
    outline: np.ndarray  # (n, xy)
    colour: str
    opacity: float = 0.2


@dataclass(frozen=True, eq=False)
class Rule:
    """A line right across the plot."""

    at: float
    colour: str
    width: float = 1.0
    dashed: bool = False
    vertical: bool = True


@dataclass(frozen=True, eq=False)
class Dots:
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
    links: np.ndarray | None = None  # (k, 2) places among the points, of lines that labels had better not cover


@dataclass(frozen=True, eq=False)
class Image:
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


Mark = Segments | Line | Area | Rule | Dots | Labels | Image | EdgeNames


@dataclass(frozen=True)
class Axis:
    limits: Range
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None  # None leaves them to the renderer
    shown: bool = True


@dataclass(frozen=True, eq=False)
class Plot:
    marks: Sequence[Mark]
    x: Axis
    y: Axis
    title: str = ""
    caption: str = ""
    message: str = ""  # written in the middle
    padding: tuple[float, float, float, float] = (0, 0, 0, 0)  # left, top, right, bottom
    targets: Sequence[tuple[float, float, Any]] = ()  # places that stand for something, for the pointer to pick

    def padded_limits(self, width: float, height: float) -> tuple[Range, Range]:
        """The ranges to show in an area of this many points."""

        def widen(limits: Range, length: float, before: float, after: float) -> Range:
            unit = (limits[1] - limits[0]) / max(length - before - after, length / 4, 1)
            return limits[0] - before * unit, limits[1] + after * unit

        left, top, right, bottom = self.padding
        return widen(self.x.limits, width, left, right), widen(self.y.limits, height, bottom, top)


@dataclass(frozen=True)
class LegendEntry:
    text: str
    colour: str
    width: float
    dashed: bool = False
    is_dot: bool = False
    is_hollow: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    rows: Sequence[Sequence[Plot]]
    size_mm: tuple[float, float]
    legend: Sequence[LegendEntry] = ()
    gene_legend: Sequence[LegendEntry] = ()  # on a line of its own


def spanning(values: np.ndarray, margin: float = 0.06) -> Range:
    """Limits that hold the finite values with a little to spare."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    spare = (high - low) * margin or abs(high) * margin or 0.5
    return low - spare, high + spare
