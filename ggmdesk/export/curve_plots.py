"""Tuning curves as figure descriptions. Along x runs −log₁₀ of the penalty, so networks grow to the right."""

import numpy as np

from ggmdesk.analysis import Key, Results
from ggmdesk.export.figure import Area, Axis, Dots, Figure, LegendEntry, Line, Mark, Plot, Rule, spanning
from ggmdesk.palette import LIGHT, Palette


def penalty_position(penalties: np.ndarray) -> np.ndarray:
    return -np.log10(penalties)


def penalty_axis(penalties: np.ndarray, label: str) -> Axis:
    low, high = spanning(penalty_position(penalties), 0.04)
    span = high - low
    steps = (1, 2, 3, 4, 5, 6, 8) if span < 0.7 else (1, 2, 3, 5) if span < 1.3 else (1, 2, 5) if span < 2 else (1,)
    round_values = [step * 10.0**power for power in range(-12, 2) for step in steps]
    ticks = [(-np.log10(value), f"{value:g}") for value in round_values if low <= -np.log10(value) <= high]
    return Axis((low, high), label, ticks)


def curve_plots(results: Results, key: Key, palette: Palette) -> list[Plot]:
    """The tuning criterion, if the penalty was tuned, and the number of edges."""
    fit, step = results.fits[key], results.step(key)
    x = penalty_position(fit.penalties)
    axis = penalty_axis(fit.penalties, fit.method.penalty_label)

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
    if fit.losses is None:
        return [counts]
    mean, error = fit.loss_curve()
    outline = np.column_stack([np.r_[x, x[::-1]], np.r_[mean - error, (mean + error)[::-1]]])
    band = Area(outline[np.isfinite(outline[:, 1])], palette.muted)
    unlabelled = Axis(axis.limits, "", [(at, "") for at, _ in axis.ticks or ()])
    losses = Axis(spanning(outline[:, 1]), fit.method.loss_label)
    return [Plot([band, *curve(mean)], unlabelled, losses, key.title), counts]


def curve_legend(palette: Palette) -> list[LegendEntry]:
    return [
        LegendEntry("Shown", palette.accent, 1.5),
        LegendEntry("Tuned", palette.muted, 1, dashed=True),
        LegendEntry("± 1 standard error", palette.border, 6),
    ]


def curve_figure(results: Results, key: Key) -> Figure:
    plots = curve_plots(results, key, LIGHT)
    return Figure([[plot] for plot in plots], (89, 45 * len(plots) + 10), curve_legend(LIGHT))
