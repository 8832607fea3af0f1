"""Running a recipe."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from ggmdesk import estimators
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Key, Results
from ggmdesk.estimators.fitting import Fit, expected_tasks, fit
from ggmdesk.estimators.method import Method
from ggmdesk.jobs import Cancel, Cancelled, Pool, Stream
from ggmdesk.network.layout import shared_layout
from ggmdesk.prepare import Dataset, Prepared, prepare
from ggmdesk.problems import Refusal, explain
from ggmdesk.tables import Table, read_table

_log = logging.getLogger(__name__)


def warm_up(cancel: Cancel) -> None:
    """Get every kernel ready, so that the first run does not wait for the compiler."""
    estimators.warm_up(cancel)
    shared_layout(("a", "b"), [], cancel)


def table_of(recipe: Recipe) -> Table:
    if recipe.simulation:
        return recipe.simulation.table()
    assert recipe.file is not None
    return read_table(recipe.file, recipe.genes_in)


def load(recipe: Recipe) -> Prepared:
    return prepare(table_of(recipe), recipe.group, recipe.centre_within_groups)


def analyse(recipe: Recipe, data: Prepared, pool: Pool, on_partial: Callable[[Results], None] | None = None) -> Results:
    """Fit every method to every group. ``on_partial`` is given the results so far as each fit ends."""
    if not recipe.methods:
        raise Refusal("No method is chosen. Choose at least one.")
    results = Results(recipe, data)
    # Each fit has a thread that only hands out its tasks and waits. A few at a time keep the workers busy,
    # and let the first networks appear while the last are still to start.
    with ThreadPoolExecutor(pool.size + (pool.size > 1), "ggmdesk-fit") as fitting:
        work = {
            Key(method.name, dataset.name): (
                method,
                dataset,
                pool.stream(method.name, expected_tasks(method, dataset)),
            )
            for dataset in data.datasets.values()
            for method in recipe.methods
        }
        futures = {fitting.submit(_fit_or_explain, recipe, *job): key for key, job in work.items()}
        try:
            for future in as_completed(futures):
                key, outcome = futures[future], future.result()
                if isinstance(outcome, str):
                    results = replace(results, failures={**results.failures, key: outcome})
                else:
                    results = replace(results, fits={**results.fits, key: outcome})
                if on_partial and results.fits:
                    # The first network gives a layout to be going on with.
                    results = _laid_out(results, pool.cancel) if not len(results.positions) else results
                    on_partial(results)
        except KeyboardInterrupt:
            pool.cancel.request()
            raise
    if not results.fits:
        raise Refusal(" ".join(notice.message for notice in results.fit_notices()))
    return _laid_out(results, pool.cancel)


def _fit_or_explain(recipe: Recipe, method: Method, dataset: Dataset, stream: Stream) -> Fit | str:
    try:
        stream.pool.cancel.check()
        # ROC curves need more of the path than tuning does.
        return fit(method, dataset, recipe.seed, stream, long_path=recipe.simulation is not None)
    except Cancelled:
        raise
    except Exception as error:  # one failed fit must not lose the others
        _log.debug("%s failed on %s", method.label, dataset.name, exc_info=True)
        return explain(error)
    finally:
        stream.close()


def _laid_out(results: Results, cancel: Cancel) -> Results:
    tuned = [fit.path[fit.chosen] for key in results.planned if (fit := results.fits.get(key))]
    networks = [results.truth] if results.truth and results.truth.n_edges else tuned
    return replace(results, positions=shared_layout(results.data.genes, networks, cancel))
