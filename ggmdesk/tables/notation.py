"""Numbers as people write them: with either decimal mark, and with marks between thousands."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

_BLANKS = " \u00a0\u202f'’"  # any of which may stand between thousands
NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+|\d{1,3}(" + f"[{_BLANKS}]" + r"\d{3})+([.,]\d+)?)([eE][-+]?\d+)?")
_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"


class Notation(NamedTuple):
    """The decimal mark of a file, and the marks that may stand between its thousands."""

    decimal: str = "."
    thousands: str = _BLANKS

    @classmethod
    def of(cls, numbers: list[str], decimal: str | None) -> Notation:
        """From a sample of the numbers as they are written. A given decimal mark is not second-guessed."""
        decimal = decimal or _decimal_mark(numbers)
        other = "," if decimal == "." else "."
        # Elsewhere, one number with the other mark is more likely a slip than a thousand times larger.
        has_hundreds = any(re.match(r"[-+]?\d{3}(?!\d)", cell) for cell in numbers)
        is_grouped = has_hundreds or all(re.fullmatch(_grouped(other, decimal), cell) for cell in numbers)
        return cls(decimal, _BLANKS + other if is_grouped else _BLANKS)

    def parse(self, texts: pd.Series) -> np.ndarray:
        """The nearest double to each text, or NaN if it is no number."""
        plain = texts.str.replace("−", "-")
        if (is_grouped := plain.str.fullmatch(_grouped(self.thousands, self.decimal))).any():
            plain = plain.mask(is_grouped, plain.str.replace(f"[{self.thousands}]", "", regex=True))
        if self.decimal == ",":
            plain = plain.str.replace(".", "not a decimal mark here").str.replace(",", ".")
        return plain.where(plain.str.fullmatch(_PLAIN), "nan").to_numpy(object).astype(float)


def _grouped(marks: str, decimal: str) -> str:
    """A regular expression for a number such as 1,234.5, with any of ``marks`` between its thousands."""
    return rf"[-+]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+(?:[{decimal}]\d*)?"


def _decimal_mark(numbers: list[str]) -> str:
    """The commoner mark, unless it only ever stands before three digits and whole hundreds show those for thousands."""
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    commoner, other = (",", ".") if len(marked[","]) > len(marked["."]) else (".", ",")
    could_be_thousands = all(re.fullmatch(_grouped(commoner, other), cell) for cell in marked[commoner])
    n_hundreds = sum(bool(re.fullmatch(r"[-+]?\d{3}", cell)) for cell in numbers)
    # Counts that were estimated to three decimals look much the same, so a point takes more to convince.
    is_convincing = n_hundreds > 0
    if commoner == ".":
        has_long_integers = any(re.fullmatch(r"[-+]?\d{4,}", cell) for cell in numbers)
        is_convincing = len(marked["."]) >= 5 and 20 * n_hundreds >= len(marked["."]) and not has_long_integers
        is_convincing &= sum(cell.endswith("0") for cell in marked["."]) > 0
    return other if could_be_thousands and is_convincing else commoner
