"""Samples whose measurement has failed."""

from dataclasses import dataclass, replace
from typing import Self

from ggmdesk.prepare.checks import MIN_GENES, from_group_medians, reference_genes, report
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.scale import on_log_like_scale
from ggmdesk.problems import counted, listed
from ggmdesk.stats.samples.scatter import failed_samples


@dataclass(frozen=True)
class DropFailedSamples(Step):
    """Leave out the few samples that lie far from all the rest."""

    kind = "drop_failed_samples"

    failed: tuple[str, ...] = stored_as("samples")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not settings.corrects("outliers"):
            return None
        if failed := (step := cls._found_in(table)).failed:
            lie, are = ("lies", "is") if len(failed) == 1 else ("lie", "are")
            text = f"{listed(failed)} {lie} far from all the other samples, as failed ones do, and {are} left out."
            report(log, settings, "outliers", text, failed)
        return step

    @classmethod
    def _found_in(cls, table: WorkingTable) -> Self:
        values = reference_genes(on_log_like_scale(table))
        if values.shape[1] < MIN_GENES:
            return cls(())
        failed = values.index[failed_samples(from_group_medians(values, table.groups))]
        return cls(tuple(failed) if len(values) - len(failed) >= MIN_SAMPLES else ())

    @property
    def used_samples(self) -> tuple[str, ...]:
        return self.failed

    def for_new_samples(self, table: WorkingTable) -> Self:
        return self._found_in(table)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if not self.failed:
            return table
        log.did(f"left out {counted(len(self.failed), 'sample')} far from all the others", self.failed)
        return replace(table, values=table.values.drop(index=list(self.failed)))
