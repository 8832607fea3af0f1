"""Sample sheets and gene annotations: tables of text."""

import re

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Notice, Refusal
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.source import Source
from ggmdesk.tables.tidying import unique

CLASS = "class"


def text_frame(cells: Cells) -> pd.DataFrame:
    """Return the cells as text, without empty columns and nearly empty rows."""
    rows = np.arange(len(cells.numbers))
    frame = pd.DataFrame({k: cells.column_text(k, rows) for k in range(len(cells.header))}, dtype="str")
    frame = frame.set_axis(unique(cells.header, "column"), axis=1)
    is_filled = frame != ""
    frame = frame.loc[is_filled.sum(axis=1) >= min(2, len(cells.header)), is_filled.any()]
    if frame.empty:
        raise Refusal(f"{cells.source} has no rows under its header. It needs a row for each sample or gene.")
    return frame.reset_index(drop=True)


def read_cls(source: Source, cancel: CancelToken) -> tuple[dict[str, list[str]], list[Notice]]:
    """Return each sample's labels from a CLS file, under the name of each profile, and any notice about them."""
    lines = [line.strip() for line in source.text(cancel).split("\n") if line.strip()]
    if len(lines) > 2 and lines[0].lower() == "#numeric":
        profiles = [part.partition("\n") for part in "\n".join(lines[1:]).split("#")[1:]]
        return {name.strip() or CLASS: numbers.split() for name, _, numbers in profiles}, []
    if len(lines) < 3 or not re.match(r"\d+\s+\d+", lines[0]) or not lines[1].startswith("#"):
        raise Refusal(f"{source.name} is not a CLS file. It needs a line of counts, # and the classes, and the labels.")
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return {CLASS: labels}, []
    if len(codes) > len(names):
        raise Refusal(f"{source.name} has {len(codes)} different labels but names {len(names)} classes. Name them all.")
    # Numbers from 0 are indices into the list of names. Other labels take the names in the order of their first use.
    is_indexed = set(codes) <= set(map(str, range(len(names))))
    found = {CLASS: [names[int(label) if is_indexed else codes.index(label)] for label in labels]}
    if not is_indexed or codes == sorted(codes, key=int):
        return found, []
    text = (
        f"The labels of {source.name} count from 0 among its class names, as in GenePattern, so the first sample is "
        f"{found[CLASS][0]}. GSEA would call it {names[0]}. If that is meant, write the names in place of the numbers."
    )
    return found, [Notice("cls_order", text)]
