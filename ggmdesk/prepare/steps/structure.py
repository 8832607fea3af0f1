"""Uneven scatter, related samples and hidden factors, learnt from all of the table's genes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import annotation_name, known_values
from ggmdesk.prepare.checks import MIN_GENES, codes_of, reference_genes, report, sets_by_annotation, sets_by_name
from ggmdesk.prepare.findings import findings
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.covariates import indicators
from ggmdesk.problems import Remedy, counted
from ggmdesk.stats.samples.relatedness import Series, Sets
from ggmdesk.stats.samples.structure import Structure, learn_structure

_PARTS = ("scatter", "related", "factors", "likeness")
_MIN_FREE = 12  # degrees of freedom to learn from


@dataclass(frozen=True, eq=False)
class CorrectStructure(Step):
    """Learn how the samples depend on each other. `SplitGroups` takes that out of each dataset."""

    kind = "correct_structure"
    undo = Remedy("Take the samples as independent", {"structure": "none"})

    skipped: tuple[str, ...] = stored_as("skipped")
    subject: str | None = stored_as("subject")  # the annotation that says which samples belong together
    scales: np.ndarray = stored_as("scales")
    sets: np.ndarray | None = stored_as("sets")  # if there are none, a correlation is that of a series
    correlation: float = stored_as("correlation")
    scores: np.ndarray = stored_as("factor_scores")
    excess: np.ndarray = stored_as("factor_excess")
    worth: float = stored_as("worth")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        subject = settings.subject or settings.paired_by
        subject = subject and annotation_name(table.sample_annotations, subject)
        skipped = tuple(part for part in _PARTS if not settings.corrects(part))
        if len(skipped) == len(_PARTS):
            return None
        assert table.all_genes is not None
        genes = reference_genes(table.all_genes)
        step = cls._found_in(table, genes, subject, skipped)
        kept = [f"factors:{k + 1}" in settings.uncorrected for k in range(len(step.excess))]
        step = replace(step, excess=np.where(kept, 0.0, step.excess))
        for finding in findings(step.structure, genes, table.sample_annotations, step.subject, log.noun):
            report(log, settings, *finding)
        return step

    @classmethod
    def _found_in(cls, table: WorkingTable, genes: pd.DataFrame, subject: str | None, skipped: tuple[str, ...]) -> Self:
        assert table.covariates is not None
        covariates = np.column_stack([table.covariates.loc[genes.index], indicators(table.groups)])
        named = {subject: codes_of(known_values(table.sample_annotations, subject))} if subject else {}
        # A few genes cannot tell how samples relate unless the user does.
        has_genes = genes.shape[1] >= MIN_GENES
        found = Structure.none(len(genes))
        if len(genes) - np.linalg.matrix_rank(covariates) >= _MIN_FREE and (has_genes or subject):
            named |= sets_by_annotation(table)
            possible = [*named.values(), *sets_by_name(genes.index)]
            left = skipped if has_genes else (*skipped, "scatter", "factors")
            found = learn_structure(genes.to_numpy(), covariates, possible, left, table.cancel)
        sets = found.related.codes if isinstance(found.related, Sets) else None
        source = next((name for name, codes in named.items() if codes is sets), None)
        correlation = float(found.related.correlation) if found.related else 0.0
        return cls(skipped, source, found.scales, sets, correlation, found.scores, found.excess, found.worth)

    @property
    def structure(self) -> Structure:
        """What was learnt."""
        related: Sets | Series | None = None
        if self.correlation:
            related = (
                Series(len(self.scales), self.correlation) if self.sets is None else Sets(self.sets, self.correlation)
            )
        return Structure(self.scales, related, self.scores, self.excess, self.worth)

    @property
    def used_annotations(self) -> tuple[str, ...]:
        return (self.subject,) if self.subject else ()

    def for_new_samples(self, table: WorkingTable) -> Self:
        assert table.all_genes is not None
        subject = self.subject if self.subject in table.sample_annotations else None
        return self._found_in(table, reference_genes(table.all_genes), subject, self.skipped)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if (self.scales != 1).any():
            log.did(f"scaled the samples to an equal spread over the {log.noun}s")
        if self.correlation:
            which = "successive samples" if self.sets is None else "sets of like samples"
            which = f"the samples of each {self.subject}" if self.subject else which
            log.did(f"decorrelated {which} (r = {self.correlation:.2f}), as in generalised least squares")
        if n_factors := int(np.count_nonzero(self.excess)):
            log.did(f"took out {counted(n_factors, 'hidden factor')} that many {log.noun}s shared")
        if self.worth < 1:
            log.did(f"counted each sample as {self.worth:.2f} of an independent one, since they were still correlated")
        return replace(table, structure=self.structure)
