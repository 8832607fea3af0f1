"""A study's tuned Glasso fit beside the full loop over glassoFast."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.common import best_time, print_table
from ggmdesk.estimators.fitting import fit_network
from ggmdesk.jobs import Pool
from ggmdesk.prepare import Dataset
from ggmdesk.stats.correlation import CanonicalData, correlate, largest_correlation
from ggmdesk.stats.resampling import held_out_sets


def glasso_fast_tuned(values: np.ndarray, seed: int) -> tuple[float, int]:
    folds = np.empty(len(values))
    for k, held_out in enumerate(held_out_sets(len(values), 5, 1, seed)):
        folds[held_out] = k
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "values"), values)
        np.savetxt(Path(folder, "folds"), folds)
        script = Path(__file__).with_name("glasso_fast_tuned.R")
        seconds, chosen = subprocess.check_output(["Rscript", script, folder]).split()
    return float(seconds), int(chosen)


def main() -> None:
    study = ggmdesk.Study.preset("paper")
    method, rows = study.methods_as_run()["glasso"], []
    # Every model at one sample size, taking the sizes in turn: a fifth of the cells, since the peer is slow.
    for k, model in enumerate(study.models):
        n = study.n[k % len(study.n)]
        dataset = Dataset.of(study.simulation(model, n).values())
        with Pool(1) as pool:
            ours, network = best_time(partial(fit_network, method, dataset, study.seed, pool.job_group()), 0)
        same_order = CanonicalData.of(dataset.values, dataset.genes).values
        theirs, chosen = glasso_fast_tuned(same_order, study.seed)
        their_penalty = largest_correlation(correlate(same_order)) * 0.01 ** (chosen / 9)
        rows.append((n, theirs, ours, theirs / ours, np.isclose(network.penalty, their_penalty)))
    table = pd.DataFrame(rows, columns=["n", "theirs", "ours", "ratio", "same"])
    print_table(
        ["n", "glassoFast loop, s", "ggmdesk, s", "Speed-up", "Least speed-up", "Same penalty"],
        [
            (n, f"{t.theirs.mean():.2f}", f"{t.ours.mean():.3f}", f"{t.theirs.sum() / t.ours.sum():.0f}×",
             f"{t.ratio.min():.1f}×", f"{t.same.sum()} of {len(t)}")
            for n, t in [*table.groupby("n"), ("All", table)]
        ],
    )  # fmt: skip


if __name__ == "__main__":
    main()
