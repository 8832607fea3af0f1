"""Rows over and under the header that describe the columns: groups, units, classes or the order of the runs."""

import numpy as np
import pandas as pd

from ggmdesk.tables.cells import Cells, block
from ggmdesk.tables.table import GenesIn
from ggmdesk.tables.tidying import Side, unique

_MAX_NOTES = 40
Notes = list[tuple[str, list[str]]]  # each row's name, and a cell for every column of the file


def note_rows(
    cells: Cells, rows: np.ndarray, columns: np.ndarray, name_column: int, genes_in: GenesIn | None
) -> np.ndarray:
    """Those of the rows that hold text over the values, or stand nameless before all the named ones."""
    suspects = rows[block(cells.is_text, rows, columns).any(axis=1)]
    region = np.ix_(suspects, columns)
    found = suspects[cells.is_text[region].sum(axis=1) > (~np.isnan(cells.numbers[region])).sum(axis=1)]
    is_named = np.array(cells.column_text(name_column, rows[: 5 * _MAX_NOTES]), object) != ""
    if 0 < (first := int(is_named.argmax())) <= _MAX_NOTES and is_named[first:].mean() > 0.95 and name_column > 0:
        found = np.union1d(found, rows[:first])
    if genes_in != "columns" or len(found) == len(rows):
        return found
    # Among the samples, a row of text is a mistake.
    first, *_, last = np.repeat(np.setdiff1d(rows, found), 2)
    return found[(found < first) | (found > last)]


def notes_in(cells: Cells, rows: np.ndarray, columns: np.ndarray, name_column: int) -> Notes:
    """Those rows' cells. Each is named in the column of names, or else just before the values."""
    everything = np.arange(len(cells.header))
    texts = [cells.row_text(row, everything) for row in rows.tolist()]
    return [(row[name_column] or _label(row, columns[0]), row) for row in texts]


def notes_above(cells: Cells, columns: np.ndarray) -> Notes:
    """The rows over the header that say something about the columns of values. Merged cells are filled in."""
    notes = []
    for row in cells.above[-_MAX_NOTES:]:
        row = (row + [""] * len(cells.header))[: len(cells.header)]
        n_filled, n_before = sum(bool(row[k]) for k in columns.tolist()), sum(map(bool, row[: columns[0]]))
        # A title or a comment that was split at its commas or blanks starts in the first cell.
        if n_filled < 2 or n_before > 1 or (row[0] and (n_filled < len(columns) or row[0][0] in "#!")):
            continue
        if 2 * n_filled <= len(columns):
            row[columns[0] :] = pd.Series(row[columns[0] :]).replace("", None).ffill().fillna("").tolist()
        notes.append((_label(row, columns[0]), row))
    return notes


def _label(row: list[str], first_value: int) -> str:
    return next(filter(None, row[:first_value][::-1]), "")


def as_frame(notes: Notes, columns: np.ndarray) -> pd.DataFrame:
    """A row for each of these columns."""
    names = unique([name for name, _ in notes], "annotation")
    found = {name: np.array(row, object)[columns] for name, (_, row) in zip(names, notes, strict=True)}
    return pd.DataFrame(found, range(len(columns)), dtype="str")


def with_better_names(columns: Side, corner: str) -> tuple[Side, str]:
    """Under a header of groups or panels, name the columns by the row that tells them apart. Return its name too."""
    distinct = (name for name in columns.notes if columns.notes[name].nunique() > 0.9 * len(columns.names))
    if 2 * len(set(columns.names)) > len(columns.names) or (heading := next(distinct, None)) is None:
        return columns, ""
    notes = columns.notes.drop(columns=heading)
    if any(columns.names):
        notes[corner or "heading"] = pd.Series(columns.names, dtype="str").replace("", None).ffill().fillna("")
    return columns._replace(names=columns.notes[heading].to_numpy(object), notes=notes), heading
