"""The user's list of known pairs, on the analysed genes."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.dataset import KnownPairs
from ggmdesk.prepare.gene_lists import read_pairs
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.pipeline import Prepared


def pairs_on(pairs: pd.DataFrame, genes: pd.DataFrame) -> tuple[dict[tuple[int, int], int], set[int]]:
    """The pairs of gene numbers that the first two columns name, each with its row; and all the genes they name."""
    names = pairs.iloc[:, :2].reset_index(drop=True)
    found = find_genes(genes, pd.unique(names.to_numpy().ravel()).tolist())
    numbers = {name: genes.index.get_indexer(matches).tolist() for name, matches in found.items() if matches}
    rows = {
        (min(pair), max(pair)): row
        for row, first, second in names[names.isin(numbers.keys()).all(axis=1)].itertuples()
        for pair in product(numbers[first], numbers[second])
        if pair[0] != pair[1]
    }
    return dict(sorted(rows.items())), {number for matches in numbers.values() for number in matches}


def with_known_pairs(data: Prepared, path: Path, cancel: CancelToken) -> Prepared:
    """The same data, with the file's pairs for each dataset. Scores count by their ranks, whatever their scale."""
    pairs = read_pairs(path, data.gene_annotations, cancel, with_scores=True).sort_values("score", kind="stable")
    rows = pairs_on(pairs, data.gene_annotations)[0]
    scores = pairs.score.iloc[list(rows.values())]
    ranks = scores.fillna(scores.median()).fillna(1).rank(method="max", pct=True).to_numpy()
    known = KnownPairs(np.array(list(rows), np.int32).reshape(-1, 2), ranks)
    return replace(data, datasets={name: replace(dataset, known=known) for name, dataset in data.datasets.items()})
