"""A panel whose samples have been made to add up alike, which forces its genes to go against each other."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.checks import report
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable
from ggmdesk.prepare.steps.scale import GENES_TO_NORMALISE
from ggmdesk.stats.correlation import standardise

_MIN_GENES = 5
_CONSTANT = 0.02  # the SD of the samples' sums, as a share of what independent genes would give


@dataclass(frozen=True)
class RestoreLevel(Step):
    """Fill in each sample's lost level, with a seeded draw of the size that it has among unrelated genes.

    Given only its ratios, the weighted mean of independent normal values is independent of them. So the draw makes
    unrelated genes exactly independent again, and adds to any other pair a covariance of order 1 / n_genes.
    """

    kind = "restore_level"

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        n_genes = table.values.shape[1]
        if not (settings.corrects("level") and _MIN_GENES <= n_genes < GENES_TO_NORMALISE):
            return None
        if table.is_level_removed:
            cause = f"Each sample's level had to be worked out from only {n_genes} genes"
        elif table.source.sparse is None and _has_constant_sums(table.source.values.loc[table.values.index]):
            cause = f"The {n_genes} values of every sample add up to the same, as proportions do"
        else:
            return None
        text = f"{cause}. That makes them go against each other, so a random level of the usual size is put back."
        report(log, settings, "level", text)
        return cls()

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        means = table.values.mean()
        centred = (table.values - means).fillna(0).to_numpy()
        # Z-scores have also lost each sample's spread, which moves its values along the genes' means.
        is_scaled = _has_constant_sums(table.values**2) and means.std() > 0
        lost = np.column_stack([np.ones(len(means)), means][: 1 + is_scaled])
        weights = np.full(centred.shape[1], 1 / centred.var())
        for _ in range(4):
            covariance = np.linalg.pinv(lost.T * weights @ lost)
            levels = centred * weights @ lost @ covariance
            variances = (centred - levels @ lost.T).var(axis=0) + (lost @ covariance * lost).sum(axis=1)
            weights = 1 / variances.clip(0.1 * np.median(variances))
        draws = standardise(np.random.default_rng(0).standard_normal(levels.shape))
        # Dealt out by the samples' values, so that their order in the file changes nothing.
        draws = draws[np.argsort(np.argsort((centred**2).sum(axis=1).round(9)))]
        log.did(f"replaced each sample's level, which had been fixed, by a random draw as for independent {log.noun}s")
        variances, axes = np.linalg.eigh(np.linalg.pinv(lost.T * weights @ lost))
        root = axes * np.sqrt(variances.clip(0)) @ axes.T
        return replace(table, values=table.values + (draws @ root - levels) @ lost.T)


def _has_constant_sums(values: pd.DataFrame) -> bool:
    matrix = np.nan_to_num(values.to_numpy() / np.nanmax(np.abs(values.to_numpy())))
    return bool(matrix.sum(axis=1).std() < _CONSTANT * np.sqrt(matrix.var(axis=0).sum()))
