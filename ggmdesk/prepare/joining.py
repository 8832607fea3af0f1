"""Adding a sample sheet and a table about the genes to a table's own annotations."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.matching import find_name
from ggmdesk.prepare.name_parts import Rule
from ggmdesk.prepare.sample_sheets import MAX_ID_COLUMNS, by_position, by_sample, rows_at
from ggmdesk.prepare.settings import Joining
from ggmdesk.prepare.step import Log
from ggmdesk.problems import Notice, Refusal, Remedy, counted, listed
from ggmdesk.tables import Source, Table, read_annotations
from ggmdesk.tables.container import Container
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.sheets import read_cls

_NAMING = re.compile(r"symbol|name|label|metabolite|compound", re.I)
_MOST, _MAX_SHEETS = 0.9, 4


@dataclass(frozen=True, eq=False)
class Annotations:
    """The columns that a sample sheet and a gene annotation add, as text, with a row for each sample or gene."""

    samples: pd.DataFrame
    genes: pd.DataFrame
    notices: tuple[Notice, ...] = ()
    decisions: tuple[Notice, ...] = ()

    def added_to(self, table: Table) -> Table:
        """Return the table with these annotations in front of its own."""
        samples, genes = _joined(table.samples, self.samples), _joined(table.genes, self.genes)
        notices, decisions = (*table.notices, *self.notices), (*table.decisions, *self.decisions)
        return replace(table, samples=samples, genes=genes, notices=notices, decisions=decisions)


def match_annotations(table: Table, settings: Joining, table_file: Path | None, cancel: CancelToken) -> Annotations:
    """Read the sheets, and match their rows to the table's. A sheet named without a file is in ``table_file``."""
    log, samples, genes, decisions = Log(), table.samples[[]], table.genes[[]], []
    if source := _source(settings.samples, settings.samples_sheet, table_file):
        if re.search(r"\.cls(\.gz|\.txt)?$", source.name, re.I):
            profiles, log.notices = read_cls(source, cancel)
            samples = by_position(profiles, samples.index, source.name)
        else:
            sheet = read_annotations(source, settings.samples_sheet, cancel)
            samples, why = by_sample(sheet, samples.index, source.name, settings.samples_key, log)
            decisions.append(why)
    if source := _source(settings.annotation, settings.annotation_sheet, table_file):
        genes, why = _by_gene(read_annotations(source, settings.annotation_sheet, cancel), table, source.name, log)
        decisions.append(why)
    return Annotations(_as_edited(samples, table.samples, settings), genes, tuple(log.notices), tuple(decisions))


def names_in_another_sheet(table: Table, workbook: Container) -> tuple[Notice, ...]:
    """If the variables have mere codes, such as M12, the offer of a sheet that has their names."""
    if table.genes.index.str.fullmatch(r"[A-Za-z]{1,4}[_ ]?\d+").mean() < _MOST:
        return ()
    for name in [name for name in workbook.names() if name != table.sheet][:_MAX_SHEETS]:
        with suppress(Refusal):
            sheet = workbook.annotations(name)
            keys = [column for column in sheet if table.genes.index.isin(sheet[column]).mean() >= _MOST]
            labels = [column for column in sheet if column not in keys and _NAMING.search(column)]
            if keys and labels:
                text = (
                    f"The table has only codes, such as {table.genes.index[0]}, but the sheet {name} has their names."
                )
                remedy = Remedy("Use those names", {"annotation_sheet": name, "label_by": labels[0], "repeats": "keep"})
                return (Notice("coded_names", text, remedy=remedy),)
    return ()


def _as_edited(added: pd.DataFrame, own: pd.DataFrame, settings: Joining) -> pd.DataFrame:
    """With the annotations that the user has made from parts of names, and the cells that the user has typed."""
    added = added.copy()
    for column, text in settings.derive.items():
        rule, known = Rule.parsed(text), _joined(own, added)
        names = known[find_name(known, rule.source, "sample annotation")] if rule.source else known.index.to_series()
        added[column] = names.map(rule.taken_from).astype("str")
    for column, cells in settings.edits.items():
        before = _joined(own, added).get(column, pd.Series("", own.index, dtype="str"))
        added[column] = pd.Series(cells, dtype="str").reindex(own.index).fillna(before)
    return added


def _source(path: Path | None, sheet: str | None, table_file: Path | None) -> Source | None:
    path = path or (table_file if sheet else None)
    return Source.of_path(path) if path else None


def _joined(existing: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """What the user has added comes first, and keeps its names."""
    if added.columns.empty:
        return existing
    return pd.concat([added, existing.rename(columns={name: f"{name} (in the table)" for name in added})], axis=1)


def _by_gene(sheet: pd.DataFrame, table: Table, name: str, log: Log) -> tuple[pd.DataFrame, Notice]:
    ids = without_versions(pd.Series(table.written_genes or table.genes.index, dtype="str"))
    keys = {column: without_versions(sheet[column]) for column in sheet.columns[:MAX_ID_COLUMNS]}
    column = max(keys, key=lambda column: ids.isin(keys[column]).sum())
    firsts = keys[column].drop_duplicates()
    row_index = pd.Index(firsts).get_indexer(ids)
    if (row_index < 0).all():
        raise Refusal(
            f"No column of {name} has the table's ids ({listed(table.genes.index, 3)}). Choose the annotation of "
            "this platform."
        )
    if len(unmatched := table.genes.index[row_index < 0]):
        text = f"No row of {name} matches {counted(len(unmatched), 'gene')}: {listed(unmatched)}."
        log.warn("unmatched_genes", text, unmatched)
    why = decision("join", f"{name} is joined by its column {column}.")
    return rows_at(sheet.loc[firsts.index].drop(columns=column), row_index, table.genes.index), why


def without_versions(ids: pd.Series) -> pd.Series:
    """Drop the versions of Ensembl and RefSeq ids, so that ENSG00000141510.18 is ENSG00000141510."""
    return ids.str.replace(r"^((?:ENS[A-Z]*|[NX][MR]_)\d+)\.\d+$", r"\1", regex=True)
