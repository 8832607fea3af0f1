"""A plot's marks on matplotlib axes."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure as Canvas

from ggmdesk.figures.figure import Area, Dots, EdgeNames, Image, Labels, Line, Mark, Rule, Segments, Texts
from ggmdesk.figures.labels import is_inside, place_labels
from ggmdesk.figures.leaders import place_all
from ggmdesk.figures.page import DEFAULT_TEXT
from ggmdesk.figures.typesetting import text_width
from ggmdesk.palette import DASHES, LIGHT

_LABEL_ATTEMPTS = 12


def size_of(artist: Axes | Canvas) -> np.ndarray:
    """Return the width and height in pixels, which are points while the canvas is at 72 dpi."""
    return np.array(artist.bbox.size)


def dashes(dashed: bool) -> str | tuple[float, tuple[float, float]]:
    """Return matplotlib's ``linestyle`` for a dashed or a solid line."""
    return (0, DASHES) if dashed else "solid"


@dataclass
class Painter:
    """Draws marks on axes whose size and limits are final, and counts the names that it has to leave out."""

    scale: float  # of every size in points
    is_opaque: bool  # EPS has no transparency
    n_unlabelled: int = 0  # the most points in one panel whose names found no room

    def draw(self, axes: Axes, mark: Mark, layer: int) -> None:
        """Add a mark to the axes, with ``layer`` as its z-order."""
        k = self.scale
        match mark:
            case Segments():
                lines = LineCollection(list(mark.points), colors=self._colours(mark.colour, mark.opacity), zorder=layer)
                lines.set(linewidth=k * mark.width, linestyle=dashes(mark.dashed))
                axes.add_collection(lines, autolim=False)
            case Line():
                axes.plot(*mark.points.T, color=mark.colour, lw=k * mark.width, ls=dashes(mark.dashed), zorder=layer)
            case Area():
                axes.fill(*mark.outline.T, color=self._colours(mark.colour, mark.opacity)[0], lw=0, zorder=layer)
            case Rule():
                draw_rule = axes.axvline if mark.vertical else axes.axhline
                draw_rule(mark.at, color=mark.colour, lw=k * mark.width, ls=dashes(mark.dashed), zorder=layer)
            case Dots() if len(mark.points):
                (x, y), fills = mark.points.T, self._colours(mark.colour, mark.opacity)
                outline = mark.outline or "none"
                axes.scatter(x, y, (k * mark.size) ** 2, facecolors=fills, edgecolors=outline, lw=0.5 * k, zorder=layer)
            case Image():
                axes.imshow(mark.rgb, extent=(*mark.x, *mark.y), aspect="auto", interpolation="none", zorder=layer)
            case EdgeNames():
                self._edge_names(axes, mark)
            case Texts():
                for (x, y), text in zip(mark.points, mark.texts, strict=True):
                    own = axes.text(x, y, text, size=self.scale * DEFAULT_TEXT, color=mark.colour, zorder=layer)
                    own.set(ha="center", va="center_baseline")
            case Labels():
                self._labels(axes, mark, layer)

    def _colours(self, colours: object, opacity: float) -> np.ndarray:
        rgba = to_rgba_array(colours, opacity)  # type: ignore[arg-type]
        return 1 - (1 - rgba[:, :3]) * opacity if self.is_opaque else rgba

    def _edge_names(self, axes: Axes, mark: EdgeNames) -> None:
        size = self.scale * DEFAULT_TEXT
        spacing = np.linalg.norm(np.diff(axes.transData.transform(mark.points), axis=0), axis=1).min(initial=size)
        step = int(np.ceil(0.95 * size / spacing))
        self.n_unlabelled = max(self.n_unlabelled, len(mark.texts) - len(mark.texts[::step]))
        vertical: dict = {"rotation": 90, "ha": "center", "va": "bottom", "xytext": (0, 2)}
        horizontal: dict = {"ha": "right", "va": "center", "xytext": (-2, 0)}
        for point, text in zip(mark.points[::step], mark.texts[::step], strict=True):
            alignment = vertical if mark.upright else horizontal
            axes.annotate(text, point, textcoords="offset points", size=size, color=mark.colour, **alignment)

    def _labels(self, axes: Axes, mark: Labels, layer: int) -> None:
        def measure(label: int) -> tuple[float, float]:
            return text_width(mark.texts[label], DEFAULT_TEXT, label < mark.n_bold) + 1.5, DEFAULT_TEXT + 1

        points, area = (axes.transData.transform(mark.points) - axes.bbox.min) / self.scale, size_of(axes) / self.scale
        backing = {
            "boxstyle": "square,pad=0.04",
            "fc": LIGHT.paper,
            "ec": "none",
            "alpha": 1 if self.is_opaque else 0.8,
        }
        if mark.is_thorough:
            tied = place_all(mark, points, area, measure)
            placed, ties = {label: spot[0] for label, spot in tied.items()}, [spot[1] for spot in tied.values()]
            lines = LineCollection([tie / area for tie in ties if tie is not None], transform=axes.transAxes)
            lines.set(color=LIGHT.muted, linewidth=0.35 * self.scale, zorder=layer)
            axes.add_collection(lines, autolim=False)
        else:
            placed = place_labels(mark, points, area, measure, _LABEL_ATTEMPTS)
        self.n_unlabelled = max(self.n_unlabelled, is_inside(points[: len(mark.texts)], area).sum() - len(placed))
        for label, centre in placed.items():
            x, y = centre / area
            text = axes.text(x, y, mark.texts[label], transform=axes.transAxes, bbox=backing, color=mark.colour)
            text.set(size=self.scale * DEFAULT_TEXT, weight="bold" if label < mark.n_bold else "normal")
            text.set(ha="center", va="center_baseline", zorder=layer)
