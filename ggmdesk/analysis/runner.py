"""Running the tasks of a plan. Nothing here knows what a task does."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from ggmdesk.analysis.inputs import Reader
from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import LOADING, Context, Task
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.jobs import Cancelled, CancelToken, Pool
from ggmdesk.problems import Notice, is_fault

_FEW_WORKERS = 4
OnOutput = Callable[[Outputs], None]

_log = logging.getLogger(__name__)


def load(start: Recipe | Outputs, cancel: CancelToken | None = None, on_output: OnOutput | None = None) -> Outputs:
    """Read, join and prepare, as far as that has not been done. A refusal ends it.

    ``on_output`` is given what there is so far, which is worth showing even if a later task is refused.
    """
    outputs = Outputs(start) if isinstance(start, Recipe) else start
    with Pool(1, cancel) as pool:
        context = Context(pool.job_group(), Reader(pool.cancel))
        while outputs.data is None:
            task = next(task for name, task in outputs.plan.tasks.items() if name not in outputs.done)
            outputs = outputs.with_output(task.name, task.run(context, *(outputs.done[need] for need in task.needs)))
            if on_output and outputs.data is None:
                on_output(outputs)
    return outputs


def run_tasks(
    outputs: Outputs, pool: Pool, on_output: OnOutput, long_paths: bool = False, on_draft: OnOutput | None = None
) -> Outputs:
    """Run what is left to do on prepared data. One task's failure is recorded, and does not lose the others.

    ``on_draft`` is given, from any thread, outputs in which one is only a first look. They are not for keeping.
    """
    tasks = [task for name, task in outputs.plan.tasks.items() if name.kind not in LOADING and name not in outputs.done]
    reader = Reader(pool.cancel)

    def context_of(task: Task) -> Context:
        jobs = pool.job_group(f"{task.name.kind} {task.name.subject}", task.expected_jobs)
        take = on_draft and (lambda draft: on_draft(outputs.with_output(task.name, draft)))
        return Context(jobs, reader, long_paths, take)

    contexts = {task: context_of(task) for task in tasks}
    # Each task has a thread that only hands out its jobs and waits. A few at a time keep the workers busy,
    # and let the first networks appear while the last are still to start.
    with ThreadPoolExecutor(pool.size + (pool.size > 1), "ggmdesk-task") as threads:
        try:
            for wave in _waves(tasks, pool.size):
                running = {}
                for task in wave:
                    if all(need in outputs.done for need in task.needs):
                        inputs = [outputs.done[need] for need in task.needs]
                        running[threads.submit(_run, task, contexts[task], inputs)] = task.name
                    else:
                        contexts[task].jobs.close()
                for future in as_completed(running):
                    name, outcome = running[future], future.result()
                    is_failure = isinstance(outcome, Notice)
                    outputs = outputs.with_failure(name, outcome) if is_failure else outputs.with_output(name, outcome)
                    on_output(outputs)
        except KeyboardInterrupt:
            pool.cancel.request()
            raise
    return outputs


def _waves(tasks: Sequence[Task], n_workers: int) -> list[list[Task]]:
    """A task needs only those of earlier waves. On few workers, the findings would queue behind other networks."""

    def wave(task: Task) -> int:
        if task.name.kind == "fit":
            return 0 if task.is_awaited or n_workers > _FEW_WORKERS else 1
        return 0 if task.name.kind == "test" else 2

    return [[task for task in tasks if wave(task) == number] for number in range(3)]


def _run(task: Task, context: Context, inputs: list[Any]) -> Any:
    """The task's output, or a notice of why there is none."""
    try:
        context.jobs.pool.cancel.check()
        return task.run(context, *inputs)
    except Cancelled:
        raise
    except Exception as error:
        if is_fault(error):
            _log.info("A task of the analysis failed", exc_info=True)
        return Notice.of_error(error)
    finally:
        context.jobs.close()
