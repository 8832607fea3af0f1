"""Running a study's fits, here or on a cluster."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from ggmdesk import defaults
from ggmdesk.estimators.ensemble import Ensemble, members
from ggmdesk.estimators.fitting import fit, fit_network
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.warming import warm_up
from ggmdesk.evidence.edges import Evidence, gather_tests, tests_for
from ggmdesk.jobs import Cancelled, CancelToken, Job, Pool, Progress, n_workers
from ggmdesk.prepare import POOLED, Dataset, Preparation, prepare
from ggmdesk.problems import FAILED, Notice, Refusal, counted, explain
from ggmdesk.simulation.design import Design, Trial
from ggmdesk.simulation.journal import open_journal
from ggmdesk.simulation.outcomes import Outcome, StudyResults
from ggmdesk.simulation.sampling import Simulation
from ggmdesk.simulation.scores import count

_SECONDS_BETWEEN_PARTIALS = 0.7
_PILOT_SECONDS = 1.0  # for each method


def run_study(
    design: Design, folder: Path | None, pool: Pool, on_partial: Callable[[StudyResults], None] | None = None
) -> StudyResults:
    """Run the fits that ``folder`` does not hold yet. The results cover everything that it holds."""
    with open_journal(folder, design) if folder else nullcontext() as journal:
        whole, outcomes = (journal.design, journal.outcomes) if journal else (design, {})
        record = journal.add if journal else outcomes.__setitem__
        trials = [trial for trial in design.trials() if trial not in outcomes]
        n_reused, failures, next_partial = design.n_fits - len(trials), Counter[str](), 0.0
        if on_partial and outcomes:
            on_partial(StudyResults(whole, dict(outcomes)))
        try:
            for index, outcome in pool.job_group().as_finished(_jobs(design, trials)):
                if isinstance(outcome, str):
                    failures[outcome] += 1
                else:
                    record(trials[index], outcome)
                if on_partial and outcomes and time.monotonic() > next_partial:
                    on_partial(StudyResults(whole, dict(outcomes)))
                    next_partial = time.monotonic() + _SECONDS_BETWEEN_PARTIALS
        finally:
            if journal:
                journal.tidy()
    notices = [Notice(FAILED, f"{counted(times, 'fit')} failed. {why}") for why, times in failures.items()]
    if not outcomes:
        raise Refusal(" ".join(notice.message for notice in notices))
    if n_reused:
        notices.append(Notice("reused", f"Reused {counted(n_reused, 'finished fit')}."))
    if whole.n_fits > design.n_fits:
        notices.append(
            Notice("more_stored", "The results include further methods or replicates that were run earlier.")
        )
    if unconverged := sum(not outcome.converged for outcome in outcomes.values()):
        notices.append(
            Notice("not_converged", f"{counted(unconverged, 'fit')} did not converge, and count as they are.")
        )
    return StudyResults(whole, outcomes, tuple(notices))


def estimate_seconds(design: Design, cancel: CancelToken, n_jobs: int | None = None) -> float:
    """How long the study would take, from timing a few of each method's fits."""
    warm_up(design.methods, cancel)
    total = 0.0
    for method in design.methods:
        cells = [trial for trial in design.but(replicates=1).trials() if trial.method == method.name]
        # Steps of the golden ratio spread any number of picks evenly over models and sample sizes.
        picks = dict.fromkeys((np.arange(1, 200) * 0.618034 % 1 * len(cells)).astype(int).tolist())
        times: list[float] = []
        for job in _jobs(design, [cells[k] for k in picks]):
            started = time.perf_counter()
            job(cancel)
            times.append(time.perf_counter() - started)
            if sum(times) > _PILOT_SECONDS and (len(times) >= 8 or sum(times) > 5 * _PILOT_SECONDS):
                break
        total += float(np.mean(times)) * len(cells) * design.replicates
    return total / n_workers(n_jobs)


@contextmanager
def cluster_pool(address: str, on_progress: Callable[[Progress], None] | None = None) -> Iterator[Pool]:
    """A pool on a Dask scheduler, which itself reruns the tasks of a worker that dies."""
    try:
        from distributed import Client
    except ImportError:
        raise Refusal('Running on a cluster needs Dask. Install it with pip install ".[cluster]".') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError, ValueError:
        raise Refusal(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None
    with client:
        threads = max(2, sum(client.nthreads().values()))
        with Pool(threads, on_progress=on_progress, executor=client.get_executor(pure=False)) as pool:
            yield pool


def _jobs(design: Design, trials: Sequence[Trial]) -> list[Job[Outcome | str]]:
    methods = design.methods_as_run()
    return [partial(_run_trial, design, methods, trial) for trial in trials]


def _dataset(simulation: Simulation, design: Design, cancel: CancelToken) -> Dataset:
    if design.structure_as_run == "none":
        return Dataset(simulation.values(), simulation.truth().network.genes, ())
    return prepare(simulation.table(), Preparation(transform="none", top=0), cancel).datasets[POOLED]


def _run_trial(design: Design, methods: dict[str, Method], trial: Trial, cancel: CancelToken) -> Outcome | str:
    """The outcome, or why there is none."""
    method = methods[trial.method]
    try:
        simulation = design.simulation(design.model_of(trial.family, trial.parameter), trial.n, trial.replicate)
        with Pool(1, cancel) as pool:
            truth = simulation.truth().network
            dataset = _dataset(simulation, design, cancel)
            fit_one = partial(fit_network, dataset=dataset, seed=design.seed, jobs=pool.job_group())
            if isinstance(method, Ensemble):
                combined = method.combine([fit_one(other) for other in members(list(methods.values()))])
                network = combined.path[combined.chosen]
            else:
                network = fit_one(method)
            if design.supported_only:
                posterior = None
                if bayes := methods.get("bayes"):
                    [found] = fit(bayes, {dataset.name: dataset}, design.seed, pool.job_group()).values()
                    posterior = found.tuning.posterior
                evidence = Evidence(gather_tests(tests_for([method]), dataset, cancel), posterior)
                network = network.subset(evidence.holds(network.edge_index, defaults.FDR))
        return Outcome(*count(network, truth), network.penalty, network.converged)
    except Cancelled:
        raise
    except Exception as error:  # one failed fit must not lose the others
        return f"{method.label}: {explain(error)}"
