"""Average precision against known pairs on real tables, beside simple peers: ``python -m benchmarks.known_pairs``.

Each table is cut to its 300 genes of largest variance. ggmdesk is given the whole table and the list of those genes.
``--quick`` leaves out the trees and the uncorrected fits, which take far longer than the rest.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import average_precision_score

import ggmdesk
from benchmarks.common import in_parallel, print_frame, shared
from ggmdesk.stats.correlation import correlate, from_products, standardise

TABLES = ("ecoli_precise", "cptac_ucec_protein", "bladder", "qmdiab_plasma")
N_GENES = 300


def shrinkage(values: np.ndarray) -> np.ndarray:
    """Partial correlations after the shrinkage of Schäfer and Strimmer (2005)."""
    n, correlation = len(values), correlate(values)
    variances = ((values**2).T @ values**2 / n - correlation**2) / (n - 1)
    off = ~np.eye(len(correlation), dtype=bool)
    share = min(1, variances[off].sum() / (correlation[off] ** 2).sum())
    return np.abs(from_products(np.linalg.inv((1 - share) * correlation + share * ~off)))


def trees(values: np.ndarray) -> np.ndarray:
    """The scheme of GENIE3 (Huynh-Thu et al. 2010), with 100 extra trees."""

    def importances(gene: int) -> np.ndarray:
        forest = ExtraTreesRegressor(100, max_features="sqrt", random_state=gene)
        return np.insert(forest.fit(np.delete(values, gene, 1), values[:, gene]).feature_importances_, gene, 0)

    found = np.array([importances(gene) for gene in range(values.shape[1])])
    return found + found.T


def as_matrix(pairs: pd.DataFrame, genes: pd.Index, scores: np.ndarray) -> np.ndarray:
    first, second = (genes.get_indexer(pairs.iloc[:, k]) for k in (0, 1))
    is_inside, matrix = (first >= 0) & (second >= 0), np.zeros((len(genes), len(genes)))
    matrix[first[is_inside], second[is_inside]] = scores[is_inside]
    return np.maximum(matrix, matrix.T)


def trial(name: str, structures: tuple[str, ...], with_trees: bool) -> dict:
    table = ggmdesk.read_table(shared(f"data/real/{name}.csv.gz"))
    values = table.values[~table.samples.condition.duplicated()] if "condition" in table.samples else table.values
    genes, upper = values.var().nlargest(N_GENES).index, np.triu_indices(N_GENES, 1)
    truth = pd.read_csv(shared(f"data/real/{name}_truth.csv"), dtype=str)
    is_known = as_matrix(truth, genes, np.ones(len(truth)))[upper] > 0
    chosen = standardise(values[genes].to_numpy())
    peers = {"correlation": np.abs(correlate(chosen)), "shrinkage": shrinkage(chosen)}
    peers |= {"trees": trees(chosen)} if with_trees else {}
    row: dict = {"table": name}
    row |= {peer: average_precision_score(is_known, found[upper]) for peer, found in peers.items()}
    best = max(row[peer] for peer in peers)
    for structure in structures:
        recipe = ggmdesk.Recipe(
            file=shared(f"data/real/{name}.csv.gz"),
            leave_out=list(table.values.index.difference(values.index)),
            genes=list(genes),
            methods=["bayes"],
            structure=structure,
        )
        results = ggmdesk.run(recipe, n_jobs=1)
        ranking, edges = results.ranking(), results.edges()[["Source", "Target"]]
        ranks = as_matrix(ranking, genes, np.arange(len(ranking), 0, -1))[upper]
        is_drawn = as_matrix(edges, genes, np.ones(len(edges)))[upper] > 0
        row[structure] = average_precision_score(is_known, ranks)
        row[f"{structure} ÷ best peer"] = row[structure] / best
        row |= {f"{structure}: drawn": int(is_drawn.sum()), f"{structure}: known": is_known[is_drawn].mean()}
    return row


def dream4(number: int) -> dict:
    """Simulated from differential equations, with every link known."""
    stem, row = f"data/benchmarks/dream4_size100_multifactorial_{number}", dict[str, object]({"DREAM4 network": number})
    gold = pd.read_csv(shared(f"{stem}_gold.csv"))
    for structure in ("auto", "none"):
        recipe, precisions = ggmdesk.Recipe(file=shared(f"{stem}.tsv"), methods=["bayes"], structure=structure), []
        for seed in range(3):
            results = ggmdesk.run(recipe.but(seed=seed), n_jobs=1)
            genes, ranking, upper = pd.Index(results.data.genes), results.ranking(), np.triu_indices(100, 1)
            ranks = as_matrix(ranking, genes, np.arange(len(ranking), 0, -1))[upper]
            precisions.append(average_precision_score(as_matrix(gold, genes, np.ones(len(gold)))[upper], ranks))
        row[structure] = float(np.mean(precisions))
    return row


if __name__ == "__main__":
    is_quick = "--quick" in sys.argv
    arguments = [(name, ("auto",) if is_quick else ("auto", "none"), not is_quick) for name in TABLES]
    table = pd.DataFrame(in_parallel(trial, arguments)).set_index("table")
    print_frame(table, 3)
    for column in table.filter(like="÷"):
        print(f"{column}, as a geometric mean: {np.exp(np.log(table[column]).mean()):.2f}")
    print_frame(pd.DataFrame(in_parallel(dream4, [(1,), (2,)])).set_index("DREAM4 network"), 3)
