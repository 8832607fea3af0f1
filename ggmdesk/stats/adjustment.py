"""Two genes with the influence of others taken out."""

import numpy as np

from ggmdesk.stats.correlation import standardise


def residuals(values: np.ndarray, genes: list[int], given: np.ndarray) -> np.ndarray:
    """What is left of the standardised ``genes`` after regression on the ``given`` ones."""
    targets, predictors = standardise(values[:, genes]), standardise(values[:, given])
    return targets - predictors @ np.linalg.lstsq(predictors, targets)[0]
