"""Files → Table."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.container import Container
from ggmdesk.tables.single import Parquet, SoftFamily, Text
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import GenesIn, Reading, Role, Separator, Table

__all__ = ["GenesIn", "Reading", "Source", "Table", "open_source", "read_annotations", "read_table"]

_R_STARTS = (b"RDX", b"RDA", b"RDB", b"X\n\0", b"A\n2\n", b"A\n3\n", b"B\n\x02\0", b"B\n\x03\0")


def read_table(
    path: str | Path,
    genes_in: GenesIn | None = None,
    sheet: str | None = None,
    *,
    decimal: str | None = None,
    roles: Mapping[str, Role] | None = None,
    separator: Separator | None = None,
    header_line: int | None = None,
    measure: str | None = None,
) -> Table:
    """Read an expression table from text, a workbook, R data, HDF5, Parquet, or a folder or archive of files.

    Parameters
    ----------
    genes_in : {"rows", "columns"}, optional
        Where the genes are. By default the table itself has to show it, or it is refused.
    sheet : str, optional
        The sheet, R object or layer. It is needed only if several could hold the values.
    decimal : {".", ","}, optional
        The decimal mark of a text file.
    roles : dict, optional
        For any heading, what its column holds: "names", "values", "annotation" or "ignored". In long form, "samples"
        holds the names of the samples and "names" those of the genes.
    separator : {"tab", "comma", "semicolon", "bar", "space"}, optional
    header_line : int, optional
        The line that holds the headings, counted from 1, or 0 if there are none.
    measure : str, optional
        Which to take where each sample has several, such as "TPM".
    """
    text_settings = {"decimal": decimal, "separator": separator, "header_line": header_line}
    reading = Reading(genes_in=genes_in, sheet=sheet, roles=roles or {}, measure=measure, **text_settings)
    return open_source(Source.of_path(Path(path)), CancelToken()).read(reading)


def open_source(source: Source, cancel: CancelToken) -> Container:
    """Open a file or a folder. Its content says what it is, since names are often wrong."""
    # Each reader brings a library that is slow to import.
    if (source.path and source.path.is_dir()) or _is_archive(source, start := source.start()):
        from ggmdesk.tables.folder import Folder

        return Folder(source, cancel, _open_member)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from ggmdesk.tables.workbook import Workbook

        return Workbook(source, cancel)
    if start.startswith(_R_STARTS):
        from ggmdesk.tables.r_objects import RData

        return RData(source, cancel)
    if start.startswith(b"\x89HDF"):
        from ggmdesk.tables.hdf5 import Hdf5

        return Hdf5(source, cancel)
    if start.startswith(b"^DATABASE") and b"\n^SERIES" in start:
        return SoftFamily(source, cancel)
    return Parquet(source, cancel) if start.startswith(b"PAR1\x15") else Text(source, cancel)


def _is_archive(source: Source, start: bytes) -> bool:
    """A workbook is a zip too, with a file that says so. A Matrix Market file needs those beside it."""
    if not start.startswith(b"PK\x03\x04"):
        return start[257:262] == b"ustar" or start.startswith(b"%%MatrixMarket")
    try:
        with source.open_raw() as raw:
            return not {"[Content_Types].xml", "mimetype"} & set(ZipFile(raw).namelist())
    except BadZipFile, OSError, ValueError, NotImplementedError:
        return False


def _open_member(source: Source, cancel: CancelToken) -> Container:
    if _is_archive(source, source.start()):
        raise Refusal(f"{source.name} is an archive inside another. Unpack it, and open that.")
    return open_source(source, cancel)


def read_annotations(source: Source, sheet: str | None, cancel: CancelToken) -> pd.DataFrame:
    """Read a sample sheet or a table about genes, as text."""
    opened = open_source(source, cancel)
    return opened.annotations(opened.find(sheet))
