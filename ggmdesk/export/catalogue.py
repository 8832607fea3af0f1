"""Every figure and table that an analysis can give. The menus, the folder and `save` all go by it."""

from ggmdesk.export.composing import composed_figure
from ggmdesk.export.figure_kinds import PANEL_KINDS
from ggmdesk.export.graphs import Graph
from ggmdesk.export.items import (
    Item,
    has_groups,
    has_hubs,
    has_matrices,
    has_validation,
    is_bayesian,
    is_compared,
    is_rewired,
    is_validated,
)
from ggmdesk.export.tables import hub_table, matrix_table, module_validation_table, prepared_table
from ggmdesk.figures.network_plots import grid_figure, network_figure

FIGURES = {
    "figure": Item("The composed figure", lambda results, *_: composed_figure(results), False),
    "networks": Item("All networks", lambda results, _, view: grid_figure(results, view), False),
    "network": Item("The selected network", network_figure),
    **PANEL_KINDS,
}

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
        is_planned=has_matrices, is_in_folder=False
    ),
    "partial_correlation": Item(
        "Its partial correlation matrix", lambda results, key, _: matrix_table(results, key, "partial_correlation"),
        is_planned=has_matrices, is_in_folder=False,
    ),
    "differences": Item(
        "Differences between groups", lambda results, *_: results.differences and results.differences.table(), False,
        has_groups, is_compared,
    ),
    "differences_genes": Item(
        "Rewired genes", lambda results, *_: results.differences and results.differences.genes(), False, has_groups,
        is_rewired,
    ),
    "differences_modules": Item(
        "Rewired modules", lambda results, *_: results.differences and results.differences.modules(), False,
        has_groups, is_rewired,
    ),
    "hubs": Item(
        "Hubs, with intervals", lambda results, *_: hub_table(results), False, is_bayesian,
        lambda results, _: any(has_hubs(results, key) for key in results.fits),
    ),
    "module_names": Item("Modules, with their names", lambda results, *_: results.modules(), False),
    "ontology": Item(
        "Gene Ontology sets in the modules", lambda results, *_: results.ontology(), False,
        lambda results: results.data.identified,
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
        "Edges that replicate", lambda results, *_: results.validation(), False, is_validated, has_validation
    ),
    "validation_modules": Item(
        "Modules that replicate", lambda results, *_: module_validation_table(results), False, is_validated,
        has_validation,
    ),
    "prepared": Item(
        "The prepared values", lambda results, *_: prepared_table(results), False,
        lambda results: not results.recipe.simulation,
    ),
}  # fmt: skip
