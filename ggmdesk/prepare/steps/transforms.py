"""Putting values on a scale on which they are about normal."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as, without_genes
from ggmdesk.prepare.steps.scale import GENES_TO_NORMALISE, first_transform
from ggmdesk.problems import Refusal, Remedy, counted, listed
from ggmdesk.stats.quantiles import quantiles
from ggmdesk.stats.ranks import normal_scores

_PRIOR_COUNT = 2
_GENES_TO_RENORMALISE = 1000  # values that came logged have usually been normalised, so it takes more to overrule that
_UNTRANSFORMED = Remedy("Do not transform the values", {"transform": "none"})


@dataclass(frozen=True)
class LogCpm(Step):
    """Keep the genes with enough reads, and take log₂ counts per million, with depths from median ratios."""

    kind = "log_cpm"
    undo = _UNTRANSFORMED

    min_count: float = stored_as("min_count")
    kept: tuple[str, ...] = stored_as("kept_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if first_transform(table) != "log-cpm" or table.is_normalised:
            return None
        counts, min_count = table.values.to_numpy(), settings.min_count
        totals = _totals(counts)
        # Scaled to a typical depth, so that the filter does not favour what deep samples express.
        needed = np.maximum(min_count * totals / np.median(totals[totals > 0]), 1e-9)
        is_kept = (counts >= needed[:, None]).mean(axis=0) >= 0.5
        if is_kept.sum() < 2:
            raise Refusal(
                f"These look like counts, but fewer than two genes reach {min_count:g} in half of the samples. Lower "
                "the least count, or add up single cells into larger groups.",
                Remedy("Lower the least count", asks_for=("min_count",)),
            )
        return cls(min_count, tuple(table.values.columns[is_kept].tolist()))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values, is_kept = table.values, table.values.columns.isin(self.kept)
        totals, counts = _totals(values.to_numpy()), values.to_numpy()[:, is_kept]
        # Totals follow the few highest genes, and dividing by them would join those to all the rest.
        depths = 2 ** _levels(np.log2(np.where(counts > 0, counts, np.nan)))[0]
        depths /= np.mean(depths)
        if len(shallow := values.index[depths < 0.1 * np.median(depths)]):
            text = f"These samples have under a tenth of the usual depth: {listed(shallow)}. Consider leaving them out."
            log.warn("shallow_samples", text, shallow, table.remedy_leaving_out(shallow))
        log.did(
            f"kept the {counted(is_kept.sum(), log.noun)} of {len(is_kept):,} "
            f"with a count of {self.min_count:g} or more "
            "in half of the samples"
        )
        log.did(f"took log₂ counts per million, with depths from median ratios and a prior count of {_PRIOR_COUNT}")
        counts /= depths[:, None]
        counts += _PRIOR_COUNT
        counts *= 1e6 / totals.mean()
        logged = pd.DataFrame(np.log2(counts, out=counts), values.index, values.columns[is_kept], copy=False)
        return replace(table, values=logged, depths=pd.Series(depths, values.index), is_level_removed=True)


@dataclass(frozen=True)
class LogTransform(Step):
    """Take log₂, after adding an offset if there are zeros."""

    kind = "log"
    undo = _UNTRANSFORMED

    offset: float = stored_as("offset")
    dropped: tuple[str, ...] = stored_as("dropped_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if first_transform(table) != "log":
            return None
        matrix = table.values.to_numpy()
        if not (is_zero := matrix == 0).any():
            return cls(0.0, ())
        is_kept = is_zero.mean(axis=0) <= 0.5
        matrix = matrix[:, is_kept]
        some = matrix.ravel("K")[:: max(1, matrix.size // 100_000) | 1]
        # Far below the smallest real values, zeros would become outliers.
        offset = float(f"{np.quantile(some[some > 0], 0.05):.1g}") if (some > 0).any() else 1.0
        offset = max(offset, 1.0) if np.nanmedian(np.append(some, 0)) > 3 else offset
        return cls(offset, tuple(table.values.columns[~is_kept].tolist()))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if self.dropped:
            log.did(f"left out {counted(len(self.dropped), log.noun)} that are 0 in most samples")
        log.did(f"took log₂(value + {self.offset:g})" if self.offset else "took log₂ of the values")
        values = without_genes(table.values, self.dropped)
        shifted = values.to_numpy() + self.offset
        shifted[shifted == 0] = np.nan  # only a second table can have zeros where there is no offset
        logged = pd.DataFrame(np.log2(shifted, out=shifted), values.index, values.columns, copy=False)
        return replace(table, values=logged)


@dataclass(frozen=True)
class RemoveLevels(Step):
    """Take out each sample's overall level, which loading or labelling sets."""

    kind = "remove_levels"
    undo = Remedy("Keep each sample's level", {"normalise": False})

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        transform, n_genes = first_transform(table), table.values.shape[1]
        if transform == "log-cpm" or table.is_normalised or settings.normalise is False:
            return None
        if settings.normalise or (transform == "log" and n_genes >= GENES_TO_NORMALISE):
            return cls()
        if transform == "none" and settings.transform != "none" and n_genes > _GENES_TO_RENORMALISE:
            levels, spread = _levels(table.values.to_numpy())
            return cls() if levels.std() > 0.5 * spread else None
        return None

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        log.did(f"took out each sample's overall level, as its median difference from the {log.noun}s' means")
        return replace(
            table, values=table.values.sub(_levels(table.values.to_numpy())[0], axis=0), is_level_removed=True
        )


@dataclass(frozen=True)
class NormalScores(Step):
    """Replace each gene's values by the normal quantiles of their ranks."""

    kind = "normal_scores"
    undo = _UNTRANSFORMED

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        return cls() if table.transform == "normal-scores" else None

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        why = ", since the values are unlogged but some are negative" if table.scale == "unlogged and negative" else ""
        log.did(f"replaced each {log.noun}'s values by normal scores{why}")
        values = table.values
        return replace(table, values=pd.DataFrame(normal_scores(values.to_numpy()), values.index, values.columns))


def _totals(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=1)
    return np.nansum(counts, axis=1) if np.isnan(totals).any() else totals  # nansum copies the matrix


def _levels(logged: np.ndarray) -> tuple[np.ndarray, float]:
    """Each sample's median difference from the genes' means, and the genes' typical SD once that is taken out."""
    n_gaps = np.isnan(logged).sum(axis=0)
    # The most complete genes, since low ones go missing in just the samples whose level is low.
    usable = np.flatnonzero(n_gaps <= min(np.quantile(n_gaps, 0.5), len(logged) - 1))
    some = logged[:, usable if len(usable) <= 20_000 else usable[:: len(usable) // 10_000]]
    some = some - np.nanmean(some, axis=0)
    levels = np.nan_to_num(quantiles(some.T, (0.5,))[0])
    return levels, float(np.median(np.nanstd(some[:, :: max(1, some.shape[1] // 1000)] - levels[:, None], axis=0)))
