"""A file's cells, before anyone knows which are genes, samples or annotations."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice

MISSING_WORDS = frozenset(
    spelling
    for word in ("", "NA", "N/A", "#N/A", "NaN", "null", "None", "-", "–", ".", "?")
    for spelling in (word, word.lower(), word.upper())
)


@dataclass(frozen=True, eq=False)
class Cells:
    """The rows under a header."""

    source: str  # the file's name, for messages
    header: list[str]
    lines: np.ndarray  # each row's line number in the file
    numbers: np.ndarray  # NaN where a cell is missing or text
    texts: dict[int, pd.Series]  # the columns that were not plain numbers, and the first, as written
    notices: list[Notice] = field(default_factory=list)

    def is_text(self) -> np.ndarray:
        mask = np.zeros(self.numbers.shape, bool)
        for column, text in self.texts.items():
            mask[:, column] = np.isnan(self.numbers[:, column]) & ~text.isin(MISSING_WORDS).to_numpy()
        return mask

    def column_text(self, column: int) -> list[str]:
        if column in self.texts:
            return self.texts[column].tolist()
        return ["" if np.isnan(number) else f"{number:.15g}" for number in self.numbers[:, column]]
