"""Files that hold several measures of each sample, of which one is kept."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ggmdesk.tables.headings import GENE_MEASURES, PROTEIN_MEASURES


def best_measure(header: list[str], is_value: np.ndarray) -> tuple[np.ndarray | None, bool]:
    """Choose one measure where each sample has several columns, such as “A_count” and “A_TPM”.

    ``is_value`` marks the candidates in ``header``. Return a mask of the columns to keep, or None if the headings do
    not tell, and whether the measure is one of proteins.
    """
    headings, all_headings = {k: header[k] for k in np.flatnonzero(is_value).tolist()}, "\n".join(header)
    annotation_headings = "\n".join(name for k, name in enumerate(header) if k not in headings)
    is_report = bool(re.search("protein|accession|peptide", annotation_headings, re.I))
    for measure in (*PROTEIN_MEASURES, *GENE_MEASURES) if is_report else (*GENE_MEASURES, *PROTEIN_MEASURES):
        if not re.search(measure, all_headings, re.I):
            continue
        pattern = re.compile(rf"(?:{measure})[ ._:]+(.+)|(.+?)[ ._:]+(?:{measure})", re.I)
        samples = {k: found[1] or found[2] for k, name in headings.items() if (found := pattern.fullmatch(name))}
        # "A Intensity" is the measure, and "A Unique Intensity" another of the same sample.
        names = set(samples.values())
        samples = {k: name for k, name in samples.items() if name.rpartition(" ")[0] not in names}
        others = "\n".join(name for k, name in enumerate(header) if k not in samples)
        is_repeated = all(name in others for name in samples.values()) and any(len(name) > 1 for name in names)
        if len(samples) > 1 and (is_repeated or (is_report and measure in PROTEIN_MEASURES)):
            return np.isin(np.arange(len(header)), list(samples)), measure in PROTEIN_MEASURES
    return _without_copies(headings, len(header)), False


def _without_copies(headings: dict[int, str], width: int) -> np.ndarray | None:
    """Where every sample comes again with a word before its name, as in "A" and "norm.A", the plain ones."""
    names = set(headings.values())
    split = [
        found for name in names if (found := re.fullmatch(r"(\w*(?:norm|log|cpm|vst|scaled)\w*?[ ._])(.+)", name, re.I))
    ]
    plain = {found[2] for found in split} & names
    if len(plain) < 3 or 3 * len(plain) < len(names):
        return None
    copies = {found[0] for found in split if found[2] in plain}
    return np.isin(np.arange(width), [k for k, name in headings.items() if name not in copies])


def best_noted_measure(names: np.ndarray, notes: pd.DataFrame) -> tuple[np.ndarray, str] | None:
    """Choose one measure where each sample's name is repeated and a second row of headings names the measures.

    ``notes`` has a row for each of the ``names``. Return a mask of those to keep and the measure's name, or None.
    """
    repeats = set(Counter(names).values())
    for column in notes if len(repeats) == 1 and repeats != {1} else ():
        kinds = notes[column].unique().tolist()
        for measure in (*GENE_MEASURES, *PROTEIN_MEASURES) if {len(kinds)} == repeats else ():
            if kind := next((kind for kind in kinds if re.search(measure, kind, re.I)), None):
                return (notes[column] == kind).to_numpy(), kind
    return None
