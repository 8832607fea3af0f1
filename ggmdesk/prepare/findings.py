"""The samples' structure in plain sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ggmdesk.prepare.annotations import known_values
from ggmdesk.prepare.checks import GOES_WITH
from ggmdesk.problems import counted, listed
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.relatedness import Sets
from ggmdesk.stats.samples.structure import Structure

_LEAST_EXPLAINED = 0.3  # the share of a factor's variance that an annotation explains
_CLEAR_SPLIT = 0.85
_NAMED = 5


class Finding(NamedTuple):
    """Something that is corrected, with the samples or genes concerned."""

    correction: str
    text: str
    names: Sequence[str] = ()


def findings(
    structure: Structure, genes: pd.DataFrame, annotations: pd.DataFrame, subject: str | None, noun: str
) -> Iterator[Finding]:
    """A finding for each part of the structure, which was learnt from these samples × genes."""
    scales, related = pd.Series(structure.scales, genes.index), structure.related
    if (scales != 1).any():
        widest = scales.nlargest(3).index.tolist()
        text = (
            f"Some samples scatter more than others in all {noun}s, up to {scales.max():.1f} times the usual "
            f"({listed(widest)}). They are scaled to count alike."
        )
        yield Finding("scatter", text, widest)
    if isinstance(related, Sets):
        sizes = np.bincount(related.codes)
        example = genes.index[related.codes == np.argmax(sizes > 1)].tolist()
        text = (
            f"{sizes[sizes > 1].sum():,} samples come in {counted(int((sizes > 1).sum()), 'set')} of look-alikes "
            f"(r = {related.correlation:.2f}), {f'by {subject}' if subject else f'such as {listed(example, 4)}'}. "
            "What a set shares is counted only once."
        )
        yield Finding("related", text, example)
    elif related:
        text = (
            f"Each sample resembles the one before it (r = {related.correlation:.2f}), as in a time series. Only what "
            "is new in each is counted."
        )
        yield Finding("related", text)
    standardised = standardise(genes.to_numpy()) if structure.excess.any() else np.empty(0)
    for k in np.flatnonzero(structure.excess):
        score = structure.scores[:, k]
        correlations = pd.Series(score @ standardised / len(score), genes.columns)
        main = correlations.abs().nlargest(30).index.tolist()
        text = (
            f"Hidden factor {k + 1} is taken out. It explains {(correlations**2).mean():.0%} of the variance, most of "
            f"all in {listed(main[:_NAMED])}.{_nature(score, correlations, noun)}"
        )
        yield Finding(f"factors:{k + 1}", text, main)
        if names := [name for name in annotations if _goes_with(score, known_values(annotations, name))]:
            yield Finding(GOES_WITH, f"Hidden factor {k + 1} goes with {listed(names, 3)}.", names)
    if structure.worth < 1:
        text = (
            f"Most pairs of {noun}s correlate more than chance allows, so the samples are still alike. The evidence "
            f"counts each as {structure.worth:.2f} of one."
        )
        yield Finding("likeness", text)


def _nature(score: np.ndarray, correlations: pd.Series, noun: str) -> str:
    sentences, n_high = [], _split_in_two(score)
    if abs(np.sign(correlations).mean()) > 0.9:
        sentences.append(f"It raises nearly all {noun}s together, as loading, dilution or depth does.")
    if n_high:
        sentences.append(f"It splits the samples into {n_high:,} and {len(score) - n_high:,}, as a batch does.")
    elif np.corrcoef(score, np.arange(len(score)))[0, 1] ** 2 > 0.5:
        sentences.append("It drifts with the order of the samples.")
    return "".join(f" {sentence}" for sentence in sentences)


def _split_in_two(score: np.ndarray) -> int:
    """The size of the larger part, if a standardised score falls clearly into two, and otherwise 0."""
    n, sizes = len(score), np.arange(1, len(score))
    explained = np.cumsum(np.sort(score))[:-1] ** 2 / (sizes * (n - sizes))
    size = int(sizes[explained.argmax()])
    return max(size, n - size) if explained.max() > _CLEAR_SPLIT else 0


def _goes_with(score: np.ndarray, labels: pd.Series) -> bool:
    numbers = pd.to_numeric(labels, errors="coerce")
    if numbers.notna().mean() > 0.8 and numbers.nunique() > 6:
        share, n_used = np.corrcoef(score, numbers.fillna(numbers.median()).rank())[0, 1] ** 2, 1
    else:
        share, n_used = (
            pd.Series(score, labels.index).groupby(labels).transform("mean").var(ddof=0),
            labels.nunique() - 1,
        )
    if not 0 < n_used < len(score) / 2:
        return False
    n_left = len(score) - n_used - 1
    return bool(
        share > _LEAST_EXPLAINED and fdtrc(n_used, n_left, share / n_used / max(1 - share, 1e-12) * n_left) < 0.001
    )
