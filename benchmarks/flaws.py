"""What each flaw of the samples costs the Bayesian network at the defaults, with and without the corrections.

``python -m benchmarks.flaws [PART ...] [--seed FIRST] [--draws COUNT]``, where the parts are those of `PARTS`.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.accuracy import SPARSE_GRID
from benchmarks.common import in_parallel, print_frame
from ggmdesk import Recipe, Simulation
from ggmdesk.simulation.flaws import FLAWS
from ggmdesk.simulation.scores import count, scores

N_SAMPLES, N_OTHERS = 90, 1500
NETWORKS = (("NN:2", 40), ("RN:0.03", 60), ("scale-free:1", 100))
CASES = ("clean", *FLAWS)


def spoilt(values: np.ndarray, n_others: int, flaw: str, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, CASES.index(flaw)])
    values = np.column_stack([values / values.std(axis=0), rng.normal(size=(len(values), n_others))])
    values = FLAWS[flaw].spoil(values, rng) if flaw in FLAWS else values
    names = [f"s{k}" for k in rng.permutation(len(values))]  # which give nothing away
    return pd.DataFrame(values, pd.Index(names, name="sample"), [f"g{k}" for k in range(values.shape[1])])


def analyse(table: pd.DataFrame, p: int, **settings: object) -> ggmdesk.Results:
    text = table.to_csv(float_format="%.4f")
    return ggmdesk.run(Recipe(pasted=text, genes_in="columns", genes=list(table.columns[:p]), **settings), n_jobs=1)


def network_trial(flaw: str, n_others: int, structure: str, network: tuple[str, int], seed: int) -> dict:
    simulation = Simulation(model=network[0], p=network[1], n=N_SAMPLES, seed=seed)
    table = spoilt(simulation.values(), n_others, flaw, seed)
    found = analyse(table, simulation.p, methods=["bayes"], structure=structure).network("bayes")
    scored = scores([count(found, simulation.truth().network)])
    return {"flaw": flaw, "others": n_others, "structure": structure} | {
        k: scored[k][0] for k in ("mcc", "false_share")
    }


def networks(seeds: range, structures: list[str]) -> None:
    table = pd.DataFrame(in_parallel(network_trial, product(CASES, (0, N_OTHERS), structures, NETWORKS, seeds)))
    means = table.pivot_table(["mcc", "false_share"], "flaw", ["others", "structure"], sort=False)
    print_frame(means.set_axis([" ".join(map(str, names)) for names in means.columns], axis=1), 2)


def null_trial(flaw: str, n_others: int, structure: str, p: int, seed: int) -> dict:
    table = spoilt(np.random.default_rng([seed, p]).normal(size=(N_SAMPLES, p)), n_others, flaw, seed)
    results = analyse(table, p, methods=["bayes", "tests"], structure=structure)
    edges = {name: results.network(name).n_edges for name in ("bayes", "tests")}
    return {"flaw": flaw, "others": n_others, "structure": structure, **edges}


def nulls(seeds: range, structures: list[str]) -> None:
    table = pd.DataFrame(in_parallel(null_trial, product(CASES, (0, N_OTHERS), structures, (20, 40, 100), seeds)))
    means = table.pivot_table(["bayes", "tests"], "flaw", ["others", "structure"], sort=False)
    print_frame(means.set_axis([" ".join(map(str, names)) for names in means.columns], axis=1), 1)


def group_trial(flaw: str, structure: str, seed: int) -> dict:
    draws = [
        Simulation(model="NN:2", p=30, n=40, seed=seed, replicate=k + 2 * CASES.index(flaw)).values() for k in (1, 2)
    ]
    if flaw in ("replicates", "pairs", "series"):  # these happen within a group
        parts = [spoilt(values, 0, flaw, 2 * seed + k) for k, values in enumerate(draws)]
        table = pd.concat(parts, ignore_index=True).rename(index="s{}".format).rename_axis("sample")
    else:
        table = spoilt(np.vstack(draws), 0, flaw, seed)
    table["kind"] = np.repeat(["a", "b"], len(table) // 2)
    found = analyse(table, 30, methods=["tests"], group="kind", permutations=199, structure=structure).differences
    assert found is not None
    return {"flaw": flaw, "structure": structure, "differ": found.p_value <= 0.05}


def groups(seeds: range, structures: list[str]) -> None:
    many = range(20 * seeds.start, 20 * seeds.stop)
    table = pd.DataFrame(in_parallel(group_trial, product(CASES, structures, many)))
    print_frame(table.pivot_table("differ", "flaw", "structure", sort=False), 2)


def clean_trial(model: str, n: int, seed: int) -> dict:
    recipe = Recipe(simulation=Simulation(model=model, p=100, n=n, seed=seed), methods=["bayes"])
    results = ggmdesk.run(recipe, n_jobs=1)
    plain = ggmdesk.run(recipe.but(structure="none"), n_jobs=1) if results.data.steps else results
    lost = plain.summary().mcc[0] - results.summary().mcc[0]
    return {"model": model, "n": n, "corrected": bool(results.data.steps), "MCC lost": lost}


def clean(seeds: range, _: list[str]) -> None:
    table = pd.DataFrame(in_parallel(clean_trial, product(SPARSE_GRID, (30, 100, 500), seeds)))
    print_frame(table.pivot_table(["corrected", "MCC lost"], "model", "n", sort=False, margins=True), 3)


PARTS = {"networks": networks, "nulls": nulls, "groups": groups, "clean": clean}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--structure", nargs="+", default=["auto", "none"])
    options = parser.parse_args()
    for part in options.parts:
        print(f"## {part}\n", flush=True)
        PARTS[part](range(options.seed, options.seed + options.draws), options.structure)
