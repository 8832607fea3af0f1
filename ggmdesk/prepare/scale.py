"""Telling counts and unlogged intensities from values that are ready, and transforming them."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.prepare.log import Log
from ggmdesk.prepare.settings import Preparation, Transform
from ggmdesk.problems import Refusal, counted, listed
from ggmdesk.stats.quantiles import quantiles

Kind = Literal["ready", "counts", "unlogged", "unlogged and negative"]
FITTING: dict[Kind, Transform] = {
    "ready": "none",
    "counts": "log-cpm",
    "unlogged": "log",
    "unlogged and negative": "normal-scores",
}

_GENES_LOOKED_AT = 2000
_ABOVE_ANY_LOG = 50
_PRIOR_COUNT = 2
# With fewer genes, a level that they share is more likely biology than a technical difference between samples.
_GENES_TO_NORMALISE, _GENES_TO_RENORMALISE = 200, 1000


class Rescaled(NamedTuple):
    values: pd.DataFrame
    transform: Transform  # the one in force
    depths: np.ndarray | None  # of counts, relative to their mean


def kind_of(matrix: np.ndarray, are_proteins: bool) -> Kind:
    """It goes by most of the genes, so that one in other units changes nothing."""
    some = matrix[:: max(1, len(matrix) // 500), :: max(1, matrix.shape[1] // _GENES_LOOKED_AT)]
    some = some[:, (np.abs(some) > 0).any(axis=0)]
    positive, has_negatives = some[some > 0], bool((some < 0).any())
    if not len(positive):
        return "ready"
    # Not all need be whole: salmon and RSEM split ambiguous reads between genes.
    are_whole = np.mean(np.abs(positive - positive.round()) < 0.002) > 0.3 and np.median(positive) >= 1
    # Scores, rounded logs and rounded intensities are whole too.
    are_few = positive.max() <= 10 and some.shape[1] < _GENES_TO_NORMALISE
    are_codes = are_few or positive.min() >= 1000 or 5 <= some[some == some].min() <= positive.max() <= _ABOVE_ANY_LOG
    if are_whole and not (has_negatives or are_codes or are_proteins):
        return "counts"
    low, typical, high = quantiles(some, (0.1, 0.5, 0.9))
    # How much further the upper tail reaches than the lower one. It is 1 for a bell curve.
    lopsided = np.median(np.divide(high - typical, typical - low, out=np.ones_like(low), where=typical > low))
    n_high, least, most = (typical > _ABOVE_ANY_LOG).sum(), *np.quantile(typical, (0.1, 0.98))
    is_large = n_high >= max(0.02 * len(typical), min(3, len(typical))) and (most > 10 * least or lopsided > 1.25)
    if has_negatives:
        return "unlogged and negative" if is_large else "ready"
    is_skewed = lopsided > 1.8 and ((some != 0).all() or positive.max() > _ABOVE_ANY_LOG)
    return "unlogged" if is_large or is_skewed or _scatter_in_proportion(low, typical, high) else "ready"


def _scatter_in_proportion(low: np.ndarray, typical: np.ndarray, high: np.ndarray) -> bool:
    """Whatever the unit, unlogged genes lie far apart, and the high ones scatter as many times more."""
    order = np.argsort(typical)
    lows, highs = order[: len(order) // 3], order[::-1][: len(order) // 3]
    if len(lows) < 3 or not 0 < 10 * np.median(typical[lows]) < np.median(typical[highs]):
        return False
    low_share, high_share = (np.median((high - low)[own] / typical[own].clip(1e-300)) for own in (lows, highs))
    return bool(high_share > 0.5 * low_share)


def rescaled(values: pd.DataFrame, kind: Kind, choices: Preparation, log: Log) -> Rescaled:
    """The values on a log-like scale. Normal scores come later, for the chosen genes."""
    transform = FITTING[kind] if choices.transform == "auto" else choices.transform
    if transform == "none" and kind != "ready":
        harm = (
            "differences in sequencing depth will join unrelated genes"
            if kind == "counts"
            else "a few high samples may decide the edges"
        )
        looks = "like raw counts" if kind == "counts" else "unlogged"
        log.warn("unlogged", f"These values look {looks} and are not transformed, so {harm}.")
    # Ranks do not undo differences in depth.
    step = FITTING[kind] if transform == "normal-scores" else transform
    if step in ("log", "log-cpm") and (n_negative := (values.to_numpy() < 0).sum()):
        raise Refusal(f"{counted(n_negative, 'value')} below 0 cannot be logged. Use normal scores, or no transform.")
    if step == "log-cpm":
        values, depths = _log_cpm(values, choices.min_count, log)
        return Rescaled(values, transform, depths)
    if step == "log":
        values = _log(values, log)
    wanted, p = choices.normalise, values.shape[1]
    if wanted or (
        wanted is None and choices.transform != "none" and step != "normal-scores" and p >= _GENES_TO_NORMALISE
    ):
        levels, spread = _levels(values.to_numpy())
        if wanted or step == "log" or (p > _GENES_TO_RENORMALISE and levels.std() > 0.5 * spread):
            log.did("Took out each sample's overall level, as its median difference from the genes' means.")
            values = values.sub(levels, axis=0)
    return Rescaled(values, transform, None)


def for_viewing(values: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    """A scale on which to compare variability. Negative values show the size of the noise, which becomes a floor."""
    matrix = values.to_numpy()
    if kind != "unlogged and negative" or not (matrix < 0).any():
        return values
    return pd.DataFrame(np.log2(np.maximum(matrix, -np.median(matrix[matrix < 0]))), values.index, values.columns)


def _log(values: pd.DataFrame, log: Log) -> pd.DataFrame:
    matrix = values.to_numpy()
    is_zero = matrix == 0
    if not is_zero.any():
        log.did("Took log₂ of the values.")
        return values.transform(np.log2)
    is_kept = is_zero.mean(axis=0) <= 0.5
    if not is_kept.all():
        log.did(f"Left out {counted((~is_kept).sum(), 'gene')} that are 0 in most samples.")
    matrix = matrix[:, is_kept]
    some = matrix.ravel("K")[:: max(1, matrix.size // 100_000) | 1]
    # Far below the smallest real values, zeros would become outliers.
    offset = float(f"{np.quantile(some[some > 0], 0.05):.1g}") if (some > 0).any() else 1.0
    offset = max(offset, 1.0) if np.nanmedian(np.append(some, 0)) > 3 else offset
    log.did(f"Took log₂(value + {offset:g}).")
    return pd.DataFrame(np.log2(matrix + offset), values.index, values.columns[is_kept], copy=False)


def _log_cpm(values: pd.DataFrame, min_count: float, log: Log) -> tuple[pd.DataFrame, np.ndarray]:
    counts = values.to_numpy()
    totals = np.nansum(counts, axis=1)
    # Scaled to a typical depth, so that the filter does not favour what deep samples express.
    is_kept = (counts >= np.maximum(min_count * totals / np.median(totals[totals > 0]), 1e-9)[:, None]).mean(
        axis=0
    ) >= 0.5
    if is_kept.sum() < 2:
        raise Refusal(
            f"These look like counts, but fewer than two genes reach {min_count:g} in half of the samples. Lower the "
            "least count (--min-count), or add up single cells into larger groups."
        )
    counts = counts[:, is_kept]
    # Totals follow the few highest genes, and dividing by them would join those to all the rest.
    depths = 2 ** _levels(np.log2(np.where(counts > 0, counts, np.nan)))[0]
    depths /= np.mean(depths)
    if len(shallow := values.index[depths < 0.1 * np.median(depths)]):
        log.warn(
            "shallow_samples",
            f"These samples have under a tenth of the usual depth: {listed(shallow)}. Consider leaving them out.",
        )
    log.did(
        f"Kept the {counted(is_kept.sum(), 'gene')} of {len(is_kept):,} with a count of {min_count:g} or more in half "
        "of the samples."
    )
    log.did(f"Took log₂ counts per million, with depths from median ratios and a prior count of {_PRIOR_COUNT}.")
    counts /= depths[:, None]
    counts += _PRIOR_COUNT
    counts *= 1e6 / totals.mean()
    return pd.DataFrame(np.log2(counts, out=counts), values.index, values.columns[is_kept], copy=False), depths


def _levels(logged: np.ndarray) -> tuple[np.ndarray, float]:
    """Each sample's median difference from the genes' means, and the genes' typical SD once that is taken out."""
    n_gaps = np.isnan(logged).sum(axis=0)
    # The most complete genes, since low ones go missing in just the samples whose level is low.
    usable = np.flatnonzero(n_gaps <= min(np.quantile(n_gaps, 0.5), len(logged) - 1))
    some = logged[:, usable if len(usable) <= 20_000 else usable[:: len(usable) // 10_000]]
    some = some - np.nanmean(some, axis=0)
    levels = np.nan_to_num(quantiles(some.T, (0.5,))[0])
    return levels, float(np.median(np.nanstd(some[:, :: max(1, some.shape[1] // 1000)] - levels[:, None], axis=0)))
