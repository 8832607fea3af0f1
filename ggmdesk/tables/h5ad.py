"""AnnData's .h5ad, read by its on-disk specification."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import Cells, number_text
from ggmdesk.tables.container import Container
from ggmdesk.tables.source import check_cells
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.tidying import Side, finished


class AnnData(Container):
    """Reads the matrix X or a layer, with ``obs`` and ``var`` as annotations. It needs the optional h5py."""

    part = "layer"

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            import h5py
        except ImportError:
            raise Refusal('Reading .h5ad needs h5py. Install it with pip install ".[h5ad]".') from None
        with self.unless_damaged("AnnData"), self.source.open_raw() as raw, h5py.File(raw) as file:
            yield file

    def names(self) -> list[str]:
        """List X, if the file has it, and then the layers."""
        with self._opened() as file:
            layers = list(file.get("layers", ()))
            return ["X", *layers] if "X" in file else layers

    def weight(self, name: str) -> float:
        """Favour X outright, since every layer has the same size."""
        return name == "X"

    def text_cells(self, name: str) -> Cells:
        """Return ``obs``, the sample annotations, whichever layer is named."""
        with self._opened() as file:
            samples = _side(file["obs"])
        return Cells.of_frame(self.source.name, samples.notes.set_axis(samples.names).reset_index(names=""))

    def table(self, name: str, reading: Reading) -> Table:
        """Read a layer as a dense matrix. Its rows are the samples unless ``reading`` says otherwise."""
        with self._opened() as file:
            stored = file["X" if name == "X" else f"layers/{name}"]
            layout = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}.get(
                stored.attrs.get("encoding-type")
            )
            shape = tuple(map(int, stored.attrs["shape"] if layout else stored.shape))
            check_cells(self.source.name, *shape)
            if layout:
                matrix = layout(tuple(stored[part][()] for part in ("data", "indices", "indptr")), shape, dtype=float)
                matrix.check_format()
            values = matrix.toarray() if layout else stored[()].astype(float)
            samples, genes = _side(file["obs"]), _side(file["var"])
            if np.isinf(values).any():
                raise Refusal(f"{self.source.name} has infinite values. Replace them with NaN.")
            if reading.genes_in == "rows":
                return finished(values.T, genes, samples, "rows", [])
            return finished(values, samples, genes, "columns", [])


def _side(group: Any) -> Side:
    names = _column(group[group.attrs["_index"]])
    notes = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return Side.of(names, pd.DataFrame(notes, range(len(names)), dtype="str"))


def _column(stored: Any) -> list[str]:
    encoding = stored.attrs.get("encoding-type", "")
    if encoding == "categorical":
        categories = [*_column(stored["categories"]), ""]  # a missing value's code is −1
        return [categories[code] for code in stored["codes"][()]]
    if encoding.startswith("nullable"):
        return [
            "" if absent else text for text, absent in zip(_column(stored["values"]), stored["mask"][()], strict=True)
        ]
    if stored.dtype.kind in "OS":
        return stored.asstr()[()].tolist()
    return list(map(number_text if stored.dtype.kind == "f" else str, stored[()].tolist()))
