"""The stated false share, beside the one that unseen samples suggest: ``python -m benchmarks.unseen_samples``.

80 samples and 100 genes are fitted. In the other samples, each edge's partial correlation is taken given its two genes'
neighbours. A false edge keeps its sign half the time, so twice the share that lose it is a rough false share.
"""

from itertools import product

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.common import in_parallel, print_frame, shared
from ggmdesk.stats.adjustment import residuals

N_FITTED, N_GENES = 80, 100


def trial(name: str, structure: str, seed: int) -> dict:
    path = shared(f"data/real/{name}.csv.gz")
    values = ggmdesk.read_table(path).values
    fitted = np.random.default_rng(seed).permutation(values.index)[:N_FITTED]
    unseen = values.index.difference(fitted)
    recipe = ggmdesk.Recipe(file=path, leave_out=list(unseen), top=N_GENES, methods=["bayes"], structure=structure)
    results = ggmdesk.run(recipe, n_jobs=1)
    network, others = results.network("bayes"), values.loc[unseen, list(results.data.genes)].to_numpy()
    lost = []
    for pair, strength in zip(network.edge_index, network.strengths, strict=True):
        neighbours = np.setdiff1d(np.concatenate([network.edges_of(gene)[0] for gene in pair]), pair)
        first, second = residuals(others, list(pair), neighbours).T
        lost.append(first @ second * strength < 0)
    stated = results.summary().expected_false[0] / network.n_edges
    return {"table": name, "structure": structure, "edges": len(lost), "stated": stated, "suggested": 2 * np.mean(lost)}


if __name__ == "__main__":
    trials = product(("breast_expo", "qmdiab_plasma"), ("auto", "none"), range(4))
    print_frame(pd.DataFrame(in_parallel(trial, trials)).groupby(["table", "structure"]).mean(), 2)
