"""Values that no estimator should see."""

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.stats.correlation import varies

_CELLS_LOOKED_AT = 1_000_000


def check_scale(values: np.ndarray) -> list[Notice]:
    """Refuse raw counts, and point out other values that look unlogged."""
    cells = values.ravel(order="K")[:: max(1, values.size // _CELLS_LOOKED_AT) | 1]
    positive = cells[cells > 0]
    if not len(positive) or (cells < 0).any():
        return []
    # Not all need be whole: salmon and RSEM split ambiguous reads between genes.
    if np.mean(positive == np.round(positive)) > 0.6 and positive.min() < 1000:
        raise Refusal(
            "These values look like raw counts. Differences in sequencing depth would join genes that are "
            "unrelated. Normalise and log them first (log-CPM or vst, for example) and open that table."
        )
    typical, high = np.quantile(positive, [0.5, 0.99])
    if high > max(100, 10 * typical):
        text = "These values look unlogged, so a few high samples may decide the edges. Take logs first."
        return [Notice("unlogged", text)]
    return []


def usable_genes(values: pd.DataFrame, notices: list[Notice]) -> pd.DataFrame:
    """The table without empty samples, and without genes that have gaps or never vary."""
    missing = values.isna()
    if (empty := missing.all(axis=1)).any():
        notices.append(Notice("empty_samples", f"Samples without values were left out: {listed(values.index[empty])}."))
        values, missing = values.loc[~empty], missing.loc[~empty]
    gaps = missing.any()
    if gaps.mean() > 0.5:
        worst = missing.sum(axis=1).idxmax()
        raise Refusal(
            f"{gaps.sum():,} of the {len(gaps):,} genes have missing values, most of all in sample {worst}. "
            "Fill them in, or remove the incomplete samples."
        )
    if gaps.any():
        text = f"Left out for missing values, {counted(gaps.sum(), 'gene')}: {listed(values.columns[gaps])}."
        notices.append(Notice("missing_values", text))
        values = values.loc[:, ~gaps]
    if len(values) > 1 and (constant := ~varies(values.to_numpy())).any():
        text = f"Left out for never varying, {counted(constant.sum(), 'gene')}: {listed(values.columns[constant])}."
        notices.append(Notice("constant_genes", text))
        values = values.loc[:, ~constant]
    return values
