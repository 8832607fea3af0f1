"""The samples at a glance, as figure descriptions. A target is a sample's name."""

import numpy as np
import pandas as pd

from ggmdesk.figures.figure import Axis, Dots, Figure, Labels, LegendEntry, Mark, Plot, Segments, spanning
from ggmdesk.figures.labels import shortened
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.prepare.overview import Overview

_MAX_DOTS, _MAX_BARS, _MAX_NAMED, _SHADES = 3000, 400, 4, 5


def sample_figure(overview: Overview, annotation: pd.Series | None, palette: Palette = LIGHT) -> Figure:
    """Plot the principal components, then each sample's distribution and its share of missing values."""
    colours, legend = sample_colours(overview.samples, annotation, palette)
    rows = [[plot(overview, colours, palette)] for plot in (component_plot, _distributions, _missing_values)]
    return Figure(rows, (140, 190), legend)


def sample_colours(
    samples: pd.Index, annotation: pd.Series | None, palette: Palette
) -> tuple[np.ndarray, list[LegendEntry]]:
    """A colour for each sample by its annotation, and the legend of those."""
    if annotation is None:
        return np.full(len(samples), palette.gene), []
    labels = annotation[samples]
    numbers = pd.to_numeric(labels, errors="coerce")
    if labels.nunique() > len(palette.groups) and numbers.notna().sum() > 0.8 * (labels != "").sum():
        bins = pd.qcut(numbers, _SHADES, duplicates="drop").cat.codes
        ranges = numbers.groupby(bins).agg(lambda values: f"{values.min():.3g} to {values.max():.3g}")
        ranges = ranges.drop(-1, errors="ignore")
        colours = {text: palette.along_ramp(k / max(len(ranges) - 1, 1)) for k, text in enumerate(ranges)}
        labels = bins.map(ranges).fillna("")
    else:
        common = labels[labels != ""].value_counts().index[: len(palette.groups) - 1]
        colours = palette.of_groups(labels[labels.isin(common)])
    legend = [LegendEntry(shortened(name, 28), colour, 5, is_dot=True) for name, colour in colours.items()]
    is_other = ~labels.isin(list(colours))
    if is_other.any():
        legend.append(LegendEntry("Other or unknown", palette.groups[-1], 5, is_dot=True))
    return labels.map(colours).fillna(palette.groups[-1]).to_numpy(str), legend


def component_plot(
    overview: Overview, colours: np.ndarray, palette: Palette, title: str = "Principal components"
) -> Plot:
    """The samples on their first two principal components, with the outermost named."""
    points, names = overview.components, overview.samples
    # The outermost samples are the ones worth naming, and never among those thinned out.
    outward = np.argsort(-np.linalg.norm(points / (points.std(axis=0) + 1e-100), axis=1))
    shown = np.union1d(outward[:200], np.arange(0, len(points), -(-len(points) // _MAX_DOTS)))
    size, named = 6.0 if len(points) < 300 else 3.0, outward[:_MAX_NAMED]
    marks: list[Mark] = [
        Dots(points[shown[colours[shown] == c]], c, size, opacity=0.8) for c in dict.fromkeys(colours.tolist())
    ]
    marks.append(
        Labels(
            points[named],
            [shortened(name, 24) for name in names[named]],
            palette.muted,
            size,
            np.zeros((len(named), 2)),
        )
    )
    x, y = (Axis(spanning(points[:, k], 0.08), f"PC{k + 1} ({overview.explained[k]:.0%})") for k in (0, 1))
    targets = [(*points[k], names[k]) for k in shown]
    return Plot(marks, x, y, title, targets=targets)


def _bars(overview: Overview, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, Axis, float]:
    """Which samples get a bar, colour by colour; their positions, the axis and the bars' width."""
    order = np.argsort(pd.factorize(colours)[0], kind="stable")[:: -(-len(colours) // _MAX_BARS)]
    label = "Samples" if len(order) == len(colours) else f"{len(order):,} of the {len(overview.samples):,} samples"
    return (
        order,
        np.arange(len(order), dtype=float),
        Axis((-1, len(order)), label, []),
        float(np.clip(170 / len(order), 0.6, 8)),
    )


def _vertical_segments(positions: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.stack([np.column_stack([positions, low]), np.column_stack([positions, high])], axis=1)


def _distributions(overview: Overview, colours: np.ndarray, palette: Palette) -> Plot:
    order, positions, x, width = _bars(overview, colours)
    lowest, low, middle, high, highest = overview.spread[:, order]
    marks: list[Mark] = [Segments(_vertical_segments(positions, lowest, highest), palette.border, min(width, 1))]
    marks += [
        Segments(_vertical_segments(positions, low, high)[colours[order] == c], c, width)
        for c in dict.fromkeys(colours.tolist())
    ]
    marks.append(Dots(np.column_stack([positions, middle]), palette.ink, max(0.5 * width, 1.2)))
    targets = [
        (at, y, name)
        for ys in (low, middle, high)
        for at, y, name in zip(positions, ys, overview.samples[order], strict=True)
    ]
    return Plot(marks, x, Axis(spanning(overview.spread), "Value"), "Distributions (5–95%)", targets=targets)


def _missing_values(overview: Overview, colours: np.ndarray, palette: Palette) -> Plot:
    order, positions, x, width = _bars(overview, colours)
    if not overview.missing.any():
        blank = Axis((0, 1), shown=False)
        return Plot([], blank, blank, "Missing values", message="No value is missing.")
    percent = 100 * overview.missing[order]
    marks = [
        Segments(_vertical_segments(positions, 0 * percent, percent)[colours[order] == c], c, width)
        for c in dict.fromkeys(colours.tolist())
    ]
    targets = list(zip(positions, percent, overview.samples[order], strict=True))
    return Plot(marks, x, Axis((0, 1.05 * percent.max() or 1), "% of genes"), "Missing values", targets=targets)
