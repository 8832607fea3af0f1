"""A file's cells, before anyone knows which are genes, samples or annotations."""

import re
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice

MISSING_WORDS = frozenset(
    spelling
    for word in (
        "",
        "NA",
        "N/A",
        "#N/A",
        "<NA>",
        "NaN",
        "null",
        "None",
        "Filtered",
        "n.a.",
        "n.d.",
        "Undetermined",
        "No Ct",
        "-",
        "–",
        ".",
        "?",
    )
    for spelling in (word, word.lower(), word.upper())
)


# What a spreadsheet or an instrument writes where it could give no number. Unlike those, it is worth a notice.
UNMEASURED = re.compile(
    r"(?i)#(DIV/0!|VALUE!|NUM!|REF!|NULL!|NAME\?)|[-+−]?(inf(inity)?|∞)|-?1\.#\w+|[<>] ?=? ?([LU]?LO[DQ]|[\d.,]+)|"
    r"n\.?/?[dfq]\.?|bdl|bql|blq|blo[dq]|no peak|not? (detected|found)|no cq"
)


@dataclass(frozen=True, eq=False)
class Cells:
    """Holds the rows under a header. ``numbers`` and ``is_text`` are (n_rows, len(header))."""

    source: str  # the file's name, for messages
    header: list[str]
    first_line: int  # the line of the file that the first row is on
    numbers: np.ndarray  # NaN where a cell is missing or text
    is_text: np.ndarray
    written: dict[int, dict[int, str]]  # by column and row: text, and whole columns that may hold names
    above: list[list[str]] = field(default_factory=list)  # the rows over the header
    notices: list[Notice] = field(default_factory=list)
    # A word for a missing value can also be a group's name, so it is kept, as its place in ``words`` counted from 1.
    word_codes: np.ndarray | None = None
    words: list[str] = field(default_factory=list)

    @classmethod
    def of_frame(cls, source: str, frame: pd.DataFrame) -> Self:
        """Take a data frame's columns, without its index. Any that is not of a numeric type counts as text."""
        is_number = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
        numbers, is_text, written = np.full(frame.shape, np.nan), np.zeros(frame.shape, bool), {}
        numbers[:, is_number] = frame.loc[:, is_number].to_numpy(float, na_value=np.nan)
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a NaN that makes NumPy warn
        for column in np.flatnonzero(~is_number).tolist():
            text = frame.iloc[:, column].astype("str").fillna("")
            written[column], is_text[:, column] = dict(enumerate(text)), text != ""
        return cls(source, list(map(str, frame.columns)), 1, numbers, is_text, written)

    def text(self, row: int, column: int) -> str:
        """Return a cell as it was written if that was kept, or else its number as text, which is empty for NaN."""
        found = self.written[column].get(row) if column in self.written else None
        if found is None and self.word_codes is not None and (code := self.word_codes[row, column]):
            return self.words[code - 1]
        return number_text(self.numbers[row, column]) if found is None else found

    def column_text(self, column: int, rows: np.ndarray) -> list[str]:
        """Return `text` for the given row indices of one column."""
        return [self.text(row, column) for row in rows.tolist()]

    def row_text(self, row: int, columns: np.ndarray) -> list[str]:
        """Return `text` for the given column indices of one row."""
        return [self.text(row, column) for column in columns.tolist()]


def number_text(number: float) -> str:
    """Format a number to 15 significant digits, so that 7.0 is “7”. NaN gives an empty string."""
    return "" if number != number else f"{number:.15g}"


def block(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Select increasing row and column indices from a matrix. The result is a view if neither has gaps."""
    for axis, indices in enumerate((rows, columns)):
        is_contiguous = len(indices) and indices[-1] - indices[0] == len(indices) - 1
        matrix = matrix[(slice(None),) * axis + (slice(indices[0], indices[-1] + 1) if is_contiguous else indices,)]
    return matrix
