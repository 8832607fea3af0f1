"""Every figure and table that an analysis can give. The menus, the folder and `save` all go by it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.plan import VALIDATE
from ggmdesk.analysis.viewport import Viewport
from ggmdesk.export.graphs import Graph
from ggmdesk.export.tables import hub_table, matrix_table, module_validation_table, prepared_table
from ggmdesk.figures.check_plots import check_figure
from ggmdesk.figures.curve_plots import curve_figure
from ggmdesk.figures.difference_plots import difference_figure
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.hub_plots import centrality_figure
from ggmdesk.figures.interval_plots import interval_figure
from ggmdesk.figures.matrix_plots import precision_figure
from ggmdesk.figures.network_plots import grid_figure, network_figure
from ggmdesk.figures.recovery_plots import recovery_figure
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES


class Item(NamedTuple):
    """A figure or table: its entry in the menus, how it is made, and when it can be."""

    label: str
    make: Callable[[Results, NetworkKey, Viewport], Any]
    is_of_one_network: bool = True
    is_planned: Callable[[Results], object] = bool  # known before any fit
    is_there: Callable[[Results, NetworkKey], object] = lambda results, key: True
    is_in_folder: bool = True

    def is_ready(self, results: Results, key: NetworkKey) -> bool:
        """Whether it can be made now, with ``key`` as the selected network."""
        is_fitted = key in results.fits if self.is_of_one_network else results.fits
        return bool(self.is_planned(results) and is_fitted and self.is_there(results, key))


def _has_groups(results: Results) -> bool:
    return len(results.data.groups) > 1


def _is_compared(results: Results, _: NetworkKey) -> bool:
    return results.differences is not None


def _is_rewired(results: Results, _: NetworkKey) -> bool:
    return bool(results.outputs.differences and results.outputs.differences.rewiring)


def _is_bayesian(results: Results) -> bool:
    return "bayes" in results.methods


def _has_hubs(results: Results, key: NetworkKey) -> bool:
    posterior = results.evidence(key.group).posterior if key.group in results.tests else None
    return posterior is not None and posterior.gene_draws is not None


def _is_validated(results: Results) -> bool:
    return VALIDATE in results.outputs.plan.tasks


def _has_validation(results: Results, _: NetworkKey) -> bool:
    return results.outputs.validation is not None


def _has_matrices(results: Results) -> bool:
    return len(results.data.genes) <= MAX_MATRIX_GENES


def _has_path(results: Results, key: NetworkKey) -> bool:
    return len(results.fits[key].path) > 1


def _checks(results: Results, *_: object) -> Figure:
    return check_figure(results.data)


def _differences(results: Results, _: NetworkKey, view: Viewport) -> Figure:
    return difference_figure(results, focus=view.focus)


FIGURES = {
    "networks": Item("All networks", lambda results, _, view: grid_figure(results, view), False),
    "network": Item("The selected network", network_figure),
    "tuning": Item("Its tuning curves", lambda results, key, _: curve_figure(results, key), is_there=_has_path),
    "intervals": Item("Its strongest edges, with intervals", lambda results, key, _: interval_figure(results, key)),
    "precision": Item(
        "Its precision matrix", lambda results, key, _: precision_figure(results, key),
        is_planned=_has_matrices, is_in_folder=False
    ),
    "centrality": Item(
        "Its group's hubs, with intervals", lambda results, key, _: centrality_figure(results, key.group),
        is_planned=_is_bayesian, is_there=_has_hubs, is_in_folder=False,
    ),
    "checks": Item("The samples, before and after correction", _checks, False, is_in_folder=False),
    "recovery": Item(
        "Its recovery of the known edges", lambda results, key, _: recovery_figure(results, key),
        is_planned=lambda results: results.truth, is_there=_has_path,
    ),
    "differences": Item("Differences between groups", _differences, False, _has_groups, _is_compared),
}  # fmt: skip

TABLES = {
    "summary": Item("Summary of all networks", lambda results, *_: results.summary(), False),
    "edges": Item("Edges of the selected network", lambda results, key, _: results.edges(key)),
    "genes": Item("Its genes", lambda results, key, _: Graph.of(results, key).node_table()),
    "gene_sets": Item(
        "Gene sets in its modules", lambda results, key, _: results.enrichment(*key),
        is_planned=lambda results: results.references.gene_sets is not None,
    ),
    "precision": Item(
        "Its precision matrix", lambda results, key, _: matrix_table(results, key, "precision"),
        is_planned=_has_matrices, is_in_folder=False
    ),
    "partial_correlation": Item(
        "Its partial correlation matrix", lambda results, key, _: matrix_table(results, key, "partial_correlation"),
        is_planned=_has_matrices, is_in_folder=False,
    ),
    "differences": Item(
        "Differences between groups", lambda results, *_: results.differences and results.differences.table(), False,
        _has_groups, _is_compared,
    ),
    "differences_genes": Item(
        "Rewired genes", lambda results, *_: results.differences and results.differences.genes(), False, _has_groups,
        _is_rewired,
    ),
    "differences_modules": Item(
        "Rewired modules", lambda results, *_: results.differences and results.differences.modules(), False,
        _has_groups, _is_rewired,
    ),
    "hubs": Item(
        "Hubs, with intervals", lambda results, *_: hub_table(results), False, _is_bayesian,
        lambda results, _: any(_has_hubs(results, key) for key in results.fits),
    ),
    "modules": Item(
        "Its modules' genes", lambda results, key, _: results.module_members(*key), is_in_folder=False
    ),
    "module_values": Item(
        "Its modules' values in each sample", lambda results, key, _: results.module_values(*key).reset_index(),
        is_in_folder=False,
    ),
    "module_associations": Item(
        "Its modules against the annotations", lambda results, key, _: results.module_associations(*key),
        is_in_folder=False,
    ),
    "validation": Item(
        "Edges that replicate", lambda results, *_: results.validation(), False, _is_validated, _has_validation
    ),
    "validation_modules": Item(
        "Modules that replicate", lambda results, *_: module_validation_table(results), False, _is_validated,
        _has_validation,
    ),
    "prepared": Item(
        "The prepared values", lambda results, *_: prepared_table(results), False,
        lambda results: not results.recipe.simulation,
    ),
}  # fmt: skip
