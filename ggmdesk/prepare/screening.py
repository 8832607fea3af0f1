"""What the user should know about a dataset before it is fitted."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtri

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, Dataset
from ggmdesk.problems import Notice, Remedy, counted, listed
from ggmdesk.stats.closest import closest_pairs
from ggmdesk.stats.correlation import CanonicalData, correlate, is_collinear

FEW_SAMPLES = 30
_NEAR_DUPLICATE = 0.995
_MAX_COPIES = 20  # that are named for one gene
_EXACT = 1e-6  # of the variance


def gene_notices(dataset: Dataset, excluded: Sequence[str] = ()) -> list[Notice]:
    """Name constant, duplicate and collinear genes. The ``excluded`` ones have been left out already."""
    data, genes, n_samples = CanonicalData.of(dataset.values, dataset.genes), dataset.genes, dataset.n_effective
    columns, values = data.columns, data.values
    names, notices = np.array(genes, dtype=object), []
    if constant := np.delete(names, columns).tolist():
        text = f"{counted(len(constant), 'gene')} did not vary and can have no edges: {listed(constant)}."
        notices.append(Notice("constant_genes", text, tuple(constant)))
    twins = _near_copies(values)
    if len(twins):
        pairs = sorted(" and ".join(sorted(pair)) for pair in names[columns[twins[:1000]]])
        text = (
            f"Some genes are near copies of each other, which distorts their edges: {listed(pairs, 3)}. Keep one of "
            "each."
        )
        remedy = Remedy("Keep one of each", {"exclude": [*excluded, *names[columns[np.unique(twins[:, 1])]]]})
        copies = tuple(names[columns[np.unique(twins)]])
        # A command line would have to spell out each one.
        notices.append(Notice("duplicate_genes", text, copies, remedy if len(twins) <= _MAX_COPIES else None))
    # With few samples for each gene, every gene nearly follows from the rest.
    if n_samples > 1.5 * len(columns) and len(columns) <= MAX_MATRIX_GENES:
        distinct = np.delete(np.arange(len(columns)), twins[:, 1])
        if tied := sorted(names[columns[distinct[_in_exact_relations(correlate(values[:, distinct]))]]]):
            text = (
                "Some genes follow exactly from each other, as a sum does from its parts, which distorts their "
                f"edges: {listed(tied)}. Leave one out."
            )
            notices.append(Notice("collinear_genes", text, tuple(tied)))
    return notices


def _near_copies(values: np.ndarray) -> np.ndarray:
    pairs = closest_pairs(values.T / np.sqrt(len(values)), _MAX_COPIES, CancelToken(), _NEAR_DUPLICATE)
    return np.unique(np.sort(pairs, axis=1), axis=0)


def _in_exact_relations(correlation: np.ndarray) -> np.ndarray:
    if not is_collinear(correlation, _EXACT):
        return np.zeros(len(correlation), bool)
    _, relations = eigh(correlation, subset_by_value=(-1, _EXACT))
    return np.linalg.norm(relations, axis=1) > 0.01


def power_notices(datasets: list[Dataset]) -> list[Notice]:
    """A notice of how strong a link has to be to be found, if any dataset has few samples."""
    p, limits = len(datasets[0].genes), []
    for dataset in datasets:
        if dataset.n_effective < FEW_SAMPLES:
            # What a lone edge needs to pass a test of all the pairs at 10%.
            least = np.tanh(-ndtri(0.1 / (p * (p - 1))) / np.sqrt(dataset.n_effective - 3))
            where = f" in {dataset.name}" if len(datasets) > 1 else ""
            n = len(dataset.values)
            worth = f", which count as {dataset.n_effective:.0f}" if dataset.n_effective < 0.8 * n else ""
            limits.append(f"{least:.2f}{where} ({counted(n, 'sample')}{worth})")
    text = (
        f"With so few samples, many links will be missed. Among {p:,} variables, a link that is tested by itself must "
        f"be stronger than about {listed(limits, 4)}. The Bayesian method also finds some weaker ones, by learning "
        "from the other links. A missing edge says nothing."
    )
    return [Notice("few_samples", text)] if limits else []
