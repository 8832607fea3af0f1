"""Running the preparation steps in their order, and what comes of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.knowledge.names import Identified
from ggmdesk.knowledge.ontology import members_of, no_such_set
from ggmdesk.prepare.dataset import POOLED, Dataset
from ggmdesk.prepare.gene_search import GeneSearch, identify_genes
from ggmdesk.prepare.overview import Overview
from ggmdesk.prepare.screening import gene_notices, power_notices
from ggmdesk.prepare.settings import Preparation, Transform, Variables
from ggmdesk.prepare.step import Log, Step, WorkingTable
from ggmdesk.prepare.steps import STEPS
from ggmdesk.prepare.steps.holding_out import HoldOutSamples
from ggmdesk.prepare.steps.labels import LabelGenes
from ggmdesk.prepare.steps.scale import ChooseTransform
from ggmdesk.prepare.steps.shortlist import ShortlistGenes
from ggmdesk.prepare.variables import variables_of
from ggmdesk.problems import Action, Notice, Refusal, Remedy, counted, merged
from ggmdesk.stats.levels import level_differences
from ggmdesk.tables import Table


class StepRecord(NamedTuple):
    """A step and what it did. The step is None if a project kept only its sentences."""

    step: Step | None
    actions: tuple[Action, ...]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A dataset for each group and the pooled one, all on the same genes, and how they were made.

    Attributes
    ----------
    datasets : dict of Dataset
        By group. That of all the samples is called "pooled".
    records : tuple of StepRecord
        The steps in their order, each with what it learnt.
    values : DataFrame of shape (n_samples, n_genes)
        The chosen genes, transformed and filled in, but not yet adjusted or centred.
    gene_annotations : DataFrame
        Text, with a row for each chosen gene.
    """

    datasets: dict[str, Dataset]
    notices: tuple[Notice, ...]
    records: tuple[StepRecord, ...]
    values: pd.DataFrame
    gene_annotations: pd.DataFrame
    transform: Transform
    overview: Overview
    noun: Variables = "gene"

    @property
    def genes(self) -> tuple[str, ...]:
        """The chosen genes."""
        return self.datasets[POOLED].genes

    @cached_property
    def identified(self) -> Identified | None:
        """What is built in about them, if they are human or mouse genes."""
        return identify_genes(self.gene_annotations)

    @cached_property
    def search(self) -> GeneSearch:
        """Finds them by any of their names."""
        return GeneSearch(self.gene_annotations)

    @property
    def groups(self) -> list[str]:
        """The groups that have a dataset of their own, without the pooled one."""
        return [name for name in self.datasets if name != POOLED]

    @property
    def actions(self) -> list[Action]:
        """Everything that the steps did."""
        return [action for record in self.records for action in record.actions]

    @property
    def steps(self) -> tuple[str, ...]:
        """A sentence for each thing that was done to the table."""
        return tuple(action.sentence for action in self.actions)

    @property
    def decisions(self) -> list[Notice]:
        """What the values were taken for."""
        return [step.decision for step, _ in self.records if isinstance(step, ChooseTransform)]

    @property
    def undo_remedies(self) -> list[Remedy]:
        """For each step that did something and can be switched off, the change of recipe that does so."""
        return list(dict.fromkeys(step.undo for step, actions in self.records if step and step.undo and actions))

    @property
    def used_samples(self) -> set[str]:
        """Those that are fitted, and those that were merged into them or left out for what they are."""
        return {*self.values.index, *(name for step, _ in self.records if step for name in step.used_samples)}

    @property
    def held_out(self) -> tuple[str, ...]:
        """The samples that were set aside, to check the networks on."""
        return next((step.samples for step, _ in self.records if isinstance(step, HoldOutSamples)), ())

    def levels_between(self, names: Sequence[str]) -> pd.DataFrame:
        """Each gene's plain difference between two or more of the groups."""
        if (key := tuple(names)) not in self._levels:
            pooled = self.datasets[POOLED]
            groups = np.array(pooled.sample_groups)
            rows = np.concatenate([np.flatnonzero(groups == name) for name in names])
            subjects = None if pooled.sets is None else pooled.sets[rows]
            self._levels[key] = level_differences(self.values.iloc[rows], groups[rows], subjects)
        return self._levels[key]

    @cached_property
    def _levels(self) -> dict[tuple[str, ...], pd.DataFrame]:
        return {}

    @property
    def used_annotations(self) -> list[str]:
        """The sample annotations that the steps went by without being told to."""
        return [name for step, _ in self.records if step for name in step.used_annotations]

    def summary(self) -> str:
        """Such as "160 samples × 24 genes, 2 groups"."""
        size = f"{counted(len(self.datasets[POOLED].values), 'sample')} × {counted(len(self.genes), self.noun)}"
        return f"{size}, {counted(len(self.groups), 'group')}" if self.groups else size

    def apply_to(self, table: Table, cancel: CancelToken | None = None) -> Prepared:
        """Prepare a second table by the decisions that were learnt from the first: its transform, genes and so on."""
        steps = [record.step for record in self.records if record.step]
        if len(steps) < len(self.records):
            raise Refusal("This project does not hold what its preparation learnt. Prepare its table again.")
        if table.sparse is not None and not isinstance(steps[0], ShortlistGenes):
            steps.insert(0, ShortlistGenes(self.genes))
        start = WorkingTable.of(table, cancel or CancelToken())
        return _run_steps(start, [partial(_as_learnt, step) for step in steps], self.noun)


def prepare(
    table: Table, settings: Preparation, cancel: CancelToken, file_name: str = "", linked: tuple[str, ...] | None = None
) -> Prepared:
    """Let each of the steps learn from the table as the earlier ones have left it, and apply it.

    The file's name hints at what was measured. ``linked`` is as in a `WorkingTable`.
    """
    if settings.gene_set and not settings.genes and not getattr(settings, "genes_file", None):
        if (found := members_of(settings.gene_set)) is None:
            raise no_such_set(settings.gene_set)
        settings = settings.but(gene_set=found[0], genes=found[1])
    start, noun = (
        replace(WorkingTable.of(table, cancel), linked=linked, excluded=settings.exclude),
        variables_of(table, settings, file_name),
    )
    return _run_steps(start, [partial(step_type.learn, settings=settings) for step_type in STEPS], noun)


def _as_learnt(step: Step, table: WorkingTable, log: Log) -> Step:
    return step.for_new_samples(table)


def _run_steps(table: WorkingTable, learners: Iterable[Callable[..., Step | None]], noun: Variables) -> Prepared:
    cancel, records, notices = table.cancel, [], list(table.source.notices)
    for learn in learners:
        cancel.check()
        log = Log(noun)
        if step := learn(table, log=log):
            table = step.apply(table, log)
            records.append(StepRecord(step, tuple(log.actions)))
        if isinstance(step, LabelGenes) and step.merges_repeats:
            notices = [notice for notice in notices if notice.kind != "repeated_genes"]
        notices += log.notices
    datasets = list(table.datasets.values())
    about_each = [(dataset.name, notice) for dataset in datasets for notice in gene_notices(dataset, table.excluded)]
    about_genes = merged(about_each) if table.groups.iloc[0] else [notice for _, notice in about_each]
    assert table.all_genes is not None
    assert table.missing_shares is not None
    samples = table.values.index
    all_genes = table.all_genes if len(table.all_genes) == len(samples) else table.all_genes.loc[samples]
    return Prepared(
        table.datasets,
        (*power_notices(datasets), *notices, *about_genes),
        tuple(records),
        table.values,
        table.gene_annotations.loc[table.values.columns],
        table.transform,
        Overview.of(all_genes, np.asarray(table.missing_shares.loc[samples])),
        noun,
    )
