"""The objects of an analysis as JSON and one block of numbers, and back. Nothing in a file is ever run.

The names in ``_RECORDS`` and ``_SETTINGS``, and their classes' fields, are the project format. A field with a default
may be added freely. Any other change needs a new format version and a migration.
"""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.analysis.knowledge import Knowledge, Lists
from ggmdesk.analysis.loading import Loaded
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import NetworkKey, Results
from ggmdesk.analysis.view import Focus, Viewport
from ggmdesk.estimators import method_from
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import Criterion, Method, TuningResult
from ggmdesk.estimators.methods.forest import Tree
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.estimators.solvers.bayes.chains import Posterior
from ggmdesk.estimators.standardised import Refit
from ggmdesk.evidence.differences import Differences
from ggmdesk.evidence.stability import Stability
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import PairValues
from ggmdesk.prepare import Dataset, Prepared
from ggmdesk.prepare.overview import Overview
from ggmdesk.problems import Notice
from ggmdesk.simulation.design import Design, Trial
from ggmdesk.simulation.outcomes import Outcome, StudyResults
from ggmdesk.tables import Table
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.table import Preview

_RECORDS = {
    kind.__name__: kind
    for kind in (
        Cells, TuningResult,
        Criterion, Dataset, Differences, Estimate, Fit, Focus,
        NetworkKey, Knowledge, Lists, Loaded, Network,
        Notice, Outcome, Overview, PairTests, PairValues, Posterior, Prepared, Preview, Refit, Results, Stability,
        StudyResults, Table, Tree, Trial, Viewport,
    )
}  # fmt: skip
_SETTINGS: dict[str, Any] = {"Recipe": Recipe, "Design": Design, "Method": Method}
_ALIGNMENT = 16


class Packer:
    """``objects`` refer to earlier ones by ``{"ref": place}``, so what is shared is stored once."""

    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.blocks: list[np.ndarray] = []
        self._n_bytes = 0
        self._seen: dict[int, tuple[int, Any]] = {}  # the object is held so that its id stays its own

    def pack(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not np.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [item if type(item) is str else self.pack(item) for item in value]
        if id(value) not in self._seen:
            self.objects.append(self._described(value))
            self._seen[id(value)] = len(self.objects) - 1, value
        return {"ref": self._seen[id(value)][0]}

    def _described(self, value: Any) -> dict[str, Any]:
        for name, kind in _SETTINGS.items():
            if isinstance(value, kind):
                return {"is": name, **(value.resolved() if kind is Recipe else value).model_dump(mode="json")}
        if _RECORDS.get(name := type(value).__name__) is type(value):
            own = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
            return {"is": name, **{field: self.pack(getattr(value, field)) for field in own}}
        match value:
            case tuple():
                return {"is": "tuple", "items": self.pack(list(value))}
            case dict():
                return {"is": "dict", "keys": self.pack(list(value)), "values": self.pack(list(value.values()))}
            case pd.Index():
                return {"is": "names", "items": value.tolist(), "name": value.name}
            case pd.DataFrame():
                return {"is": "frame", **self._frame(value)}
            case np.ndarray() if value.dtype.kind in "biuf":
                return {"is": "array", **self._array(value)}
        raise TypeError(f"A project cannot hold a {name}")

    def _frame(self, frame: pd.DataFrame) -> dict[str, Any]:
        index = len(frame) if isinstance(frame.index, pd.RangeIndex) else self.pack(frame.index)
        has_numbers = frame.shape[1] > 0 and frame.dtypes.iloc[0].kind == "f"
        cells = self.pack(frame.to_numpy()) if has_numbers else [column.tolist() for _, column in frame.items()]
        return {"index": index, "columns": self.pack(frame.columns), "cells": cells}

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        # The order is kept because sums in another order round differently.
        order: Any = "F" if array.ndim > 1 and array.strides[0] < array.strides[-1] else "C"
        flat, start = array.astype(array.dtype.newbyteorder("<"), copy=False).ravel(order), self._n_bytes
        self.blocks += [flat.view(np.uint8), np.zeros(-flat.nbytes % _ALIGNMENT, np.uint8)]
        self._n_bytes += flat.nbytes + len(self.blocks[-1])
        return {"type": flat.dtype.str, "shape": array.shape, "order": order, "start": start}


class Unpacker:
    def __init__(self, objects: list[dict[str, Any]], numbers: np.ndarray) -> None:
        self._numbers, self._objects = numbers, list[Any]()
        for described in objects:
            self._objects.append(self._built(described.pop("is"), described))

    def unpack(self, packed: Any) -> Any:
        if isinstance(packed, dict):
            return self._objects[packed["ref"]] if "ref" in packed else float(packed["float"])
        return [self.unpack(item) for item in packed] if isinstance(packed, list) else packed

    def _built(self, kind: str, parts: dict[str, Any]) -> Any:
        if kind in _SETTINGS:
            return method_from(parts) if kind == "Method" else _SETTINGS[kind](**parts)
        kind = {"Choice": "TuningResult", "Key": "NetworkKey", "View": "Viewport"}.get(kind, kind)
        parts = {"edge_index" if name == "ends" else name: self.unpack(part) for name, part in parts.items()}
        match kind:
            case "tuple":
                return tuple(parts["items"])
            case "dict":
                return dict(zip(parts["keys"], parts["values"], strict=True))
            case "names":
                return pd.Index(parts["items"], "str", name=parts["name"])
            case "frame":
                index = pd.RangeIndex(parts["index"]) if isinstance(parts["index"], int) else parts["index"]
                if isinstance(parts["cells"], np.ndarray):
                    return pd.DataFrame(parts["cells"], index, parts["columns"], copy=False)
                return pd.DataFrame(dict(enumerate(parts["cells"])), index, dtype="str").set_axis(
                    parts["columns"], axis=1
                )
            case "array" if np.dtype(parts["type"]).kind in "biuf":
                return np.ndarray(parts["shape"], parts["type"], self._numbers, parts["start"], order=parts["order"])
        return _with_valid_ends(_RECORDS[kind](**parts))


def _with_valid_ends(record: Any) -> Any:
    """Kernels trust gene numbers, so a file that was edited must not get past with wrong ones."""
    if isinstance(record, Network | Differences | Refit):
        n_genes = len(record.correlation if isinstance(record, Refit) else record.genes)
        if record.edge_index.shape[1:] != (2,) or ((record.edge_index < 0) | (record.edge_index >= n_genes)).any():
            raise ValueError("gene numbers")
    if isinstance(record, Network):
        sizes = record.strengths.shape, record.estimate.values.shape, record.correlations.shape
        if set(sizes) != {(record.n_edges,)}:
            raise ValueError("edges")
    return record
