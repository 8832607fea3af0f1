"""Missing values: genes with too many are left out, and the rest are filled in."""

import numpy as np
import pandas as pd

from ggmdesk.prepare.log import Log
from ggmdesk.prepare.settings import Preparation
from ggmdesk.problems import Refusal, counted, listed


def zeros_as_missing(values: pd.DataFrame, log: Log) -> pd.DataFrame:
    is_zero = values.to_numpy() == 0
    if not is_zero.any():
        return values
    log.did(f"Counted {counted(is_zero.sum(), 'zero')} as missing values.")
    return values.mask(is_zero)


def codes_as_missing(values: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Instruments write 999 or the like for a failed measurement, far beyond every real one."""
    matrix = values.to_numpy()
    for code in (np.fmax.reduce(matrix, axis=None), np.fmin.reduce(matrix, axis=None)):
        if abs(code) in (999, 9999) and 10 * np.fmax.reduce(np.abs(matrix[matrix != code]), initial=0) < abs(code):
            log.did(f"Counted {counted((matrix == code).sum(), 'value')} of {code:g} as missing.")
            return values.mask(matrix == code)
    return values


def without_gappy_genes(values: pd.DataFrame, choices: Preparation, log: Log) -> pd.DataFrame:
    gaps = np.isnan(values.to_numpy())
    most = choices.max_missing if choices.missing == "impute" else 0
    is_kept = gaps.mean(axis=0) <= most
    if is_kept.all():
        return values
    how_many = f"over {most:.0%} of their values missing" if most else "missing values"
    if is_kept.sum() < 2:
        raise Refusal(
            f"Nearly all genes have {how_many}, most of all in sample {values.index[gaps.sum(axis=1).argmax()]}. "
            "Leave out the incomplete samples, or allow more to be filled in (--max-missing)."
        )
    log.did(f"Left out {counted((~is_kept).sum(), 'gene')} with {how_many}: {listed(values.columns[~is_kept])}.")
    return values.loc[:, is_kept]


def imputed(values: pd.DataFrame, groups: pd.Series, log: Log) -> pd.DataFrame:
    """A typical value weakens a gene's edges a little. A low one would join genes that go missing together."""
    gaps = values.isna()
    if not (n_gaps := int(gaps.to_numpy().sum())):
        return values
    where = " in its group" if groups.iloc[0] else ""
    log.did(f"Filled in {counted(n_gaps, 'missing value')} ({n_gaps / gaps.size:.2%}) with the gene's median{where}.")
    if len(hollow := values.index[gaps.mean(axis=1) > 0.5]):
        log.warn(
            "hollow_samples",
            f"Most values had to be filled in for {listed(hollow)}. Consider leaving those samples out.",
        )
    return values.fillna(values.groupby(groups).transform("median")).fillna(values.median())
