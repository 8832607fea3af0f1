"""The screened sampler: ``python -m benchmarks.transcriptome [PART ...] [--seed FIRST]``, for parts in `PARTS`."""

import argparse
import resource
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.accuracy import SPARSE_GRID
from benchmarks.common import in_parallel, print_frame, shared
from ggmdesk import Recipe, Simulation

REAL = "data/real/cptac_ucec_rna_28057x115.tsv.gz"


def _pairs(edges: pd.DataFrame) -> set[frozenset]:
    return set(map(frozenset, zip(edges.Source, edges.Target, strict=True)))


def real(seed: int) -> None:
    rows, held = [], []
    for top, own_seed in ((300, seed), (1800, seed), (18_000, seed), (18_000, seed + 1)):
        start, methods = time.perf_counter(), [{"name": "bayes", "sampler": "screened"}]
        edges = ggmdesk.run(Recipe(file=shared(REAL), top=top, methods=methods, seed=own_seed)).edges()
        held.append(_pairs(edges[edges.holds]))
        seconds, memory = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        rows.append({"genes": top, "seconds": seconds, "GB": memory, "edges": len(edges), "hold": len(held[-1])})
    print_frame(pd.DataFrame(rows[1:]).set_index("genes"), 1)  # the first run compiles
    print(f"Jaccard index of two seeds' edges that hold: {len(held[-1] & held[-2]) / len(held[-1] | held[-2]):.2f}\n")


def simulated(seed: int) -> None:
    """160 separate networks of 100 genes, under three factors that every gene feels."""
    rng, parts = (
        np.random.default_rng(seed),
        [Simulation(model="NN:2", p=100, n=130, seed=seed + k) for k in range(160)],
    )
    values = np.hstack([part.values() for part in parts])
    values = values / values.std(axis=0) + rng.normal(size=(130, 3)) @ rng.normal(0, 0.6, (3, values.shape[1]))
    true = {
        frozenset(f"g{100 * k + gene}" for gene in pair)
        for k, part in enumerate(parts)
        for pair in part.truth().network.edge_index
    }
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(values.T).rename(index="g{}".format, columns="s{}".format).rename_axis("gene")
        table.to_csv(path := Path(folder) / "t.csv", float_format="%.4f")
        edges = ggmdesk.run(Recipe(file=path, top=0, methods=["bayes"])).edges()
    for name, found in (("drawn", _pairs(edges)), ("hold", _pairs(edges[edges.holds]))):
        false_share, sensitivity = len(found - true) / len(found), len(found & true) / len(true)
        print(f"{name}: {len(found):,} edges, {false_share:.1%} false, {sensitivity:.0%} of the true ones")


def _trial(model: str, n: int, sampler: str, seed: int) -> dict:
    recipe = Recipe(
        simulation=Simulation(model=model, p=100, n=n, seed=seed), methods=[{"name": "bayes", "sampler": sampler}]
    )
    return {"n": n, "sampler": sampler, "mcc": ggmdesk.run(recipe, n_jobs=1).summary().mcc[0]}


def against_exact(seed: int) -> None:
    table = pd.DataFrame(in_parallel(_trial, product(SPARSE_GRID, (50, 100, 200), ("exact", "screened"), [seed])))
    means = table.pivot_table("mcc", "n", "sampler")
    print_frame(means.assign(ratio=means.screened / means.exact), 2)


PARTS = {"real": real, "simulated": simulated, "exact": against_exact}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=9500)
    options = parser.parse_args()
    for part in options.parts:
        print(f"## {part}\n", flush=True)
        PARTS[part](options.seed)
