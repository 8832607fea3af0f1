"""An expression table as read from a file."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ggmdesk.problems import Notice, counted

GenesIn = Literal["rows", "columns"]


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
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    genes_in: GenesIn
    notices: tuple[Notice, ...] = ()

    def summary(self) -> str:
        n_samples, n_genes = self.values.shape
        return f"{counted(n_samples, 'sample')} × {counted(n_genes, 'gene')}"
