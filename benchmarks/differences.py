"""How often the test between groups rejects: when the groups share one network, and when signs are flipped."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import ggmdesk
from benchmarks.common import in_parallel, print_frame
from ggmdesk.evidence.differences import compare_groups
from ggmdesk.jobs import Pool
from ggmdesk.prepare import Dataset


class Case(NamedTuple):
    model: str
    p: int
    sizes: tuple[int, ...]
    shape: str = "gaussian"
    n_flips: int = 0


CASES = {
    "100 and 35 samples, 10 genes": Case("NN:3", 10, (100, 35)),
    "15 and 60, 40 genes": Case("NN:5", 40, (15, 60)),
    "20, 30 and 70, 20 genes": Case("BG:5", 20, (20, 30, 70)),
    "30 pairs, 30 genes": Case("NN:5", 30, (30, 30), "paired"),
    "20 and 60, 30 genes, skewed": Case("NN:5", 30, (20, 60), "skewed"),
    "20 and 60, 30 genes, heavy-tailed": Case("NN:5", 30, (20, 60), "heavy-tailed"),
    "100 and 100, 30 genes, 1 sign flipped": Case("band:1", 30, (100, 100), n_flips=1),
    "100 and 100, 100 genes, 5 signs flipped": Case("band:1", 100, (100, 100), n_flips=5),
}


def trial(name: str, seed: int) -> dict:
    case, rng = CASES[name], np.random.default_rng(seed)
    truth = ggmdesk.Simulation(model=case.model, p=case.p, seed=seed).truth().network
    flipped, subject_effects = (
        rng.permutation(truth.edge_index)[: case.n_flips],
        rng.normal(size=(case.sizes[0], case.p)),
    )
    datasets = []
    for group, n in enumerate(case.sizes):
        precision, normal = truth.precision, rng.normal(size=(n, case.p))
        precision[*flipped.T] = precision[*flipped.T[::-1]] = precision[*flipped.T] * (-1) ** group
        if case.shape == "paired":
            normal = 0.6 * normal + 0.8 * subject_effects
        values = normal @ np.linalg.inv(np.linalg.cholesky(precision))
        if case.shape == "skewed":
            values = np.exp(0.75 * values)
        if case.shape == "heavy-tailed":
            values /= np.sqrt(rng.chisquare(5, (n, 1)))
        # Every gene has another mean and variance in each group.
        values = values * np.exp(rng.normal(size=case.p)) + 3 * rng.normal(size=case.p)
        names = tuple(map(str, range(n)))
        subjects = names if case.shape == "paired" else ()
        datasets.append(Dataset(values, truth.genes, names, str(group), subjects=subjects))
    with Pool(1) as pool:
        differences = compare_groups(datasets, False, 199, seed, pool.job_group())
    n_found, n_true = differences.n_found(0.1), (differences.q_values.at(flipped) <= 0.1).sum()
    return {
        "Groups": name,
        "Overall p ≤ 0.05": differences.p_value <= 0.05,
        "False share at q ≤ 0.1": (n_found - n_true) / max(n_found, 1),
        "Flips found": n_true / case.n_flips if case.n_flips else np.nan,
    }


if __name__ == "__main__":
    trials = [(name, 7000 + k) for name, case in CASES.items() for k in range(300 if case.n_flips else 1000)]
    print_frame(pd.DataFrame(in_parallel(trial, trials)).groupby("Groups", sort=False).mean(), 3)
