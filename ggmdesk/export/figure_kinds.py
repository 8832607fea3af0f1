"""The figures that can be exported by themselves, or be panels of a composed one."""

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import Viewport
from ggmdesk.export.items import Item, has_groups, has_hubs, has_matrices, has_path, is_bayesian, is_compared
from ggmdesk.figures.check_plots import check_figure
from ggmdesk.figures.curve_plots import curve_figure
from ggmdesk.figures.difference_plots import difference_figure
from ggmdesk.figures.expression_plots import gene_figure, heat_map, partial_correlation_figure
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.hub_plots import centrality_figure
from ggmdesk.figures.interval_plots import interval_figure
from ggmdesk.figures.matrix_plots import precision_figure
from ggmdesk.figures.recovery_plots import recovery_figure
from ggmdesk.figures.scene_plots import map_legend, module_map


def _checks(results: Results, *_: object) -> Figure:
    return check_figure(results.data)


def _differences(results: Results, _: NetworkKey, view: Viewport) -> Figure:
    return difference_figure(results, focus=view.focus)


def _map(results: Results, *_: object) -> Figure:
    return Figure([[module_map(results, scale=0.8)]], (183, 135), map_legend())


def _gene(results: Results, key: NetworkKey, view: Viewport) -> Figure:
    return gene_figure(results, (*view.focus.genes, int(results.shown(key).total_strengths.argmax()))[0])


PANEL_KINDS = {
    "module_map": Item("The map of the modules", _map, False, is_in_folder=False),
    "heat_map": Item(
        "A heat map of the values", lambda results, key, view: heat_map(results, key, focus=view.focus),
        is_in_folder=False,
    ),
    "gene": Item("A gene's values by group", _gene, is_in_folder=False),
    "partial_correlation": Item(
        "Its partial correlations, clustered",
        lambda results, key, view: partial_correlation_figure(results, key, focus=view.focus), is_in_folder=False,
    ),
    "tuning": Item("Its tuning curves", lambda results, key, _: curve_figure(results, key), is_there=has_path),
    "intervals": Item("Its strongest edges, with intervals", lambda results, key, _: interval_figure(results, key)),
    "precision": Item(
        "Its precision matrix", lambda results, key, _: precision_figure(results, key),
        is_planned=has_matrices, is_in_folder=False
    ),
    "centrality": Item(
        "Its group's hubs, with intervals", lambda results, key, _: centrality_figure(results, key.group),
        is_planned=is_bayesian, is_there=has_hubs, is_in_folder=False,
    ),
    "checks": Item("The samples, before and after correction", _checks, False, is_in_folder=False),
    "recovery": Item(
        "Its recovery of the known edges", lambda results, key, _: recovery_figure(results, key),
        is_planned=lambda results: results.truth, is_there=has_path,
    ),
    "differences": Item("Differences between groups", _differences, False, has_groups, is_compared),
}  # fmt: skip
