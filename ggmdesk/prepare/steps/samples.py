"""Which samples take part, and in which group."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import annotation_name, known_values
from ggmdesk.prepare.dataset import POOLED, check_samples
from ggmdesk.prepare.matching import find_name
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.problems import Notice, Refusal, Remedy, counted, joined, listed


@dataclass(frozen=True)
class SelectSamples(Step):
    """Leave out the samples that the user names, and those without values, a covariate or a wanted group."""

    kind = "select_samples"

    left_out: tuple[str, ...] = stored_as("left_out")
    covariates: tuple[str, ...] = stored_as("covariates")
    group: str | None = stored_as("group")
    renamed: dict[str, str] = stored_as("renamed_groups")
    kept_groups: tuple[str, ...] = stored_as("kept_groups")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        def find_all(names: Iterable[str], wanted: Iterable[str], kind: str) -> dict[str, str]:
            # A recipe still names the samples, and their groups, that were withheld from its table.
            if table.source.n_withheld:
                present = {name.casefold() for name in names}
                wanted = [name for name in wanted if name.strip().casefold() in present]
            return {name: find_name(names, name, kind) for name in wanted}

        _refuse_genes_as_annotations(table, settings)
        left_out = tuple(find_all(table.values.index, settings.leave_out, "sample").values())
        if settings.group is None:
            return cls(left_out, settings.adjust, None, {}, ())
        labels = known_values(table.sample_annotations, settings.group)
        if (labels == "").all():
            raise _empty_column(settings.group)
        found = find_all(labels.unique(), settings.rename_groups, "group")
        renamed = {label: settings.rename_groups[typed].strip() for typed, label in found.items()}
        groups = list(filter(None, _renamed(labels, renamed).unique()))
        kept = tuple(find_name(groups, name, "group") for name in settings.keep_groups)
        return cls(left_out, settings.adjust, settings.group, renamed, kept)

    def for_new_samples(self, table: WorkingTable) -> Self:
        return replace(self, left_out=())

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        names, annotations, groups = table.values.index, table.sample_annotations, table.groups
        is_kept = np.ones(len(names), bool)

        def leave_out(unwanted: np.ndarray, reason: str, notice_kind: str = "") -> None:
            if len(dropped := names[unwanted & is_kept]):
                clause = f"left out {counted(len(dropped), 'sample')} {reason}"
                if notice_kind:
                    log.notices.append(Notice.of_action(notice_kind, clause, dropped))
                else:
                    log.did(clause, dropped)
                is_kept[unwanted] = False

        if table.source.n_withheld:
            log.did(f"left out {counted(table.source.n_withheld, 'sample')} that this copy of the table does not hold")
        leave_out(names.isin(self.left_out), "by choice")
        leave_out(_is_empty(table.values.to_numpy()), "without values", "empty_samples")
        for column in self.covariates:
            leave_out(known_values(annotations, column).to_numpy() == "", f"with no {column}", "no_covariate")
        if self.group is not None:
            groups = self._groups(annotations, self.group, is_kept, log)
            leave_out(groups.to_numpy() == "", f"with no {self.group}", "ungrouped_samples")
        if self.kept_groups:
            leave_out(~groups.isin(self.kept_groups).to_numpy(), f"from groups other than {joined(self.kept_groups)}")
        check_samples(is_kept.sum())
        values = table.values if is_kept.all() else table.values.loc[names[is_kept]]
        return replace(table, values=values, group_labels=groups, left_out=self.left_out)

    def _groups(self, annotations: pd.DataFrame, column: str, is_kept: np.ndarray, log: Log) -> pd.Series:
        written, labels = annotations[annotation_name(annotations, column)], known_values(annotations, column)
        groups = _renamed(labels, self.renamed)
        is_used = is_kept & groups.isin(self.kept_groups or groups).to_numpy()
        if respelt := {
            old: new for old, new in zip(written[is_used], labels[is_used], strict=True) if new and new != old
        }:
            log.did(f"read {listed([f'‘{old}’ as ‘{new}’' for old, new in respelt.items()])}")
        if self.renamed:
            log.did("renamed groups", [f"{old} as {new}" for old, new in self.renamed.items()])
        return groups


def _empty_column(name: str) -> Refusal:
    return Refusal(f"No sample has a {name}: that column is empty. Fill it in, or choose another.")


def _refuse_genes_as_annotations(table: WorkingTable, settings: Preparation) -> None:
    """A column without text can have been taken for a gene."""
    known = {name.casefold() for name in table.source.samples}
    for name in settings.sample_annotations:
        if name.casefold() not in known and name in table.values:
            if table.values[name].isna().all():
                raise _empty_column(name)
            remedy = Remedy(
                f"Take {name} as an annotation", {"roles": {**getattr(settings, "roles", {}), name: "annotation"}}
            )
            is_column = table.source.genes_in == "columns"
            raise Refusal(
                f"{name} holds numbers, and was taken for a gene. Make it an annotation.", remedy if is_column else None
            )


def _renamed(labels: pd.Series, new_names: dict[str, str]) -> pd.Series:
    return labels.map(lambda label: new_names.get(label, label)).replace(POOLED, f"{POOLED} (group)")


def _is_empty(matrix: np.ndarray) -> np.ndarray:
    is_blank = ~(np.abs(matrix[:, :: max(1, matrix.shape[1] // 500)]) > 0).any(axis=1)
    is_blank[is_blank] = ~(np.abs(matrix[is_blank]) > 0).any(axis=1)
    # Among a few genes, a sample can be all zeros and still be a measurement.
    return is_blank & (np.isnan(matrix[:, :20]).all(axis=1) | (matrix.shape[1] > 20))
