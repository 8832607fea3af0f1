"""Large and real tables: ``python -m benchmarks.transcriptome [PART ...] [--seed FIRST]``, for parts in `PARTS`."""

import argparse
import resource
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.accuracy import SPARSE_GRID
from benchmarks.common import in_parallel, print_frame, scratch_folder, shared
from ggmdesk import Recipe, Simulation

REAL = "data/real/cptac_ucec_rna_28057x115.tsv.gz"


def _pairs(edges: pd.DataFrame) -> set[frozenset]:
    return set(map(frozenset, zip(edges.Source, edges.Target, strict=True)))


def real(seed: int) -> None:
    """WGCNA needs Debian's r-cran-wgcna, and libopenblas0-pthread to be at its best."""
    rows, held = [], []
    for top, own_seed in ((500, seed), (1800, seed), (18_000, seed), (18_000, seed + 1)):
        start = time.perf_counter()
        edges = ggmdesk.run(Recipe(file=shared(REAL), top=top, methods=["bayes"], seed=own_seed)).edges()
        held.append(_pairs(edges[edges.holds]))
        rows.append({"genes": top, **_cost_since(start), "edges": len(edges), "hold": len(held[-1])})
    print_frame(pd.DataFrame(rows[1:]).set_index("genes"), 1)  # the first run compiles
    print(f"Jaccard index of two seeds' edges that hold: {len(held[-1] & held[-2]) / len(held[-1] | held[-2]):.2f}\n")
    start = time.perf_counter()
    subprocess.run(["Rscript", Path(__file__).with_name("wgcna.R"), shared(REAL), "18000"], check=True)
    print(f"WGCNA: {time.perf_counter() - start:.0f} s\n")


def _cost_since(start: float) -> dict[str, float]:
    return {"seconds": time.perf_counter() - start, "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def cells(seed: int) -> None:
    """Counts in 50,000 cells of varied depth, whose 2,000 genes are joined in pairs."""
    rng = np.random.default_rng(seed)
    levels = rng.standard_normal((50_000, 2000), np.float32)
    levels[:, 1::2] = 0.6 * levels[:, ::2] + 0.8 * levels[:, 1::2]
    counts = rng.poisson(np.exp(0.7 * levels + rng.normal(-1, 0.7, 2000) + rng.normal(0, 0.4, (50_000, 1))))
    path = scratch_folder() / "cells.parquet"
    table = pd.DataFrame(counts.astype(np.int32)).rename(index="c{}".format, columns="g{}".format)
    table.rename_axis("cell").reset_index().to_parquet(path)
    del levels, counts, table
    start = time.perf_counter()
    edges = ggmdesk.run(Recipe(file=path, genes_in="columns", top=0, methods=["bayes"])).edges()
    held, true = _pairs(edges[edges.holds]), {frozenset((f"g{k}", f"g{k + 1}")) for k in range(0, 2000, 2)}
    print(f"{_cost_since(start)}: {len(held & true):,} of 1,000 true edges hold, and {len(held - true):,} false\n")


def by_default(seed: int) -> None:
    """The default analysis of real tables. The bladder samples are few, and the plasma's are metabolites."""
    rows = []
    for name, sizes in (("breast_expo", (30, 100, 300)), ("qmdiab_plasma", (100, 300)), ("bladder", (1000,))):
        for top, group in product(sizes, (None, "group")):
            start = time.perf_counter()
            results = ggmdesk.run(Recipe(file=shared(f"data/real/{name}.csv.gz"), top=top, group=group, seed=seed))
            apart = max(fit.tuning.posterior.disagreement for fit in results.fits.values() if fit.tuning.posterior)
            size = {"table": name, "genes": top, "groups": len(results.data.groups)}
            rows.append(size | {"seconds": time.perf_counter() - start, "chains differ on": apart})
    print_frame(pd.DataFrame(rows).set_index("table"), 2)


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


def _trial(model: str, p: int, n: int, sampler: str, seed: int) -> dict:
    recipe = Recipe(
        simulation=Simulation(model=model, p=p, n=n, seed=seed), methods=[{"name": "bayes", "sampler": sampler}]
    )
    return {"p": p, "n": n, "sampler": sampler, "mcc": ggmdesk.run(recipe, n_jobs=1).summary().mcc[0]}


def against_exact(seed: int) -> None:
    samplers = "exact", "screened"
    trials = [*product(SPARSE_GRID, [100], (50, 100, 200), samplers, [seed])]
    trials += product(("NN:2", "NN:5", "BG:60", "RN:0.01"), [300], (100, 200), samplers, [seed])
    means = pd.DataFrame(in_parallel(_trial, trials)).pivot_table("mcc", ["p", "n"], "sampler")
    print_frame(means.assign(ratio=means.screened / means.exact), 2)


PARTS = {"real": real, "simulated": simulated, "exact": against_exact, "cells": cells, "defaults": by_default}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=9500)
    options = parser.parse_args()
    for part in options.parts:
        print(f"## {part}\n", flush=True)
        PARTS[part](options.seed)
