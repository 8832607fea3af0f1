"""The samples at a glance: their principal components, distributions and gaps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.checks import most_variable
from ggmdesk.stats.quantiles import quantiles

_GENES_FOR_COMPONENTS, _GENES_FOR_SPREAD = 500, 5000
SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True, eq=False)
class Overview:
    """After the transform, and before genes are chosen or covariates taken out."""

    samples: pd.Index
    components: np.ndarray  # samples × 2
    explained: np.ndarray  # the share of variance in each
    spread: np.ndarray  # SHARES × samples
    missing: np.ndarray  # each sample's share of missing values

    @classmethod
    def of(cls, values: pd.DataFrame, missing: np.ndarray) -> Self:
        """From samples × genes on a log-like scale, and each sample's share of missing values."""
        matrix = values.to_numpy()
        chosen = matrix[:, most_variable(values, _GENES_FOR_COMPONENTS)]
        centred = np.nan_to_num(chosen - np.nanmean(chosen, axis=0))
        scale = np.abs(centred).max() or 1.0  # so that squares cannot overflow
        centred /= scale
        variances, loadings = np.linalg.eigh(centred.T @ centred)
        first = loadings[:, :-3:-1]
        first = first * np.sign(first[np.abs(first).argmax(axis=0), (0, 1)])
        spread = quantiles(matrix[:, :: -(-matrix.shape[1] // _GENES_FOR_SPREAD)].T, SHARES)
        return cls(values.index, scale * centred @ first, variances[:-3:-1] / (variances.sum() or 1), spread, missing)
