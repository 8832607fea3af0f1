"""Telling counts and unlogged intensities from values that are ready."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.settings import Preparation, Transform
from ggmdesk.prepare.step import Log, Scale, Step, WorkingTable, stored_as
from ggmdesk.problems import Notice, Refusal, Remedy, counted
from ggmdesk.stats.quantiles import quantiles
from ggmdesk.tables.guesses import choice, decision

_FITTING: dict[Scale, Transform] = {
    "ready": "none",
    "counts": "log-cpm",
    "unlogged": "log",
    "unlogged and negative": "normal-scores",
}
_DESCRIPTIONS: dict[Scale, str] = {
    "ready": "logs or their like, which need no transform",
    "counts": "read counts, since they are whole numbers that reach down to a few",
    "unlogged": "unlogged amounts, since they are large or lopsided",
    "unlogged and negative": "unlogged amounts with a background taken off, since they are large and some are negative",
}
_GENES_LOOKED_AT = 2000
_ABOVE_ANY_LOG, _HIGHEST_SCORE = 50, 25
# With fewer genes, a level that they share is more likely biology than a technical difference between samples.
GENES_TO_NORMALISE = 200


@dataclass(frozen=True)
class ChooseTransform(Step):
    """Find out what the values are, and settle which transform the later steps carry out."""

    kind = "choose_transform"

    scale: Scale = stored_as("scale")
    transform: Transform = stored_as("transform")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        scale = scale_of(table)
        if scale == "counts" and settings.transform == "auto" and table.source.holds is None:
            _ask_if_counts_or_scores(table)
        return cls(scale, _FITTING[scale] if settings.transform == "auto" else settings.transform)

    @property
    def decision(self) -> Notice:
        """What the values were taken for."""
        return decision("values", f"The values are taken for {_DESCRIPTIONS[self.scale]}.")

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        table = replace(table, scale=self.scale, transform=self.transform)
        if self.transform == "none" and self.scale != "ready":
            looks, harm = "unlogged", "a few high samples may decide the edges"
            if self.scale == "counts":
                looks, harm = "like raw counts", "differences in sequencing depth will join unrelated genes"
            text = f"These values look {looks} and are not transformed, so {harm}."
            log.warn("unlogged", text, remedy=Remedy("Transform them", {"transform": "auto"}))
        if first_transform(table) in ("log", "log-cpm") and (n_negative := (table.values.to_numpy() < 0).sum()):
            raise Refusal(
                f"{counted(n_negative, 'value')} below 0 cannot be logged. Use normal scores, or no transform.",
                Remedy("Use normal scores", {"transform": "normal-scores"}),
            )
        return table


def first_transform(table: WorkingTable) -> Transform:
    """What is done before genes are chosen. Ranks do not undo differences in depth, so counts are logged first."""
    return _FITTING[table.scale] if table.transform == "normal-scores" else table.transform


def on_log_like_scale(table: WorkingTable) -> pd.DataFrame:
    """The values on a scale on which to compare variability. Negative ones show the noise, which becomes a floor."""
    values, matrix = table.values, table.values.to_numpy()
    if table.scale != "unlogged and negative" or not (matrix < 0).any():
        return values
    return pd.DataFrame(np.log2(np.maximum(matrix, -np.median(matrix[matrix < 0]))), values.index, values.columns)


def scale_of(table: WorkingTable) -> Scale:
    """What the values are. It goes by most of the genes, so that one in other units changes nothing."""
    matrix, holds = (
        table.values.to_numpy(),
        table.source.holds or ("intensities" if table.source.are_proteins else None),
    )
    some = matrix[:: max(1, len(matrix) // 500), :: max(1, matrix.shape[1] // _GENES_LOOKED_AT)]
    some = some[:, (np.abs(some) > 0).any(axis=0)]
    positive, has_negatives = some[some > 0], bool((some < 0).any())
    if not len(positive) or holds == "logs":
        return "ready"
    # Not all need be whole: salmon and RSEM split ambiguous reads between genes.
    # A floor under logged values is often a whole number too.
    above = positive[positive > positive.min()] if positive.min() > 1 and np.ptp(positive) else positive
    are_whole = np.mean(np.abs(above - above.round()) < 0.002) > 0.3 and np.median(positive) >= 1
    # Scores, rounded logs and rounded intensities are whole too.
    are_few = positive.max() <= 10 and some.shape[1] < GENES_TO_NORMALISE
    are_codes = (
        are_few or _are_peaks(some, positive) or 5 <= some[some == some].min() <= positive.max() <= _ABOVE_ANY_LOG
    )
    if holds == "counts" or (are_whole and not (has_negatives or are_codes or holds)):
        return "counts"
    if not has_negatives and (some == 0).mean() > 0.3 and _are_shares(matrix, positive):
        return "unlogged"
    low, typical, high = quantiles(some, (0.1, 0.5, 0.9))
    # How much further the upper tail reaches than the lower one. It is 1 for a bell curve.
    lopsided = np.median(np.divide(high - typical, typical - low, out=np.ones_like(low), where=typical > low))
    n_high, least, most = (typical > _ABOVE_ANY_LOG).sum(), *np.quantile(typical, (0.1, 0.98))
    is_large = n_high >= max(0.02 * len(typical), min(3, len(typical))) and (most > 10 * least or lopsided > 1.25)
    if has_negatives:
        return "unlogged and negative" if is_large else "ready"
    # No log is so large, nor do logs lie so many times apart.
    if holds == "intensities" and (np.median(typical) > _ABOVE_ANY_LOG or most > 20 * least):
        return "unlogged"
    is_skewed = lopsided > 1.8 and ((some != 0).all() or positive.max() > _ABOVE_ANY_LOG)
    return "unlogged" if is_large or is_skewed or _scatter_in_proportion(low, typical, high) else "ready"


def _are_peaks(some: np.ndarray, positive: np.ndarray) -> bool:
    """Counts reach down to a few reads, in some gene or sample. Peaks stop at the noise, and then drop to 0."""
    lowest, typical = np.quantile(positive, (0.002, 0.5))
    return bool(positive.min() >= 1000 or (lowest >= 50 and (typical >= 5000 or (some == 0).mean() > 0.01)))


def _are_shares(matrix: np.ndarray, positive: np.ndarray) -> bool:
    """Relative abundances or concentrations, of which a few are far larger than most."""
    totals, (typical, high) = (
        np.nansum(matrix[:: max(1, len(matrix) // 200)], axis=1),
        np.quantile(positive, (0.5, 0.99)),
    )
    return bool(high > 20 * typical and (positive.max() > _ABOVE_ANY_LOG or totals.std() < 0.05 * totals.mean()))


def _ask_if_counts_or_scores(table: WorkingTable) -> None:
    """A few genes with small whole numbers, none of them 0, can be read counts or rounded logs."""
    values = table.values
    if values.shape[1] >= GENES_TO_NORMALISE or values.max().max() > _HIGHEST_SCORE or (values == 0).any().any():
        return
    corner = values.iloc[:8, :8]
    logged = np.log2(corner.div(values.sum(axis=1)[:8], axis=0) * 1e6).round(2)
    raise Refusal(
        f"The values are whole numbers up to {values.max().max():g}, which could be read counts, or scores or rounded "
        "logs. Say which.",
        choices=[
            choice(label, changes, [["", *shown.columns], *shown.itertuples()])
            for label, changes, shown in (
                ("They are scores or logs", {"transform": "none"}, corner),
                ("They are counts", {"transform": "log-cpm", "min_count": 1}, logged),
            )
        ],
    )


def _scatter_in_proportion(low: np.ndarray, typical: np.ndarray, high: np.ndarray) -> bool:
    """Whatever the unit, unlogged genes lie far apart, and the high ones scatter as many times more."""
    order = np.argsort(typical)
    lows, highs = order[: len(order) // 3], order[::-1][: len(order) // 3]
    if len(lows) < 3 or not 0 < 10 * np.median(typical[lows]) < np.median(typical[highs]):
        return False
    low_share, high_share = (np.median((high - low)[own] / typical[own].clip(1e-300)) for own in (lows, highs))
    return bool(high_share > 0.5 * low_share)
