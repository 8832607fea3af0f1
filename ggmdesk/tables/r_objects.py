"""R's .rds and .RData: matrices and data frames, also inside lists and Bioconductor objects."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import rdata
from xarray import DataArray

from ggmdesk.jobs import CancelToken
from ggmdesk.tables.arranging import arrange
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.container import Container
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import GenesIn, Reading, Table

_MAX_DEPTH = 6
_BIOCONDUCTOR = ("assayData", "assays", "counts", "exprs")  # these hold genes in rows


class RData(Container):
    """Reads an R file whole, and offers each matrix or data frame in it under a name such as ``cancer$expr``."""

    part = "object"

    def __init__(self, source: Source, cancel: CancelToken) -> None:
        super().__init__(source, cancel)
        for _ in source.chunks(cancel):  # refuses a file that is too large, before any of it is held
            pass
        with self.unless_damaged("R data"), source.open() as file, warnings.catch_warnings(action="ignore"):
            self._is_workspace = source.start().startswith(b"RD")
            parsed = rdata.parser.parse_data(file.read(), extension=".rda" if self._is_workspace else ".rds")
            self._objects = dict(_walk(rdata.conversion.convert(parsed, default_encoding="utf_8"), ()))

    def names(self) -> list[str]:
        """List the matrices and data frames that are not empty. Vectors serve only as annotations."""
        return [name for name, item in self._objects.items() if isinstance(item, pd.DataFrame) and item.size]

    def weight(self, name: str) -> float:
        """Count the cells in an object's numeric columns."""
        return self._objects[name].select_dtypes("number").size

    def text_cells(self, name: str) -> Cells:
        """Return an object's cells, with its row names as the first column unless they are integers."""
        frame = self._objects[name]
        named = frame if frame.index.dtype.kind == "i" else frame.reset_index(names="", allow_duplicates=True)
        return Cells.of_frame(self.source.name, named)

    def table(self, name: str, reading: Reading) -> Table:
        """Read an object as the values, and join the smaller objects beside it that match its samples or genes."""
        default_genes_in: GenesIn | None = "rows" if set(name.split("$")) & set(_BIOCONDUCTOR) else None
        table = arrange(self.text_cells(name), reading, default_genes_in)
        # Within one list or object, whatever has a row for each sample describes the samples.
        samples, genes = table.samples.copy(), table.genes.copy()
        for other, item in self._objects.items():
            is_sibling = not self._is_workspace or "$" not in name + other or name.split("$")[0] == other.split("$")[0]
            is_comparable_in_size = isinstance(item, pd.DataFrame) and 2 * self.weight(other) >= self.weight(name)
            if is_comparable_in_size or not is_sibling:
                continue
            notes = item if isinstance(item, pd.DataFrame) else item.to_frame(other.split("$")[-1])
            for annotations in (samples, genes):
                if (aligned := _aligned(notes, annotations.index, len(samples) != len(genes))) is not None:
                    annotations[aligned.columns] = aligned.astype("str").fillna("")
        return replace(table, samples=samples, genes=genes)


def _aligned(notes: pd.DataFrame, names: pd.Index, allow_positional: bool) -> pd.DataFrame | None:
    notes = notes.loc[:, ~notes.columns.duplicated()]
    if notes.index.dtype.kind == "i":
        return notes.set_axis(names) if allow_positional and len(notes) == len(names) else None
    return notes.loc[names] if notes.index.is_unique and names.isin(notes.index).all() else None


def _walk(item: Any, path: tuple[str, ...]) -> Iterator[tuple[str, pd.DataFrame | pd.Series]]:
    name = "$".join(path) or "data"
    if (
        isinstance(item, SimpleNamespace)
        and hasattr(item, "listData")
        and isinstance(getattr(item, "nrows", None), np.ndarray)
    ):
        columns = {str(key): column for key, column in dict(item.listData or {}).items() if np.ndim(column) == 1}
        item = pd.DataFrame({key: pd.Series(column) for key, column in columns.items()})  # Bioconductor's DataFrame
    if isinstance(item, DataArray) and item.ndim in (1, 2):
        item = item.to_pandas()
    elif isinstance(item, np.ndarray | pd.Categorical) and item.ndim in (1, 2):
        item = pd.Series(item) if item.ndim == 1 else pd.DataFrame(item)
    if isinstance(item, pd.DataFrame):
        numbered = [f"V{k + 1}" for k in range(item.shape[1])]
        yield name, item.set_axis(numbered if item.columns.dtype.kind == "i" else item.columns.map(str), axis=1)
    elif isinstance(item, pd.Series):
        yield name, item
    elif len(path) < _MAX_DEPTH:
        members = vars(item) if isinstance(item, SimpleNamespace) else item
        members = dict(enumerate(members, 1)) if isinstance(members, list) else members
        for key, member in members.items() if isinstance(members, Mapping) else ():
            if not str(key).startswith(".") and key not in ("class", "varMetadata"):
                yield from _walk(member, (*path, str(key)))
