"""Groups of samples, made alike in everything but their networks, so that their labels can be shuffled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lgamma
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.prepare.dataset import MIN_SAMPLES, Dataset
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.stats.correlation import from_products, varies


@dataclass(frozen=True, eq=False)
class LabelPermutation:
    """The rows of several groups, to be dealt out to them again."""

    rows: np.ndarray  # group after group, each with a row for every degree of freedom
    sizes: np.ndarray
    columns: np.ndarray  # where each gene stands in the datasets
    units: np.ndarray  # a code from 0 for each row, shared by one subject's
    is_paired: bool
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, datasets: Sequence[Dataset], on_ranks: bool) -> Self:
        """On the genes that vary in every group. If samples are paired, on the subjects that every group has."""
        genes, notices = np.array(datasets[0].genes, dtype=object), list[Notice]()
        is_paired = bool(datasets[0].subjects)
        orders = _matched(datasets, notices) if is_paired else list(map(_by_subject, datasets))
        groups = [dataset.values[order] for dataset, order in zip(datasets, orders, strict=True)]
        usable = np.all([varies(values) for values in groups], axis=0)
        if usable.sum() < 2:
            raise Refusal("Fewer than two genes vary in every group. Compare fewer groups.")
        if not usable.all():
            text = f"Not compared, for never varying in some group: {listed(genes[~usable])}."
            notices.append(Notice("not_compared", text, tuple(genes[~usable])))
        columns = np.flatnonzero(usable)[np.argsort(genes[usable])]
        blocks = [
            StandardisedData.exchangeable(dataset, order, columns, on_ranks)
            for dataset, order in zip(datasets, orders, strict=True)
        ]
        sizes = np.array([len(block.values) for block in blocks])
        if is_paired:
            sizes[:] = sizes.min()
            units = np.tile(np.arange(sizes[0]), len(sizes))
        elif sets := [block.sets for block in blocks if block.sets is not None]:
            units = np.unique(np.concatenate(sets), return_inverse=True)[1]
        else:
            units = np.arange(sizes.sum())
        rows = np.concatenate([block.values[-size:] for block, size in zip(blocks, sizes, strict=True)])
        return cls(rows, sizes, columns, units, is_paired, tuple(notices))

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def _label_of_unit(self) -> np.ndarray:
        """Its group, or −1 if it has rows in several."""
        labels = pd.Series(self._labels).groupby(self.units)
        return np.where(labels.nunique() == 1, labels.first(), -1)

    @cached_property
    def _spanning_rows(self) -> list[np.ndarray]:
        """For each size of the units that are in several groups, their rows as (size, n_units)."""
        rows = [np.flatnonzero(self.units == unit) for unit in np.flatnonzero(self._label_of_unit < 0)]
        return [np.column_stack([own for own in rows if len(own) == size]) for size in sorted(set(map(len, rows)))]

    @property
    def log_count(self) -> float:
        """The log of the number of different labellings."""
        within = [self._labels[own] for rows in self._spanning_rows for own in rows.T]
        return sum(map(_log_arrangements, [self._label_of_unit[self._label_of_unit >= 0], *within]))

    def correlations(self, rng: np.random.Generator | None) -> list[np.ndarray]:
        """Each group's correlation matrix, with the labels shuffled or, given no generator, as they are."""
        labels = self.labels(rng)
        groups = (self.rows[labels == group] for group in range(len(self.sizes)))
        return [from_products(rows.T @ rows) for rows in groups]

    def labels(self, rng: np.random.Generator | None) -> np.ndarray:
        """Each row's group. A subject in one group changes groups whole, and one in several swaps its own rows."""
        if rng is None:
            return self._labels
        of_units, nested = self._label_of_unit.copy(), np.flatnonzero(self._label_of_unit >= 0)
        of_units[rng.permutation(nested)] = self._label_of_unit[nested]
        labels = of_units[self.units]
        for rows in self._spanning_rows:
            labels[rng.permuted(rows, axis=0)] = self._labels[rows]
        return labels


def _log_arrangements(labels: np.ndarray) -> float:
    return lgamma(len(labels) + 1) - sum(lgamma(count + 1) for count in np.bincount(labels))


def _by_subject(dataset: Dataset) -> np.ndarray:
    return (
        np.argsort(dataset.samples) if dataset.sets is None else np.lexsort((np.array(dataset.samples), dataset.sets))
    )


def _matched(datasets: Sequence[Dataset], notices: list[Notice]) -> list[np.ndarray]:
    """In each group, the samples of the subjects that every group has."""
    for dataset in datasets:
        if repeated := [name for name, count in Counter(filter(None, dataset.subjects)).items() if count > 1]:
            raise Refusal(
                f"Pairing needs one sample of each subject in each group, but {dataset.name} has several of "
                f"{listed(repeated)}. Pair by another column, or by none."
            )
    complete = sorted(set.intersection(*(set(dataset.subjects) for dataset in datasets)) - {""})
    if len(complete) < MIN_SAMPLES:
        examples = " and ".join(f"‘{dataset.subjects[0]}’ in {dataset.name}" for dataset in datasets[:2])
        raise Refusal(
            f"Pairing needs at least {MIN_SAMPLES} subjects with a sample in every group, and there are "
            f"{len(complete)}. The names, such as {examples}, have to match exactly. Pair by another column: one from "
            "a sample sheet, or one that you make from part of these names, among the annotations on the Data tab."
        )
    row_of = [{subject: row for row, subject in enumerate(dataset.subjects)} for dataset in datasets]
    orders = [np.array([rows[subject] for subject in complete]) for rows in row_of]
    if unmatched := [name for d, order in zip(datasets, orders, strict=True) for name in np.delete(d.samples, order)]:
        text = f"Not compared, for having no partner, {counted(len(unmatched), 'sample')}: {listed(unmatched)}."
        notices.append(Notice("unpaired_samples", text, tuple(map(str, unmatched))))
    return orders
