"""The values behind a network: a heat map, one gene by group, and the partial correlations of the same genes."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Axis, Dots, EdgeNames, Figure, Image, LegendEntry, Line, Mark, Plot, spanning
from ggmdesk.figures.labels import shortened
from ggmdesk.figures.matrix_plots import channels, diverging_colours
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.prepare import POOLED
from ggmdesk.prepare.annotations import known_values
from ggmdesk.stats.correlation import standardise

_MOST_SAMPLES, _MOST_STRIPS, _LONGEST_NAME, _Z_LIMIT = 1000, 3, 18, 2.5
_OUTLINE = np.array([(0, 0), (1, 0), (1, -1), (0, -1), (0, 0)])


def genes_to_show(results: Results, key: NetworkKey, focus: Focus, most: int) -> np.ndarray:
    """The selected gene's module and neighbours or, with no selection, the most strongly joined genes."""
    network = results.shown(key)
    scores = network.total_strengths
    if focus.genes:
        modules, is_near = network.modules, np.isin(network.edge_index, focus.genes).any(axis=1)
        scores += 1e3 * (np.isin(modules, modules[list(focus.genes)]) & (modules > 0))
        scores[network.edge_index[is_near]] += 1e4
        scores[list(focus.genes)] += 1e5
    order = np.argsort(-scores, kind="stable")
    return np.sort((order[np.isin(order, focus.among)] if focus.among else order)[:most])


def _clustered(rows: np.ndarray) -> np.ndarray:
    return (
        leaves_list(linkage(rows, "ward", optimal_ordering=len(rows) < 200)) if len(rows) > 2 else np.arange(len(rows))
    )


def _names(genes: list[str], palette: Palette, upright: bool = False) -> tuple[EdgeNames, float]:
    """Beside rows that go down from 0, or above the columns; and the room that they need."""
    texts, middles, zeros = (
        [shortened(gene, _LONGEST_NAME) for gene in genes],
        np.arange(len(genes)) + 0.5,
        np.zeros(len(genes)),
    )
    points = np.column_stack([middles, zeros] if upright else [zeros, -middles])
    return EdgeNames(points, texts, palette.ink, upright), 8 + 4.8 * max(map(len, texts))


def heat_map(
    results: Results, key: NetworkKey, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, most: int = 40
) -> Figure:
    """Standardised values, with annotations above. Genes are clustered, and so are the samples of each group."""
    data, genes = results.data, genes_to_show(results, key, focus, most)
    rows = np.arange(0, len(data.values), -(-len(data.values) // _MOST_SAMPLES))
    values = standardise(data.values.iloc[rows, genes].to_numpy())
    groups = np.array(data.datasets[POOLED].sample_groups or [""] * len(data.values))[rows]
    by_group = [np.flatnonzero(groups == name) for name in dict.fromkeys(groups)]
    samples, order = np.concatenate([own[_clustered(values[own])] for own in by_group]), _clustered(values.T)
    strips, legend = _annotation_strips(results, data.values.index[rows[samples]], groups[samples], palette)
    shades = -np.clip(values[samples][:, order].T / _Z_LIMIT, -1, 1)
    cells = np.concatenate([*(rgb[None] for rgb in strips.values()), diverging_colours(shades, palette)])
    names, room = _names([*strips, *(data.genes[gene] for gene in genes[order])], palette)
    height, width = cells.shape[:2]
    marks: list[Mark] = [Image(np.ascontiguousarray(cells.round(), np.uint8), (0, width), (-height, 0)), names]
    marks += [
        Line(np.array([(x, 0), (x, -height)]), palette.ink, 0.6) for x in np.cumsum(list(map(len, by_group)))[:-1]
    ]
    marks.append(Line(np.array([(0, -len(strips)), (width, -len(strips))]), palette.paper, 1.5))
    places = dict(zip(genes[order].tolist(), np.arange(len(strips), height).tolist(), strict=True))
    marks += [
        Line(_OUTLINE * (width, 1) - (0, places[gene]), palette.ink, 0.8) for gene in focus.genes if gene in places
    ]
    caption = f"{len(genes)} {data.noun}s in {len(rows):,} samples, before correction"
    x, y = Axis((0, width), shown=False), Axis((-height, 0), shown=False)
    scale = [
        LegendEntry(f"{_Z_LIMIT:g} SD low", palette.positive, 7),
        LegendEntry(f"{_Z_LIMIT:g} SD high", palette.negative, 7),
    ]
    plot = Plot(marks, x, y, "Values", caption, padding=(room, 3, 3, 3))
    return Figure([[plot]], (160, 30 + 2.6 * height), scale + legend)


def _annotation_strips(
    results: Results, samples: pd.Index, groups: np.ndarray, palette: Palette
) -> tuple[dict[str, np.ndarray], list[LegendEntry]]:
    """The groups, and then annotations for as long as each label can have a colour of its own."""
    table, group = results.outputs.table, results.recipe.group
    columns = {group: pd.Series(groups)} if group else {}
    for name in table.samples if table else ():
        if table and name.casefold() != (group or "").casefold():
            columns[name] = known_values(table.samples, name).loc[samples]
    strips, legend, free = dict[str, np.ndarray](), [], list(dict.fromkeys([*palette.groups, *palette.categories]))
    for name, labels in columns.items():
        levels = [label for label in dict.fromkeys(results.data.groups if name == group else sorted(labels)) if label]
        if 1 < len(levels) <= min(len(free), len(samples) // 3) and len(strips) < _MOST_STRIPS:
            colours, free = dict(zip(levels, free, strict=False)), free[len(levels) :]
            strips[name] = np.array([channels(colours.get(label, palette.paper)) for label in labels])
            texts = [f"{shortened(name, 18)}: {levels[0]}", *levels[1:]]
            legend += [LegendEntry(shortened(text, 40), colours[k], 7) for text, k in zip(texts, levels, strict=True)]
    return strips, legend


def partial_correlation_figure(
    results: Results, key: NetworkKey, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, most: int = 40
) -> Figure:
    """The shown edges among the heat map's genes as a matrix, with joined genes next to each other."""
    network, genes = results.shown(key), genes_to_show(results, key, focus, most)
    is_inside, p = np.isin(network.edge_index, genes).all(axis=1), len(genes)
    ends, matrix = np.searchsorted(genes, network.edge_index[is_inside]).T, np.zeros((p, p))
    matrix[*ends] = matrix[*ends[::-1]] = network.strengths[is_inside]
    walks = np.linalg.matrix_power(np.abs(matrix) + 0.5 * np.eye(p), 4)
    order, limit = _clustered(walks / np.linalg.norm(walks, axis=1, keepdims=True)), np.abs(matrix).max() or 1.0
    cells = diverging_colours(matrix[np.ix_(order, order)] / limit, palette)
    cells[np.arange(p), np.arange(p)] = channels(palette.border)
    names = [network.genes[gene] for gene in genes[order]]
    (left, room), (top, _) = _names(names, palette), _names(names, palette, upright=True)
    marks = [
        Image(cells.round().astype(np.uint8), (0, p), (-p, 0)),
        Line(_OUTLINE * p, palette.border, 0.75),
        left,
        top,
    ]
    x, y, numbers = Axis((0, p), shown=False), Axis((-p, 0), shown=False), genes[order].tolist()
    targets = [(j + 0.5, -i - 0.5, tuple({a, b})) for i, a in enumerate(numbers) for j, b in enumerate(numbers)]
    plot = Plot(marks, x, y, f"Partial correlations, {key.title}", padding=(room, room, 3, 3), targets=targets)  # type: ignore[arg-type]
    legend = [LegendEntry(f"−{limit:.2g}", palette.negative, 7), LegendEntry(f"+{limit:.2g}", palette.positive, 7)]
    return Figure([[plot]], (45 + 2.6 * p, 55 + 2.6 * p), legend)


def gene_figure(results: Results, gene: int, palette: Palette = LIGHT) -> Figure:
    """One gene's value in each sample, by group, with each group's median and quartiles."""
    data, marks, ticks = results.data, list[Mark](), []
    values = data.values.iloc[:, gene].to_numpy()
    groups = np.array(data.datasets[POOLED].sample_groups or ["All samples"] * len(values))
    for x, (name, colour) in enumerate(palette.of_groups([*data.groups, *groups.tolist()]).items()):
        own = values[groups == name]
        shown = own[:: -(-len(own) // _MOST_SAMPLES)]
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(shown))
        low, median, high = np.quantile(own, (0.25, 0.5, 0.75))
        marks += [
            Dots(np.column_stack([x + jitter, shown]), colour, 3.5 if len(values) < 300 else 2.2, opacity=0.7),
            Line(
                np.column_stack([x + 0.6 * _OUTLINE[:, 0] - 0.3, high + (high - low) * _OUTLINE[:, 1]]),
                palette.ink,
                0.6,
            ),
            Line(np.array([(x - 0.3, median), (x + 0.3, median)]), palette.ink, 1.5),
        ]
        ticks.append((x, shortened(name, 16)))
    y = Axis(spanning(values), "Value" if data.transform == "none" else f"Value ({data.transform})")
    plot = Plot(marks, Axis((-0.6, len(ticks) - 0.4), "", ticks), y, data.genes[gene])
    return Figure([[plot]], (40 + 22 * len(ticks), 65))
