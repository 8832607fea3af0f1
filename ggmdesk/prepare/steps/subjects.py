"""Which samples are one subject's, so that folds, subsamples and permutations can keep them together."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from ggmdesk.prepare.annotations import annotation_name, known_values
from ggmdesk.prepare.checks import codes_of
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.stats.samples.relatedness import Sets


@dataclass(frozen=True)
class KeepSubjectsTogether(Step):
    """Go by the declared subject or, without one, by the sets of like samples that were found."""

    kind = "keep_subjects_together"

    subject: str | None = stored_as("subject")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if subject := settings.subject or (settings.paired_by if settings.corrects("related") else None):
            return cls(annotation_name(table.sample_annotations, subject))
        return cls(None) if table.structure and isinstance(table.structure.related, Sets) else None

    def for_new_samples(self, table: WorkingTable) -> Self:
        return self if self.subject in table.sample_annotations else replace(self, subject=None)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if self.subject:
            codes = codes_of(known_values(table.sample_annotations, self.subject))
        elif table.structure and isinstance(table.structure.related, Sets):
            codes = table.structure.related.codes
        else:
            return table
        log.did(f"kept the samples of each {self.subject or 'set'} together in folds, subsamples and permutations")
        # Numbered by their first names, so that the order of the file changes nothing.
        first_names = table.values.index.to_series().groupby(codes).transform("min")
        return replace(table, sets=pd.factorize(first_names, sort=True)[0])
