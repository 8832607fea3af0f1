"""Cells → Table: which rows and columns are names, annotations and measurements."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.orientation import find_genes
from ggmdesk.tables.table import GenesIn, Table

_NAME_HEADING = re.compile(r"|id|id_ref|name|index|(sample|patient|subject|gene|probe|entrez)([ _.]?(id|name))?", re.I)
_ANNOTATION_HEADING = re.compile(r"entrez.*|.*[ _.]id|(gene[ _.]?)?length|start|end|chr(omosome)?", re.I)
_SUMMARY_NAME = re.compile(r"(grand )?totals?|sum|mean|average|median|st\.? ?dev|variance", re.I)
_MOST_CODED_COLUMNS = 12


def arrange(cells: Cells, genes_in: GenesIn | None) -> Table:
    is_text = cells.is_text()
    filled = is_text | ~np.isnan(cells.numbers)
    notices = list(cells.notices)
    rows = np.flatnonzero(filled.sum(axis=1) > 1)
    columns = [k for k in range(len(cells.header)) if filled[rows, k].any() or cells.header[k]]
    if len(lone := cells.lines[filled.sum(axis=1) == 1]):
        notices.append(Notice("lines_skipped", f"Lines with a single cell were skipped: {listed(lone.tolist())}."))

    text_columns = [
        k
        for k in columns
        if 2 * is_text[rows, k].sum() > filled[rows, k].sum() or _ANNOTATION_HEADING.fullmatch(cells.header[k])
    ]
    if len(rows) and columns[0] not in text_columns and _holds_names(cells, rows, columns):
        text_columns.insert(0, columns[0])
    value_columns = sorted(set(columns) - set(text_columns))
    block = np.ix_(rows, np.array(value_columns, int))
    is_text_row = (2 * is_text[block].sum(axis=1) > filled[block].sum(axis=1)) & (genes_in != "columns")
    text_rows, rows = rows[is_text_row], rows[~is_text_row]
    if not len(rows) or not value_columns:
        raise Refusal(f"{cells.source} holds names but no values. Choose a table with a number in each cell.")

    notes = {k: np.array(cells.column_text(k), dtype=object) for k in text_columns}
    name_column = _name_column(notes, rows)
    row_names = notes.pop(name_column) if name_column is not None else None
    values = pd.DataFrame(
        cells.numbers[np.ix_(rows, np.array(value_columns, int))],
        index=[str(k + 1) for k in range(len(rows))] if row_names is None else row_names[rows],
        columns=[cells.header[k] for k in value_columns],
    )
    row_notes = pd.DataFrame({k: column[rows] for k, column in notes.items()}, index=values.index, dtype="str")
    row_notes.columns = _unique([cells.header[k] for k in notes], "annotation")
    if row_names is None:
        # Nothing can name such rows, so text in one is a mistake and they cannot be genes by default.
        _refuse_text(cells, is_text, text_rows, value_columns)
        genes_in = genes_in or "columns"
    _refuse_text(cells, is_text, rows, value_columns)
    corner = "" if name_column is None else cells.header[name_column]
    genes_in = genes_in or find_genes(corner, values, row_notes, len(text_rows) > 0)
    if genes_in is None:
        raise Refusal(
            f"{cells.source} does not show whether its genes are the rows ({listed(values.index, 3)}) or the "
            f"columns ({listed(values.columns, 3)}). Say which, under “Genes are in” or with --genes-in."
        )
    column_notes = pd.DataFrame(index=values.columns)
    if row_names is not None and len(text_rows):
        written = np.array([cells.column_text(k) for k in value_columns], dtype=object)[:, text_rows]
        column_notes = pd.DataFrame(written, values.columns, _unique(row_names[text_rows], "annotation"), dtype="str")
    if genes_in == "rows":
        return _table(values.T, column_notes, row_notes, genes_in, notices)
    return _table(values, row_notes, column_notes, genes_in, notices)


def _holds_names(cells: Cells, rows: np.ndarray, columns: list[int]) -> bool:
    """Whether a first column of numbers is really row names, such as probe ids or row numbers."""
    first = cells.numbers[rows, columns[0]]
    counts_up = len(first) > 2 and bool((np.diff(first) == 1).all())
    return counts_up or bool(_NAME_HEADING.fullmatch(cells.header[columns[0]]))


def _name_column(notes: dict[int, np.ndarray], rows: np.ndarray) -> int | None:
    """The first text column that mostly tells rows apart."""
    return next((k for k, column in notes.items() if 2 * len(set(column[rows])) > len(rows)), None)


def _refuse_text(cells: Cells, is_text: np.ndarray, rows: np.ndarray, columns: list[int]) -> None:
    block = np.ix_(rows, np.array(columns, int))
    wrong = np.argwhere(is_text[block] | np.isinf(cells.numbers[block]))
    if len(wrong):
        row, column = rows[wrong[0, 0]], columns[wrong[0, 1]]
        others = f" ({counted(len(wrong), 'cell')} like this in all)" if len(wrong) > 1 else ""
        raise Refusal(
            f"Line {cells.lines[row]} of {cells.source} has “{cells.column_text(column)[row][:40]}” in column "
            f"{cells.header[column] or column + 1}, where a number should be{others}. Correct it, or empty the "
            "cell if the value is missing."
        )


def _table(
    values: pd.DataFrame, samples: pd.DataFrame, genes: pd.DataFrame, genes_in: GenesIn, notices: list[Notice]
) -> Table:
    is_sample, is_gene = (~names.astype("str").str.fullmatch(_SUMMARY_NAME) for names in values.axes)
    if summaries := [*values.index[~is_sample], *values.columns[~is_gene]]:
        notices.append(Notice("summaries", f"Left out as summaries of the others: {listed(summaries)}."))
        values, samples, genes = values.loc[is_sample, is_gene], samples.loc[is_sample], genes.loc[is_gene]
    if repeated := values.columns[values.columns.duplicated()].unique().tolist():
        text = f"Repeated gene names were kept apart by numbering them ({len(repeated):,}): {listed(repeated)}."
        notices.append(Notice("repeated_genes", text))
    values.index = samples.index = _unique(values.index, "sample")
    values.columns = genes.index = _unique(values.columns, "gene")
    if (coded := _coded_annotations(values.to_numpy())).any():
        for name, column in values.loc[:, coded].items():
            samples[name] = [f"{code:.0f}" if code == code else "" for code in column]
        text = f"Taken as sample annotations, because they hold only whole numbers: {listed(values.columns[coded])}."
        notices.append(Notice("coded_annotations", text))
        values, genes = values.loc[:, ~coded], genes.loc[~coded]
    return Table(values, samples, genes, genes_in, tuple(notices))


def _coded_annotations(values: np.ndarray) -> np.ndarray:
    """Among measurements with decimals, the few columns of small whole numbers: a coded group, or an age."""
    coded = np.zeros(values.shape[1], bool)
    whole = np.flatnonzero(((values == np.round(values)) | np.isnan(values)).all(axis=0))
    if len(whole) <= min(_MOST_CODED_COLUMNS, values.shape[1] / 3):
        for k in whole:
            codes, counts = np.unique(values[~np.isnan(values[:, k]), k], return_counts=True)
            # A gene that is constant, or seen in one sample only, is still a gene.
            coded[k] = counts.sum() - counts.max(initial=0) > 1 and np.abs(codes).max() < 10_000
    return coded


def _unique(names: Sequence[str] | pd.Index | np.ndarray, kind: str) -> pd.Index:
    """Names with the blanks filled in and the repeats numbered."""
    given = [name or f"{kind} {k + 1}" for k, name in enumerate(names)]
    taken, seen = set(given), Counter[str]()
    for k, name in enumerate(given):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            given[k] = f"{name} ({seen[name]})"
    return pd.Index(given, dtype="str")
