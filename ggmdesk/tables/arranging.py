"""Cells → Table: which rows and columns are names, annotations and measurements."""

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, Remedy, counted, listed
from ggmdesk.tables.cells import Cells, block
from ggmdesk.tables.checks import check_size, refuse_other_shapes, refuse_symmetry, refuse_text
from ggmdesk.tables.columns import assign_roles
from ggmdesk.tables.delimited import no_numbers
from ggmdesk.tables.headings import DECOY
from ggmdesk.tables.measures import best_noted_measure
from ggmdesk.tables.orientation import find_genes
from ggmdesk.tables.preamble import gct_layout, geo_annotations, is_geo
from ggmdesk.tables.table import GenesIn, Preview, Reading, Table
from ggmdesk.tables.tidying import Side, finished, unique, without_non_genes

_PREVIEW_ROWS = 30


def arrange(cells: Cells, reading: Reading, default_genes_in: GenesIn | None = None) -> Table:
    """Sort cells into names, annotations and values. ``default_genes_in`` is the format's own convention."""
    notices, gct, keys = list(cells.notices), gct_layout(cells), unique(cells.header, "column").tolist()
    rows = _used_rows(cells, notices)
    if not len(rows) and is_geo(cells):
        raise Refusal(
            f"{cells.source} describes {counted(len(keys) - 1, 'sample')} but holds no values, as is usual for "
            "sequencing series. They are in the supplementary files on its GEO page. Open the counts from there, and "
            "use this file as the sample sheet."
        )
    if not len(rows) or len(keys) < 2:
        raise no_numbers(cells.source)
    roles, are_proteins, role_notices = assign_roles(
        cells, rows, keys, gct.n_leading_columns if gct else None, reading.roles
    )
    columns, name_column = (
        np.flatnonzero(roles == "values"),
        next(iter(np.flatnonzero(roles == "names").tolist()), None),
    )
    refuse_other_shapes(cells, rows, len(columns))
    genes_in = reading.genes_in or ("rows" if gct or is_geo(cells) else default_genes_in)
    if name_column is None:
        # Nothing can name such rows, so they are not genes by default, and text in one is a mistake.
        genes_in, note_rows = genes_in or "columns", rows[:0]
    else:
        note_rows = rows[: gct.n_leading_rows] if gct else _text_rows(cells, rows, columns, genes_in)
    rows = np.setdiff1d(rows, note_rows)
    if gct:
        check_size(cells, gct, len(rows))
    rows = _without_decoys(cells, rows, notices)
    if not len(rows) or not len(columns):
        raise Refusal(f"{cells.source} holds names but no values. Choose a table with a number in each cell.")
    values = block(cells.numbers, rows, columns)
    refuse_text(cells, values, rows, columns)
    refuse_symmetry(cells.source, values)

    annotations = {keys[k]: cells.column_text(k, rows) for k in np.flatnonzero(roles == "annotation").tolist()}
    names = [str(k + 1) for k in range(len(rows))] if name_column is None else cells.column_text(name_column, rows)
    row_side = Side.of(names, pd.DataFrame(annotations, range(len(rows)), dtype="str"))
    notes = geo_annotations(cells, columns)
    if name_column is not None:
        for name, row in zip(unique(cells.column_text(name_column, note_rows), "annotation"), note_rows, strict=True):
            notes[name] = pd.array(cells.row_text(row, columns), dtype="str")
    column_side = Side.of(
        [cells.header[k] for k in columns], notes, columns, [keys[k] in reading.roles for k in columns]
    )

    corner = "" if name_column is None else cells.header[name_column]
    if best := best_noted_measure(column_side.names, column_side.notes):
        notices.append(Notice("other_columns", f"Each sample has several measures. The values are its {best[1]}."))
        values, column_side = values[:, best[0]], column_side.only(best[0])
    elif (heading := _better_names(column_side)) is not None:
        column_side = column_side._replace(names=notes[heading].to_numpy(object), notes=notes.drop(columns=heading))
        column_side.notes[corner or "heading"] = pd.array([cells.header[k] for k in columns], dtype="str")
        genes_in = genes_in or ("columns" if heading.lower() in ("assay", "analyte", "target") else None)
    genes_in = genes_in or find_genes(corner, values, row_side, column_side)
    if genes_in is None:
        raise Refusal(
            f"{cells.source} does not show whether its genes are the rows ({listed(row_side.names, 3)}) or the "
            f"columns ({listed(column_side.names, 3)}). Say which.",
            Remedy("Say where the genes are", asks_for=("genes_in",)),
        )
    notices += role_notices
    values, samples, genes = (
        (values.T, column_side, row_side) if genes_in == "rows" else (values, row_side, column_side)
    )
    values, samples, genes = without_non_genes(values, samples, genes, genes_in, notices)
    if not values.size:
        raise Refusal(f"{cells.source} holds annotations but no values. Choose a table with a number in each cell.")
    roles[np.setdiff1d(columns, (samples if genes_in == "rows" else genes).file_indices)] = "annotation"
    first_rows = np.union1d(note_rows, rows)[:_PREVIEW_ROWS]
    preview = Preview(keys, roles.tolist(), cells.numbers[first_rows], _texts_in(cells, first_rows))
    return finished(values, samples, genes, genes_in, notices, are_proteins, preview)


def _used_rows(cells: Cells, notices: list[Notice]) -> np.ndarray:
    def count(rows: np.ndarray | slice, columns: slice) -> np.ndarray:
        return (cells.is_text[rows, columns] | ~np.isnan(cells.numbers[rows, columns])).sum(axis=1)

    # Nearly every row shows in its first few cells that it has more than one.
    n_filled = count(slice(None), slice(8))
    n_filled[n_filled < 2] = count(n_filled < 2, slice(None))
    lone = [row for row in np.flatnonzero(n_filled == 1).tolist() if not cells.text(row, 0).startswith(("!", "#"))]
    if lone:
        lines = listed([row + cells.first_line for row in lone])
        notices.append(Notice("lines_skipped", f"Lines with a single cell were skipped: {lines}."))
    n_filled[[row for row, text in cells.written.get(0, {}).items() if text.startswith("#!")]] = 0  # Perseus's types
    rows = np.flatnonzero(n_filled > 1)
    return rows if not gct_layout(cells) else np.flatnonzero(n_filled)


def _text_rows(cells: Cells, rows: np.ndarray, columns: np.ndarray, genes_in: GenesIn | None) -> np.ndarray:
    """Rows that describe the columns."""
    suspects = rows[block(cells.is_text, rows, columns).any(axis=1)]
    region = np.ix_(suspects, columns)
    found = suspects[cells.is_text[region].sum(axis=1) > (~np.isnan(cells.numbers[region])).sum(axis=1)]
    if genes_in != "columns" or len(found) == len(rows):
        return found
    # Among the samples, a row of text is a mistake.
    first, *_, last = np.repeat(np.setdiff1d(rows, found), 2)
    return found[(found < first) | (found > last)]


def _better_names(columns: Side) -> str | None:
    """Under a header of groups or panels, the row of text that tells the columns apart."""
    if 2 * len(set(columns.names)) > len(columns.names):
        return None
    return next((name for name in columns.notes if columns.notes[name].nunique() > 0.9 * len(columns.names)), None)


def _without_decoys(cells: Cells, rows: np.ndarray, notices: list[Notice]) -> np.ndarray:
    flags = [k for k, heading in enumerate(cells.header) if DECOY.fullmatch(heading)]
    is_decoy = np.zeros(len(rows), bool)
    for column in flags:
        is_decoy |= np.isin(np.char.lower(cells.column_text(column, rows)), ("+", "true", "yes"))
    if is_decoy.any():
        headings = listed([cells.header[k] for k in flags])
        notices.append(Notice.of_action("decoys", f"left out {counted(is_decoy.sum(), 'row')} marked under {headings}"))
    return rows[~is_decoy]


def _texts_in(cells: Cells, rows: np.ndarray) -> dict[tuple[int, int], str]:
    numbered = list(enumerate(rows.tolist()))
    return {(new, k): texts[old] for k, texts in cells.written.items() for new, old in numbered if old in texts}
