"""A run from start to finish: what it takes over from the last one, its tasks, and the layout of its networks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ggmdesk.analysis.composition import WHOLE
from ggmdesk.analysis.outputs import Outputs, current_versions
from ggmdesk.analysis.plan import NetworkKey, check_recipe
from ggmdesk.analysis.results import Results
from ggmdesk.analysis.runner import run_tasks
from ggmdesk.analysis.view import NOT_ARRANGED, Arrangement, View
from ggmdesk.estimators.ensemble import Ensemble
from ggmdesk.jobs import CancelToken, Pool
from ggmdesk.network.layout import shared_layout
from ggmdesk.problems import Refusal


def start_of_run(loaded: Outputs, view: View, earlier: Outputs | None = None) -> Results:
    """Results that hold only what is still valid of the ``earlier`` ones, with the handles and positions to match."""
    if earlier is None:
        return Results(loaded, view)
    # A methods paragraph names one version of each program.
    outputs = loaded.reusing(earlier) if earlier.versions == current_versions() else loaded
    start, kept = Results(outputs, view), outputs.fits
    ensembles = [method.name for method in outputs.plan.methods if isinstance(method, Ensemble) and kept]
    handles = [handle for handle in view.handles if (handle.method, handle.group) in kept or handle.method in ensembles]
    has_same_genes = earlier.data is not None and earlier.data.genes == start.data.genes
    is_arranged = has_same_genes and (kept or view.arrangement.is_by_hand)
    figure = view.figure if is_arranged else view.figure.but(moved={}, scope=WHOLE)
    return start.shown_with(
        handles=handles, figure=figure, arrangement=view.arrangement if is_arranged else NOT_ARRANGED
    )


def analyse(
    start: Results, pool: Pool, on_partial: Callable[[Results], None] | None = None, earlier: Outputs | None = None,
    on_draft: Callable[[Outputs], None] | None = None,
) -> Results:  # fmt: skip
    """Do what is left of the plan, and lay the networks out. ``on_partial`` is given the results as they grow.

    If the networks are just those of the ``earlier`` outputs, they stay where they are.
    """
    check_recipe(start.recipe, start.data)
    results, wanted = start, start.fitted_to_data
    is_unchanged = earlier is not None and set(earlier.fits) == set(start.outputs.fits) == set(wanted)
    is_layout_final = start.view.arrangement.is_by_hand or (is_unchanged and len(start.positions) > 0)

    def take(outputs: Outputs) -> None:
        nonlocal results, is_layout_final
        results = replace(results, outputs=outputs)
        if not results.fits:
            return
        is_complete = all(key in results.fits or key in results.failures for key in wanted)
        # The first network gives a layout to be going on with.
        if not is_layout_final and (is_complete or (on_partial and not len(results.positions))):
            results, is_layout_final = _laid_out(results, pool.cancel), is_complete
        if on_partial:
            on_partial(results)

    take(start.outputs)
    run_tasks(start.outputs, pool, take, start.truth is not None, on_draft)
    if not results.fits:
        notices = results.fit_notices()
        raise Refusal(" ".join(notice.message for notice in notices), notices[0].remedy)
    return results


def arranged(results: Results, first: NetworkKey, cancel: CancelToken) -> np.ndarray:
    """(n_genes, 2) positions in the view's layout, for the shown edges. By module, it goes by the ``first`` network."""
    if results.view.layout == "modules":
        networks = [results.shown(first if first in results.fits else results.main_key)]
    elif results.recipe.simulation and results.truth and results.truth.n_edges:
        networks = [results.truth]
    else:
        # The dense methods' false edges would tangle the one network that can be read.
        keys = [key for key in results.fitted_to_data if key in results.fits]
        best = [key for key in keys if results.fits[key].method.is_recommended and results.shown(key).n_edges]
        networks = list(map(results.shown, best or keys))
    return shared_layout(results.data.genes, networks, cancel, results.view.layout)


def _laid_out(results: Results, cancel: CancelToken) -> Results:
    # Handles and filters are left out of it, so that a recipe gives the layout that it had before they were touched.
    as_tuned = replace(results, view=results.view.unfiltered().but(handles=()))
    basis = as_tuned if results.view.layout == "force" else results
    return results.shown_with(arrangement=Arrangement(arranged(basis, results.main_key, cancel)))
