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

_DEEPEST = 6
_BIOCONDUCTOR = ("assayData", "assays", "counts", "exprs")  # these hold genes in rows


class RData(Container):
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
        return [name for name, found in self._objects.items() if isinstance(found, pd.DataFrame) and found.size]

    def weight(self, name: str) -> float:
        return self._objects[name].select_dtypes("number").size

    def text_cells(self, name: str) -> Cells:
        frame = self._objects[name]
        named = frame if frame.index.dtype.kind == "i" else frame.reset_index(names="", allow_duplicates=True)
        return Cells.of_frame(self.source.name, named)

    def table(self, name: str, reading: Reading) -> Table:
        usual: GenesIn | None = "rows" if set(name.split("$")) & set(_BIOCONDUCTOR) else None
        table = arrange(self.text_cells(name), reading, usual)
        # Within one list or object, whatever has a row for each sample describes the samples.
        samples, genes = table.samples.copy(), table.genes.copy()
        for other, found in self._objects.items():
            is_sibling = not self._is_workspace or "$" not in name + other or name.split("$")[0] == other.split("$")[0]
            is_rival = isinstance(found, pd.DataFrame) and 2 * self.weight(other) >= self.weight(name)
            if is_rival or not is_sibling:
                continue
            notes = found if isinstance(found, pd.DataFrame) else found.to_frame(other.split("$")[-1])
            for own in (samples, genes):
                if (aligned := _aligned(notes, own.index, len(samples) != len(genes))) is not None:
                    own[aligned.columns] = aligned.astype("str").fillna("")
        return replace(table, samples=samples, genes=genes)


def _aligned(notes: pd.DataFrame, names: pd.Index, may_go_by_position: bool) -> pd.DataFrame | None:
    notes = notes.loc[:, ~notes.columns.duplicated()]
    if notes.index.dtype.kind == "i":
        return notes.set_axis(names) if may_go_by_position and len(notes) == len(names) else None
    return notes.loc[names] if notes.index.is_unique and names.isin(notes.index).all() else None


def _walk(found: Any, path: tuple[str, ...]) -> Iterator[tuple[str, pd.DataFrame | pd.Series]]:
    name = "$".join(path) or "data"
    if (
        isinstance(found, SimpleNamespace)
        and hasattr(found, "listData")
        and isinstance(getattr(found, "nrows", None), np.ndarray)
    ):
        columns = {str(key): column for key, column in dict(found.listData or {}).items() if np.ndim(column) == 1}
        found = pd.DataFrame({key: pd.Series(column) for key, column in columns.items()})  # Bioconductor's DataFrame
    if isinstance(found, DataArray) and found.ndim in (1, 2):
        found = found.to_pandas()
    elif isinstance(found, np.ndarray | pd.Categorical) and found.ndim in (1, 2):
        found = pd.Series(found) if found.ndim == 1 else pd.DataFrame(found)
    if isinstance(found, pd.DataFrame):
        numbered = [f"V{k + 1}" for k in range(found.shape[1])]
        yield name, found.set_axis(numbered if found.columns.dtype.kind == "i" else found.columns.map(str), axis=1)
    elif isinstance(found, pd.Series):
        yield name, found
    elif len(path) < _DEEPEST:
        members = vars(found) if isinstance(found, SimpleNamespace) else found
        members = dict(enumerate(members, 1)) if isinstance(members, list) else members
        for key, member in members.items() if isinstance(members, Mapping) else ():
            if not str(key).startswith(".") and key not in ("class", "varMetadata"):
                yield from _walk(member, (*path, str(key)))
