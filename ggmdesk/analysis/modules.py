"""Each module as one value for each sample, and the annotations that it goes with."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.prepare.annotations import known_values
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.levels import level_differences
from ggmdesk.stats.multiplicity import benjamini_hochberg

_LEAST_GENES, _MAX_LABELS, _MAX_CODES, _LEAST_SAMPLES = 3, 12, 6, 8
_LEAST_WITH_A_LABEL = 3  # samples


def module_values(data: Prepared, modules: np.ndarray) -> pd.DataFrame:
    """The first principal component of each module's genes, rising with most of them (Langfelder and Horvath 2007)."""
    found = {}
    for module in np.flatnonzero(np.bincount(modules)[1:] >= _LEAST_GENES) + 1:
        values = standardise(np.ascontiguousarray(data.values.to_numpy()[:, modules == module]))
        loadings = np.linalg.svd(values, full_matrices=False)[2][0]
        found[f"module {module}"] = standardise(values @ loadings[:, None] * np.copysign(1, loadings.sum()))[:, 0]
    return pd.DataFrame(found, data.values.index).rename_axis("sample")


def module_associations(data: Prepared, modules: np.ndarray, annotations: pd.DataFrame) -> pd.DataFrame:
    """Each module against each annotation, the clearest first: by rank correlation for numbers, else by an F test."""
    values, sets = module_values(data, modules), data.datasets[POOLED].sets
    rows: list[tuple[int, str, str, float]] = []
    subjects = np.arange(len(values)) if sets is None else sets
    for name in annotations if values.shape[1] else ():
        labels = known_values(annotations, name).loc[values.index]
        is_known = (labels != "").to_numpy()
        labels, known = labels[is_known], values[is_known]
        numbers, n_free = pd.to_numeric(labels, errors="coerce"), len(set(subjects[is_known])) - 2
        if len(labels) < _LEAST_SAMPLES or labels.nunique() < 2:
            continue
        if numbers.notna().all() and labels.nunique() > _MAX_CODES:
            r = known.rank().corrwith(numbers.rank()).clip(-0.999999, 0.999999)
            p_values, how = (
                2 * stdtr(n_free, -r.abs() * np.sqrt(n_free / (1 - r**2))),
                np.where(r > 0, "rises", "falls"),
            )
        elif labels.nunique() <= min(_MAX_LABELS, len(labels) / 3):
            is_common = (labels.map(labels.value_counts()) >= _LEAST_WITH_A_LABEL).to_numpy()
            labels, known = labels[is_common], known[is_common]
            if labels.nunique() < 2:
                continue
            p_values = level_differences(known, labels.to_numpy(), subjects[is_known][is_common]).level_p_value
            how = "highest in " + known.groupby(labels).mean().idxmax()
        else:
            continue
        rows += zip((int(column.split()[1]) for column in values), [name] * len(how), how, p_values, strict=True)
    table = pd.DataFrame(rows, columns=["module", "annotation", "how", "p_value"])
    table["q_value"] = benjamini_hochberg(table.p_value.to_numpy(float))
    return table.sort_values("p_value", kind="stable", ignore_index=True)
