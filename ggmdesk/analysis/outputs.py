"""The named outputs of a recipe's tasks, and nothing about how they are shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import version
from platform import python_version
from typing import Any, Self

from ggmdesk.analysis.inputs import InputFile, JoinedTable, SourceTable
from ggmdesk.analysis.plan import (
    COMPARE,
    JOIN,
    LOADING,
    PREPARE,
    READ,
    VALIDATE,
    NetworkKey,
    Plan,
    TaskKind,
    TaskName,
    make_plan,
)
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.evidence.differences import Differences
from ggmdesk.evidence.stability import Stability
from ggmdesk.evidence.validation import Validation
from ggmdesk.prepare import Prepared
from ggmdesk.problems import Notice
from ggmdesk.tables import Table


@cache
def current_versions() -> dict[str, str]:
    """The versions of ggmdesk and of the libraries that results depend on."""
    libraries = {name: version(name) for name in ("NumPy", "SciPy", "Numba", "NetworkX")}
    return {"ggmdesk": version("ggmdesk"), "Python": python_version(), **libraries}


@dataclass(frozen=True, eq=False)
class Outputs:
    """What has been worked out for one recipe. A task that failed has its reason instead, and one to come has none."""

    recipe: Recipe
    done: Mapping[TaskName, Any] = field(default_factory=dict)
    failed: Mapping[TaskName, Notice] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=current_versions)  # of the programs that did the work

    @cached_property
    def plan(self) -> Plan:
        """The recipe's tasks, as far as these outputs let them be told."""
        return make_plan(self.recipe, self.done)

    def __reduce__(self) -> tuple:
        return type(self), (self.recipe, self.done, self.failed, self.versions)  # a plan cannot be pickled

    def with_output(self, name: TaskName, output: Any) -> Self:
        """With one more task done."""
        return self._extended(name, done={**self.done, name: output})

    def with_failure(self, name: TaskName, reason: Notice) -> Self:
        """With one more task failed."""
        return self._extended(name, failed={**self.failed, name: reason})

    def _extended(self, name: TaskName, **changes: Any) -> Self:
        extended = replace(self, **changes)
        if name.kind not in LOADING:  # nothing else changes the plan, and with many tasks it is slow to make
            vars(extended)["plan"] = self.plan
        return extended

    def reusing(self, earlier: Outputs) -> Self:
        """With every earlier output whose task has the same fingerprint here."""
        outputs, old_tasks = self, earlier.plan.tasks
        while valid := {
            name: earlier.done[name]
            for name, task in outputs.plan.tasks.items()
            if name not in outputs.done
            and name in earlier.done
            and name in old_tasks
            and old_tasks[name].fingerprint == task.fingerprint
        }:
            outputs = replace(outputs, done={**outputs.done, **valid})
        return outputs

    def only_loaded(self) -> Outputs:
        """The table and the prepared data, from which a new run can start."""
        return Outputs(self.recipe, {name: output for name, output in self.done.items() if name.kind in LOADING})

    def input_file(self, recipe_field: str) -> InputFile | None:
        """What the table's file, the sample sheet or the annotation was when it was opened."""
        return self.done.get(TaskName("open", recipe_field))

    def sheets(self, recipe_field: str) -> tuple[str, ...]:
        """The sheets, R objects or layers of such a file, if it has any."""
        file = self.input_file(recipe_field)
        return file.sheets if file else ()

    @property
    def source(self) -> SourceTable | None:
        """The table as it was read."""
        return self.done.get(READ)

    @property
    def joined(self) -> JoinedTable | None:
        """The table with its sheets."""
        return self.done.get(JOIN)

    @property
    def table(self) -> Table | None:
        """The table, with its sheets if they have been joined."""
        furthest = self.joined or self.source
        return furthest.table if furthest else None

    @property
    def data(self) -> Prepared | None:
        """The prepared datasets."""
        return self.done.get(PREPARE)

    @cached_property
    def tests(self) -> dict[str, PairTests]:
        """The tests of all pairs, by group."""
        return {name.groups[0]: tests for name, tests in self._of_kind("test")}

    @cached_property
    def fits(self) -> dict[NetworkKey, Fit]:
        """The fits that are finished."""
        return {NetworkKey(name.subject, group): fits[group] for name, fits in self._of_kind("fit") for group in fits}

    @cached_property
    def stability(self) -> dict[NetworkKey, Stability]:
        """The stability of the networks that have been resampled."""
        return {NetworkKey(name.subject, *name.groups): found for name, found in self._of_kind("resample")}

    @property
    def differences(self) -> Differences | None:
        """The test between groups."""
        return self.done.get(COMPARE)

    @property
    def validation(self) -> Validation | None:
        """The other samples, on which networks can be checked."""
        return self.done.get(VALIDATE)

    def _of_kind(self, kind: TaskKind) -> list[tuple[TaskName, Any]]:
        """In the plan's order, whichever finished first."""
        return [(name, self.done[name]) for name in self.plan.tasks if name.kind == kind and name in self.done]
