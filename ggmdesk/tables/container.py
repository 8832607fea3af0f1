"""Files that hold several tables, such as workbooks and R data, and folders."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from ggmdesk.jobs import Cancelled, CancelToken
from ggmdesk.problems import Notice, Refusal, Remedy, listed
from ggmdesk.tables.guesses import choice
from ggmdesk.tables.source import Source
from ggmdesk.tables.table import Reading, Table

_MIN_SIZE_RATIO = 5  # times as many numbers as any other part


class Container(ABC):
    """Stands for a file with named parts. ``part`` is the word for one of them in messages."""

    part = "sheet"
    way_out = "Save it again, without a password, or as CSV."

    def __init__(self, source: Source, cancel: CancelToken) -> None:
        self.source, self.cancel = source, cancel

    @abstractmethod
    def names(self) -> list[str]:
        """List the parts that could hold a table, in the file's order."""

    @abstractmethod
    def weight(self, name: str) -> float:
        """Estimate how many numbers a part holds."""

    @abstractmethod
    def table(self, name: str, reading: Reading) -> Table:
        """Read the part with exactly this name as an expression table."""

    @abstractmethod
    def annotations(self, name: str) -> pd.DataFrame:
        """Read a part as a sheet of annotations."""

    def corner(self, name: str) -> Iterable[Sequence[object]]:
        """The first rows of a part, for the user to choose by."""
        return ()

    def files(self) -> list[Source]:
        """All that it reads, by which a change is noticed."""
        return [self.source]

    def read(self, reading: Reading) -> Table:
        """Read the part that ``reading`` names, or else the one with by far the most numbers. Refuse a close call."""
        if reading.sheet is not None or len(self.names()) < 2:
            name = self.find(reading.sheet)
            return replace(self.table(name, reading), sheet=name)
        weights = {name: self.weight(name) for name in self.names()}
        largest = [name for name, weight in weights.items() if weight * _MIN_SIZE_RATIO >= max(weights.values())]
        if len(largest) > 1:
            raise Refusal(
                f"Several {self.part}s of {self.source.name} could hold the values: {listed(largest, 20)}. Choose one.",
                Remedy("Choose a sheet", asks_for=("sheet",)),
                [choice(name, {"sheet": name}, self.corner(name)) for name in largest[:4]],
            )
        table = self.table(largest[0], reading)
        notice = Notice("sheet", f"Read the {self.part} ‘{largest[0]}’, of {listed(weights)}.")
        return replace(table, sheet=largest[0], notices=(notice, *table.notices))

    def find(self, wanted: str | None) -> str:
        """Return the name of the wanted part, ignoring case if need be, or of the first if none is wanted."""
        if not (names := self.names()):
            raise Refusal(f"{self.source.name} holds no table. Choose a file with a matrix or data frame in it.")
        if wanted is None or wanted in names:
            return names[0] if wanted is None else wanted
        if alike := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
            return alike[0]
        # A part inside another can be named by its own name.
        if len(inner := [name for name in names if name.rpartition("$")[2] == wanted.rpartition("$")[2]]) == 1:
            return inner[0]
        raise Refusal(f"{self.source.name} has no {self.part} called ‘{wanted}’. Choose from {listed(names, 20)}.")

    @contextmanager
    def unless_damaged(self, kind: str) -> Iterator[None]:
        """Turn a parser's error into a refusal. Other people's parsers fail on a damaged file in every way there is."""
        try:
            yield
        except Refusal, Cancelled, MemoryError, KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            detail = " ".join(str(error).split())[:100] or type(error).__name__
            raise Refusal(f"{self.source.name} cannot be read as {kind} ({detail}). {self.way_out}") from None
