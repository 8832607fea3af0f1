"""The strongest edges with their intervals, as a figure description."""

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Area, Axis, Dots, Figure, LegendEntry, Mark, Plot, Rule, Segments, spanning
from ggmdesk.figures.labels import shortened
from ggmdesk.figures.network_style import fdr_text
from ggmdesk.palette import LIGHT, Palette

_MIN_ROWS = 8  # so that a few edges are not spread over the whole height


def interval_figure(
    results: Results, key: NetworkKey, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, max_edges: int = 30
) -> Figure:
    """Draw a forest plot of the strongest shown edges. Hollow dots are those that do not hold at the view's FDR."""
    network, evidence = results.shown(key), results.evidence(key.group)
    strongest = np.argsort(-np.abs(network.strengths), kind="stable")[:max_edges]
    edge_index, rows = network.edge_index[strongest], -np.arange(len(strongest), dtype=float)
    # Mutual information has no place on this axis.
    strengths = network.strengths[strongest] if network.is_signed else np.full(len(edge_index), np.nan)
    statistics, holds = evidence.on(edge_index), evidence.holds(edge_index, results.view.fdr)
    low, high = statistics.get("ci_low", strengths), statistics.get("ci_high", strengths)
    x = Axis(spanning(np.r_[0, low, high, strengths]), "Partial correlation")
    marks: list[Mark] = [
        Area(np.column_stack([np.repeat(x.limits, 2), row + np.array([-0.5, 0.5, 0.5, -0.5])]), palette.highlight, 0.3)
        for row, pair in zip(rows, edge_index.tolist(), strict=True)
        if set(pair) == set(focus.genes)
    ]
    marks.append(Rule(0, palette.muted, 0.75, dashed=True))
    bars = np.stack([np.column_stack([low, rows]), np.column_stack([high, rows])], axis=1)
    marks.append(Segments(bars[np.isfinite(low)], palette.muted, 1.2))
    for has_sign, colour in ((strengths > 0, palette.positive), (strengths < 0, palette.negative)):
        points = np.column_stack([strengths, rows])
        marks.append(Dots(points[has_sign & holds], colour, 5, colour))
        marks.append(Dots(points[has_sign & ~holds], palette.paper, 5, colour))
    names = [" – ".join(sorted(shortened(network.genes[gene], 16) for gene in pair)) for pair in edge_index]
    n_rows = max(len(edge_index), _MIN_ROWS)
    y = Axis((0.4 - n_rows, 0.6), "", list(zip(rows.tolist(), names, strict=True)))
    target_points = zip(
        np.nan_to_num([strengths, low, (low + high) / 2, high]).ravel(),
        np.tile(rows, 4),
        [*edge_index] * 4,
        strict=True,
    )
    targets = [(at, row, tuple(pair.tolist())) for at, row, pair in target_points]
    title = f"The {len(edge_index)} strongest edges of {key.title}" if len(edge_index) < network.n_edges else key.title
    legend = []
    if network.is_signed:
        legend.append(LegendEntry(f"Holds at {fdr_text(results.view.fdr)}", palette.positive, 5, is_dot=True))
        legend.append(LegendEntry("Does not", palette.positive, 5, is_dot=True, is_hollow=True))
    if kind := evidence.interval_kind:
        # A penalty shrinks a method's strengths, often to outside of the interval.
        source = "Exact 95% interval, unshrunk" if kind == "exact" else "The Bayesian method's 95% interval"
        legend.append(LegendEntry(source, palette.muted, 1.2))
    plot = Plot(marks, x, y, title, message="" if len(edge_index) else "No edges", targets=targets)
    return Figure([[plot]], (120, 25 + 3.6 * n_rows), legend)
