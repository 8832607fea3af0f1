"""A dataset for each group of samples, and one for all of them, each with its covariates taken out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import known_values
from ggmdesk.prepare.dataset import MIN_SAMPLES, POOLED, Dataset
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.covariates import indicators
from ggmdesk.problems import Refusal, Remedy, counted, listed
from ggmdesk.stats.adjustment import basis

MAX_GROUPS = 40


@dataclass(frozen=True)
class SplitGroups(Step):
    """Make the datasets, regressing the covariates out of each."""

    kind = "split_groups"
    undo = Remedy("Pool the groups without centring", {"centre_within_groups": False})

    is_centred: bool = stored_as("centred")
    paired_by: str | None = stored_as("paired_by")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        sizes, n_samples = _group_sizes(table), len(table.values)
        if (sizes >= MIN_SAMPLES).sum() > MAX_GROUPS or n_samples - len(sizes) + 1 < MIN_SAMPLES:
            raise Refusal(
                f"‘{settings.group}’ splits {counted(n_samples, 'sample')} into {counted(len(sizes), 'group')}. Choose "
                f"a column with at most {MAX_GROUPS} groups of {MIN_SAMPLES} or more samples, or no grouping."
            )
        return cls(bool(settings.group) and settings.centre_within_groups, settings.paired_by)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        assert table.covariates is not None
        covariates = table.covariates.loc[table.values.index].to_numpy()
        datasets = [*self._of_groups(table, covariates, log), self._pooled(table, covariates, log)]
        return replace(table, datasets={dataset.name: dataset for dataset in datasets})

    def _of_groups(self, table: WorkingTable, covariates: np.ndarray, log: Log) -> list[Dataset]:
        matrix, genes, samples = table.values.to_numpy(), tuple(table.values.columns), table.values.index.to_numpy()
        subjects = known_values(table.sample_annotations, self.paired_by).to_numpy() if self.paired_by else None
        groups, found, too_small = table.groups, [], {}
        for name in _group_sizes(table).index:
            rows = (groups == name).to_numpy()
            values, n_adjusted = _adjusted(matrix[rows], covariates[rows])
            if len(values) - n_adjusted < MIN_SAMPLES:
                worth = f", worth {len(values) - n_adjusted} after adjustment" if n_adjusted else ""
                too_small[name] = f"{name} ({counted(len(values), 'sample')}{worth})"
            else:
                dataset = Dataset(values, genes, tuple(samples[rows]), name, n_adjusted, covariates=covariates[rows])
                found.append(dataset if subjects is None else replace(dataset, subjects=tuple(subjects[rows])))
        if too_small:
            text = f"A network needs at least {MIN_SAMPLES} samples, so these are only in the pooled one: "
            log.warn("small_groups", f"{text}{listed(too_small.values())}.", too_small)
        return found

    def _pooled(self, table: WorkingTable, covariates: np.ndarray, log: Log) -> Dataset:
        groups = table.groups
        if self.is_centred:
            # A group's mean would otherwise join every pair of genes that it shifts.
            log.did("centred each gene within its group before pooling")
            covariates = np.column_stack([covariates, indicators(groups)])
        values, n_adjusted = _adjusted(table.values.to_numpy(), covariates)
        dataset = Dataset(
            values - values.mean(axis=0) if self.is_centred else values,
            tuple(table.values.columns),
            tuple(table.values.index),
            POOLED,
            n_adjusted,
            tuple(groups) if groups.iloc[0] else (),
            self.is_centred,
            covariates=covariates,
        )
        dataset.check()
        return dataset


def _group_sizes(table: WorkingTable) -> pd.Series:
    return table.groups.value_counts(sort=False).drop("", errors="ignore")


def _adjusted(values: np.ndarray, covariates: np.ndarray) -> tuple[np.ndarray, int]:
    """The residuals around each gene's own mean, and the degrees of freedom used."""
    if not covariates.size or (directions := basis(covariates)).shape[1] == 1:
        return values, 0
    residuals = values - directions @ (directions.T @ values)
    # What is left of a gene that the covariates explain fully is only rounding.
    is_left = np.abs(residuals).max(axis=0) > 1e-11 * np.abs(values).max(axis=0)
    return residuals * is_left + values.mean(axis=0), directions.shape[1] - 1
