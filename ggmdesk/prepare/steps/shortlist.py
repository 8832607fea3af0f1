"""A sparse table of many cells, of which only the genes that could be chosen are unpacked."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from ggmdesk import defaults
from ggmdesk.prepare.checks import highest
from ggmdesk.prepare.dataset import check_genes
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.problems import counted

_MAX_CELLS, _MIN_GENES, _MAX_GENES = 12_000_000, 250, 2000
_GENES_AT_A_TIME = 500
_HIGHEST_LOG = 20


@dataclass(frozen=True)
class ShortlistGenes(Step):
    """Unpack the most variable genes, and any that the user names."""

    kind = "shortlist_genes"

    genes: tuple[str, ...] = stored_as("genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if (matrix := table.source.sparse) is None:
            return None
        n_samples, n_genes = matrix.shape
        wanted = n_genes if settings.top == 0 and not settings.genes else settings.top or defaults.TOP
        check_genes(max(2, min(wanted, n_genes)))
        count = max(int(np.clip(_MAX_CELLS // n_samples, _MIN_GENES, _MAX_GENES)), wanted + wanted // 4)
        names = table.values.columns
        listed = find_genes(
            table.gene_annotations, [*settings.genes, *filter(None, [settings.neighbors_of]), *(table.linked or ())]
        )
        is_kept = names.isin([gene for found in listed.values() for gene in found])
        is_kept[highest(_variances(matrix), names, count)] = True
        return cls(tuple(names[is_kept]))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        is_kept, matrix = table.values.columns.isin(self.genes), table.source.sparse
        log.did(
            f"kept {counted(is_kept.sum(), log.noun)} of {len(is_kept):,}, the most variable and any that were named"
        )
        dense = table.values.to_numpy()[:, is_kept] if matrix is None else matrix[:, np.flatnonzero(is_kept)].toarray()
        values = pd.DataFrame(dense.astype(float), table.values.index, table.values.columns[is_kept], copy=False)
        return replace(table, values=values, gene_annotations=table.gene_annotations[is_kept], is_shortlisted=True)


def _variances(matrix: csc_array) -> np.ndarray:
    """Of each gene's values, which are first scaled to one depth and logged if they are counts."""
    totals, found = np.maximum(matrix @ np.ones(matrix.shape[1], matrix.dtype), 1), []
    some = matrix.data[:: max(1, matrix.nnz // 10_000)]
    are_counts = some.min(initial=0) >= 0 and bool((some % 1 == 0).all() or some.max() > _HIGHEST_LOG)
    for first in range(0, matrix.shape[1], _GENES_AT_A_TIME):
        block = matrix[:, first : first + _GENES_AT_A_TIME].astype(float)
        if are_counts:
            block.data = np.log1p(block.data * np.median(totals) / totals[block.indices])
        found.append(block.power(2).mean(axis=0) - block.mean(axis=0) ** 2)
    return np.nan_to_num(np.concatenate(found))
