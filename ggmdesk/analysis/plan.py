"""The tasks that a recipe needs, each with a fingerprint of its settings and inputs.

An output is still valid exactly if its task has the same fingerprint. Reruns, undo and the banner all go by that.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from ggmdesk import defaults
from ggmdesk.analysis.around import linked_genes
from ggmdesk.analysis.cohorts import validation_of
from ggmdesk.analysis.inputs import JoinedTable, Reader
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.estimators.ensemble import check_ensembles
from ggmdesk.estimators.fitting import Fit, fit
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.registry import METHODS, affordable
from ggmdesk.estimators.warming import warm_up
from ggmdesk.evidence import differences
from ggmdesk.evidence.edges import gather_tests, tests_for
from ggmdesk.evidence.stability import Stability, selection_frequencies
from ggmdesk.evidence.validation import Validation
from ggmdesk.jobs import JobGroup
from ggmdesk.prepare import Dataset, Preparation, Prepared, prepare
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, MIN_SAMPLES, POOLED
from ggmdesk.prepare.known_pairs import with_known_pairs
from ggmdesk.prepare.settings import Joining
from ggmdesk.problems import Refusal, listed, too_many_genes
from ggmdesk.tables import Reading

TaskKind = Literal["open", "read", "join", "prepare", "test", "fit", "compare", "resample", "validate"]
LOADING: tuple[TaskKind, ...] = ("open", "read", "join", "prepare")
TABLE_FILES = ("file", "samples", "annotation", "prior", "validate")  # the recipe's fields that name them


class NetworkKey(NamedTuple):
    """Which network: one method's, of one group or of the pooled samples."""

    method: str
    group: str

    @property
    def title(self) -> str:
        """Such as "Glasso · treated"."""
        return f"{METHODS[self.method].label} · {self.group}"


class TaskName(NamedTuple):
    """What a task, and its output, is called."""

    kind: TaskKind
    subject: str = ""  # the method, or for "open" one of TABLE_FILES
    groups: tuple[str, ...] = ()


READ, JOIN, PREPARE, COMPARE = TaskName("read"), TaskName("join"), TaskName("prepare"), TaskName("compare")
VALIDATE = TaskName("validate")


class Context(NamedTuple):
    """What a running task is given besides its inputs. None of it changes which networks come out."""

    jobs: JobGroup
    reader: Reader
    long_paths: bool = False  # ROC curves need more of a path than tuning does
    on_draft: Callable[[Any], None] | None = None  # takes a first look at the output, where a task has one


@dataclass(frozen=True, eq=False)
class Task:
    """One piece of work. It is called as ``run(context, *outputs of the tasks that it needs)``."""

    name: TaskName
    fingerprint: str
    run: Callable[..., Any]
    needs: tuple[TaskName, ...] = ()
    expected_jobs: int = 0
    is_awaited: bool = False  # the findings rest on it


@dataclass(frozen=True, eq=False)
class Plan:
    """A recipe's tasks in their order. It lists those of the networks only once the data are prepared."""

    tasks: dict[TaskName, Task]
    methods: tuple[Method, ...] = ()  # without the defaults that would be too slow for these data

    @cached_property
    def fingerprint(self) -> tuple[str, ...]:
        """Equal for two plans exactly if they give the same results. An ensemble has settings, though no task."""
        return *(task.fingerprint for task in self.tasks.values()), _digest([_settings_of(m) for m in self.methods])


def make_plan(recipe: Recipe, done: Mapping[TaskName, Any]) -> Plan:
    """The tasks that can be told so far, given the outputs that are ``done``."""
    tasks = {task.name: task for task in _loading_tasks(recipe, done)}
    if PREPARE not in tasks or PREPARE not in done:
        return Plan(tasks)
    data: Prepared = done[PREPARE]
    methods = affordable(recipe.methods, len(data.genes))
    fits = list(_fit_tasks(methods, data, recipe.seed))
    later = [*_test_tasks(recipe, data), *fits, *_comparison_task(recipe, data), *_resample_tasks(recipe, data, fits)]
    later += _validation_task(recipe, data, tasks)
    return Plan(tasks | {task.name: task for task in later}, methods)


def compared_groups(recipe: Recipe, data: Prepared) -> list[str]:
    """The groups that a test of differences is about."""
    known = [group for group in data.groups if group.casefold() != "unknown"]
    return list(dict.fromkeys(recipe.compare)) or (known if len(known) > 1 else data.groups)


def check_recipe(recipe: Recipe, data: Prepared) -> None:
    """Refuse a recipe that does not suit the data, before any work is done."""
    if not (methods := affordable(recipe.methods, len(data.genes))):
        raise Refusal("No method is chosen. Choose at least one.")
    check_ensembles(methods)
    if unknown := [group for group in recipe.compare if group not in data.groups]:
        if unknown[0] in data.datasets[POOLED].sample_groups:
            raise Refusal(
                f"{unknown[0]} is left with fewer than {MIN_SAMPLES} usable samples, which is too few to compare. "
                "Add samples, or choose other groups."
            )
        raise Refusal(f"There is no group called ‘{unknown[0]}’ to compare. Choose from {listed(data.groups)}.")
    if (recipe.differences or recipe.compare) and len(compared_groups(recipe, data)) < 2:
        raise Refusal(f"A comparison needs two groups of {MIN_SAMPLES} or more samples. Choose other groups.")
    for method in methods:
        method.check_genes(len(data.genes))
    needs_matrix = recipe.differences or recipe.compare or recipe.validate or recipe.hold_out
    if needs_matrix and len(data.genes) > MAX_MATRIX_GENES:
        text = f"Groups are compared, and other samples checked, for at most {MAX_MATRIX_GENES:,} genes."
        raise too_many_genes(text, MAX_MATRIX_GENES)


def _digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()


def _task(
    name: TaskName,
    run: Callable[..., Any],
    settings: object,
    needs: Sequence[Task] = (),
    datasets: Sequence[Dataset] = (),
    expected_jobs: int = 0,
    is_awaited: bool = False,
) -> Task:
    """Datasets count by their content, so a change of preparation that leaves them as they are outdates no fit."""
    inputs = [*(task.fingerprint for task in needs), *(dataset.digest for dataset in datasets)]
    needed = tuple(task.name for task in needs)
    return Task(name, _digest([name, settings, inputs]), run, needed, expected_jobs, is_awaited)


def _settings_of(method: Method) -> dict[str, Any]:
    return method.model_dump(exclude={"only_if_quick"})


def _loading_tasks(recipe: Recipe, done: Mapping[TaskName, Any]) -> Iterator[Task]:
    def settings(part: type[Reading | Joining]) -> dict[str, Any]:
        # A path's name need not be valid Unicode.
        return {name: ascii(getattr(recipe, name)) for name in part.model_fields}

    def opening(field: str) -> Iterator[Task]:
        if path := getattr(recipe, field):
            yield _task(TaskName("open", field), lambda context: context.reader.inspect(path), ascii(path))

    def contents(opens: list[Task]) -> list[str]:
        return [done[task.name].sha256 for task in opens]

    def read_table(context: Context, *first_seen: Any) -> Any:
        return context.reader.read(recipe, *first_seen)

    def join_sheets(context: Context, source: Any, *_: Any) -> JoinedTable:
        return context.reader.join(recipe, source)

    def prepare_table(context: Context, joined: JoinedTable, *_: Any) -> Prepared:
        # Simulated samples are scored against a truth on all their genes, as they were drawn.
        preparation = recipe.but(transform="none", top=0) if recipe.simulation else recipe
        cancel, linked = context.jobs.pool.cancel, None
        if recipe.neighbors_of and recipe.around_by == "links":
            linked = linked_genes(joined.table, preparation.part(Preparation), cancel)
        data = prepare(joined.table, preparation, cancel, recipe.source_name, linked)
        return with_known_pairs(data, recipe.prior, cancel) if recipe.prior else data

    yield from (own_file := list(opening("file")))
    if any(task.name not in done for task in own_file):
        return
    source = recipe.simulation, recipe.pasted, contents(own_file)
    yield (read := _task(READ, read_table, [source, settings(Reading)], own_file))
    yield from (sheets := [*opening("samples"), *opening("annotation")])
    if any(task.name not in done for task in sheets):
        return
    yield (join := _task(JOIN, join_sheets, [contents(sheets), settings(Joining)], [read, *sheets]))
    yield from (others := [*(prior := list(opening("prior"))), *opening("validate")])
    if all(task.name in done for task in others):
        yield _task(PREPARE, prepare_table, [settings(Preparation), contents(prior)], [join, *prior])


def _test_tasks(recipe: Recipe, data: Prepared) -> Iterator[Task]:
    method = tests_for(recipe.methods)

    def run(dataset: Dataset, context: Context) -> Any:
        return context.jobs.map([partial(gather_tests, method, dataset)])[0]

    for group, dataset in data.datasets.items():
        name, settings = TaskName("test", groups=(group,)), [method.input_kind, method.test]
        yield _task(name, partial(run, dataset), settings, datasets=[dataset], expected_jobs=1)


def _fit_tasks(methods: Sequence[Method], data: Prepared, seed: int) -> Iterator[Task]:
    def run(method: Method, datasets: dict[str, Dataset], context: Context) -> dict[str, Fit]:
        warm_up([method], context.jobs.pool.cancel)  # here, so that no worker waits for the compiler
        return fit(method, datasets, seed, context.jobs, context.long_paths, context.on_draft)

    groups = list(data.datasets)
    fits = [(method, together) for method in methods for together in method.fitted_together(groups)]

    def turn(planned: tuple[Method, tuple[str, ...]]) -> int:
        """The main finding first. Then group by group, so that the methods can soon be compared on one."""
        return -1 if planned[0].is_recommended and planned[1] == (POOLED,) else groups.index(planned[1][0])

    for method, together in sorted(fits, key=turn):
        datasets = {group: data.datasets[group] for group in together}
        yield _task(
            TaskName("fit", method.name, together),
            partial(run, method, datasets),
            [_settings_of(method), seed],
            datasets=list(datasets.values()),
            expected_jobs=sum(1 + method.expected_jobs(*dataset.values.shape) for dataset in datasets.values()),
            is_awaited=method.is_recommended and together == (POOLED,),
        )


def _comparison_task(recipe: Recipe, data: Prepared) -> Iterator[Task]:
    groups, is_wanted = compared_groups(recipe, data), recipe.differences
    if is_wanted is None:
        is_wanted = len(data.genes) <= defaults.MOST_GENES_COMPARED or bool(recipe.compare or recipe.paired_by)
    if not is_wanted or len(data.genes) > MAX_MATRIX_GENES or len(groups) < 2 or not set(groups) <= set(data.groups):
        return
    datasets, on_ranks = [data.datasets[group] for group in groups], tests_for(recipe.methods).input_kind != "pearson"
    count = recipe.permutations or differences.default_permutations(len(data.genes))
    yield _task(
        COMPARE,
        lambda context: differences.compare_groups(datasets, on_ranks, count, recipe.seed, context.jobs),
        [groups, on_ranks, count, recipe.seed, [dataset.subjects for dataset in datasets]],
        datasets=datasets,
        expected_jobs=differences.expected_jobs(count),
    )


def _validation_task(recipe: Recipe, data: Prepared, loading: Mapping[TaskName, Task]) -> Iterator[Task]:
    def run(context: Context, _: Prepared, given: Any) -> Validation:
        cancel = context.jobs.pool.cancel
        if recipe.validate is None:
            return validation_of(recipe, data, given.table, "the held-out samples", cancel)
        table = context.reader.read(Recipe(file=recipe.validate), given).table
        return validation_of(recipe, data, table, recipe.validate.name, cancel)

    if recipe.validate or recipe.hold_out:
        source = loading[TaskName("open", "validate") if recipe.validate else JOIN]
        yield _task(VALIDATE, run, None, [loading[PREPARE], source])


def _resample_tasks(recipe: Recipe, data: Prepared, fits: Sequence[Task]) -> Iterator[Task]:
    def run(group: str, context: Context, fitted: dict[str, Fit]) -> Stability:
        return selection_frequencies(fitted[group], data.datasets[group], recipe.subsamples, recipe.seed, context.jobs)

    for task in fits if recipe.subsamples else ():
        for group in task.name.groups:
            name = TaskName("resample", task.name.subject, (group,))
            if not recipe.resampled or (name.subject, group) in recipe.resampled:
                yield _task(name, partial(run, group), recipe.subsamples, [task], expected_jobs=recipe.subsamples)
