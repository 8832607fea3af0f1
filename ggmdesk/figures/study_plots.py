"""A study's results as figure descriptions. A plot's ``targets`` are the cells that its points stand for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.estimators.registry import METHODS
from ggmdesk.figures.figure import Area, Axis, Dots, EdgeNames, Figure, LegendEntry, Line, Mark, Plot, Rule, spanning
from ggmdesk.figures.recovery_plots import share_axis
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.simulation.families import FAMILIES
from ggmdesk.simulation.outcomes import CELL, StudyResults
from ggmdesk.simulation.scores import SCORE_LABELS

_DENSITY_TICKS = (0, 0.02, 0.1, 0.25, 0.5, 1)


def family_label(family: str) -> str:
    """Return the name shown for a family of graphs. Any unknown family is a fitted network."""
    return FAMILIES[family].label if family in FAMILIES else "Fitted network"


def _levels(results: StudyResults, factor: str, palette: Palette) -> dict[Any, LegendEntry]:
    """The methods or the sample sizes, with their names and colours."""
    if factor == "method":
        colours = dict(zip(METHODS, cycle(palette.series)))
        return {m.name: LegendEntry(m.label, colours[m.name], 1.5) for m in results.design.methods}
    sizes = sorted(results.design.n)
    fractions = np.linspace(1, 0, len(sizes))[::-1]
    return {
        n: LegendEntry(f"n = {n:,}", palette.along_ramp(fraction), 1.5)
        for n, fraction in zip(sizes, fractions, strict=True)
    }


def _curves(cells: pd.DataFrame, x: pd.Series, score: str, factor: str, levels: dict[Any, LegendEntry]) -> Plot:
    """A line with its SD band for each level of the factor. The caller adds the axes."""
    is_undefined = len(cells) > 0 and cells[score].isna().all()
    cells = cells.assign(x=x, y=cells[score], sd=cells.get(f"{score}_sd", 0.0)).dropna(subset="y").sort_values("x")
    bands: list[Mark] = []
    lines: list[Mark] = []
    for level, entry in levels.items():
        xy_sd = np.nan_to_num(cells.loc[cells[factor] == level, ["x", "y", "sd"]].to_numpy(float))
        points, spread = xy_sd[:, :2], xy_sd[:, 2:] * (0, 1)
        outline = np.concatenate([points - spread, (points + spread)[::-1]])
        outline[:, 1] = outline[:, 1].clip(-1 if score == "mcc" else 0, 1)
        bands.append(Area(outline, entry.colour, 0.18))
        lines += [Line(points, entry.colour), Dots(points, entry.colour, 3.2)]
    targets = list(zip(cells.x, cells.y, cells[CELL].itertuples(index=False, name=None), strict=True))
    return Plot(
        bands + lines,
        Axis((0, 1)),
        Axis((0, 1)),
        message="Not defined for an empty or full graph" if is_undefined else "",
        targets=targets,
    )


def score_figure(results: StudyResults, score: str, lines: str, threshold: float, palette: Palette = LIGHT) -> Figure:
    """Plot a score against density. ``lines`` is "n" or "method"; the other makes rows, and families columns."""
    summary, panels = results.summary, "method" if lines == "n" else "n"
    levels, row_levels = _levels(results, lines, palette), _levels(results, panels, palette)
    families = list(dict.fromkeys(model.family for model in results.design.models))
    # A square-root scale gives room to the sparse graphs, where the curves change.
    limits = spanning(np.sqrt(np.append(summary.density.to_numpy(float), 0)))
    ticks = [(np.sqrt(density), f"{density:g}") for density in _DENSITY_TICKS if np.sqrt(density) <= limits[1]]
    lowest = np.nanmin([0, summary[score].min()])
    rule = [] if score == "false_share" else [Rule(threshold, palette.muted, 0.75, dashed=True, vertical=False)]
    rows = []
    for row_index, (level, entry) in enumerate(row_levels.items()):
        row: list[Plot] = []
        for family in families:
            cells = summary[(summary[panels] == level) & (summary.family == family)]
            plot = _curves(cells, np.sqrt(cells.density), score, lines, levels)
            x = Axis(limits, "Density of the true graph" if row_index == len(row_levels) - 1 else "", ticks)
            y = share_axis("" if row else SCORE_LABELS[score], lowest)
            row.append(
                replace(plot, marks=[*rule, *plot.marks], x=x, y=y, title=f"{entry.text} · {family_label(family)}")
            )
        rows.append(row)
    legend = [*levels.values(), *([LegendEntry(f"{threshold:g}", palette.muted, 0.75, dashed=True)] if rule else [])]
    return Figure(rows, (min(183, 30 + 65 * len(families)), 42 * len(rows) + 14), legend)


def sample_size_figure(results: StudyResults, score: str, threshold: float, palette: Palette = LIGHT) -> Figure:
    """Plot a score against the sample size, with a panel for each model and a line for each method."""
    summary, levels, plots = results.summary, _levels(results, "method", palette), []
    rule = [] if score == "false_share" else [Rule(threshold, palette.muted, 0.75, dashed=True, vertical=False)]
    y = share_axis(SCORE_LABELS[score], np.nanmin([0, summary[score].min()]))
    for (family, parameter), cells in summary.groupby(["family", "parameter"], sort=False, dropna=False):
        plot = _curves(cells, np.log2(cells.n.astype(float)), score, "method", levels)
        title = f"{family_label(family)} ({parameter:g})"
        plots.append(replace(plot, marks=[*rule, *plot.marks], x=_sample_axis(results), y=y, title=title))
    n_columns = max(1, min(len(plots), 3))
    rows = [plots[first : first + n_columns] for first in range(0, len(plots), n_columns)] or [[Plot([], y, y)]]
    return Figure(rows, (min(183, 30 + 65 * n_columns), 45 * len(rows) + 14), list(levels.values()))


def _sample_axis(results: StudyResults) -> Axis:
    sizes = np.array(sorted(results.design.n))
    return Axis(spanning(np.log2(sizes)), "Samples", [(np.log2(n), f"{n:,}") for n in sizes])


def enough_figure(results: StudyResults, palette: Palette = LIGHT, current_n: int | None = None) -> Figure:
    """Plot the shares found and false against n, for a study of one model. A line marks the user's ``current_n``."""
    summary, levels = results.summary, _levels(results, "method", palette)
    x = _sample_axis(results)
    rule = [Rule(np.log2(current_n), palette.muted, dashed=True)] if current_n else []
    row = []
    for score, title in (("sensitivity", "True edges that are found"), ("false_share", "Drawn edges that are false")):
        plot = _curves(summary, np.log2(summary.n.astype(float)), score, "method", levels)
        row.append(replace(plot, marks=[*rule, *plot.marks], x=x, y=share_axis("Share"), title=title))
    rule_legend = [LegendEntry("Your samples", palette.muted, 1, dashed=True)] if current_n else []
    return Figure([row], (140, 70), [*levels.values(), *rule_legend])


def map_figure(results: StudyResults, threshold: float, palette: Palette = LIGHT) -> Figure:
    """Show, for each method, which models and sample sizes give τ at or above the threshold."""
    summary, sizes = results.summary, sorted(results.design.n)
    models = summary.drop_duplicates(["family", "parameter"]).sort_values(["family", "density"])
    # Half a column is left blank between families.
    columns = np.arange(len(models)) + 0.5 * pd.factorize(models.family)[0]
    column_of = dict(zip(zip(models.family, models.parameter, strict=True), columns, strict=True))
    names = [f"{m.family}({m.parameter:g})  {m.density:.2f}" for m in models.itertuples()]
    rows = []
    for method in results.design.methods:
        cells = summary[summary.method == method.name]
        centres = np.array([(column_of[c.family, c.parameter], sizes.index(c.n)) for c in cells.itertuples()]).reshape(
            -1, 2
        )
        marks = _map_cells(centres, cells.tau.to_numpy(float) >= threshold, palette)
        marks.append(
            _names_at(np.full(len(sizes), -0.5), np.arange(len(sizes)), [f"n = {n:,}" for n in sizes], palette)
        )
        marks.append(_names_at(columns, np.full(len(names), len(sizes) - 0.5), names, palette, upright=True))
        x, y = Axis((-0.5, columns.max(initial=0) + 0.5), shown=False), Axis((-0.5, len(sizes) - 0.5), shown=False)
        targets = list(zip(*centres.T, cells[CELL].itertuples(index=False, name=None), strict=True))
        padding = (44, 8 + 3.9 * max(map(len, names), default=0), 4, 4)
        rows.append(
            [Plot(marks, x, y, method.label, "Columns: model and its density", padding=padding, targets=targets)]
        )
    legend = [
        LegendEntry(
            f"Informative: right about {threshold:.0%} of both edges and non-edges (τ ≥ {threshold:g})",
            palette.found,
            8,
        ),
        LegendEntry("Not informative", palette.border, 8),
    ]
    return Figure(rows, (min(183, 80 + 5 * len(models)), (32 + 4 * len(sizes)) * len(rows) + 10), legend)


def _map_cells(centres: np.ndarray, informative: np.ndarray, palette: Palette) -> list[Mark]:
    square = 0.45 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return [
        Area(centre + square, palette.found if good else palette.border, 1)
        for centre, good in zip(centres, informative, strict=True)
    ]


def _names_at(x: np.ndarray, y: np.ndarray, names: Sequence[str], palette: Palette, upright: bool = False) -> Mark:
    return EdgeNames(np.column_stack([x, y]), names, palette.ink, upright)
