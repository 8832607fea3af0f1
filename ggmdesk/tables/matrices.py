"""Matrices whose format says which side the genes are on, so that nothing has to be guessed."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import sparray

from ggmdesk.problems import Notice, Refusal, counted
from ggmdesk.tables.table import GenesIn, Reading, Table
from ggmdesk.tables.tidying import Side, finished, unique


def matrix_table(
    name: str, values: Any, rows: Side, columns: Side, genes_in: GenesIn, reading: Reading, **more: Any
) -> Table:
    """A table of a dense or sparse matrix. ``genes_in`` is the format's convention, which ``reading`` can overrule."""
    if values.shape != (len(rows.names), len(columns.names)) or not min(values.shape):
        raise Refusal(
            f"{name} has {values.shape[0]:,} × {values.shape[1]:,} values, but names for {len(rows.names):,} × "
            f"{len(columns.names):,}. Export it again."
        )
    numbers, notices = values.data if isinstance(values, sparray) else values, list(more.pop("notices", ()))
    if numbers.dtype.kind == "f" and (is_infinite := np.isinf(numbers)).any():
        numbers[is_infinite] = np.nan
        clause = f"counted as missing {counted(is_infinite.sum(), 'cell')} with no finite number"
        notices.append(Notice.of_action("unmeasured", clause))
    genes_in = reading.genes_in or genes_in
    sides = (values.T, columns, rows) if genes_in == "rows" else (values, rows, columns)
    return finished(*sides, genes_in, notices, **more)


def sheet_of(side: Side) -> pd.DataFrame:
    """A side's names and notes, as a sheet of annotations."""
    sheet = pd.concat([pd.Series(side.names, dtype="str"), side.notes], axis=1)
    return sheet.set_axis(unique(["", *side.notes.columns], "column"), axis=1)
