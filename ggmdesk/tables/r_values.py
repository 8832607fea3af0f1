"""R's serialised objects, looked into only as far as is asked, so that a function beside a table is no bar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR
from scipy import sparse

from ggmdesk.tables.cells import number_text
from ggmdesk.tables.source import check_sparse

_NUMBERS = (RObjectType.INT, RObjectType.REAL)
# From R's serialize.c: a raw vector, the base namespace and the mark of an unbound value; and NULL.
_RAW, _BASE_NAMESPACE, _UNBOUND, _NULL = 24, 250, 252, 254
_IS_LATIN_1 = 4


class _Parser(ParserXDR):
    """Passes over the three kinds of value that the library stops at."""

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        if info_int is None:
            flags = self.parse_int()
            if flags & 0xFF in (_RAW, _BASE_NAMESPACE, _UNBOUND):
                if flags & 0xFF == _RAW:
                    self.parse_string(self.parse_int())
                    if parse_r_object_info(flags).attributes:
                        self.parse_R_object(reference_list, bytecode_rep_list)
                return RObject(parse_r_object_info(_NULL), None, None)
            self.file.seek(-4, 1)
        return super().parse_R_object(reference_list, bytecode_rep_list, info_int)


def parse(content: bytes) -> RValue:
    """The object of an .rds file, or the list of those in a workspace."""
    if start := re.match(rb"(RDX\d\n)?X\n", content):
        body = memoryview(content)[start.end() :]
        return RValue.of(
            _Parser(body, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP).parse_all().object
        )
    return RValue.of(parse_data(content, extension=".rda" if content.startswith(b"RD") else ".rds").object)


@dataclass(frozen=True, eq=False)
class RValue:
    """One R object. What it lacks is NULL, so that a chain of look-ups needs no tests."""

    raw: RObject | None = None

    @classmethod
    def of(cls, raw: RObject | None) -> RValue:
        """Follow any reference."""
        return cls(raw if raw is None or raw.referenced_object is None else raw.referenced_object)

    @property
    def _type(self) -> RObjectType:
        return RObjectType.NILVALUE if self.raw is None else self.raw.info.type

    @property
    def _value(self) -> Any:
        return None if self.raw is None else self.raw.value

    def slots(self) -> dict[str, RValue]:
        """Its attributes, which for an S4 object are its slots."""
        return dict(RValue.of(None if self.raw is None else self.raw.attributes)._pairs())

    def slot(self, *path: str) -> RValue:
        """A slot, or a slot of that."""
        return self.slots().get(path[0], RValue()).slot(*path[1:]) if path else self

    def _pairs(self) -> Iterator[tuple[str, RValue]]:
        node = self.raw
        while node is not None and node.info.type == RObjectType.LIST:
            tag = RValue.of(node.tag)
            yield _text(tag._value) if tag._type == RObjectType.SYM else "", RValue.of(node.value[0])
            node = node.value[1]

    def members(self) -> list[tuple[str, RValue]]:
        """The named parts of a list, a workspace or an environment. Nameless ones are numbered from 1."""
        if self._type == RObjectType.ENV:
            chains = [self._value.frame, *(self._value.hash_table.value or ())]
            return sorted((pair for chain in chains for pair in RValue.of(chain)._pairs()), key=lambda pair: pair[0])
        if self._type != RObjectType.VEC:
            return list(self._pairs())
        names = self.slot("names").texts() or [""] * len(self._value)
        return [
            (name or str(k), RValue.of(raw)) for k, (name, raw) in enumerate(zip(names, self._value, strict=True), 1)
        ]

    def is_a(self, *classes: str) -> bool:
        """Whether it has one of these classes itself."""
        return bool(set(classes) & set(self.slot("class").texts()))

    def numbers(self) -> np.ndarray | None:
        """A numeric vector's values, with NaN for NA. None for anything else, a factor included."""
        if self._type not in _NUMBERS or self.is_a("factor", "Date", "POSIXct"):
            return None
        numbers = np.ma.filled(self._value.astype(float, copy=False), np.nan)
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a NaN that makes NumPy warn
        return numbers

    def texts(self) -> list[str]:
        """A vector's values as R prints them, with "" for NA. Anything else has none."""
        if self._type == RObjectType.STR:
            return [_text(RValue.of(each).raw) for each in self._value]
        if self._type not in (*_NUMBERS, RObjectType.LGL):
            return []
        if self._type == RObjectType.LGL or "levels" in self.slots():
            levels, first = (
                (["False", "True"], 0) if self._type == RObjectType.LGL else (self.slot("levels").texts(), 1)
            )
            return np.array([*levels, ""], object)[np.ma.filled(self._value.astype(int) - first, -1)].tolist()
        return list(map(number_text, np.ma.filled(self._value.astype(float), np.nan).tolist()))

    def matrix(self, name: str) -> RMatrix | None:
        """A dense or sparse matrix of numbers, or None. ``name`` is the file's, for a refusal."""
        slots = self.slots()
        shape = tuple(int(size) for size in slots.get("Dim", slots.get("dim", RValue())).texts())
        values: Any = (slots["x"] if "Dim" in slots and "x" in slots else self).numbers()
        if len(shape) != 2 or values is None or not min(shape) or self.is_a("dsCMatrix", "dsyMatrix", "Graph"):
            return None
        if {"i", "j", "p"} & slots.keys():
            check_sparse(name, shape, len(values))
            i, j, p = (np.asarray(slots[part]._value) if part in slots else None for part in "ijp")
            if p is None:
                values = sparse.coo_array((values, (i, j)), shape).tocsc()
            else:
                values = (
                    sparse.csc_array((values, i, p), shape) if j is None else sparse.csr_array((values, j, p), shape)
                )
            values.check_format()
        else:
            values = values.reshape(shape, order="F")
        return RMatrix(values, *self.dimension_names())

    def dimension_names(self) -> tuple[list[str], list[str]]:
        """The names of a matrix's rows and of its columns, each of which may be empty."""
        names = [part.texts() for key in ("Dimnames", "dimnames") for _, part in self.slot(key).members()]
        return (names[0], names[1]) if len(names) == 2 else ([], [])

    def frame(self) -> pd.DataFrame | None:
        """A data frame of R's or Bioconductor's, or None. Its index is text if its rows have names of their own."""
        if "listData" in self.slots() and "nrows" in self.slots():
            parts, names = self.slot("listData").members(), self.slot("rownames").texts()
            n_rows = int(self.slot("nrows").texts()[0])
        elif self._type == RObjectType.VEC and "row.names" in self.slots():
            parts, names = self.members(), self.slot("row.names").texts()
            # Rows that are only numbered are stored as NA and their count.
            n_rows = abs(int(names[1])) if len(names) == 2 and not names[0] else len(names)
            names = (
                [] if len(names) != n_rows or not all(names) or names == [str(k + 1) for k in range(n_rows)] else names
            )
        else:
            return None
        columns = [(key, part.texts() if (numbers := part.numbers()) is None else numbers) for key, part in parts]
        columns = [(key, column) for key, column in columns if len(column) == n_rows]
        index = pd.Index(names, dtype="str") if names else pd.RangeIndex(n_rows)
        frame = pd.DataFrame({k: column for k, (_, column) in enumerate(columns)}, index)
        return frame.set_axis(pd.Index([key for key, _ in columns], dtype="str"), axis=1)


@dataclass(frozen=True, eq=False)
class RMatrix:
    """A matrix with the names of its rows and columns, which are empty if it has none."""

    values: Any
    rows: list[str]
    columns: list[str]

    def named(self, rows: list[str], columns: list[str]) -> RMatrix:
        """With the names that the object around it gives, as far as it does."""
        return replace(self, rows=rows or self.rows, columns=columns or self.columns)


def _text(char: RObject | None) -> str:
    if char is None or char.value is None:
        return ""
    return char.value.decode("latin-1" if char.info.gp & _IS_LATIN_1 else "utf-8", "replace")
