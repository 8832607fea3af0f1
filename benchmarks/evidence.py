"""Whether the evidence means what it says: ``python -m benchmarks.evidence [PART ...] [--seed FIRST] [--draws COUNT]``.

The parts are those of `PARTS`, and all run at the defaults.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.accuracy import SPARSE_GRID
from benchmarks.common import in_parallel, print_frame
from benchmarks.flaws import CASES, N_SAMPLES, NETWORKS, analyse, spoilt
from ggmdesk import Recipe, Simulation, Study

P_REWIRED, N_NEW = 50, 6


def _verdicts(results: ggmdesk.Results, is_edge: np.ndarray) -> dict[str, int]:
    pairs, evidence = np.column_stack(np.triu_indices(len(is_edge), 1)), results.evidence("pooled")
    holds, is_true = evidence.holds(pairs, 0.1), is_edge[*pairs.T]
    by_tests = evidence.tests.q_values.at(pairs) <= 0.1
    return {"hold": holds.sum(), "true": (holds & is_true).sum(), "true by tests": (by_tests & is_true).sum()}


def _print_verdicts(table: pd.DataFrame, by: str) -> None:
    sums = table.groupby(by, sort=False)[["hold", "true", "true by tests"]].sum()
    print_frame(sums.assign(false=1 - sums.true / sums.hold, gain=sums.true / sums["true by tests"]), 3)


def grid_trial(model: str, n: int, seed: int) -> dict:
    simulation = Simulation(model=model, p=100, n=n, seed=seed)
    results, truth = ggmdesk.run(Recipe(simulation=simulation, methods=["bayes"]), n_jobs=1), simulation.truth().network
    hubs = results.hubs().loc[list(truth.genes)]
    covered = np.mean((hubs.degree_low <= truth.degrees) & (truth.degrees <= hubs.degree_high))
    return {"model": model, "n": n, "covered": covered} | _verdicts(results, truth.adjacency)


def grid(seeds: range) -> None:
    table = pd.DataFrame(in_parallel(grid_trial, product(SPARSE_GRID, (30, 50, 100, 200), seeds)))
    _print_verdicts(table, "n")
    print("True degrees within their 90% intervals:\n")
    print_frame(table.pivot_table("covered", "model", "n", sort=False, margins=True), 2)


def flawed_trial(flaw: str, network: tuple[str, int], seed: int) -> dict:
    simulation = Simulation(model=network[0], p=network[1], n=N_SAMPLES, seed=seed)
    results = analyse(spoilt(simulation.values(), 0, flaw, seed), simulation.p, methods=["bayes"])
    return {"flaw": flaw} | _verdicts(results, simulation.truth().network.adjacency)


def flawed(seeds: range) -> None:
    _print_verdicts(pd.DataFrame(in_parallel(flawed_trial, product(CASES, NETWORKS[:2], seeds))), "flaw")


def _drawn(partial: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.multivariate_normal(np.zeros(len(partial)), np.linalg.inv(np.eye(len(partial)) - partial), n)


def varied_network(p: int, n_edges: int, low: float, high: float, rng: np.random.Generator) -> np.ndarray:
    """Partial correlations of either sign between random pairs, drawn again until they are possible."""
    while True:
        pairs, partial = rng.permutation(np.column_stack(np.triu_indices(p, 1)))[:n_edges], np.zeros((p, p))
        partial[*pairs.T] = rng.uniform(low, high, n_edges) * rng.choice([-1, 1], n_edges)
        if np.linalg.eigvalsh(partial + partial.T)[-1] < 0.95:
            return partial + partial.T


def _table(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format).rename_axis("sample")


def rewired_trial(strength: float, seed: int) -> dict:
    rng = np.random.default_rng(seed)
    while True:
        first = varied_network(P_REWIRED, P_REWIRED, 0.2, 0.3, rng)
        second, new = first.copy(), rng.permutation(np.flatnonzero(first[0] == 0)[1:])[:N_NEW]
        second[0, new] = second[new, 0] = strength * rng.choice([-1, 1], N_NEW)
        if np.linalg.eigvalsh(second)[-1] < 0.97:
            break
    table = _table(np.vstack([_drawn(first, 80, rng), _drawn(second, 80, rng)])).assign(kind=np.repeat(["a", "b"], 80))
    found = analyse(table, P_REWIRED, methods=["tests"], group="kind").differences
    assert found is not None
    genes, modules = found.genes().set_index("gene"), found.modules()
    return {
        "strength": strength,
        "gene named": genes.q_value["g0"] <= 0.1,
        "any gene named": (genes.q_value <= 0.1).any(),
        "genes at p ≤ 0.05": (genes.p_value <= 0.05).mean(),
        "modules at p ≤ 0.05": (modules.p_value <= 0.05).mean(),
    }


def rewired(seeds: range) -> None:
    many = range(25 * seeds.start, 25 * seeds.stop)
    table = pd.DataFrame(in_parallel(rewired_trial, product((0, 0.25, 0.3, 0.35), many)))
    print_frame(table.astype(float).groupby("strength").mean(), 3)


def enough_trial(strengths: str, n: int, seed: int) -> dict:
    """What is foretold from one table, against what is found in fresh ones from the true network."""
    rng, p = np.random.default_rng(seed), 40
    if ":" in strengths:
        truth = Simulation(model=strengths, p=p, n=n, seed=seed, strengths="varied").truth().network
        partial = np.zeros((p, p))
        partial[*truth.edge_index.T] = partial[*truth.edge_index.T[::-1]] = truth.strengths
    else:
        low, high = map(float, strengths.split(" to "))
        partial = varied_network(p, p, low, high, rng)
    pilot, *fresh = (analyse(_table(_drawn(partial, n, rng)), p, methods=["bayes"]) for _ in range(3))
    row = {"strengths": strengths, "n": n}
    row["true"] = np.mean([each.network("bayes").adjacency[partial != 0].mean() for each in fresh])
    if pilot.network("bayes").n_edges:
        study = Study.around(pilot, "bayes").but(n=n, replicates=3)
        row["foretold"] = study.run(n_jobs=1).summary.sensitivity[0]
    return row


def enough(seeds: range) -> None:
    cases = product(("0.05 to 0.45", "0.2 to 0.4", "NN:2", "RN:0.05"), (30, 60, 100, 200), seeds)
    print_frame(pd.DataFrame(in_parallel(enough_trial, cases)).groupby(["strengths", "n"]).mean(), 2)


PARTS = {"grid": grid, "flawed": flawed, "rewired": rewired, "enough": enough}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=8000)
    parser.add_argument("--draws", type=int, default=2)
    options = parser.parse_args()
    for part in options.parts:
        print(f"## {part}\n", flush=True)
        PARTS[part](range(options.seed, options.seed + options.draws))
