"""What GCT and Perseus files declare about their own rows and columns."""

import re
from typing import NamedTuple

import numpy as np

from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import Cells

_PERSEUS_ROW = re.compile(r"#!\{(?:[CN]:)?(.*?)\}(.*)")


class Declared(NamedTuple):
    """Which columns hold values, and the rows that describe them, each with its name and cells."""

    is_value: np.ndarray
    rows: np.ndarray
    notes: list[tuple[str, list[str]]]


def gct_declarations(cells: Cells, rows: np.ndarray) -> Declared:
    """Go by the second line of a GCT 1.2 or 1.3 file, and refuse one whose size is not what that announces."""
    (version, *_), size = ([cell for cell in row if cell] for row in cells.above if any(row))
    if len(size) != (2 if version == "#1.2" else 4) or not all(map(str.isdecimal, size)):
        raise Refusal(f"The second line of {cells.source} should give the GCT table's size. Export it again.")
    n_genes, n_samples, n_annotations, n_notes, *_ = *map(int, size), 1, 0
    found = len(rows[n_notes:]), sum(map(bool, cells.header[n_annotations + 1 :]))
    if found != (n_genes, n_samples):
        raise Refusal(
            f"{cells.source} announces {n_genes:,} rows and {n_samples:,} samples, but holds {found[0]:,} and "
            f"{found[1]:,}. If it was cut short, download it again; if you edited it, correct its second line."
        )
    columns = np.arange(len(cells.header))
    notes = [(cells.text(row, 0), cells.row_text(row, columns)) for row in rows[:n_notes].tolist()]
    return Declared(columns > n_annotations, rows[:n_notes], notes)


def perseus_declarations(cells: Cells) -> Declared:
    """Go by the rows that start with “#!{…}”. Columns of the type E are the values."""
    rows = np.array([row for row, text in cells.written.get(0, {}).items() if text.startswith("#")], int)
    notes, others = {}, np.arange(1, len(cells.header))
    for row in rows.tolist():
        if found := _PERSEUS_ROW.fullmatch(cells.text(row, 0)):
            notes[found[1]] = [found[2], *cells.row_text(row, others)]
    is_value = np.isin(notes.pop("Type", [""] * len(cells.header)), ("E", "Main", "Expression"))
    return Declared(is_value, rows, list(notes.items()))
