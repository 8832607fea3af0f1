"""Tables as the contents of files, and the names and formats of files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from ggmdesk.problems import Refusal, listed

FIGURE_FORMATS = ("pdf", "svg", "eps", "png", "tiff")
_FORMULA = re.compile(r"[=+\-@\t\r]")


def csv_text(table: pd.DataFrame) -> str:
    """Write CSV in which no name can run as a formula: one that might gets a leading apostrophe."""
    guarded = table.set_axis(range(table.shape[1]), axis=1)
    for column in guarded.select_dtypes(["object", "str"]):
        text = guarded[column].astype("str")
        risky = [value for value in text.dropna().unique() if _FORMULA.match(value)]
        guarded[column] = text.mask(text.isin(risky), "'" + text) if risky else text
    header = [f"'{name}" if _FORMULA.match(name) else name for name in table.columns]
    return guarded.to_csv(index=False, header=header, float_format="%.8g", lineterminator="\n")


def check_formats(formats: Iterable[str], offered: Sequence[str] = FIGURE_FORMATS, what: str = "Figures") -> None:
    """Refuse any format that is not offered. ``what`` is the subject of the refusal's sentence."""
    if unknown := [f"‘{name}’" for name in formats if name not in offered]:
        raise Refusal(f"{what} cannot be saved as {listed(unknown)}. Choose from {', '.join(offered)}.")


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Map each name to a piece of file name that is safe on every system, and distinct even if case is ignored."""
    stems: dict[str, str] = {}
    for name in names:
        base = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFC", name))[:48].strip("_") or "unnamed"
        stem, number = base, 1
        while stem.casefold() in map(str.casefold, stems.values()):
            number += 1
            stem = f"{base}_{number}"
        stems[name] = stem
    return stems
