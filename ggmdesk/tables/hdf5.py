"""AnnData's .h5ad and Cell Ranger's .h5, read by their on-disk specifications."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.problems import Notice, Remedy
from ggmdesk.tables.cells import number_text
from ggmdesk.tables.container import Container
from ggmdesk.tables.matrices import matrix_table, sheet_of
from ggmdesk.tables.source import check_cells, check_sparse
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.tenx import cells_table
from ggmdesk.tables.tidying import Side

_RAW = "raw"


class Hdf5(Container):
    """Reads AnnData's X, a layer or its raw matrix, or one genome's matrix from Cell Ranger."""

    part = "layer"
    way_out = "Write it again with anndata or Cell Ranger."

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self.unless_damaged("HDF5"), self.source.open_raw() as raw, h5py.File(raw) as file:
            yield file

    def names(self) -> list[str]:
        """List X, the layers and raw, or else the groups that hold barcodes."""
        with self._opened() as file:
            if "obs" not in file:
                return [name for name, group in file.items() if isinstance(group, h5py.Group) and "barcodes" in group]
            has_raw = "raw/X" in file or "raw.X" in file
            return [*(["X"] if "X" in file else []), *file.get("layers", ()), *([_RAW] if has_raw else [])]

    def weight(self, name: str) -> float:
        """Favour X outright, since every layer has the same size."""
        return name == "X"

    def annotations(self, name: str) -> pd.DataFrame:
        """Return ``obs``, the sample annotations, whichever layer is named."""
        with self._opened() as file:
            return sheet_of(_side(file, "obs"))

    def table(self, name: str, reading: Reading) -> Table:
        """Read a matrix. Its rows are the samples unless ``reading`` says otherwise."""
        with self._opened() as file:
            if "obs" not in file:
                return self._from_cell_ranger(file[name], reading)
            is_raw = name == _RAW and f"layers/{name}" not in file
            start = ("raw/" if "raw/X" in file else "raw.") if is_raw else ""
            values = self._matrix(file[f"{start}X" if is_raw or name == "X" else f"layers/{name}"])
            sides = _side(file, "obs"), _side(file, f"{start}var")
        table = matrix_table(self.source.name, values, *sides, "columns", reading)
        if name != "X" or not (others := [other for other in self.names() if other in (_RAW, "counts")]):
            return table
        text = f"X may be scaled, or hold only some of the genes. The file also has {others[0]}."
        notice = Notice("raw_layer", text, remedy=Remedy(f"Use {others[0]}", {"sheet": others[0]}))
        return replace(table, notices=(*table.notices, notice))

    def _matrix(self, stored: Any) -> Any:
        if isinstance(stored, h5py.Dataset):
            check_cells(self.source.name, *stored.shape)
            return stored[()].astype(float)
        attributes = stored.attrs
        is_by_row = "csr" in str(attributes.get("encoding-type", attributes.get("h5sparse_format")))
        return self._sparse(stored, attributes.get("shape", attributes.get("h5sparse_shape")), is_by_row)

    def _sparse(self, stored: Any, shape: Any, is_by_row: bool) -> Any:
        shape = tuple(map(int, shape))
        check_sparse(self.source.name, shape, max(len(stored[part]) for part in ("data", "indices", "indptr")))
        indices, starts = (stored[part].astype(np.int32)[()] for part in ("indices", "indptr"))
        matrix = (sparse.csr_array if is_by_row else sparse.csc_array)((stored["data"][()], indices, starts), shape)
        matrix.check_format()
        return matrix

    def _from_cell_ranger(self, group: Any, reading: Reading) -> Table:
        paths = (
            ("features/id", "features/name", "features/feature_type")
            if "features" in group
            else ("genes", "gene_names")
        )
        features = [_column(group[path]) for path in paths]
        matrix = self._sparse(group, group["shape"][()], is_by_row=False)
        return cells_table(self.source.name, matrix, features, Side.of(_column(group["barcodes"])), reading)


def _side(file: Any, path: str) -> Side:
    stored = file[path]
    if isinstance(stored, h5py.Dataset):  # before anndata 0.7, one array of records, with categories under uns
        records = stored[()]
        index, *others = records.dtype.names
        names = _texts(records[index])
        notes = {name: _decoded(records[name], file.get(f"uns/{name}_categories")) for name in others}
    else:
        names = _column(stored[stored.attrs["_index"]])
        notes = {name: _column(stored[name]) for name in stored.attrs["column-order"]}
    return Side.of(names, pd.DataFrame(notes, range(len(names)), dtype="str"))


def _column(stored: Any) -> list[str]:
    encoding = stored.attrs.get("encoding-type", "")
    if encoding == "categorical":
        return _decoded(stored["codes"][()], stored["categories"])
    if encoding.startswith("nullable"):
        return [
            "" if absent else text for text, absent in zip(_column(stored["values"]), stored["mask"][()], strict=True)
        ]
    # In anndata 0.7, codes refer to their categories.
    return _decoded(stored[()], stored.file[stored.attrs["categories"]] if "categories" in stored.attrs else None)


def _decoded(values: np.ndarray, categories: Any) -> list[str]:
    if categories is None or values.dtype.kind not in "iu":
        return _texts(values)
    return np.array([*_column(categories), ""], object)[values].tolist()  # a missing value's code is −1


def _texts(values: np.ndarray) -> list[str]:
    if values.dtype.kind in "OS":
        return [cell.decode() if isinstance(cell, bytes) else str(cell) for cell in values.tolist()]
    return list(map(number_text if values.dtype.kind == "f" else str, values.tolist()))
