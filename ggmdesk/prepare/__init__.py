"""Table → the datasets that networks are fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.dataset import POOLED, Dataset, check_genes, check_samples
from ggmdesk.prepare.groups import datasets_of
from ggmdesk.prepare.labels import labelled
from ggmdesk.prepare.log import Log
from ggmdesk.prepare.missing import codes_as_missing, imputed, without_gappy_genes, zeros_as_missing
from ggmdesk.prepare.overview import Overview
from ggmdesk.prepare.samples import chosen_samples
from ggmdesk.prepare.scale import for_viewing, kind_of, rescaled
from ggmdesk.prepare.screening import gene_notices, power_notices
from ggmdesk.prepare.selection import chosen_genes
from ggmdesk.prepare.settings import Preparation, Transform
from ggmdesk.problems import Notice, Refusal, counted, listed, merged
from ggmdesk.stats.correlation import CanonicalData, correlate, varies
from ggmdesk.stats.ranks import normal_scores
from ggmdesk.tables import Table

__all__ = ["POOLED", "Dataset", "Preparation", "Prepared", "prepare"]


@dataclass(frozen=True, eq=False)
class Prepared:
    """Each group's dataset and then the pooled one, all on the same genes.

    Attributes
    ----------
    steps : tuple of str
        A sentence for each thing that was done to the table.
    values : DataFrame
        Samples × chosen genes, transformed and filled in, but not yet adjusted or centred.
    gene_annotations : DataFrame
    """

    datasets: dict[str, Dataset]
    notices: tuple[Notice, ...]
    steps: tuple[str, ...]
    values: pd.DataFrame
    gene_annotations: pd.DataFrame
    transform: Transform
    overview: Overview

    @property
    def genes(self) -> tuple[str, ...]:
        return self.datasets[POOLED].genes

    def has_same_values_as(self, other: "Prepared") -> bool:
        return (self.genes, list(self.datasets)) == (other.genes, list(other.datasets)) and all(
            own.n_adjusted == theirs.n_adjusted and np.array_equal(own.values, theirs.values)
            for own, theirs in zip(self.datasets.values(), other.datasets.values(), strict=True)
        )

    def summary(self) -> str:
        size = f"{counted(len(self.datasets[POOLED].values), 'sample')} × {counted(len(self.genes), 'gene')}"
        return size if len(self.datasets) == 1 else f"{size}, {counted(len(self.datasets) - 1, 'group')}"


def prepare(table: Table, choices: Preparation, cancel: CancelToken) -> Prepared:
    are_merged = choices.repeats not in (None, "keep")
    log = Log(notices=[own for own in table.notices if not (are_merged and own.kind == "repeated_genes")])
    groups = chosen_samples(table, choices, log)
    check_samples(len(groups))
    values = table.values if len(groups) == len(table.values) else table.values.loc[groups.index]
    if table.are_proteins if choices.zero_is_missing is None else choices.zero_is_missing:
        values = zeros_as_missing(values, log)
    values, genes = labelled(codes_as_missing(values, log), table, choices, log)
    missing = np.isnan(values.to_numpy()).sum(axis=1) / max(values.shape[1], 1)
    values = _varying(without_gappy_genes(values, choices, log), log)
    cancel.check()
    kind = kind_of(values.to_numpy(), table.are_proteins)
    values, transform, depths = rescaled(values, kind, choices, log)
    _check_enough_vary(values.shape[1])
    cancel.check()
    viewed = for_viewing(values, kind)
    values = values[chosen_genes(viewed, genes, groups, choices, log)]
    check_genes(values.shape[1])
    values = imputed(values, groups, log)
    if transform == "normal-scores":
        why = ", since the values are unlogged but some are negative" * (kind == "unlogged and negative")
        log.did(f"Replaced each gene's values by normal scores{why}.")
        values = pd.DataFrame(normal_scores(values.to_numpy()), values.index, values.columns)
    cancel.check()
    datasets = datasets_of(values, table.samples.loc[groups.index], groups, depths, choices, log)
    datasets[-1].check()
    about_each = [(dataset.name, notice) for dataset in datasets for notice in _screen(dataset, cancel)]
    about_genes = merged(about_each) if choices.group else [notice for _, notice in about_each]
    notices = (*power_notices(datasets), *log.notices, *about_genes)
    by_name, overview = {dataset.name: dataset for dataset in datasets}, Overview.of(viewed, missing)
    return Prepared(by_name, notices, tuple(log.steps), values, genes.loc[values.columns], transform, overview)


def _varying(values: pd.DataFrame, log: Log) -> pd.DataFrame:
    is_kept = varies(values.to_numpy())
    _check_enough_vary(is_kept.sum())
    if is_kept.all():
        return values
    log.warn(
        "constant_genes",
        f"Left out {counted((~is_kept).sum(), 'gene')} that never varied: {listed(values.columns[~is_kept])}.",
    )
    return values.loc[:, is_kept]


def _check_enough_vary(n_usable: int) -> None:
    if n_usable < 2:
        raise Refusal("Fewer than two genes vary across these samples. A network needs at least 2 genes that do.")


def _screen(dataset: Dataset, cancel: CancelToken) -> list[Notice]:
    cancel.check()
    data = CanonicalData.of(dataset.values, dataset.genes)
    return gene_notices(dataset.genes, data.columns, correlate(data.values), dataset.n_effective)
