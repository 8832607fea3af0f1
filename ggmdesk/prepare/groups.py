"""A dataset for each group of samples, and one for all of them, each with its covariates taken out."""

import numpy as np
import pandas as pd

from ggmdesk.prepare.covariates import covariate_columns, depth_column, indicators
from ggmdesk.prepare.dataset import MIN_SAMPLES, POOLED, Dataset
from ggmdesk.prepare.log import Log
from ggmdesk.prepare.samples import known_values
from ggmdesk.prepare.settings import Preparation
from ggmdesk.problems import Refusal, counted, listed
from ggmdesk.stats.adjustment import basis

MAX_GROUPS = 40


def datasets_of(
    values: pd.DataFrame,
    annotations: pd.DataFrame,
    groups: pd.Series,
    depths: np.ndarray | None,
    choices: Preparation,
    log: Log,
) -> list[Dataset]:
    matrix, genes, samples = values.to_numpy(), tuple(values.columns), values.index.to_numpy()
    sizes = groups.value_counts(sort=False) if choices.group else pd.Series()
    if (sizes >= MIN_SAMPLES).sum() > MAX_GROUPS or len(samples) - len(sizes) + 1 < MIN_SAMPLES:
        raise Refusal(
            f"‘{choices.group}’ splits {counted(len(samples), 'sample')} into {counted(len(sizes), 'group')}. Choose a "
            f"column with at most {MAX_GROUPS} groups of {MIN_SAMPLES} or more samples, or no grouping."
        )
    covariates = covariate_columns(annotations, choices.adjust, groups, log)
    covariates = np.column_stack([covariates, depth_column(depths, groups, log)])
    subjects = known_values(annotations, choices.paired_by).to_numpy() if choices.paired_by else None
    found, too_small = [], []
    for name in sizes.index:
        rows = (groups == name).to_numpy()
        own, n_adjusted = _adjusted(matrix[rows], covariates[rows])
        if len(own) - n_adjusted < MIN_SAMPLES:
            worth = f", worth {len(own) - n_adjusted} after adjustment" * bool(n_adjusted)
            too_small.append(f"{name} ({counted(len(own), 'sample')}{worth})")
        else:
            paired = () if subjects is None else tuple(subjects[rows])
            found.append(
                Dataset(
                    own, genes, tuple(samples[rows]), name, n_adjusted, subjects=paired, covariates=covariates[rows]
                )
            )
    if too_small:
        log.warn(
            "small_groups",
            f"A network needs at least {MIN_SAMPLES} samples, so these are only in the pooled one: "
            f"{listed(too_small)}.",
        )
    is_centred = bool(choices.group) and choices.centre_within_groups
    if is_centred:
        # A group's mean would otherwise join every pair of genes that it shifts.
        log.did("Centred each gene within its group before pooling.")
        covariates = np.column_stack([covariates, indicators(groups)])
    pooled, n_adjusted = _adjusted(matrix, covariates)
    labels = tuple(groups) if choices.group else ()
    return [
        *found,
        Dataset(
            pooled - pooled.mean(axis=0) * is_centred,
            genes,
            tuple(samples),
            POOLED,
            n_adjusted,
            labels,
            is_centred,
            covariates=covariates,
        ),
    ]


def _adjusted(values: np.ndarray, covariates: np.ndarray) -> tuple[np.ndarray, int]:
    """The residuals around each gene's own mean, and the degrees of freedom used."""
    if not covariates.size or (directions := basis(covariates)).shape[1] == 1:
        return values, 0
    residuals = values - directions @ (directions.T @ values)
    # What is left of a gene that the covariates explain fully is only rounding.
    is_left = np.abs(residuals).max(axis=0) > 1e-11 * np.abs(values).max(axis=0)
    return residuals * is_left + values.mean(axis=0), directions.shape[1] - 1
