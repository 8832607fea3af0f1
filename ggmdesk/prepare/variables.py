"""What a table has measured: genes, proteins, metabolites or an array's probes."""

import re

import pandas as pd

from ggmdesk.prepare.settings import Preparation, Variables
from ggmdesk.tables import Table

_PROBE = r"_at$|^ILMN_\d|^A_\d+_P\d|^TC\d+\.\w+\.\d$"
# Patterns for the variables' names, for the headings of their annotations, and for the file's name.
_SIGNS: dict[Variables, tuple[str, str, str]] = {
    "gene": (r"^ENS[A-Z]*G\d", r"^$", r"^$"),
    "feature": (r"^[kd]__", r"^$", r"^$"),
    "protein": (r"^(?:sp|tr)\||^[OPQ]\d[A-Z\d]{3}\d\b", r"uniprot|peptide", r"prote(in|om)(?!.?coding)"),
    "metabolite": (
        r"^HMDB\d|\d:\d|[a-z]{3}(?:ate|ine|ol|ose|ide|one| acid)\b",
        r"metabolit|\bm/?z\b|hmdb|retention|\blod\b",
        r"metabol[io][tm]|lipidom|(?<![a-z])(nmr|[lg]c.?ms)",
    ),
}


def are_probes(names: pd.Index | pd.Series) -> bool:
    """Whether these are the ids of a microarray's probes."""
    return _share(names, _PROBE) > 0.5


def variables_of(table: Table, settings: Preparation, file_name: str) -> Variables:
    """The word for one of the table's variables, going by their names, their annotations and the file's name."""
    if settings.variables or table.are_proteins:
        return settings.variables or "protein"
    if are_probes(table.genes.index):
        is_labelled = settings.label_by or (
            settings.label_by is None and (settings.annotation or settings.annotation_sheet)
        )
        return "gene" if is_labelled else "probe"
    headings = " | ".join(table.genes.columns) + " "
    for noun, (of_names, of_headings, of_file) in _SIGNS.items():
        is_said = re.search(of_headings, headings, re.I) or re.search(of_file, f"{file_name} ", re.I)
        if is_said or _share(table.genes.index, of_names) > 0.3:
            return noun
    return "gene"


def _share(names: pd.Index | pd.Series, pattern: str) -> float:
    return float(pd.Series(names[:: max(1, len(names) // 300)], dtype="str").str.contains(pattern).mean())
