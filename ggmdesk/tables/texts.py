"""A text, or a data frame, as a table of values or of annotations."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.tables.arranging import PREVIEW_ROWS, arrange
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.delimited import no_numbers, read_cells, read_columns
from ggmdesk.tables.head import read_head
from ggmdesk.tables.layouts import GEO_SERIES, Layout, find_layout
from ggmdesk.tables.long_form import LongTable, pivoted
from ggmdesk.tables.sections import sample_notes, table_section
from ggmdesk.tables.sheets import text_frame
from ggmdesk.tables.table import Reading, Table

_MAX_LONG_COLUMNS = 400


def table_of_text(name: str, text: str, reading: Reading, cancel: CancelToken) -> Table:
    """Read delimited text as an expression table."""
    section = table_section(name, text)
    head = read_head(name, section, reading)
    if not (head.has_numbers or head.layout):
        raise no_numbers(name)
    long = LongTable(name, head.header, head.body, partial(read_columns, name, section.text, head), head.notation)
    if table := pivoted(long, reading, head.layout, head.decisions):
        return replace(table, notices=(*head.notices, *table.notices))
    known = [(str(key), notes.tolist()) for key, notes in sample_notes(section, head.separator, head.header).items()]
    return arrange(read_cells(name, section.text, head, cancel), reading, head.layout, known, head.decisions)


def annotations_of_text(name: str, text: str, cancel: CancelToken) -> pd.DataFrame:
    """Read delimited text as a sheet of annotations. A GEO series gives its samples' descriptions."""
    section = table_section(name, text)
    head = read_head(name, section, Reading(), all_text=True)
    if head.layout is GEO_SERIES:
        notes = sample_notes(section, head.separator, head.header)[1:].reset_index(drop=True)
        return notes.assign(accession=pd.array(head.header[1:], dtype="str"))
    return text_frame(read_cells(name, section.text, head, cancel))


def table_of_frame(name: str, frame: pd.DataFrame, reading: Reading, layout: Layout | None = None) -> Table:
    """Read a frame's columns, without its index, as an expression table."""
    header = list(map(str, frame.columns))
    if found := find_layout([header]):
        layout = found[0]
    if len(header) <= _MAX_LONG_COLUMNS:
        numbered = frame.set_axis(range(len(header)), axis=1)
        first_rows = as_text(numbered[: 5 * PREVIEW_ROWS]).to_numpy().tolist()
        long = LongTable(name, header, first_rows, lambda columns: as_text(numbered[sorted(set(columns))]))
        if table := pivoted(long, reading, layout):
            return table
    return arrange(Cells.of_frame(name, frame), reading, layout)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Each cell as text, with "" where it is missing and no decimals on whole numbers."""
    columns = {}
    for k, (_, column) in enumerate(frame.items()):
        text = column.astype("str").fillna("")
        columns[k] = text.str.removesuffix(".0") if column.dtype.kind == "f" else text
    return pd.DataFrame(columns, frame.index).set_axis(frame.columns, axis=1)
