"""Adding a sample sheet and a table about the genes to a table's own annotations."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.matching import match_samples
from ggmdesk.prepare.settings import Joining
from ggmdesk.prepare.step import Log
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables import Source, Table, read_annotations
from ggmdesk.tables.sheets import CLASS, read_cls
from ggmdesk.tables.tidying import unique

_MAX_ID_COLUMNS = 40
_ABOUT_A_RUN = re.compile(r"fastq|^lane$|^file", re.I)


@dataclass(frozen=True, eq=False)
class Annotations:
    """The columns that a sample sheet and a gene annotation add, as text, with a row for each sample or gene."""

    samples: pd.DataFrame
    genes: pd.DataFrame
    notices: tuple[Notice, ...] = ()

    def added_to(self, table: Table) -> Table:
        """Return the table with these annotations in front of its own."""
        samples, genes = _joined(table.samples, self.samples), _joined(table.genes, self.genes)
        return replace(table, samples=samples, genes=genes, notices=(*table.notices, *self.notices))


def match_annotations(table: Table, settings: Joining, table_file: Path | None, cancel: CancelToken) -> Annotations:
    """Read the sheets, and match their rows to the table's. A sheet named without a file is in ``table_file``."""
    log, samples, genes = Log(), table.samples[[]], table.genes[[]]
    if source := _source(settings.samples, settings.samples_sheet, table_file):
        if re.search(r"\.cls(\.gz|\.txt)?$", source.name, re.I):
            samples = _by_position(read_cls(source, cancel), samples.index, source.name)
        else:
            sheet = read_annotations(source, settings.samples_sheet, cancel)
            samples = _by_sample(sheet, samples.index, source.name, log)
    if source := _source(settings.annotation, settings.annotation_sheet, table_file):
        genes = _by_gene(read_annotations(source, settings.annotation_sheet, cancel), table, source.name, log)
    return Annotations(samples, genes, tuple(log.notices))


def _source(path: Path | None, sheet: str | None, table_file: Path | None) -> Source | None:
    path = path or (table_file if sheet else None)
    return Source.of_path(path) if path else None


def _joined(existing: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """What the user has added comes first, and keeps its names."""
    if added.columns.empty:
        return existing
    return pd.concat([added, existing.rename(columns={name: f"{name} (in the table)" for name in added})], axis=1)


def _by_position(labels: list[str], samples: pd.Index, name: str) -> pd.DataFrame:
    if len(labels) != len(samples):
        raise Refusal(
            f"{name} has {counted(len(labels), 'label')} for {counted(len(samples), 'sample')}. They go by position, "
            "so choose the CLS file that belongs to this table."
        )
    return pd.DataFrame({CLASS: labels}, samples, dtype="str")


def _by_sample(sheet: pd.DataFrame, samples: pd.Index, name: str, log: Log) -> pd.DataFrame:
    names = samples.tolist()
    if (match_samples(names, sheet.columns[:1].tolist())[0] >= 0).any():  # the sheet has no header
        first = [re.sub(r" \(\d+\)$", "", cell) for cell in sheet.columns]
        sheet = pd.DataFrame([first, *sheet.to_numpy()], dtype="str").rename(columns=lambda k: f"column {k + 1}")
    elif (match_samples(names, sheet.columns.tolist())[0] >= 0).sum() > max(2, sheet.shape[1] / 2):
        sheet = sheet.T.reset_index().set_axis(unique([sheet.columns[0], *sheet.iloc[:, 0]], "column"), axis=1)[1:]
    # A sample that was sequenced in several lanes has a row for each.
    about_sample = [column for column in sheet if not _ABOUT_A_RUN.search(column)]
    if about_sample and sheet[about_sample[0]].isin(samples).any():
        sheet = sheet.drop_duplicates(about_sample)
    sheet = sheet.drop_duplicates()
    matches = {column: match_samples(names, sheet[column].tolist()) for column in sheet.columns[:_MAX_ID_COLUMNS]}
    column = max(matches, key=lambda column: ((matches[column][0] >= 0).sum(), matches[column][1]))
    row_index = matches[column][0]
    if repeated := sheet[column][sheet[column].duplicated() & sheet[column].isin(samples)].unique().tolist():
        raise Refusal(f"{name} has several different rows for {listed(repeated)}. Keep one row for each sample.")
    if (row_index < 0).all():
        raise Refusal(
            f"No column of {name} names the table's samples ({listed(samples, 3)}). Its first has "
            f"{listed(sheet.iloc[:, 0].tolist(), 3)}. Add a column with the samples' names."
        )
    if len(unmatched := samples[row_index < 0]):
        text = f"No row of {name} matches {counted(len(unmatched), 'sample')}: {listed(unmatched, 20)}."
        log.warn("unmatched_samples", text, unmatched)
    if unused := np.delete(sheet[column].to_numpy(), row_index[row_index >= 0]).tolist():
        log.warn("unused_rows", f"No sample matches {counted(len(unused), 'row')} of {name}: {listed(unused)}.", unused)
    return _rows_at(sheet.drop(columns=column), row_index, samples)


def _by_gene(sheet: pd.DataFrame, table: Table, name: str, log: Log) -> pd.DataFrame:
    ids = without_versions(pd.Series(table.written_genes or table.genes.index, dtype="str"))
    keys = {column: without_versions(sheet[column]) for column in sheet.columns[:_MAX_ID_COLUMNS]}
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
    return _rows_at(sheet.loc[firsts.index].drop(columns=column), row_index, table.genes.index)


def without_versions(ids: pd.Series) -> pd.Series:
    """Drop the versions of Ensembl and RefSeq ids, so that ENSG00000141510.18 is ENSG00000141510."""
    return ids.str.replace(r"^((?:ENS[A-Z]*|[NX][MR]_)\d+)\.\d+$", r"\1", regex=True)


def _rows_at(sheet: pd.DataFrame, row_index: np.ndarray, names: pd.Index) -> pd.DataFrame:
    return sheet.reset_index(drop=True).reindex(row_index, fill_value="").set_axis(names)
