"""R's .rds and .RData: matrices and data frames, also inside lists and the objects of Bioconductor and Seurat."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import sparray

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.container import Container
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.layouts import Layout
from ggmdesk.tables.matrices import matrix_table, sheet_of
from ggmdesk.tables.r_classes import Assay, assays_of
from ggmdesk.tables.r_values import RMatrix, RValue, parse
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.texts import as_text, table_of_frame
from ggmdesk.tables.tidying import Side, unique

_MAX_DEPTH, _MAX_OBJECTS = 6, 5000
_GENES_IN_ROWS = ("counts", "exprs", "E", "abundance")  # as edgeR, limma and tximport name their matrices
_IN_A_LIST = Layout("a list from Bioconductor")
type Item = Assay | pd.DataFrame | pd.Series


class RData(Container):
    """Reads an R file whole, and offers each matrix or data frame in it under a name such as ``cancer$expr``."""

    part = "object"
    way_out = (
        'In R, run write.csv(as.matrix(x), "values.csv"), with your matrix or assay(your_object) for x, and open that.'
    )

    def __init__(self, source: Source, cancel: CancelToken) -> None:
        super().__init__(source, cancel)
        self._objects: dict[str, Item] = {}
        self._lesser: set[str] = set()  # the other assays of an object
        content = source.content(cancel)
        self._is_workspace = content.startswith(b"RD")
        with self.unless_damaged("R data"), warnings.catch_warnings(action="ignore"):
            self._walk(parse(content), (), set())

    def _walk(self, item: RValue, path: tuple[str, ...], seen: set[int]) -> None:
        name = "$".join(path) or "data"
        if id(item.raw) in seen or len(path) > _MAX_DEPTH or len(self._objects) > _MAX_OBJECTS:
            return
        seen.add(id(item.raw))
        if (assays := assays_of(item, self.source.name)) is not None:
            if not assays and not path:
                raise Refusal(
                    f"The values of {self.source.name} are kept elsewhere, or in an unknown form. {self.way_out}"
                )
            named = {"$".join((*path, assay.name)): assay for assay in assays}
            self._objects |= named
            self._lesser.update(list(named)[1:])
        elif matrix := item.matrix(self.source.name):
            self._objects[name] = (
                Assay(name, matrix, None, None) if isinstance(matrix.values, sparray) else _frame(matrix)
            )
        elif (frame := item.frame()) is not None:
            self._objects[name] = frame
        elif texts := item.texts():
            if len(texts) > 1 and not item.slot("dim").texts():
                self._objects[name] = pd.Series(texts, item.slot("names").texts() or None, dtype="str")
        elif not item.is_a("lm", "prcomp", "gg", "ggplot", "MArrayLM", "DGEGLM", "DGELRT", "TopTags", "hclust"):
            for key, member in item.members() or item.slots().items():
                if not key.startswith(".") and key not in ("class", "varMetadata", "srcref"):
                    self._walk(member, (*path, key), seen)

    def names(self) -> list[str]:
        """List the matrices and data frames that are not empty. Vectors serve only as annotations."""
        return [
            name for name, item in self._objects.items() if isinstance(item, Assay) or (item.ndim == 2 and item.size)
        ]

    def find(self, wanted: str | None) -> str:
        if not self.names():
            raise Refusal(f"{self.source.name} holds no table that ggmdesk can read. {self.way_out}")
        return super().find(wanted)

    def weight(self, name: str) -> float:
        """Count an object's numbers. Of an object's assays only the first counts, and of a list's its counts."""
        item, start = self._objects[name], name.rpartition("$")[0]
        siblings = [f"{start}${key}".lstrip("$") for key in _GENES_IN_ROWS] if start or not self._is_workspace else []
        if name in self._lesser or next((other for other in siblings if other in self._objects), name) != name:
            return 0
        if isinstance(item, Assay):
            return float(np.prod(item.matrix.values.shape))
        return item.select_dtypes("number").size if item.ndim == 2 else 0

    def corner(self, name: str) -> Iterator[list[str]]:
        item = self._objects[name]
        if isinstance(item, Assay):
            rows, columns = _sides(item)
            values = item.matrix.values[:8, :8]
            values = values.toarray() if isinstance(values, sparray) else values
            item = pd.DataFrame(values, rows.names[:8], columns.names[:8])
        frame = as_text(_with_names(item.iloc[:8, :8]))
        yield from (frame.columns.tolist(), *frame.to_numpy().tolist())

    def annotations(self, name: str) -> pd.DataFrame:
        """A data frame, or what an object says about its samples."""
        item = self._objects[name]
        if isinstance(item, Assay):
            return sheet_of(_sides(item)[1])
        frame = as_text(_with_names(item))
        return frame.set_axis(unique(frame.columns, "column"), axis=1)

    def table(self, name: str, reading: Reading) -> Table:
        """Read an object as the values, and join the smaller objects beside it that match its samples or genes."""
        item = self._objects[name]
        if isinstance(item, Assay):
            table = matrix_table(self.source.name, item.matrix.values, *_sides(item), "rows", reading)
        else:
            is_in_list = name.rpartition("$")[2] in _GENES_IN_ROWS and ("$" in name or not self._is_workspace)
            table = table_of_frame(self.source.name, _with_names(item), reading, _IN_A_LIST if is_in_list else None)
        sides, decisions = [table.samples.copy(), table.genes.copy()], list(table.decisions)
        for other, notes in self._objects.items():
            is_sibling = not self._is_workspace or "$" not in other or name.split("$")[0] == other.split("$")[0]
            if other == name or isinstance(notes, Assay) or not is_sibling or _is_as_large(notes, table):
                continue
            notes = notes if isinstance(notes, pd.DataFrame) else notes.to_frame(other.rpartition("$")[2])
            for side, kind in zip(sides, ("samples", "genes"), strict=True):
                if found := _aligned(notes, side.index, by_position=len(sides[0]) != len(sides[1])):
                    side[found[0].columns] = found[0]
                    decisions.append(decision("join", f"{other} describes the {kind}, matched by {found[1]}."))
                    break
        return replace(table, samples=sides[0], genes=sides[1], decisions=tuple(decisions))


def _is_as_large(notes: pd.DataFrame | pd.Series, table: Table) -> bool:
    return notes.ndim == 2 and 2 * notes.select_dtypes("number").size >= table.values.size


def _frame(matrix: RMatrix) -> pd.DataFrame:
    columns = matrix.columns or [f"V{k + 1}" for k in range(matrix.values.shape[1])]
    return pd.DataFrame(matrix.values, pd.Index(matrix.rows, dtype="str") if matrix.rows else None, columns)


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """With its row names, if it has any, as the first column."""
    if isinstance(frame.index, pd.RangeIndex):
        return frame
    return pd.concat([pd.Series(frame.index, name=""), frame.reset_index(drop=True)], axis=1)


def _sides(assay: Assay) -> tuple[Side, Side]:
    def side(names: list[str], size: int, notes: pd.DataFrame | None) -> Side:
        known = as_text(notes.loc[:, ~notes.columns.duplicated()]) if notes is not None and len(notes) == size else None
        return Side.of(names or [""] * size, known)

    (n_genes, n_samples), matrix = assay.matrix.values.shape, assay.matrix
    return side(matrix.rows, n_genes, assay.genes), side(matrix.columns, n_samples, assay.samples)


def _aligned(notes: pd.DataFrame, names: pd.Index, by_position: bool) -> tuple[pd.DataFrame, str] | None:
    """The notes with a row for each name, and what they were matched by. Any id goes before the order of the rows."""
    notes = as_text(notes.loc[:, ~notes.columns.duplicated()])
    has_names = not isinstance(notes.index, pd.RangeIndex)
    keys = {"its row names": notes.index.to_series()} if has_names else {}
    keys |= {f"its column {key}": column for key, column in notes.iloc[:, :40].items()}
    shares = {how: names.isin(key).mean() for how, key in keys.items() if key.is_unique}
    # Rows keep their old numbers when a frame is sorted, so a column goes before row names that are only numbers.
    is_numbered = has_names and notes.index.str.fullmatch(r"\d+").all()
    how = max(shares, key=lambda how: (shares[how], (how != "its row names") == is_numbered), default="")
    if shares.get(how, 0) >= 0.5:
        rest = notes.drop(columns=[keys[how].name] if how != "its row names" else [])
        return rest.set_axis(keys[how]).reindex(names, fill_value=""), how
    if by_position and not has_names and len(notes) == len(names) and not any(shares.values()):
        return notes.set_axis(names), "position"
    return None
