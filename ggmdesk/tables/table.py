"""An expression table as read from a file, and the choices about how to read it."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csc_array

from ggmdesk.problems import Notice, counted
from ggmdesk.settings import Settings
from ggmdesk.tables.cells import number_text

GenesIn = Literal["rows", "columns"]
Role = Literal["names", "values", "annotation", "ignored", "samples"]
Holds = Literal["counts", "intensities", "logs"]
Separator = Literal["tab", "comma", "semicolon", "bar", "space"]


class Reading(Settings):
    """Whatever is left out is worked out from the file."""

    genes_in: GenesIn | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    roles: dict[str, Role] = Field(default_factory=dict)
    separator: Separator | None = None
    header_line: int | None = Field(None, ge=0, le=200)
    measure: str | None = None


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
        Samples × genes, NaN where a value is missing. The columns are sparse if a large file of single cells was.
    samples, genes : DataFrame
        Text annotations, with a row for each sample or gene; "" where there is none.
    genes_in : {"rows", "columns"}
        Where the genes were in the file.
    sheet : str
        The sheet, R object or layer that was read, if the file has such parts.
    decisions : tuple of Notice
        What was decided about the file, and why. The remedy of each reads it the next most likely way.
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
    decisions: tuple[Notice, ...] = ()
    holds: Holds | None = None  # what the values are, if the file says
    sparse: csc_array | None = None  # the matrix behind ``values``, if that is sparse

    def of_samples(self, names: pd.Index) -> Table:
        """The same with only these samples."""
        if self.sparse is None:
            return replace(self, values=self.values.loc[names], samples=self.samples.loc[names])
        matrix = self.sparse[self.values.index.get_indexer(names)]
        values = sparse_frame(matrix, names, self.values.columns)
        return replace(self, values=values, samples=self.samples.loc[names], sparse=matrix)

    def summary(self, noun: str = "gene") -> str:
        """Such as "160 samples × 24 genes"."""
        n_samples, n_genes = self.values.shape
        return f"{counted(n_samples, 'sample')} × {counted(n_genes, noun)}"


def sparse_frame(matrix: csc_array, samples: pd.Index, genes: pd.Index) -> pd.DataFrame:
    """A frame that shares the matrix's memory."""
    arrays = [column.array for _, column in pd.DataFrame.sparse.from_spmatrix(matrix).items()]
    for array in arrays:
        array.fill_value = 0  # pandas would show the absent floats as NaN
    return pd.DataFrame(dict(enumerate(arrays)), samples, copy=False).set_axis(genes, axis=1)
