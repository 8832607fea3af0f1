"""Running a recipe."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from ggmdesk.analysis.rerun import carried_over, has_same_networks
from ggmdesk.analysis.results import NetworkKey, Results
from ggmdesk.estimators.fitting import Fit, fit
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.estimators.warming import warm_up
from ggmdesk.evidence import differences
from ggmdesk.evidence.edges import gather_tests, tests_for
from ggmdesk.evidence.stability import selection_frequencies
from ggmdesk.jobs import Cancelled, CancelToken, JobGroup, Pool
from ggmdesk.network.forces import by_forces
from ggmdesk.network.layout import shared_layout
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Refusal, explain, is_fault
from ggmdesk.tables import Reading, Source, read_source

Outcome = TypeVar("Outcome")
_log = logging.getLogger(__name__)


def warm_reader_and_layout(cancel: CancelToken) -> None:
    read_source(Source.of_text("", "gene,a,b\nx,1,2\n"), Reading(), cancel)
    by_forces(2, np.array([[0, 1]]), np.ones(1), cancel)


def analyse(
    planned: Results,
    pool: Pool,
    on_partial: Callable[[Results], None] | None = None,
    earlier: Results | None = None,
) -> Results:
    """Fit every method to every group of the ``planned`` results, and gather the evidence.

    ``on_partial`` is given the results as they grow. Whatever still holds of the ``earlier`` ones is taken over.
    """
    results = start = carried_over(planned, earlier)
    recipe, data = results.recipe, results.data
    will_compare = results.compares and not results.differences
    results.check()
    comparing = pool.job_group("differences", differences.expected_jobs(results.n_permutations) * will_compare)
    resampling = {
        key: pool.job_group(f"{key.method} again", recipe.subsamples)
        for key in results.fitted_alone
        if key not in results.stability
    }
    fitting = {
        key: pool.job_group(
            key.method, 1 + recipe.method(key.method).expected_jobs(*data.datasets[key.group].values.shape)
        )
        for key in results.fitted_alone
    }
    results = _with_fits(results, fitting, pool, on_partial)
    if not results.fits:
        raise Refusal(" ".join(notice.message for notice in results.fit_notices()))
    results, has_first_layout = results.with_consensus(), on_partial and not len(start.positions)
    if not (has_same_networks(start, earlier) or (has_first_layout and len(results.planned) == 1)):
        results = _laid_out(results, pool.cancel)
    if on_partial and (recipe.subsamples or will_compare):
        on_partial(results)
    if will_compare:
        results = _with_differences(results, comparing)
    return _with_stability(results, resampling) if recipe.subsamples else results


def _tests(results: Results, pool: Pool) -> dict[str, PairTests | str]:
    method, datasets = tests_for(results.recipe.methods), results.data.datasets
    tasks = [partial(_or_explained, gather_tests, method, dataset) for dataset in datasets.values()]
    return dict(zip(datasets, pool.job_group("evidence").map(tasks), strict=True))


def _with_fits(
    results: Results, streams: dict[NetworkKey, JobGroup], pool: Pool, show: Callable[[Results], None] | None
) -> Results:
    recipe, datasets = results.recipe, results.data.datasets
    for key in results.fits:
        streams[key].close()
    long_path = results.truth is not None  # ROC curves need more of the path than tuning does

    def fit_one(method: Method, dataset: Dataset, jobs: JobGroup) -> Fit:
        warm_up([method], pool.cancel)  # here, so that no worker waits for the compiler
        return fit(method, dataset, recipe.seed, jobs, long_path)

    work = {
        key: (recipe.method(key.method), datasets[key.group], jobs)
        for key, jobs in streams.items()
        if key not in results.fits
    }
    # Each fit has a thread that only hands out its tasks and waits. A few at a time keep the workers busy,
    # and let the first networks appear while the last are still to start.
    with ThreadPoolExecutor(pool.size + (pool.size > 1), "ggmdesk-fit") as fitting:
        tests = fitting.submit(_tests, results, pool)
        futures = {fitting.submit(partial(_in_stream, fit_one), *job): key for key, job in work.items()}
        try:
            # A network without its evidence is not shown.
            failed = {group: why for group, why in tests.result().items() if isinstance(why, str)}
            passed = {group: found for group, found in tests.result().items() if not isinstance(found, str)}
            results = replace(results, tests=passed, fits={k: v for k, v in results.fits.items() if k.group in passed})
            if show and results.fits:
                show(results)
            for future in as_completed(futures):
                results = results.with_outcome(key := futures[future], failed.get(key.group) or future.result())
                if show and results.fits:
                    # The first network gives a layout to be going on with.
                    results = results if len(results.positions) else _laid_out(results, pool.cancel)
                    show(results)
        except KeyboardInterrupt:
            pool.cancel.request()
            raise
    return results


def _with_differences(results: Results, jobs: JobGroup) -> Results:
    datasets = [results.data.datasets[group] for group in results.compared_groups]
    on_ranks = tests_for(results.recipe.methods).input_kind != "pearson"
    outcome = _in_stream(
        differences.compare_groups, datasets, on_ranks, results.n_permutations, results.recipe.seed, jobs
    )
    if isinstance(outcome, str):
        return replace(results, other_failures={**results.other_failures, "Differences": outcome})
    return replace(results, differences=outcome)


def _with_stability(results: Results, streams: dict[NetworkKey, JobGroup]) -> Results:
    recipe, found, failures = results.recipe, dict(results.stability), dict(results.other_failures)
    for key in filter(results.fits.__contains__, streams):
        job = results.fits[key], results.data.datasets[key.group], recipe.subsamples, recipe.seed, streams[key]
        if isinstance(outcome := _in_stream(selection_frequencies, *job), str):
            failures[f"Stability of {key.title}"] = outcome
        else:
            found[key] = outcome
    return replace(results, stability=found, other_failures=failures)


def _in_stream(work: Callable[..., Outcome], *arguments: object) -> Outcome | str:
    """For work whose last argument is the stream that it hands tasks to."""
    jobs = arguments[-1]
    assert isinstance(jobs, JobGroup)
    try:
        jobs.pool.cancel.check()
        return _or_explained(work, *arguments)
    finally:
        jobs.close()


def _or_explained(work: Callable[..., Outcome], *arguments: object) -> Outcome | str:
    """One failure must not lose the rest of the analysis."""
    try:
        return work(*arguments)
    except Cancelled:
        raise
    except Exception as error:
        if is_fault(error):
            _log.info("A step of the analysis failed", exc_info=True)
        return explain(error)


def _laid_out(results: Results, cancel: CancelToken) -> Results:
    if results.is_arranged_by_hand:
        return results
    # Handles and filters are left out of it, so that a recipe gives the layout that it had before they were touched.
    tuned = results.recipe.but(handles=(), supported_only=False, min_strength=0)
    basis = replace(results, recipe=tuned) if tuned.layout == "force" else results
    return replace(results, positions=arranged(basis, results.main_key, cancel))


def arranged(results: Results, first: NetworkKey, cancel: CancelToken) -> np.ndarray:
    """Positions in the recipe's layout for the edges that are shown. By module, it goes by the ``first`` network."""
    networks = [results.shown(key) for key in (first, *results.fitted_alone) if key in results.fits]
    if results.recipe.layout != "modules":
        truth = results.truth if results.recipe.simulation else None
        networks = [truth] if truth and truth.n_edges else networks[first in results.fits :]
    return shared_layout(results.data.genes, networks, cancel, results.recipe.layout)
