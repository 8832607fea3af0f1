"""Cells → Table: which rows and columns are names, annotations and measurements."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables.cells import Cells, block, number_text
from ggmdesk.tables.checks import refuse_one_sample, refuse_symmetry, refuse_text, unmeasured_notices
from ggmdesk.tables.columns import assign_roles
from ggmdesk.tables.delimited import no_numbers
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.headings import DECOY, OF_PEAKS, SUMMARY
from ggmdesk.tables.layouts import GCT, GEO_SERIES, MWTAB, PERSEUS, Layout, matching
from ggmdesk.tables.measures import measure_in_notes
from ggmdesk.tables.notes import Notes, as_frame, note_rows, notes_above, notes_in, with_better_names
from ggmdesk.tables.orientation import find_genes
from ggmdesk.tables.preamble import gct_declarations, perseus_declarations
from ggmdesk.tables.table import Preview, Reading, Table
from ggmdesk.tables.tidying import Side, finished, unique, without_non_genes

PREVIEW_ROWS = 30


def arrange(
    cells: Cells,
    reading: Reading,
    layout: Layout | None = None,
    known: Notes | None = None,
    decided: Sequence[Notice] = (),
) -> Table:
    """Sort cells into names, annotations and values. ``known`` is what other sections say about the columns."""
    notices, keys, name = list(cells.notices), unique(cells.header, "column").tolist(), cells.source
    rows = _used_rows(cells, notices, layout)
    if not len(rows) and layout is GEO_SERIES:
        raise Refusal(
            f"{name} describes {counted(len(keys) - 1, 'sample')} but holds no values, as is usual for "
            "sequencing series. They are in the supplementary files on its GEO page. Open the counts from there, and "
            "use this file as the sample sheet."
        )
    declared = (
        gct_declarations(cells, rows) if layout is GCT else perseus_declarations(cells) if layout is PERSEUS else None
    )
    rows = np.setdiff1d(rows, declared.rows) if declared else rows
    if not len(rows) or len(keys) < 2:
        raise no_numbers(name)
    found = assign_roles(cells, rows, keys, reading, layout, declared.is_value if declared else None)
    roles, decisions = found.roles, [*layout_decisions(layout), *decided, *found.decisions]
    columns, name_column = (
        np.flatnonzero(roles == "values"),
        next(iter(np.flatnonzero(roles == "names").tolist()), None),
    )
    refuse_one_sample(name, cells.header, len(columns))
    if not len(columns):
        raise _no_values(name)
    genes_in = reading.genes_in or (layout.genes_in if layout else None)
    notes, described = list(declared.notes if declared else notes_above(cells, columns)), rows[:0]
    # Where nothing names the rows, text in one is a mistake.
    if name_column is not None and not declared:
        described = note_rows(cells, rows, columns, name_column, genes_in)
        # That row repeats what the sections say.
        notes += [] if layout is MWTAB and known else notes_in(cells, described, columns, name_column)
    rows = _first_level(cells, _without_decoys(cells, np.setdiff1d(rows, described), notices), layout, notices)
    if not len(rows):
        raise _no_values(name)
    values = block(cells.numbers, rows, columns)
    refuse_text(cells, rows, columns)
    notices += unmeasured_notices(cells, values, rows, columns)
    refuse_symmetry(name, values)

    annotations = {keys[k]: cells.column_text(k, rows) for k in np.flatnonzero(roles == "annotation").tolist()}
    names = [str(k + 1) for k in range(len(rows))] if name_column is None else cells.column_text(name_column, rows)
    # A row of totals is labelled in its first cell, whichever column has the names.
    firsts = {k: cells.text(rows[k], 0) for k in range(max(0, len(rows) - 5), len(rows)) if not names[k]}
    names = (
        [firsts[k] if SUMMARY.fullmatch(firsts.get(k, "")) else each for k, each in enumerate(names)]
        if firsts
        else names
    )
    row_side = Side.of(names, pd.DataFrame(annotations, range(len(rows)), dtype="str"))
    headings, is_chosen = [cells.header[k] for k in columns], [keys[k] in reading.roles for k in columns]
    column_side = Side.of(headings, as_frame([*(known or ()), *notes], columns), columns, is_chosen)
    corner = None if name_column is None else cells.header[name_column]
    about = " ".join(heading for heading, role in zip(cells.header, roles, strict=True) if role != "values")
    values, column_side = _one_measure(name, values, row_side, column_side, about, reading, decisions)
    column_side, named_by = with_better_names(column_side, corner or "")
    if named_by:
        decisions.append(decision("names", f"The columns are named by the row {named_by}."))
        genes_in = genes_in or ("columns" if named_by.lower() in ("assay", "analyte", "target") else None)
    if genes_in is None:
        genes_in, why = find_genes(name, corner, values, row_side, column_side)
        decisions.append(why)
    notices += found.notices
    values, samples, genes = (
        (values.T, column_side, row_side) if genes_in == "rows" else (values, row_side, column_side)
    )
    values, samples, genes = without_non_genes(values, samples, genes, genes_in, notices)
    if not values.size:
        raise Refusal(f"{name} holds annotations but no values. Choose a table with a number in each cell.")
    roles[np.setdiff1d(columns, (samples if genes_in == "rows" else genes).file_indices)] = "annotation"
    first_rows = np.union1d(described, rows)[:PREVIEW_ROWS]
    is_of_peaks = genes_in == "rows" and OF_PEAKS.search(f"{about} {headings[0]}")
    return finished(
        values,
        samples,
        genes,
        genes_in,
        notices,
        are_proteins=found.are_proteins,
        preview=Preview(keys, roles.tolist(), cells.numbers[first_rows], _texts_in(cells, first_rows)),
        decisions=tuple(decisions),
        holds=(layout and layout.holds) or ("intensities" if is_of_peaks else None),
    )


def layout_decisions(layout: Layout | None) -> list[Notice]:
    """The sentence that names a layout, if there is one."""
    return [decision("layout", f"It is read as {layout.name}.")] if layout else []


def _no_values(name: str) -> Refusal:
    return Refusal(f"{name} holds names but no values. Choose a table with a number in each cell.")


def _one_measure(
    name: str, values: np.ndarray, rows: Side, columns: Side, about: str, reading: Reading, decisions: list[Notice]
) -> tuple[np.ndarray, Side]:
    def preview(kept: list[int]) -> list[list[str]]:
        lines = zip(rows.names, values[:8, kept], strict=False)
        return [["", *columns.names[kept]], *([first, *map(number_text, line)] for first, line in lines)]

    is_report = any(word in about.lower() for word in ("protein", "accession", "peptide"))
    measure = measure_in_notes(name, columns.names, columns.notes, is_report, reading.measure, preview)
    if measure is None:
        if reading.measure and not any(each.kind == "measure" for each in decisions):
            raise Refusal(f"{name} has only one measure of each sample. Leave out the measure.")
        return values, columns
    decisions.append(measure.decision)
    return values[:, measure.columns], columns.only(np.isin(np.arange(values.shape[1]), measure.columns))


def _used_rows(cells: Cells, notices: list[Notice], layout: Layout | None) -> np.ndarray:
    def count(rows: np.ndarray | slice, columns: slice) -> np.ndarray:
        return (cells.is_text[rows, columns] | ~np.isnan(cells.numbers[rows, columns])).sum(axis=1)

    # Nearly every row shows in its first few cells that it has more than one.
    n_filled = count(slice(None), slice(8))
    n_filled[n_filled < 2] = count(n_filled < 2, slice(None))
    if layout in (GCT, MWTAB):
        return np.flatnonzero(n_filled)
    lone = [row for row in np.flatnonzero(n_filled == 1).tolist() if not cells.text(row, 0).startswith(("!", "#"))]
    if lone:
        lines = listed([row + cells.first_line for row in lone])
        notices.append(Notice("lines_skipped", f"Lines with a single cell were skipped: {lines}."))
    return np.flatnonzero(n_filled > 1)


def _first_level(cells: Cells, rows: np.ndarray, layout: Layout | None, notices: list[Notice]) -> np.ndarray:
    for column in matching(cells.header, [layout.first_level_of]) if layout and len(rows) else ():
        levels = np.array(cells.column_text(column, rows))
        if (levels != levels[0]).any():
            notices.append(
                Notice.of_action("first_level", f"kept the rows whose {cells.header[column]} is {levels[0]}")
            )
        return rows[levels == levels[0]]
    return rows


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
