"""Excel and OpenDocument workbooks. A sheet is parsed as delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal, Remedy
from ggmdesk.tables.container import Container
from ggmdesk.tables.layouts import find_layout
from ggmdesk.tables.source import MAX_CELLS, Source, check_bytes, check_cells
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.texts import annotations_of_text, table_of_text

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')


class Workbook(Container):
    """Reads a workbook's sheets on demand, turning each into tab-separated text for the parser of text files."""

    def __init__(self, source: Source, cancel: CancelToken) -> None:
        super().__init__(source, cancel)
        with self.unless_damaged("a workbook"), source.open_raw() as file:
            if source.start().startswith(b"PK"):
                self._check_size(ZipFile(file))
            file.seek(0)
            self._book = CalamineWorkbook.from_filelike(file)
        self._sheets: dict[str, Any] = {}

    def names(self) -> list[str]:
        """List the worksheets, the hidden ones last, leaving out chart and macro sheets."""
        sheets = [sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        return sorted(sheets, key=self._is_hidden)

    def _is_hidden(self, name: str) -> bool:
        return any(
            each.name == name and each.visible != SheetVisibleEnum.Visible for each in self._book.sheets_metadata
        )

    def weight(self, name: str) -> float:
        """Estimate how many numbers a sheet holds from its first 100 rows. What the user cannot see is not chosen."""
        if self._is_hidden(name):
            return -1
        sheet = self._sheet(name)
        first = sheet.to_python(nrows=100)
        # The results of a qPCR run stand beside far larger sheets of raw signals.
        found = find_layout([[cell for cell in row if isinstance(cell, str)] for row in first])
        n_numbers = sum(type(cell) in (int, float) for row in first for cell in row) * sheet.height / max(len(first), 1)
        return n_numbers * (1000 if found and found[0].samples else 1)

    def read(self, reading: Reading) -> Table:
        if reading.sheet is None and self.names() and self._is_hidden(self.names()[0]):
            remedy = Remedy("Choose a sheet", asks_for=("sheet",))
            raise Refusal(f"All the sheets of {self.source.name} are hidden. Choose one.", remedy)
        return super().read(reading)

    def table(self, name: str, reading: Reading) -> Table:
        """Read a sheet as the values, with the same guesses as for a text file."""
        table = table_of_text(*self._as_text(name), reading.but(separator=self._separator(name)), self.cancel)
        return replace(table, decisions=tuple(each for each in table.decisions if each.kind != "separator"))

    def _separator(self, name: str) -> str | None:
        """A sheet of one column can hold whole lines of a CSV file."""
        return "tab" if self._sheet(name).width > 1 else None

    def annotations(self, name: str) -> pd.DataFrame:
        """Read a sheet of annotations, keeping every cell as text."""
        return annotations_of_text(*self._as_text(name), self.cancel)

    def corner(self, name: str) -> Iterable[Sequence[object]]:
        return (list(map(_cell_text, row[:10])) for row in self._sheet(name).to_python(nrows=20) if any(row))

    def _sheet(self, name: str) -> Any:
        if name not in self._sheets:
            with self.unless_damaged("a workbook"):
                self._sheets[name] = self._book.get_sheet_by_name(name, load_merged_cells=False)
        return self._sheets[name]

    def _as_text(self, name: str) -> tuple[str, str]:
        """A name for messages, and the sheet as tab-separated text."""
        sheet, text = self._sheet(name), io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in sheet.iter_rows() if sheet.height else ():
            self.cancel.check()
            writer.writerow([cell if type(cell) is float and cell % 1 else _cell_text(cell) for cell in row])
        label = self.source.name if len(self.names()) == 1 else f"{self.source.name} ({name})"
        return label, text.getvalue()

    def _check_size(self, archive: ZipFile) -> None:
        """The library holds every cell between the outermost ones, and aborts the process if they do not fit."""
        check_bytes(self.source.name, sum(member.file_size for member in archive.infolist()))
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                chunk = sheet.read(2**16)
                declared = _DIMENSION.search(chunk)
                if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_CELLS:
                    continue
                # Formatting alone can stretch the declared size, so only the cells with content count.
                n_rows = n_columns = 0
                while chunk:
                    self.cancel.check()
                    if found := _FILLED_CELL.findall(chunk):
                        n_rows = max(n_rows, int(found[-1][1]))
                        n_columns = max(n_columns, *map(_column_number, {letters for letters, _ in found}))
                    check_cells(self.source.name, n_rows, n_columns)
                    following = sheet.read(2**20)
                    chunk = following and chunk[-200:] + following


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and abs(cell) < 1e15:
        return str(cell if cell % 1 else int(cell))
    return " ".join(str(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell).split())
