"""Files → Table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.arranging import arrange
from ggmdesk.tables.container import Container
from ggmdesk.tables.delimited import read_delimited
from ggmdesk.tables.sheets import text_frame
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import GenesIn, Reading, Role, Table

__all__ = ["GenesIn", "Reading", "Source", "Table", "open_container", "read_annotations", "read_source", "read_table"]

_R_STARTS = (b"RDX", b"RDA", b"RDB", b"X\n\0", b"A\n2\n", b"A\n3\n", b"B\n\x02\0", b"B\n\x03\0")


def read_table(
    path: str | Path,
    genes_in: GenesIn | None = None,
    sheet: str | None = None,
    *,
    decimal: str | None = None,
    roles: Mapping[str, Role] | None = None,
) -> Table:
    """Read an expression table from text, a workbook, R data or AnnData.

    Parameters
    ----------
    genes_in : {"rows", "columns"}, optional
        Where the genes are. By default the table itself has to show it, or it is refused.
    sheet : str, optional
        The sheet, R object or layer. It is needed only if several could hold the values.
    decimal : {".", ","}, optional
        The decimal mark of a text file.
    roles : dict, optional
        For any heading, what its column holds: "names", "values", "annotation" or "ignored".
    """
    reading = Reading(genes_in=genes_in, sheet=sheet, decimal=decimal, roles=roles or {})
    source, cancel = Source.of_path(Path(path)), CancelToken()
    return read_source(open_container(source, cancel) or source, reading, cancel)


def open_container(source: Source, cancel: CancelToken) -> Container | None:
    """Open a file that has parts, or return None. Its content says what it is, since names are often wrong."""
    start = source.start()
    # Each reader brings a library that is slow to import.
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from ggmdesk.tables.workbook import Workbook

        return Workbook(source, cancel)
    if start.startswith(_R_STARTS):
        from ggmdesk.tables.r_objects import RData

        return RData(source, cancel)
    if start.startswith(b"\x89HDF"):
        from ggmdesk.tables.h5ad import AnnData

        return AnnData(source, cancel)
    return None


def read_source(opened: Source | Container, reading: Reading, cancel: CancelToken) -> Table:
    """Read a table from a container that `open_container` gave, or else from a source as delimited text."""
    if isinstance(opened, Container):
        return opened.read(reading)
    _refuse_sheet(opened, reading.sheet)
    return arrange(read_delimited(opened, cancel, reading.decimal), reading)


def read_annotations(source: Source, sheet: str | None, cancel: CancelToken) -> pd.DataFrame:
    """Read a sample sheet or a table about genes, as text."""
    if container := open_container(source, cancel):
        return text_frame(container.text_cells(container.find(sheet)))
    _refuse_sheet(source, sheet)
    return text_frame(read_delimited(source, cancel, all_text=True))


def _refuse_sheet(source: Source, sheet: str | None) -> None:
    if sheet is not None:
        raise Refusal(f"{source.name} is read as text, which has no sheets. Leave out the sheet.")
