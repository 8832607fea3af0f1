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
    "tau": "Worse of the two rates (τ)",
}


class Counts(NamedTuple):
    """Holds the confusion matrix over unordered pairs of genes, in which an edge is a positive."""

    tp: int
    fp: int
    fn: int
    tn: int


def is_true(network: Network, truth: Network) -> np.ndarray:
    """Return an (n_edges,) mask of the edges of ``network`` that ``truth`` has too."""
    return np.isin(network.pairs, truth.pairs, assume_unique=True)


def count(network: Network, truth: Network) -> Counts:
    """Compare the edges of two networks, which must have the same genes in the same order."""
    p, tp = len(truth.genes), int(is_true(network, truth).sum())
    fp, fn = network.n_edges - tp, truth.n_edges - tp
    return Counts(tp, fp, fn, p * (p - 1) // 2 - tp - fp - fn)


def scores(counts: Sequence[Counts] | np.ndarray) -> dict[str, np.ndarray]:
    """Return each score as a (k,) array, from (k, 4) counts of tp, fp, fn and tn.

    Scores that an empty or full truth leaves undefined are NaN. An empty or full estimate of a mixed truth has a
    Matthews correlation coefficient (MCC) of 0, and an empty estimate has a false share of 0.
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
    """Return a row of counts and scores for each network."""
    counts = [count(network, truth) for network in networks]
    return pd.DataFrame(counts, columns=list(Counts._fields)).assign(**scores(counts))
