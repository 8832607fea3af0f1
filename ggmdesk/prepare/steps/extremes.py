"""Values that lie far out in only some genes, so that neither their sample nor its scatter stands out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ggmdesk.prepare.checks import report
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable
from ggmdesk.prepare.steps.covariates import indicators
from ggmdesk.problems import listed
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.extremes import furthest_expected, has_extremes
from ggmdesk.stats.samples.structure import Structure

_MIN_SAMPLES = 12
_NAMED = 3


@dataclass(frozen=True)
class CapExtremes(Step):
    """Find whether the chosen genes have such values. `SplitGroups` caps them in each dataset."""

    kind = "cap_extremes"

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not settings.corrects("extremes") or table.transform == "normal-scores" or len(table.values) < _MIN_SAMPLES:
            return None
        residuals = _residuals(table)
        if not has_extremes(residuals):
            return None
        sizes = np.abs(residuals)
        columns = np.argsort(-sizes.max(axis=0), kind="stable")[:_NAMED]
        genes, samples = table.values.columns[columns], table.values.index[sizes[:, columns].argmax(axis=0)]
        examples = listed([f"{gene} in {sample}" for gene, sample in zip(genes, samples, strict=True)])
        text = (
            f"Some values lie far further out than a bell curve allows, up to {sizes.max():.0f} SD ({examples}). They "
            "are pulled in, so that no single sample can make an edge."
        )
        report(log, settings, "extremes", text, genes.tolist())
        return cls()

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        limit = furthest_expected(len(table.values))
        log.did(f"capped each {log.noun}'s values at {limit:.1f} SD from its mean")
        return replace(table, limit=limit)


def _residuals(table: WorkingTable) -> np.ndarray:
    """Standardised within each group, since one that varies more is not made of outliers."""
    assert table.covariates is not None
    groups, structure = table.groups, table.structure or Structure.none(len(table.values))
    known = np.column_stack([table.covariates.loc[groups.index], indicators(groups)])
    values = table.values.to_numpy()
    values = standardise(values / np.abs(values).max(axis=0).clip(1e-300))
    residuals = structure.residuals(structure.without_factors(values, known), known)
    for rows in groups.groupby(groups).indices.values():
        residuals[rows] = standardise(residuals[rows].round(9))
    return residuals
