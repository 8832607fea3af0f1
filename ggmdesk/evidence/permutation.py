"""Groups of samples, made alike in everything but their networks, so that their labels can be shuffled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np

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
    is_paired: bool
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, datasets: Sequence[Dataset], on_ranks: bool) -> Self:
        """On the genes that vary in every group. If samples are paired, on the subjects that every group has."""
        genes, notices = np.array(datasets[0].genes, dtype=object), list[Notice]()
        is_paired = bool(datasets[0].subjects)
        orders = _matched(datasets, notices) if is_paired else [np.argsort(dataset.samples) for dataset in datasets]
        groups = [dataset.values[order] for dataset, order in zip(datasets, orders, strict=True)]
        usable = np.all([varies(values) for values in groups], axis=0)
        if usable.sum() < 2:
            raise Refusal("Fewer than two genes vary in every group. Compare fewer groups.")
        if not usable.all():
            text = f"Not compared, for never varying in some group: {listed(genes[~usable])}."
            notices.append(Notice("not_compared", text, tuple(genes[~usable])))
        columns = np.flatnonzero(usable)[np.argsort(genes[usable])]
        blocks = [
            StandardisedData.exchangeable(dataset, order, columns, on_ranks).values
            for dataset, order in zip(datasets, orders, strict=True)
        ]
        if is_paired:
            blocks = [block[-min(map(len, blocks)) :] for block in blocks]
        return cls(np.concatenate(blocks), np.array(list(map(len, blocks))), columns, is_paired, tuple(notices))

    @property
    def log_count(self) -> float:
        """The log of the number of different labellings."""
        if self.is_paired:
            return float(self.sizes[0] * lgamma(len(self.sizes) + 1))
        return lgamma(len(self.rows) + 1) - sum(lgamma(size + 1) for size in self.sizes)

    def correlations(self, rng: np.random.Generator | None) -> list[np.ndarray]:
        """Each group's correlation matrix, with the labels shuffled or, given no generator, as they are."""
        order = np.arange(len(self.rows))
        if rng:
            order = rng.permuted(order.reshape(len(self.sizes) if self.is_paired else len(order), -1), axis=0).ravel()
        return [from_products(rows.T @ rows) for rows in np.split(self.rows[order], self.sizes.cumsum()[:-1])]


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
            f"{len(complete)}. The names, such as {examples}, have to match exactly. Pair by another column, by one "
            "that you add in a sample sheet, or by none."
        )
    row_of = [{subject: row for row, subject in enumerate(dataset.subjects)} for dataset in datasets]
    orders = [np.array([rows[subject] for subject in complete]) for rows in row_of]
    if unmatched := [name for d, order in zip(datasets, orders, strict=True) for name in np.delete(d.samples, order)]:
        text = f"Not compared, for having no partner, {counted(len(unmatched), 'sample')}: {listed(unmatched)}."
        notices.append(Notice("unpaired_samples", text, tuple(map(str, unmatched))))
    return orders
