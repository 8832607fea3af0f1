"""A figure from the panels that the user has chosen."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import WHOLE, Composition, Panel
from ggmdesk.analysis.scenes import n_linked, scene_of
from ggmdesk.analysis.viewport import Focus, Viewport
from ggmdesk.estimators.registry import METHODS
from ggmdesk.export.figure_kinds import PANEL_KINDS
from ggmdesk.figures.figure import Figure, LegendEntry, Plot
from ggmdesk.figures.scene_plots import (
    MOST_DRAWN_SINGLY,
    link_caption,
    scene_legend,
    scene_plot,
    scene_style,
    scope_title,
    shared_labels,
)
from ggmdesk.palette import LIGHT
from ggmdesk.prepare import POOLED
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.problems import Refusal, listed

LINKS = "links"
_MOST_GROUPS = 6


def panels_of(results: Results) -> tuple[Panel, ...]:
    """The user's that these results can fill, or else a network for each group. A large network gets its map."""
    figure, method = results.view.figure, results.main_key.method
    if chosen := tuple(panel for panel in figure.panels if is_possible(results, panel)):
        return chosen
    keys = [
        key for group in results.compared_groups[:_MOST_GROUPS] if (key := NetworkKey(method, group)) in results.fits
    ]
    is_whole = figure.scope == WHOLE and not figure.most_links
    if is_whole and n_linked(results, [*keys, results.main_key]) > MOST_DRAWN_SINGLY:
        return (Panel(kind="module_map"),)
    panels = tuple(Panel(group=key.group) for key in keys) if len(keys) > 1 else ()
    return (*panels, Panel()) if len(panels) in (0, 3, 5) else panels  # all the samples fill a gap in the grid


def key_of(results: Results, panel: Panel) -> NetworkKey:
    """The network that a panel is about."""
    return NetworkKey(panel.method or results.main_key.method, panel.group or results.main_key.group)


def is_possible(results: Results, panel: Panel) -> bool:
    """Whether the results have what a panel shows."""
    if panel.kind != LINKS and panel.kind not in PANEL_KINDS:
        raise Refusal(f"There is no panel called ‘{panel.kind}’. Choose from {listed([LINKS, *PANEL_KINDS], 20)}.")
    key, has_gene = key_of(results, panel), panel.gene is None or panel.gene in results.data.genes
    return has_gene and (key in results.fits if panel.kind == LINKS else PANEL_KINDS[panel.kind].is_ready(results, key))


def composed_figure(results: Results) -> Figure:
    """The view's figure. Its networks share one layout, one scale and the same names."""
    figure, panels = results.view.figure, panels_of(results)
    networks = _networks(results, figure, [key_of(results, panel) for panel in panels if panel.kind == LINKS])
    parts = [networks[key_of(results, panel)] if panel.kind == LINKS else _other(results, panel) for panel in panels]
    plots: list[Plot] = []
    for panel, part in zip(panels, parts, strict=True):
        first, *rest = (plot for row in part.rows for plot in row)
        title = first.title if panel.title is None else panel.title
        if title and panel.kind == LINKS and figure.sample_sizes:
            title += f" (n = {len(results.data.datasets[key_of(results, panel).group].values):,})"
        plots += [replace(first, title=title), *rest]
    n_columns = min(figure.columns or (len(plots) if len(plots) < 3 else int(np.ceil(np.sqrt(len(plots))))), len(plots))
    rows = [plots[first : first + n_columns] for first in range(0, len(plots), n_columns)]
    width = 183.0 if n_columns > 1 else max(part.size_mm[0] for part in parts)
    tallest = max(min(part.size_mm[1], 1.25 * width / n_columns) for part in parts)
    gene_legend = [*_distinct(part.gene_legend for part in parts), *_about_groups(results, networks)]
    return Figure(rows, (width, tallest * len(rows) + 14), _distinct(part.legend for part in parts), gene_legend)


def _about_groups(results: Results, keys: Collection[NetworkKey]) -> list[LegendEntry]:
    """Groups side by side invite a comparison by eye, so the legend has the test."""
    if len({key.group for key in keys} - {POOLED}) < 2:
        return []
    is_joint = any((posterior := results.fits[key].tuning.posterior) and posterior.shared for key in keys)
    notes = ["The groups were fitted together."] if is_joint else []
    if found := results.differences:
        notes.append(f"Test of whether the networks differ: p = {found.p_value:.2g}.")
    return [LegendEntry(" ".join(notes), LIGHT.paper, 0)] if notes else []


def _networks(results: Results, figure: Composition, keys: list[NetworkKey]) -> dict[NetworkKey, Figure]:
    if not keys:
        return {}
    scene = scene_of(results, keys, figure.scope, figure.only_holding, figure.hide_unlinked, figure.most_links)
    style = scene_style(results, scene, figure.colour, LIGHT, 1.15 if len(keys) == 1 else 0.9)
    named = [gene for found in find_genes(results.data.gene_annotations, figure.listed).values() for gene in found]
    labels = shared_labels(scene, figure, style, results.data.values.columns.get_indexer(named))
    width, figures = float(np.clip(17 * np.sqrt(len(scene.genes)), 89, 183)), {}
    for key in keys:
        plot, title = scene_plot(scene, key, style, marked=figure.scope.around), _title(results, key, keys)
        message = "" if len(scene.genes) else "No link holds."
        plot = replace(
            plot, marks=[*plot.marks[:-1], labels], title=title, caption=link_caption(results, scene, key),
            message=message, padding=(16, 11, 16, 11),
        )  # fmt: skip
        colours = style.genes.legend(style.dot_size(len(scene.genes)), LIGHT)
        figures[key] = Figure([[plot]], (width, 0.87 * width + 6), scene_legend(style, scene), colours)
    return figures


def _title(results: Results, key: NetworkKey, keys: list[NetworkKey]) -> str:
    group = "All samples" if key.group == POOLED else key.group
    if part := scope_title(results, results.view.figure.scope):
        group = f"{part}: {group}" if results.data.groups else part
    has_others = any(other.method != results.main_key.method for other in keys)
    return f"{METHODS[key.method].label}, {group}" if has_others else group


def _other(results: Results, panel: Panel) -> Figure:
    key, scope = key_of(results, panel), results.view.figure.scope
    among = scene_of(results, [key], scope, False).genes.tolist() if scope != WHOLE and key in results.fits else ()
    focus = Focus((results.data.genes.index(panel.gene),) if panel.gene else (), among=tuple(among))
    return PANEL_KINDS[panel.kind].make(results, key, Viewport(focus=focus))


def _distinct(legends: Iterable[Iterable[LegendEntry]]) -> list[LegendEntry]:
    return list(dict.fromkeys(entry for legend in legends for entry in legend))
