"""How well an estimate recovers the truth, over unordered pairs of genes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.network import Network

SCORE_LABELS = {
    "mcc": "MCC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "false_share": "False share",
    "tau": "τ",
}


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int


def is_true(network: Network, truth: Network) -> np.ndarray:
    """Which of a network's edges the other one has too."""
    return np.isin(network.pairs, truth.pairs, assume_unique=True)


def count(network: Network, truth: Network) -> Counts:
    p, found = len(truth.genes), int(is_true(network, truth).sum())
    false, missed = network.n_edges - found, truth.n_edges - found
    return Counts(found, false, missed, p * (p - 1) // 2 - found - false - missed)


def scores(counts: Sequence[Counts] | np.ndarray) -> dict[str, np.ndarray]:
    """Scores for each row of counts. Those that an empty or full truth leaves undefined are NaN.

    An empty or full estimate of a mixed truth has MCC 0, and an empty estimate has no false share: 0.
    """
    tp, fp, fn, tn = np.array(counts, float).reshape(-1, 4).T
    with np.errstate(invalid="ignore"):
        mcc = (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return {
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "mcc": np.where((tp + fn) * (tn + fp) > 0, np.nan_to_num(mcc), np.nan),
            "false_share": fp / np.maximum(tp + fp, 1),
        }


def score_table(networks: Sequence[Network], truth: Network) -> pd.DataFrame:
    counts = [count(network, truth) for network in networks]
    return pd.DataFrame(counts, columns=list(Counts._fields)).assign(**scores(counts))
