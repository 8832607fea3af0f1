"""Tuning curves as figure descriptions. Networks grow to the right."""

from dataclasses import replace

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.estimators.fitting import Fit
from ggmdesk.figures.figure import Area, Axis, Dots, Figure, LegendEntry, Line, Mark, Plot, Rule, spanning
from ggmdesk.palette import LIGHT, Palette


def penalty_axis(fit: Fit) -> Axis:
    """Build an axis in the units of ``fit.positions``, with ticks labelled by round penalties."""
    method, (low, high) = fit.method, spanning(fit.positions, 0.04)
    if method.is_log_scaled:
        span = high - low
        steps = (1, 2, 3, 4, 5, 6, 8) if span < 0.7 else (1, 2, 3, 5) if span < 1.3 else (1, 2, 5) if span < 2 else (1,)
        round_values = np.outer(10.0 ** np.arange(-12, 2), steps).ravel()
    else:
        step = next(size for size in np.outer(10.0 ** np.arange(-12, 2), (1, 2, 5)).flat if size > (high - low) / 6)
        is_whole = not (fit.penalties % 1).any()
        round_values = fit.penalties if is_whole else step * (np.arange(8) + fit.penalties.min() // step)
    ticks = zip(method.position(round_values).tolist(), round_values, strict=True)
    return Axis((low, high), method.penalty_label, [(at, f"{value:g}") for at, value in ticks if low <= at <= high])


def curve_plots(results: Results, key: NetworkKey, palette: Palette) -> list[Plot]:
    """Plot the tuning criterion, if the method has one, and the number of edges along the path."""
    fit, step = results.fits[key], results.step(key)
    x, axis = fit.positions, penalty_axis(fit)

    def curve(y: np.ndarray) -> list[Mark]:
        points = np.column_stack([x, y])
        known = np.isfinite(y)
        return [
            Rule(x[fit.chosen], palette.muted, dashed=True),
            Line(points[known], palette.ink),
            Rule(x[step], palette.accent, 1.5),
            Dots(points[[step] if known[step] else []], palette.accent, 7, palette.paper),
        ]

    edges = np.array([network.n_edges for network in fit.path], float)
    counts = Plot(curve(edges), axis, Axis(spanning(np.append(edges, 0)), "Edges"))
    if fit.criterion is None:
        return [replace(counts, title=key.title)]
    name, values, errors = fit.criterion
    error = 0 if errors is None else errors
    outline = np.column_stack([np.r_[x, x[::-1]], np.r_[values - error, (values + error)[::-1]]])
    band = Area(outline[np.isfinite(outline[:, 1])], palette.muted)
    unlabelled = Axis(axis.limits, "", [(at, "") for at, _ in axis.ticks or ()])
    return [Plot([band, *curve(values)], unlabelled, Axis(spanning(outline[:, 1]), name), key.title), counts]


def curve_legend(fit: Fit, palette: Palette) -> list[LegendEntry]:
    """List the lines that mark the shown and the tuned penalty, and the error band if there is one."""
    entries = [
        LegendEntry("Shown", palette.accent, 1.5),
        LegendEntry(f"By {fit.tuning.chosen_by}", palette.muted, 1, dashed=True),
    ]
    if fit.criterion is not None and fit.criterion.errors is not None:
        entries.append(LegendEntry("± 1 standard error", palette.border, 6))
    return entries


def curve_figure(results: Results, key: NetworkKey) -> Figure:
    """Stack the tuning curves in a figure one journal column wide."""
    plots = curve_plots(results, key, LIGHT)
    return Figure([[plot] for plot in plots], (89, 45 * len(plots) + 10), curve_legend(results.fits[key], LIGHT))
