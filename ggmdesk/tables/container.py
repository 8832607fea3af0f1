"""Files that hold several tables: workbooks, R data and AnnData."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ggmdesk.jobs import Cancelled, CancelToken
from ggmdesk.problems import Notice, Refusal, Remedy, listed
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import Reading, Table

_CLEAR_LEAD = 5  # times as many numbers as any other part


class Container(ABC):
    part = "sheet"

    def __init__(self, source: Source, cancel: CancelToken) -> None:
        self.source, self.cancel = source, cancel

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def weight(self, name: str) -> float:
        """About how many numbers a part holds."""

    @abstractmethod
    def table(self, name: str, reading: Reading) -> Table: ...

    @abstractmethod
    def text_cells(self, name: str) -> Cells:
        """A part as a sheet of annotations."""

    def read(self, reading: Reading) -> Table:
        if reading.sheet is not None or len(self.names()) < 2:
            name = self.find(reading.sheet)
            return replace(self.table(name, reading), sheet=name)
        weights = {name: self.weight(name) for name in self.names()}
        rivals = [name for name, weight in weights.items() if weight * _CLEAR_LEAD >= max(weights.values())]
        if len(rivals) > 1:
            raise Refusal(
                f"Several {self.part}s of {self.source.name} could hold the values: {listed(rivals, 20)}. Choose one.",
                Remedy("Choose a sheet", asks_for=("sheet",)),
            )
        table = self.table(rivals[0], reading)
        notice = Notice("sheet", f"Read the {self.part} ‘{rivals[0]}’, of {listed(weights)}.")
        return replace(table, sheet=rivals[0], notices=(notice, *table.notices))

    def find(self, wanted: str | None) -> str:
        """The part of that name, or else the first."""
        if not (names := self.names()):
            raise Refusal(f"{self.source.name} holds no table. Choose a file with a matrix or data frame in it.")
        if wanted is None or wanted in names:
            return names[0] if wanted is None else wanted
        if alike := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
            return alike[0]
        raise Refusal(f"{self.source.name} has no {self.part} called ‘{wanted}’. Choose from {listed(names, 20)}.")

    @contextmanager
    def unless_damaged(self, kind: str) -> Iterator[None]:
        """Other people's parsers fail on a damaged file in every way there is."""
        try:
            yield
        except (Refusal, Cancelled, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            detail = " ".join(str(error).split())[:100] or type(error).__name__
            raise Refusal(
                f"{self.source.name} cannot be read as {kind} ({detail}). Save it again, without a password, or as CSV."
            ) from None
