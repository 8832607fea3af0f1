"""What the annotations of samples and genes say, however they are spelt."""

import re
from unicodedata import normalize

import pandas as pd

from ggmdesk.prepare.matching import find_name
from ggmdesk.problems import Remedy
from ggmdesk.tables.cells import MISSING_WORDS
from ggmdesk.tables.headings import SYMBOL
from ggmdesk.tables.notation import NUMBER

_GENOTYPE = re.compile(r"[a-z]|(([a-z])/?\2)+")  # in which the case is the difference, as in AA, Aa and aa
_UNKNOWN = (
    r"NA|na|<NA>|'?--+|(?i:#?n/a|nan|\[?not (available|reported|applicable|evaluated)\]?|\[(unknown|discrepancy)\])"
)
_MAX_CODES = 3
_NO_SYMBOL = ("---", "-", "N/A", "#N/A")


def annotation_name(annotations: pd.DataFrame, wanted: str) -> str:
    """The sample annotation that the user means, as the table spells it. Refuses one that is not there."""
    remedy = Remedy("Add a sample sheet, or a text column that describes each sample", asks_for=("samples",))
    return find_name(annotations, wanted, "sample annotation", remedy)


def known_values(annotations: pd.DataFrame, column: str) -> pd.Series:
    """A sample annotation, with "" wherever it is not known, and each value in its most common spelling."""
    values = annotations[annotation_name(annotations, column)]
    values, commonest = values.mask(values.str.fullmatch(_UNKNOWN), ""), dict[str, str]()
    # “None” or “-” can name a group, but among many numbers it stands for a gap.
    words = set(values.unique()) - MISSING_WORDS
    if len(words) > _MAX_CODES and all(map(NUMBER.fullmatch, words)):
        values = values.mask(values.isin(MISSING_WORDS), "")
    spellings = values.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    return values.map({text: commonest.setdefault(_plain(text), text) for text in spellings})


def _plain(text: str) -> str:
    plain = " ".join(normalize("NFKC", text).casefold().split()).rstrip(".") or text
    return text if _GENOTYPE.fullmatch(plain) else plain


def symbol_column(genes: pd.DataFrame) -> str | None:
    """The gene annotation that holds symbols. Those are better than names, which some platforms spell out in full."""
    return min(filter(SYMBOL.fullmatch, genes.columns), key=lambda name: "symbol" not in name.lower(), default=None)


def symbols(column: pd.Series) -> pd.Series:
    """Each cell's first symbol, as in "DDR1 /// MIR4640", or "". Affymetrix's assignments have it in second place."""
    first = column.str.replace(r"\s*(///|;).*", "", regex=True).str.replace(r"^.*? // (.*?) // .*", r"\1", regex=True)
    # R writes a missing symbol as NA, but one gene of that name is a fly's.
    return first.mask(first.isin(_NO_SYMBOL) | ((first == "NA") & ((first == "NA").sum() > 1)), "")
