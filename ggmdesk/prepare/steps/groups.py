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
from ggmdesk.stats.correlation import varies
from ggmdesk.stats.samples.extremes import capped
from ggmdesk.stats.samples.structure import Structure

MAX_GROUPS = 40


@dataclass(frozen=True, eq=False)
class _Samples:
    """The chosen genes without any hidden factors, and what else is to be taken out of them."""

    named: pd.DataFrame
    values: np.ndarray
    structure: Structure
    sets: np.ndarray | None
    limit: float | None

    def dataset(self, name: str, rows: np.ndarray, covariates: np.ndarray) -> Dataset:
        values, structure = self.values if len(rows) == len(self.values) else self.values[rows], self.structure
        # Whitening spends a degree of freedom, which a group of just enough samples cannot spare.
        if structure.changes_rows and len(rows) - basis(covariates).shape[1] >= MIN_SAMPLES:
            # The mean is whitened like any covariate, and is then no longer the same in every row.
            means, covariates = values.mean(axis=0), structure.whiten(basis(covariates), rows)
            values = structure.whiten((values - means) * varies(values), rows) + means
        values, n_adjusted = _adjusted(values, covariates)
        if self.limit:
            values, _ = _adjusted(capped(values, self.limit), covariates)
        n_free = len(rows) - n_adjusted
        n_redundant = max(0, min(round(n_free * structure.lost_share), n_free - MIN_SAMPLES))
        genes, samples = tuple(self.named.columns), tuple(self.named.index[rows])
        sets = None if self.sets is None else self.sets[rows]
        return Dataset(
            values, genes, samples, name, n_adjusted, covariates=covariates, n_redundant=n_redundant, sets=sets
        )


@dataclass(frozen=True)
class SplitGroups(Step):
    """Make the datasets, taking the covariates and the samples' structure out of each."""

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
        structure = table.structure or Structure.none(len(covariates))
        known = np.column_stack([covariates, indicators(table.groups)])
        values = structure.without_factors(table.values.to_numpy(), known)
        samples = _Samples(table.values, values, structure, table.sets, table.limit)
        datasets = [*self._of_groups(table, samples, covariates, log), self._pooled(table, samples, covariates, log)]
        return replace(table, datasets={dataset.name: dataset for dataset in datasets})

    def _of_groups(self, table: WorkingTable, samples: _Samples, covariates: np.ndarray, log: Log) -> list[Dataset]:
        subjects = known_values(table.sample_annotations, self.paired_by).to_numpy() if self.paired_by else None
        groups, found, too_small = table.groups, [], {}
        for name in _group_sizes(table).index:
            rows = np.flatnonzero(groups == name)
            dataset = samples.dataset(name, rows, covariates[rows])
            if dataset.n_effective < MIN_SAMPLES:
                worth = f", worth {dataset.n_effective} after adjustment" if dataset.n_adjusted else ""
                too_small[name] = f"{name} ({counted(len(rows), 'sample')}{worth})"
            else:
                found.append(dataset if subjects is None else replace(dataset, subjects=tuple(subjects[rows])))
        if too_small:
            text = f"A network needs at least {MIN_SAMPLES} samples, so these are only in the pooled one: "
            log.warn("small_groups", f"{text}{listed(too_small.values())}.", too_small)
        return found

    def _pooled(self, table: WorkingTable, samples: _Samples, covariates: np.ndarray, log: Log) -> Dataset:
        groups = table.groups
        if self.is_centred:
            # A group's mean would otherwise join every pair of genes that it shifts.
            log.did(f"centred each {log.noun} within its group before pooling")
            covariates = np.column_stack([covariates, indicators(groups)])
        dataset = samples.dataset(POOLED, np.arange(len(groups)), covariates)
        dataset = replace(
            dataset,
            values=dataset.values - dataset.values.mean(axis=0) if self.is_centred else dataset.values,
            sample_groups=tuple(groups) if groups.iloc[0] else (),
            is_centred=self.is_centred,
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
