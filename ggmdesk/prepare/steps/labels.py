"""What genes are called, and what becomes of several with one name."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import symbol_column, symbols
from ggmdesk.prepare.matching import find_name
from ggmdesk.prepare.settings import REPEATS, Preparation, Repeats
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.variables import are_probes
from ggmdesk.problems import Remedy, counted, listed
from ggmdesk.tables import Table
from ggmdesk.tables.headings import CONTROL_PROBE
from ggmdesk.tables.tidying import date_notices, unique

OWN_NAMES = ""  # as ``label_by``, it keeps the table's names even if there is an annotation table
_ADD_ANNOTATION = Remedy("Add a gene annotation", asks_for=("annotation",))


def label_column(table: Table, settings: Preparation) -> str | None:
    """The gene annotation to take names from, or None to keep the table's own."""
    if settings.label_by:
        return find_name(table.genes, settings.label_by, "gene annotation", _ADD_ANNOTATION)
    is_annotated = settings.label_by is None and (settings.annotation or settings.annotation_sheet)
    return symbol_column(table.genes) if is_annotated else None


def repeats_rule(settings: Preparation, is_relabelled: bool) -> Repeats:
    """What becomes of genes with one name."""
    return settings.repeats or ("highest" if is_relabelled else "keep")


@dataclass(frozen=True)
class LabelGenes(Step):
    """Give genes their final names, merge those that share one, and leave out control probes."""

    kind = "label_genes"

    column: str | None = stored_as("column")
    repeats: Repeats = stored_as("repeats")
    wanted_controls: tuple[str, ...] = stored_as("wanted_controls")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        genes, column = table.gene_annotations, label_column(table.source, settings)
        if not column and settings.label_by is None:
            if settings.annotation or settings.annotation_sheet:
                text = f"No annotation looks like symbols. Label genes by one of: {listed(genes.columns)}."
                log.warn("no_symbols", text, genes.columns, Remedy("Choose the labels", asks_for=("label_by",)))
            elif column_of_symbols := symbol_column(genes) if are_probes(genes.index) else None:
                text = "These are an array's probes, and a gene's probes will be joined. Keep one for each gene."
                remedy = Remedy(f"Name them by {column_of_symbols}", {"label_by": column_of_symbols})
                log.warn("probe_ids", text, remedy=remedy)
            elif are_probes(genes.index):
                text = (
                    "These are an array's probes, with nothing to say which gene each measures. Links between two "
                    "probes of one gene would then be the top findings. Add the platform's file: for a GEO series, "
                    "the full table of its platform (GPL…), from GEO's website."
                )
                log.warn("probe_ids", text, remedy=Remedy("Add the platform's file", asks_for=("annotation",)))
        controls = tuple(filter(CONTROL_PROBE.match, settings.genes))
        return cls(column, repeats_rule(settings, bool(column)), controls)

    @property
    def merges_repeats(self) -> bool:
        """Whether genes with one name end up as one."""
        return self.repeats != "keep"

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        genes, names, matrix = table.gene_annotations, _written_names(table), table.values.to_numpy()
        is_kept = ~(names.str.match(CONTROL_PROBE) & ~names.isin(self.wanted_controls)).to_numpy()
        if not is_kept.all():
            log.did(f"left out {counted((~is_kept).sum(), 'control probe')}", names[~is_kept].tolist(), 3)
        if is_relabelled := self.column in genes:
            found = symbols(genes[self.column])
            n_unnamed = (found[is_kept] == "").sum()
            rest = f"; {n_unnamed:,} without one keep their id" if n_unnamed else ""
            log.did(f"labelled {log.noun}s by {self.column}{rest}")
            log.notices += date_notices(found.tolist())
            genes = genes.assign(**{"id" if "id" not in genes else "id in the table": names})
            names = found.mask(found == "", names)
        is_repeat = is_kept & (names != "").to_numpy() & names.where(is_kept).duplicated(keep=False).to_numpy()
        if is_repeat.any() and (is_relabelled or self.merges_repeats):
            log.did(
                f"found {counted(names[is_repeat].nunique(), 'name')} shared by several rows; of those, "
                f"{REPEATS[self.repeats].explanation}"
            )
        if is_repeat.any() and self.merges_repeats:
            matrix, survivors = self._merged(matrix, names, is_repeat)
            is_kept = is_kept & ~is_repeat
            is_kept[survivors] = True
        is_renamed = is_relabelled or self.merges_repeats
        final = unique(names[is_kept].tolist(), "gene") if is_renamed else genes.index[is_kept]
        values = pd.DataFrame(matrix if is_kept.all() else matrix[:, is_kept], table.values.index, final, copy=False)
        return replace(table, values=values, gene_annotations=genes[is_kept].set_axis(final))

    def _merged(self, matrix: np.ndarray, names: pd.Series, is_repeat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values, and for each repeated name the column that now stands for it."""
        repeats = pd.DataFrame(matrix[:, is_repeat].T, names[is_repeat])
        means = pd.Series(repeats.mean(axis=1).fillna(-np.inf).to_numpy(), np.flatnonzero(is_repeat))
        survivors = means.groupby(repeats.index, sort=False).idxmax().to_numpy()
        if self.repeats != "highest":
            matrix, by_name = matrix.copy(), repeats.groupby(level=0, sort=False)
            matrix[:, survivors] = (by_name.mean() if self.repeats == "mean" else by_name.sum(min_count=1)).to_numpy().T
        return matrix, survivors


def _written_names(table: WorkingTable) -> pd.Series:
    index = table.source.genes.index
    names = pd.Series(table.source.written_genes or index, index, dtype="str")
    return names[table.gene_annotations.index] if table.is_shortlisted else names
