"""Groups fitted together, and known pairs: ``python -m benchmarks.joint [--draws COUNT] [--seed FIRST]``.

100 genes have 120 edges of size 0.2 to 0.4 with either sign, and a diagonal 0.1 above the least possible.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import matthews_corrcoef

from benchmarks.common import in_parallel, print_frame
from ggmdesk.estimators.fitting import Fit, fit
from ggmdesk.estimators.registry import method_from
from ggmdesk.jobs import Pool
from ggmdesk.prepare import Dataset
from ggmdesk.prepare.dataset import KnownPairs

P, N_EDGES = 100, 120
PAIRS = np.column_stack(np.triu_indices(P, 1))
SETTINGS = [((50, 50), 1.0), ((50, 50), 0.8), ((50, 50), 0.5), ((50, 50), 0.0), ((100, 35), 0.8), ((40,) * 4, 0.8)]


def drawn(edges: np.ndarray, weights: np.ndarray, n: int, rng: np.random.Generator) -> Dataset:
    precision = np.zeros((P, P))
    precision[*PAIRS[edges].T] = weights[edges]
    precision += precision.T
    precision += (0.1 - np.linalg.eigvalsh(precision)[0]) * np.eye(P)
    return Dataset.of(rng.multivariate_normal(np.zeros(P), np.linalg.inv(precision), n))


def scored(method: dict, datasets: list[Dataset], truths: list[np.ndarray]) -> tuple[float, float]:
    """The mean MCC, and the false share of the edges that hold."""
    chosen, named = method_from(method), {f"g{k}": each for k, each in enumerate(datasets)}
    fits: dict[str, Fit] = {}
    for together in chosen.fitted_together([*named, "pooled"])[:-1]:
        fits |= fit(chosen, {name: named[name] for name in together}, 0, Pool(1).job_group())
    mccs, is_false = [], []
    for found, edges in zip(fits.values(), truths, strict=True):
        is_true = np.isin(np.arange(len(PAIRS)), edges)
        mccs.append(matthews_corrcoef(is_true, found.path[found.chosen].adjacency[*PAIRS.T]))
        if posterior := found.tuning.posterior:
            is_false += list(~is_true[posterior.probabilities.at(PAIRS) >= posterior.least_probability(0.1)])
    return float(np.mean(mccs)), float(np.mean(is_false or [np.nan]))


def network(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """All the pairs in a random order, and the entry that each has if it is an edge."""
    return rng.permutation(len(PAIRS)), rng.uniform(0.2, 0.4, len(PAIRS)) * rng.choice([-1, 1], len(PAIRS))


def group_trial(setting: tuple[tuple[int, ...], float], seed: int, with_glasso: bool) -> dict:
    (sizes, common), rng = setting, np.random.default_rng(seed)
    (order, weights), n_common = network(rng), round(common * N_EDGES)
    truths = [np.r_[order[:n_common], order[(k + 1) * N_EDGES :][: N_EDGES - n_common]] for k in range(len(sizes))]
    datasets = [drawn(edges, weights, n, rng) for edges, n in zip(truths, sizes, strict=True)]
    together, false_share = scored({"name": "bayes"}, datasets, truths)
    row = {"groups": " + ".join(map(str, sizes)), "in common": common, "together": together, "false": false_share}
    row["alone"] = scored({"name": "bayes", "joint": False}, datasets, truths)[0]
    return row | ({"fused Glasso": scored({"name": "joint"}, datasets, truths)[0]} if with_glasso else {})


def prior_trial(method: str, seed: int) -> dict:
    rng = np.random.default_rng(seed)
    order, weights = network(rng)
    dataset, row = drawn(order[:N_EDGES], weights, 50, rng), dict[str, object](method=method)
    # The useful list has 60% of the true edges, and is 30% right.
    lists = {"none": None, "useful": np.r_[order[:72], order[-168:]], "random": rng.permutation(len(PAIRS))[:240]}
    for name, listed in lists.items():
        known = None if listed is None else KnownPairs(PAIRS[listed], np.ones(len(listed)))
        row[name] = scored({"name": method}, [replace(dataset, known=known)], [order[:N_EDGES]])[0]
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--glasso", action="store_true")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.draws)
    table = pd.DataFrame(in_parallel(group_trial, product(SETTINGS, seeds, [options.glasso])))
    means = table.groupby(["groups", "in common"], sort=False).mean()
    print_frame(means.assign(gain=means.together / means.alone), 3)
    methods = ["bayes", "glasso"] if options.glasso else ["bayes"]
    print_frame(pd.DataFrame(in_parallel(prior_trial, product(methods, seeds))).groupby("method").mean(), 3)
