"""Single cells and taxa: tables that are mostly zeros, in which depth decides what is seen at all."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk import defaults
from ggmdesk.prepare.checks import report
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.scale import GENES_TO_NORMALISE, first_transform
from ggmdesk.problems import Remedy, counted

_LEAST_SEEN, _LEAST_SAMPLES_SEEN = 0.05, 8
_BULK_SHARE = 0.1  # of the genes that are seen often enough, those that would pass the filter for bulk counts
_MIN_CELLS, _MIN_GENES = 100, 20
_HIGHEST_LOG, _TYPICAL_UMIS = 20, 3
_LEAST_DEPTH = 0.01
_DEGREE = 3  # of the polynomial in log depth
_SAMPLES_FOR_A_DEGREE = 30
_DONOR = re.compile(r"(?i)(donor|patient|subject|individual|mouse|animal|orig\.ident)([\W_]?id)?")


@dataclass(frozen=True)
class NormaliseSparseCounts(Step):
    """Keep the genes that are seen often enough, log them, and make covariates of what depth still explains."""

    kind = "normalise_sparse_counts"

    is_logged: bool = stored_as("logged")  # already, in the file
    kept: tuple[str, ...] = stored_as("kept_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        matrix, transform = table.values.to_numpy(), first_transform(table)
        is_logged = transform == "none" and table.scale == "ready"
        if not settings.corrects("depth") or not (is_logged or transform == "log-cpm") or matrix.shape[1] < _MIN_GENES:
            return None
        n_seen = (matrix > 0).sum(axis=0)
        is_kept = n_seen >= max(_LEAST_SEEN * len(matrix), _LEAST_SAMPLES_SEEN)
        if is_kept.sum() < 2 or np.median(n_seen[is_kept]) > 0.7 * len(matrix):
            return None
        if is_logged:
            is_sparse = len(matrix) >= _MIN_CELLS and np.nanmin(matrix) == 0 and np.nanmax(matrix) < _HIGHEST_LOG
        else:
            n_bulk = ((matrix >= settings.min_count).mean(axis=0) >= 0.5).sum()
            is_sparse = settings.min_count == defaults.MIN_COUNT and n_bulk < _BULK_SHARE * is_kept.sum()
        if not is_sparse:
            return None
        some = matrix[:: max(1, len(matrix) // 200)]
        are_cells = len(matrix) >= _MIN_CELLS and (is_logged or np.median(some[some > 0]) <= _TYPICAL_UMIS)
        text = (
            f"{1 - n_seen.sum() / matrix.size:.0%} of the values are 0{', as in single cells' if are_cells else ''}. "
            "A deep sample then shows more of everything, so the effect of depth is taken out."
        )
        report(log, settings, "depth", text)
        if are_cells and not (settings.subject and settings.group):
            _advise(table, settings, log)
        return cls(is_logged, tuple(table.values.columns[is_kept].tolist()))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values = table.values.loc[:, table.values.columns.isin(self.kept)]
        log.did(
            f"kept the {counted(values.shape[1], log.noun)} of {table.values.shape[1]:,} that are above 0 in at least "
            f"{_LEAST_SEEN:.0%} of the samples, and in {_LEAST_SAMPLES_SEEN} or more"
        )
        if values.shape[1] < GENES_TO_NORMALISE:
            # A depth worked out from so few genes would join them negatively. It is taken out as a hidden factor.
            if not self.is_logged:
                log.did("took log₂(1 + count)")
            return replace(table, values=values if self.is_logged else np.log2(1 + values), is_normalised=True)
        matrix = np.nan_to_num(table.values.to_numpy())
        depths = _depths_before_log(matrix) if self.is_logged else _depths(matrix)
        depths = depths / np.median(depths)
        if not self.is_logged:
            log.did("took log₂(1 + count), with each sample scaled to the median depth")
            values = np.log2(1 + values.div(depths, axis=0))
        log.did("regressed out a polynomial in log depth")
        degree = int(np.clip(table.groups.value_counts().min() // _SAMPLES_FOR_A_DEGREE, 1, _DEGREE))
        powers = np.log(depths)[:, None] ** np.arange(1, degree + 1)
        return replace(table, values=values, covariates=pd.DataFrame(powers, values.index), is_normalised=True)


def _depths(counts: np.ndarray) -> np.ndarray:
    """Totals in which no gene counts for much more than a few reads. Plain ones would follow the highest genes."""
    depths = np.ones(len(counts))
    for _ in range(3):
        scaled = counts / depths[:, None]
        means = scaled.mean(axis=0)
        # The weights of quasi-likelihood: each gene's mean over its variance.
        depths = counts @ (means / np.maximum(scaled.var(axis=0), means).clip(1e-12))
        depths = np.maximum(depths / depths.mean(), _LEAST_DEPTH)
    return depths


def _depths_before_log(logged: np.ndarray) -> np.ndarray:
    """After log(1 + count / depth), a cell's lowest value is that of one count. Otherwise, how many genes it shows."""
    lowest, highest = logged.min(axis=1, where=logged > 0, initial=_HIGHEST_LOG), logged.max(axis=1)
    for log_base in (1, np.log(2)):
        of_one = np.expm1(lowest * log_base)
        counts = np.expm1(highest * log_base) / of_one
        if np.mean(np.abs(counts - counts.round()) < 0.1) > 0.7 and lowest.std() > 0:
            return 1 / of_one
    return (logged > 0).sum(axis=1).clip(1)


def _advise(table: WorkingTable, settings: Preparation, log: Log) -> None:
    annotations = table.sample_annotations
    donors = (name for name in annotations if _DONOR.fullmatch(name) and annotations[name].nunique() > 1)
    donor = None if settings.subject else next(donors, None)
    text = (
        "Cells of one donor are not independent samples, and a mix of cell types joins the markers of each type. "
        "Name the donor as the subject, and group by cell type."
    )
    log.warn("single_cells", text, remedy=Remedy(f"Take {donor} as the subject", {"subject": donor}) if donor else None)
