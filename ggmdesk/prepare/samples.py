"""Which samples take part, and in which group."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from ggmdesk.prepare.dataset import POOLED
from ggmdesk.prepare.log import Log
from ggmdesk.prepare.matching import find_name, sample_annotation
from ggmdesk.prepare.settings import Preparation
from ggmdesk.problems import counted, listed
from ggmdesk.tables import Table

_GENOTYPE = re.compile(r"[a-z]|(([a-z])/?\2)+")  # in which the case is the difference, as in AA, Aa and aa
_UNKNOWN = r"(?i)#?n/?a|nan|null|'?--|\[.*\]|not (available|reported|applicable)"


def known_values(annotations: pd.DataFrame, column: str) -> pd.Series:
    """An annotation, with "" wherever it is not known, and each value in its most common spelling."""
    values = sample_annotation(annotations, column)
    values, usual = values.mask(values.str.fullmatch(_UNKNOWN), ""), dict[str, str]()
    spellings = values.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    return values.map({text: usual.setdefault(_plain(text), text) for text in spellings})


def _plain(text: str) -> str:
    plain = " ".join(normalize("NFKC", text).casefold().split()).rstrip(".") or text
    return text if _GENOTYPE.fullmatch(plain) else plain


def chosen_samples(table: Table, choices: Preparation, log: Log) -> pd.Series:
    """The samples to use, each with its group, or "" if there are no groups."""
    names, is_kept = table.values.index, np.ones(len(table.values), bool)

    def leave_out(unwanted: np.ndarray, reason: str, kind: str = "") -> None:
        if len(dropped := names[unwanted & is_kept]):
            sentence = f"Left out {counted(len(dropped), 'sample')} {reason}: {listed(dropped)}."
            log.warn(kind, sentence) if kind else log.did(sentence)
            is_kept[unwanted] = False

    leave_out(names.isin([find_name(names, name, "sample") for name in choices.leave_out]), "by choice")
    matrix = table.values.to_numpy()
    is_blank = ~(np.abs(matrix[:, :: max(1, matrix.shape[1] // 500)]) > 0).any(axis=1)
    is_blank[is_blank] = ~(np.abs(matrix[is_blank]) > 0).any(axis=1)
    # Among a few genes, a sample can be all zeros and still be a measurement.
    leave_out(
        is_blank & (np.isnan(matrix[:, :20]).all(axis=1) | (matrix.shape[1] > 20)), "without values", "empty_samples"
    )
    for column in choices.adjust:
        leave_out(known_values(table.samples, column).to_numpy() == "", f"with no {column}", "no_covariate")
    if choices.group is None:
        return pd.Series("", names[is_kept])
    written, labels = sample_annotation(table.samples, choices.group), known_values(table.samples, choices.group)
    if respelt := {old: new for old, new in zip(written, labels, strict=True) if new and new != old}:
        log.did(f"Read {listed([f'‘{old}’ as ‘{new}’' for old, new in respelt.items()])}.")
    groups = _group_names(labels, choices, log)
    leave_out(groups.to_numpy() == "", f"with no {choices.group}", "ungrouped_samples")
    if choices.keep_groups:
        wanted = [find_name(filter(None, groups.unique()), name, "group") for name in choices.keep_groups]
        leave_out(~groups.isin(wanted).to_numpy(), f"not in {listed(wanted)}")
    return groups[is_kept]


def _group_names(labels: pd.Series, choices: Preparation, log: Log) -> pd.Series:
    renamed = {find_name(labels.unique(), old, "group"): new.strip() for old, new in choices.rename_groups.items()}
    if renamed:
        log.did(f"Renamed groups: {listed([f'{old} as {new}' for old, new in renamed.items()])}.")
    return labels.map(lambda label: renamed.get(label, label)).replace(POOLED, f"{POOLED} (group)")
