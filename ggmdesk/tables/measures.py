"""Files that hold several measures of each sample, of which one is kept."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, listed
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.headings import GENE_MEASURES, MEASURE_QUALIFIER, MEASURE_WORD, PROTEIN_MEASURES

_WORD = re.compile(r"[^\W_]+")
Preview = Callable[[list[int]], Iterable[Sequence[object]]]


class Measure(NamedTuple):
    """The columns of the measure that is kept."""

    columns: list[int]
    is_of_proteins: bool
    decision: Notice


def measure_in_headings(
    name: str, header: list[str], is_value: np.ndarray, preferred: Sequence[str], wanted: str | None, preview: Preview
) -> Measure | None:
    """Choose one where each sample has several columns, such as “A_count” and “A_TPM”, or return None.

    ``is_value`` marks the candidates, ``preferred`` has a layout's patterns for the best, and ``wanted`` is the user's.
    """
    families: dict[str, dict[int, str]] = {}
    for column in np.flatnonzero(is_value).tolist() if MEASURE_WORD.search(" ".join(header)) else ():
        if (found := _split(header[column])) and found[1]:
            families.setdefault(found[0], {})[column] = found[1]
    annotations = " ".join(heading for heading, holds_values in zip(header, is_value, strict=True) if not holds_values)
    is_report = bool(preferred or re.search("protein|accession|peptide", annotations, re.I))
    all_headings = "\n".join(" ".join(_WORD.findall(heading)) for heading in header) if families else ""

    def is_a_measure(label: str, samples: dict[int, str]) -> bool:
        is_repeated = all(all_headings.count(sample) > 1 for sample in samples.values())
        is_of_report = is_report and _rank(label, (*preferred, *PROTEIN_MEASURES)) < np.inf
        return len(samples) > 1 and (is_of_report or (is_repeated and any(len(s) > 1 for s in samples.values())))

    columns = {label: list(samples) for label, samples in families.items() if is_a_measure(label, samples)}
    if not columns or (len(columns) == 1 and not is_report and 3 * len(*columns.values()) < is_value.sum()):
        return _without_copies(header, is_value)
    return _chosen(name, columns, preferred, is_report, wanted, preview)


def measure_in_notes(
    name: str, names: np.ndarray, notes: pd.DataFrame, is_report: bool, wanted: str | None, preview: Preview
) -> Measure | None:
    """Choose one where each sample's name is repeated, and another row of headings names the measures."""
    counts = Counter(names)
    n_times = Counter(counts.values()).most_common(1)[0][0]
    for _, kinds in notes.items() if n_times > 1 else ():
        repeated = kinds[[counts[each] == n_times for each in names]]
        if repeated.nunique() == n_times and any(map(MEASURE_WORD.search, repeated.unique())):
            columns = {kind: rows.tolist() for kind, rows in repeated.groupby(repeated, sort=False).groups.items()}
            return _chosen(name, columns, (), is_report, wanted, preview)
    return None


def _split(heading: str) -> tuple[str, str] | None:
    """The words about a measure at one end of a heading, and the rest, which names the sample."""
    words = _WORD.findall(heading)

    def run(ordered: list[str]) -> list[str]:
        length = next((k for k, word in enumerate(ordered) if not MEASURE_QUALIFIER.fullmatch(word)), len(ordered))
        return ordered[:length] if any(map(MEASURE_WORD.fullmatch, ordered[:length])) else []

    if first := run(words):
        return " ".join(first), " ".join(words[len(first) :])
    if last := run(words[::-1]):
        # Here it is the ending of a file's name.
        last = last[:-1] if len(last) > 1 and f".{last[-1]}" in heading and last[-1].lower() == "raw" else last
        return " ".join(last[::-1]), " ".join(words[: -len(last)])
    return None


def _rank(label: str, patterns: Sequence[str]) -> float:
    """Lower is better. A measure by itself comes before the same with other words."""
    plain = " ".join(_WORD.findall(label))
    if (exact := next((k for k, each in enumerate(patterns) if re.fullmatch(each, plain, re.I)), None)) is not None:
        return exact
    if re.search(r"(?i)\b(ratio|cv|grouped|spectral|peptides?|ms|psms?|abundances count)\b", plain):
        return np.inf
    return next((k + 0.5 for k, each in enumerate(patterns) if re.search(rf"\b(?:{each})\b", plain, re.I)), np.inf)


def _chosen(
    name: str, columns: dict[str, list[int]], preferred: Sequence[str], is_report: bool, wanted: str | None,
    preview: Preview,
) -> Measure:  # fmt: skip
    known = (*PROTEIN_MEASURES, *GENE_MEASURES) if is_report else (*GENE_MEASURES, *PROTEIN_MEASURES)
    ranks = {label: _rank(label, (*preferred, *known)) for label in columns}
    ranks |= {label: -len(preferred) + k for label in columns if (k := _rank(label, preferred)) % 1 == 0}
    ordered = sorted(ranks, key=ranks.__getitem__)
    if wanted is not None:
        plain = _WORD.findall(wanted.casefold())
        if (best := next((label for label in ordered if _WORD.findall(label.casefold()) == plain), None)) is None:
            raise Refusal(f"{name} has no measure called ‘{wanted}’. Choose from {listed(ordered)}.")
    elif len(tied := [label for label in ordered if ranks[label] == ranks[ordered[0]]]) > 1:
        raise Refusal(
            f"{name} has several measures of each sample: {listed(tied)}. Choose one.",
            choices=[choice(label, {"measure": label}, preview(columns[label])) for label in tied[:4]],
        )
    else:
        best = ordered[0]
    others = [label for label in ordered if label != best]
    text = f"The values are each sample's {best}" + (f", and not its {listed(others, 4)}." if others else ".")
    why = decision("measure", text, f"Use {others[0]}", measure=others[0]) if others else decision("measure", text)
    return Measure(columns[best], is_report and _rank(best, PROTEIN_MEASURES) < np.inf, why)


def _without_copies(header: list[str], is_value: np.ndarray) -> Measure | None:
    """Where every sample comes again with a word before its name, as in "A" and "norm.A", the plain ones."""
    names = {heading for heading, holds_values in zip(header, is_value, strict=True) if holds_values}
    split = [
        found for name in names if (found := re.fullmatch(r"(\w*(?:norm|log|cpm|vst|scaled)\w*?[ ._])(.+)", name, re.I))
    ]
    plain = {found[2] for found in split} & names
    if len(plain) < 3 or 3 * len(plain) < len(names):
        return None
    copies = sorted(found[0] for found in split if found[2] in plain)
    columns = [k for k in np.flatnonzero(is_value).tolist() if header[k] not in copies]
    return Measure(
        columns, False, decision("measure", f"The values are the plain columns, and not {copies[0]} or its like.")
    )
