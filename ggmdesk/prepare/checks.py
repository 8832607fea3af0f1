"""What the steps that check the samples have in common."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import known_values
from ggmdesk.prepare.settings import CORRECTIONS, Preparation
from ggmdesk.prepare.step import Log, WorkingTable
from ggmdesk.problems import FAILED, Notice, Remedy
from ggmdesk.stats.correlation import varies
from ggmdesk.stats.quantiles import quantiles
from ggmdesk.stats.samples.relatedness import MAX_SET_SIZE

MIN_GENES = 10  # fewer say too little about a sample
GOES_WITH = "factor_goes_with"  # a notice of its own, since it names annotations that a results folder leaves out
UNNAMED = "probe_ids", "coded_names"  # the kinds of notice that are worth asking about before a run
_SERIOUS = (
    FAILED, "confounded", "few_samples", "not_converged", *UNNAMED, "same_gene_edges", "duplicate_genes",
    "collinear_genes", "same_samples", "picked_by_correlation", "small_groups", "unmatched_samples",
)  # fmt: skip
_ROUTINE = ("most_variable", "constant_genes")
_REFERENCE_GENES = 2000
_PART_OF_NAME = re.compile(r"[^\W_]+")


def is_check(notice: Notice) -> bool:
    """Whether a notice tells of something that was found in the samples and corrected."""
    return notice.kind in (*CORRECTIONS, GOES_WITH)


def worst_first(notices: Iterable[Notice]) -> list[Notice]:
    """What puts the findings in doubt, then what was corrected, then the rest."""
    return sorted(notices, key=lambda each: (not is_serious(each), not is_check(each), each.kind in _ROUTINE))


def is_serious(notice: Notice) -> bool:
    """Whether a notice tells of something that is still wrong, and puts the findings in doubt."""
    return notice.kind in _SERIOUS


def report(log: Log, settings: Preparation, correction: str, finding: str, names: Collection[str] = ()) -> None:
    """Say what was found, with the change of recipe that leaves it uncorrected. It can be such as "factors:2"."""
    if correction == GOES_WITH:
        log.warn(GOES_WITH, finding, names)
        return
    kind = correction.partition(":")[0]
    log.warn(kind, finding, names, Remedy(CORRECTIONS[kind].undo, {"uncorrected": [*settings.uncorrected, correction]}))


def reference_genes(values: pd.DataFrame) -> pd.DataFrame:
    """The genes to judge the samples by: the most variable ones, in the order of their names, and without gaps."""
    if values.shape[1] > _REFERENCE_GENES:
        values = values.iloc[:, most_variable(values, _REFERENCE_GENES)]
    values = values.loc[:, varies(values.to_numpy())].sort_index(axis=1)
    matrix = values.to_numpy() / np.nanmax(np.abs(values.to_numpy()), axis=0)  # so that squares cannot overflow
    filled = np.where(np.isnan(matrix), quantiles(matrix, (0.5,))[0], matrix)
    return pd.DataFrame(filled, values.index, values.columns, copy=False)


def most_variable(values: pd.DataFrame, count: int) -> np.ndarray:
    """The positions of the ``count`` columns with the widest interquartile range, widest first."""
    low, high = quantiles(values.to_numpy(), (0.25, 0.75))
    return highest(high - low, values.columns, count)


def highest(scores: np.ndarray, names: pd.Index, count: int) -> np.ndarray:
    """The positions of the highest scores. Ties go by name, so that the order of the file does not matter."""
    return np.lexsort((names.to_numpy(str), -scores.round(9)))[:count]


def from_group_medians(values: pd.DataFrame, groups: pd.Series) -> np.ndarray:
    """Each value's difference from the gene's median in its group. A group of one goes by all samples."""
    matrix = values.to_numpy()
    deviations = matrix - np.median(matrix, axis=0)
    for rows in groups.groupby(groups).indices.values():
        if 2 <= len(rows) < len(matrix):
            deviations[rows] = matrix[rows] - np.median(matrix[rows], axis=0)
    return deviations


def codes_of(labels: pd.Series) -> np.ndarray:
    """A whole number from 0 for each label. A sample without one has a code of its own."""
    codes = np.where(labels == "", -1 - np.arange(len(labels)), pd.factorize(labels)[0])
    return pd.factorize(codes)[0]


def sets_by_annotation(table: WorkingTable) -> dict[str, np.ndarray]:
    """The codes of each sample annotation that puts the samples into small sets, as a subject's name would."""
    annotations = table.sample_annotations
    codes = {name: codes_of(known_values(annotations, name)) for name in annotations}
    return {name: each for name, each in codes.items() if _are_small_sets(each)}


def sets_by_name(samples: pd.Index) -> list[np.ndarray]:
    """The same from the samples' names, without their last part, their first part or their last character."""
    parts = [_PART_OF_NAME.findall(name) for name in samples]
    stems = ([" ".join(p[:-1]) for p in parts], [" ".join(p[1:]) for p in parts], [name[:-1] for name in samples])
    return [codes for codes in (codes_of(pd.Series(each)) for each in stems) if _are_small_sets(codes)]


def _are_small_sets(codes: np.ndarray) -> bool:
    return bool(1 < len(codes) / (codes.max() + 1) <= MAX_SET_SIZE)
