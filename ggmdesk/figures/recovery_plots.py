"""Scores against the truth along a network's stored path, as figure descriptions."""

from functools import lru_cache

import numpy as np
import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.estimators.fitting import Fit
from ggmdesk.figures.curve_plots import penalty_axis
from ggmdesk.figures.figure import Axis, Dots, Figure, LegendEntry, Line, Mark, Plot, Rule
from ggmdesk.network import Network
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.simulation.scores import SCORE_LABELS, score_table

_TICKS = [(0, "0"), (0.5, "0.5"), (1, "1")]


def share_axis(label: str, lowest: float = 0) -> Axis:
    """Build an axis for a proportion or a score that is at most 1."""
    return Axis((lowest - 0.05, 1.05), label, _TICKS)


@lru_cache(8)
def path_scores(fit: Fit, truth: Network) -> pd.DataFrame:
    """Score each network on a fit's path, a row each. The table is cached, so callers must not change it."""
    table = score_table(fit.path, truth)
    return table.assign(
        false_rate=1 - table.specificity, precision=(1 - table.false_share).where(table.tp + table.fp > 0)
    )


def _scores(results: Results, key: NetworkKey) -> pd.DataFrame:
    assert results.truth is not None
    return path_scores(results.fits[key], results.truth)


def _colours(palette: Palette) -> dict[str, str]:
    return {"mcc": palette.ink, "sensitivity": palette.found, "specificity": palette.false}


def _trace(points: np.ndarray, step: int, colour: str, dot_colour: str, paper: str) -> list[Mark]:
    known = np.isfinite(points).all(axis=1)
    return [Line(points[known], colour), Dots(points[[step] if known[step] else []], dot_colour, 6, paper)]


def scores_plot(results: Results, key: NetworkKey, palette: Palette) -> Plot:
    """Plot MCC, sensitivity and specificity against the penalty. The results must have a truth."""
    fit, step, table = results.fits[key], results.step(key), _scores(results, key)
    x = fit.positions
    marks: list[Mark] = [Rule(x[fit.chosen], palette.muted, dashed=True), Rule(x[step], palette.accent, 1.5)]
    for score, colour in _colours(palette).items():
        marks += _trace(np.column_stack([x, table[score]]), step, colour, colour, palette.paper)
    y = share_axis("Score", np.nanmin([0, table.mcc.min()]))
    return Plot(marks, penalty_axis(fit), y, key.title)


def scores_legend(results: Results, key: NetworkKey, palette: Palette) -> list[LegendEntry]:
    """List the scores at the shown penalty, which count hidden edges too."""
    shown = _scores(results, key).iloc[results.step(key)]
    entries = [
        LegendEntry(f"{SCORE_LABELS[score]} {shown[score]:.2f}".replace("nan", "–"), colour, 5, is_dot=True)
        for score, colour in _colours(palette).items()
    ]
    if not results.is_shown(key).all():
        entries.append(LegendEntry("with hidden edges", palette.paper, 0.1, is_dot=True))
    return entries


def trade_off_points(results: Results, key: NetworkKey) -> list[np.ndarray]:
    """Return the (n_steps, 2) points of the ROC curve and of the precision-recall curve."""
    table = _scores(results, key)
    return [table[["false_rate", "sensitivity"]].to_numpy(), table[["sensitivity", "precision"]].to_numpy()]


def trade_off_plots(results: Results, key: NetworkKey, palette: Palette) -> list[Plot]:
    """Plot the ROC and precision-recall curves along the path, with a dot at the shown penalty."""
    step = results.step(key)
    roc, recall = (
        _trace(points, step, palette.ink, palette.accent, palette.paper) for points in trade_off_points(results, key)
    )
    chance = Line(np.array([(0.0, 0.0), (1.0, 1.0)]), palette.muted, 0.75, dashed=True)
    return [
        Plot([chance, *roc], share_axis("1 − specificity"), share_axis("Sensitivity"), "ROC"),
        Plot(recall, share_axis("Recall"), share_axis("Precision"), "Precision-recall"),
    ]


def recovery_figure(results: Results, key: NetworkKey) -> Figure:
    """Put the scores and both trade-off curves side by side, two journal columns wide."""
    plots = [scores_plot(results, key, LIGHT), *trade_off_plots(results, key, LIGHT)]
    return Figure([plots], (183, 65), scores_legend(results, key, LIGHT))
