"""The most joined genes, with how sure that is."""

import numpy as np

from ggmdesk.analysis import Results
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Area, Axis, Dots, Figure, LegendEntry, Mark, Plot, Rule, Segments, spanning
from ggmdesk.figures.labels import shortened
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.problems import listed

_MIN_ROWS = 8


def hub_verdict(results: Results, group: str) -> str:
    """Name the hubs that stand out, or say that none does."""
    table, noun = results.hubs(group), results.data.noun
    usual = f"The average {noun} has {table.expected_degree.mean():.1f}"
    usual += " neighbours. These numbers allow for links that are too unsure to draw."
    if (hubs := table[table.is_hub]).empty:
        return f"No {noun} stands out as a hub: none is sure to have many more links than the rest. {usual}"
    named = list(map("{} ({} to {})".format, hubs.index.tolist(), hubs.degree_low, hubs.degree_high, strict=True))
    return f"These have clearly more neighbours than most: {listed(named, 6)}. {usual}"


def centrality_figure(
    results: Results, group: str, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, max_genes: int = 25
) -> Figure:
    """Draw each of the first genes' degree and strength with its 90% interval. Hubs that stand out are filled."""
    table = results.hubs(group)
    shown, plots = table[:max_genes], []
    rows, numbers = -np.arange(len(shown), dtype=float), results.data.values.columns.get_indexer(shown.index).tolist()
    for measure, label in (("degree", "Neighbours"), ("strength", "Sum of strengths")):
        middle, low, high = (
            shown[name].to_numpy(float) for name in (f"expected_{measure}", f"{measure}_low", f"{measure}_high")
        )
        x, points = Axis(spanning(np.r_[0, high]), label), np.column_stack([middle, rows])
        marks: list[Mark] = [
            Area(
                np.column_stack([np.repeat(x.limits, 2), row + np.array([-0.5, 0.5, 0.5, -0.5])]),
                palette.highlight,
                0.3,
            )
            for row, gene in zip(rows, numbers, strict=True)
            if focus.genes == (gene,)
        ]
        marks += [
            Rule(table[f"expected_{measure}"].mean(), palette.muted, 0.75, dashed=True),
            Segments(
                np.stack([np.column_stack([low, rows]), np.column_stack([high, rows])], axis=1), palette.muted, 1.2
            ),
            Dots(points[shown.is_hub], palette.positive, 5, palette.positive),
            Dots(points[~shown.is_hub], palette.paper, 5, palette.positive),
        ]
        names = [shortened(gene, 20) for gene in shown.index]
        y = Axis((0.4 - max(len(shown), _MIN_ROWS), 0.6), "", list(zip(rows.tolist(), names, strict=True)))
        targets = list(zip(middle.tolist(), rows.tolist(), [(gene,) for gene in numbers], strict=True))
        plots.append(Plot(marks, x, y, f"{measure.capitalize()} · {group}", targets=targets))
    legend = [
        LegendEntry("Stands out", palette.positive, 5, is_dot=True),
        LegendEntry("Does not", palette.positive, 5, is_dot=True, is_hollow=True),
        LegendEntry("90% interval", palette.muted, 1.2),
        LegendEntry("The average gene", palette.muted, 0.75, dashed=True),
    ]
    return Figure([plots], (150, 25 + 3.6 * max(len(shown), _MIN_ROWS)), legend)
