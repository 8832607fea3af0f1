"""Plain differences in level between groups of samples."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ggmdesk.stats.multiplicity import benjamini_hochberg


def level_differences(values: pd.DataFrame, groups: np.ndarray, subjects: np.ndarray | None = None) -> pd.DataFrame:
    """For each column, the second group's mean less the first's, or the range of several, with an F test.

    A subject's samples in one group are averaged. If subjects are in several groups, the test is within them.
    """
    subjects = np.arange(len(values)) if subjects is None else subjects
    cells = values.fillna(values.mean()).groupby([groups, subjects], sort=False).mean()
    means, n_groups = cells.groupby(level=0, sort=False).mean(), len(set(groups))
    design = pd.get_dummies(cells.index.get_level_values(0), dtype=float).set_axis(cells.index)
    is_paired = cells.index.get_level_values(1).duplicated(keep=False).mean() > 0.5
    blocks = cells.index.get_level_values(1) if is_paired else np.zeros(len(cells))
    centred, design = ((part - part.groupby(blocks).transform("mean")).to_numpy() for part in (cells, design))
    explained = ((design @ np.linalg.lstsq(design, centred, rcond=1e-9)[0]) ** 2).sum(axis=0)
    n_free, left = max(len(cells) - len(set(blocks)) - n_groups + 1, 1), (centred**2).sum(axis=0) - explained
    p_values = fdtrc(
        n_groups - 1, n_free, explained / (n_groups - 1) / (left.clip(1e-12 * explained + 1e-300) / n_free)
    )
    difference = means.iloc[1] - means.iloc[0] if n_groups == 2 else means.max() - means.min()
    columns = {"level_difference": difference, "level_p_value": p_values, "level_q_value": benjamini_hochberg(p_values)}
    return pd.DataFrame(columns, values.columns)
