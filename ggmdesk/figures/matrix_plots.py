"""The precision matrix as a figure description. Cell (i, j) is the unit square at x = j, y = −i."""

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Axis, EdgeNames, Figure, Image, LegendEntry, Line, Mark, Plot
from ggmdesk.figures.labels import shortened
from ggmdesk.network import Network
from ggmdesk.palette import LIGHT, Palette

_MAX_CELLS = 500
_MAX_NAMED = 40
_LONGEST_NAME = 12


def precision_plot(results: Results, key: NetworkKey, palette: Palette, focus: Focus = NO_FOCUS) -> Plot:
    """Draw a heat map of the whole precision matrix, hidden edges included, and outline the selection."""
    network = results.network(*key)
    p = len(network.genes)
    marks: list[Mark] = [Image(_colours(network, palette), (0, p), (-p, 0))]
    square = np.array([(0, 0), (1, 0), (1, -1), (0, -1), (0, 0)])
    marks.append(Line(square * p, palette.border, 0.75))
    if len(focus.genes) == 2:
        marks += [Line(square + np.array([j, -i]), palette.ink) for i, j in (focus.genes, focus.genes[::-1])]
    elif focus.genes:
        marks.append(Line(square * (p, 1) - (0, focus.genes[0]), palette.ink))
    margin = 4.0
    if p <= _MAX_NAMED:
        names = [shortened(name, _LONGEST_NAME) for name in network.genes]
        middles, zeros = np.arange(p) + 0.5, np.zeros(p)
        marks.append(EdgeNames(np.column_stack([zeros, -middles]), names, palette.ink))
        marks.append(EdgeNames(np.column_stack([middles, zeros]), names, palette.ink, upright=True))
        margin += 5.5 * max(map(len, names))
    x, y = Axis((0, p), shown=False), Axis((-p, 0), shown=False)
    return Plot(marks, x, y, f"Precision matrix, {key.title}", padding=(margin, margin, 4, 4))


def precision_legend(network: Network, palette: Palette) -> list[LegendEntry]:
    """List the ends of the colour scale. A negative entry is a positive edge, and has that edge's colour."""
    limit = _limit(network)
    return [
        LegendEntry(f"−{limit:.2g} (positive edge)", palette.positive, 8),
        LegendEntry(f"+{limit:.2g} (negative edge)", palette.negative, 8),
        LegendEntry("Diagonal", palette.border, 8),
    ]


def precision_figure(results: Results, key: NetworkKey) -> Figure:
    """Put the heat map and its legend in a figure for export."""
    return Figure([[precision_plot(results, key, LIGHT)]], (140, 150), precision_legend(results.network(*key), LIGHT))


def diverging_colours(shades: np.ndarray, palette: Palette) -> np.ndarray:
    """Values from −1 to 1 as (..., 3) channels, from a negative edge's colour through the paper's to a positive's."""
    paper, positive, negative = map(channels, (palette.paper, palette.positive, palette.negative))
    return paper + np.abs(shades)[..., None] * (np.where(shades[..., None] > 0, positive, negative) - paper)


def channels(colour: str) -> np.ndarray:
    """A colour's red, green and blue, from 0 to 255."""
    return np.array(list(bytes.fromhex(colour[1:])), float)


def _limit(network: Network) -> float:
    return float(np.abs(network.model.values).max(initial=0)) or 1.0


def _colours(network: Network, palette: Palette) -> np.ndarray:
    """With many genes a cell stands for several pairs, and shows the largest."""
    p = len(network.genes)
    size = min(p, _MAX_CELLS)
    order = np.argsort(np.abs(network.model.values))
    shades = np.zeros((size, size))
    rows, columns = np.sort(network.model.edge_index[order].astype(np.int64) * size // p, axis=1).T
    shades[rows, columns] = shades[columns, rows] = network.model.values[order] / _limit(network)
    rgb, diagonal = diverging_colours(-shades, palette), channels(palette.border)
    rgb[np.arange(size), np.arange(size)] = diagonal
    return rgb.round().astype(np.uint8)
