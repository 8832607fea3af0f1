"""Files → Table."""

from pathlib import Path

from ggmdesk.problems import Refusal
from ggmdesk.tables.delimited import read_delimited
from ggmdesk.tables.roles import arrange
from ggmdesk.tables.table import GenesIn, Table

__all__ = ["GenesIn", "Table", "read_table"]


def read_table(path: str | Path, genes_in: GenesIn | None = None, sheet: str | None = None) -> Table:
    """Read an expression table from delimited text, which may be gzipped.

    Parameters
    ----------
    genes_in : {"rows", "columns"}, optional
        Where the genes are. By default the table itself has to show it, or it is refused.
    sheet : str, optional
        For workbooks only. Text files have no sheets.
    """
    if genes_in not in (None, "rows", "columns"):
        raise Refusal(f"genes_in must be 'rows' or 'columns', not {genes_in!r}.")
    if sheet is not None:
        raise Refusal(f"{Path(path).name} is read as text, which has no sheets. Leave out the sheet.")
    return arrange(read_delimited(Path(path)), genes_in)
