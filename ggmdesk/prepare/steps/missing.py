"""Missing values: genes with too many are left out, and the rest are filled in."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as, without_genes
from ggmdesk.problems import Refusal, Remedy, counted, listed


@dataclass(frozen=True)
class MaskZeros(Step):
    """Count zeros as missing, as they are in a mass spectrometry report."""

    kind = "mask_zeros"
    undo = Remedy("Count zeros as values", {"zero_is_missing": False})

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        is_wanted = table.source.are_proteins if settings.zero_is_missing is None else settings.zero_is_missing
        return cls() if is_wanted else None

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        is_zero = table.values.to_numpy() == 0
        if not is_zero.any():
            return table
        log.did(f"counted {counted(is_zero.sum(), 'zero')} as missing values")
        return replace(table, values=table.values.mask(is_zero))


@dataclass(frozen=True)
class MaskCode(Step):
    """Count 999 or the like as missing. Instruments write it for a failed measurement, far beyond every real one."""

    kind = "mask_code"

    code: float = stored_as("code")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        matrix = table.values.to_numpy()
        for code in (np.fmax.reduce(matrix, axis=None), np.fmin.reduce(matrix, axis=None)):
            if abs(code) in (999, 9999) and 10 * np.fmax.reduce(np.abs(matrix[matrix != code]), initial=0) < abs(code):
                return cls(float(code))
        return None

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        is_code = table.values.to_numpy() == self.code
        log.did(f"counted {counted(is_code.sum(), 'value')} of {self.code:g} as missing")
        return replace(table, values=table.values.mask(is_code))


@dataclass(frozen=True)
class DropIncompleteGenes(Step):
    """Leave out the genes with more than a share of their values missing."""

    kind = "drop_incomplete_genes"

    most_missing: float = stored_as("most_missing")
    dropped: tuple[str, ...] = stored_as("dropped_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        values, most = table.values, settings.max_missing if settings.missing == "impute" else 0
        gaps = np.isnan(values.to_numpy())
        step = cls(most, tuple(values.columns[gaps.mean(axis=0) > most]))
        if step.dropped and values.shape[1] - len(step.dropped) < 2:
            raise Refusal(
                f"Nearly all genes have {step._too_many}, most of all in sample "
                f"{values.index[gaps.sum(axis=1).argmax()]}. Leave out the incomplete samples, or allow more to be "
                "filled in.",
                Remedy("Allow more to be filled in", asks_for=("max_missing",)),
            )
        return step

    @property
    def _too_many(self) -> str:
        return f"over {self.most_missing:.0%} of their values missing" if self.most_missing else "missing values"

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values = table.values
        shares = pd.Series(np.isnan(values.to_numpy()).sum(axis=1) / max(values.shape[1], 1), values.index)
        if self.dropped:
            log.did(f"left out {counted(len(self.dropped), log.noun)} with {self._too_many}", self.dropped)
        return replace(table, values=without_genes(values, self.dropped), missing_shares=shares)


@dataclass(frozen=True)
class Impute(Step):
    """Fill in gaps with the {log.noun}'s median in its group.

    A typical value weakens a gene's edges a little. A low one would join genes that go missing together.
    """

    kind = "impute"
    undo = Remedy("Leave out genes with gaps instead", {"missing": "drop"})

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        return cls()

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values, groups, gaps = table.values, table.groups, table.values.isna()
        if not (n_gaps := int(gaps.to_numpy().sum())):
            return table
        if len(unmeasured := values.columns[gaps.all()]):
            raise Refusal(f"This table has no values at all for {listed(unmeasured)}. Leave those genes out.")
        where = " in its group" if groups.iloc[0] else ""
        log.did(
            f"filled in {counted(n_gaps, 'missing value')} ({n_gaps / gaps.size:.2%}) "
            f"with the {log.noun}'s median{where}"
        )
        if len(hollow := values.index[gaps.mean(axis=1) > 0.5]):
            text = f"Most values had to be filled in for {listed(hollow)}. Consider leaving those samples out."
            log.warn("hollow_samples", text, hollow, table.remedy_leaving_out(hollow))
        return replace(table, values=values.fillna(values.groupby(groups).transform("median")).fillna(values.median()))
