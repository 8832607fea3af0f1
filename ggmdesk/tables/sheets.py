"""Sample sheets and gene annotations: tables of text."""

import re

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.preamble import geo_annotations, is_geo
from ggmdesk.tables.source import Source
from ggmdesk.tables.tidying import unique

CLASS = "class"


def text_frame(cells: Cells) -> pd.DataFrame:
    """Return the cells as text, without empty columns and nearly empty rows.

    A GEO series gives its samples' descriptions instead.
    """
    if is_geo(cells):
        columns = np.arange(1, len(cells.header))
        return geo_annotations(cells, columns).assign(accession=pd.array(cells.header[1:], dtype="str"))
    rows = np.arange(len(cells.numbers))
    frame = pd.DataFrame({k: cells.column_text(k, rows) for k in range(len(cells.header))}, dtype="str")
    frame = frame.set_axis(unique(cells.header, "column"), axis=1)
    is_filled = frame != ""
    frame = frame.loc[is_filled.sum(axis=1) >= min(2, len(cells.header)), is_filled.any()]
    if frame.empty:
        raise Refusal(f"{cells.source} has no rows under its header. It needs a row for each sample or gene.")
    return frame.reset_index(drop=True)


def read_cls(source: Source, cancel: CancelToken) -> list[str]:
    """Return each sample's label from a GenePattern CLS file: a line of counts, one of classes and one of labels."""
    with source.open_text(source.survey(cancel).encoding) as text:
        lines = [line.strip() for line in text if line.strip()]
    if len(lines) > 2 and lines[0].lower() == "#numeric":
        return lines[2].split()
    if len(lines) < 3 or not re.match(r"\d+\s+\d+", lines[0]) or not lines[1].startswith("#"):
        raise Refusal(f"{source.name} is not a CLS file. It needs a line of counts, # and the classes, and the labels.")
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return labels
    if len(codes) > len(names):
        raise Refusal(f"{source.name} has {len(codes)} different labels but names {len(names)} classes. Name them all.")
    # Numbers from 0 are indices into the list of names. Other labels take the names in the order of their first use.
    is_indexed = set(codes) <= set(map(str, range(len(names))))
    return [names[int(label) if is_indexed else codes.index(label)] for label in labels]
