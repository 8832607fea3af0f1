"""What GCT and GEO files say above their header."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import Cells

_GEO_FIELDS = re.compile(r"!Sample_(title|source_name|characteristics|description)(?:_ch(\d))?")


class Gct(NamedTuple):
    """Holds the size that a GCT file announces, and how many columns and rows come before its values."""

    n_genes: int
    n_samples: int
    n_leading_columns: int
    n_leading_rows: int


def gct_layout(cells: Cells) -> Gct | None:
    """Read the first two lines of a GCT 1.2 or 1.3 file, or return None for any other file."""
    above = [[cell for cell in row if cell] for row in cells.above if any(row)]
    if len(above) != 2 or above[0][0] not in ("#1.2", "#1.3"):
        return None
    if len(above[1]) != (2 if above[0][0] == "#1.2" else 4) or not all(map(str.isdecimal, above[1])):
        raise Refusal(f"The second line of {cells.source} should give the GCT table's size. Export it again.")
    n_genes, n_samples, n_annotations, n_rows, *_ = *map(int, above[1]), 1, 0
    return Gct(n_genes, n_samples, n_annotations + 1, n_rows)


def is_geo(cells: Cells) -> bool:
    """Test whether GEO's “!Sample_” lines stand above the header, as in a series matrix."""
    return any(row and row[0].startswith("!Sample_") for row in cells.above)


def geo_annotations(cells: Cells, columns: np.ndarray) -> pd.DataFrame:
    """Return GEO's sample descriptions, with a row for each index in ``columns``.

    Characteristics are written “key: value”, and samples may list them in any order. Each key becomes a column.
    """
    annotations: dict[str, list[str]] = {}
    for row in cells.above:
        if not (row and (field := _GEO_FIELDS.fullmatch(row[0]))):
            continue
        channel = "" if field[2] in (None, "1") else f" (channel {field[2]})"
        for index, column in enumerate(columns):
            text = row[column] if column < len(row) else ""
            key, colon, value = text.partition(":")
            if not (colon and field[1] == "characteristics"):
                key, value = field[1].replace("_", " "), text
            if value.strip():
                entries = annotations.setdefault(key.strip() + channel, [""] * len(columns))
                entries[index] = "; ".join(filter(None, (entries[index], value.strip())))
    return pd.DataFrame(annotations, range(len(columns)), dtype="str")
