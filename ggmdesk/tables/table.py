"""An expression table as read from a file, and the choices about how to read it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from ggmdesk.problems import Notice, counted
from ggmdesk.settings import Settings
from ggmdesk.tables.cells import number_text

GenesIn = Literal["rows", "columns"]
Role = Literal["names", "values", "annotation", "ignored"]


class Reading(Settings):
    """Whatever is left out is worked out from the file."""

    genes_in: GenesIn | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    roles: dict[str, Role] = Field(default_factory=dict)


class Preview(NamedTuple):
    """The top of the file as it is, with what each column was taken for."""

    headings: list[str]
    roles: list[Role]
    numbers: np.ndarray  # rows × headings, NaN where a cell is text or empty
    texts: dict[tuple[int, int], str]  # by row and column

    def text(self, row: int, column: int) -> str:
        """What one cell shows."""
        return self.texts[row, column] if (row, column) in self.texts else number_text(self.numbers[row, column])


@dataclass(frozen=True, eq=False)
class Table:
    """Measurements with their annotations. Names are text and unique.

    Attributes
    ----------
    values : DataFrame
        Samples × genes, NaN where a value is missing.
    samples, genes : DataFrame
        Text annotations, with a row for each sample or gene; "" where there is none.
    genes_in : {"rows", "columns"}
        Where the genes were in the file.
    sheet : str
        The sheet, R object or layer that was read, if the file has such parts.
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    genes_in: GenesIn
    notices: tuple[Notice, ...] = ()
    written_genes: tuple[str, ...] = ()  # before repeats were numbered
    are_proteins: bool = False  # in a mass spectrometry report, where 0 means not detected
    preview: Preview | None = None
    sheet: str = ""
    n_withheld: int = 0  # samples that this copy lacks, because it was made to be passed on

    def summary(self) -> str:
        """Such as "160 samples × 24 genes"."""
        n_samples, n_genes = self.values.shape
        return f"{counted(n_samples, 'sample')} × {counted(n_genes, 'gene')}"
