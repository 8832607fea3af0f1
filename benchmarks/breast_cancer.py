"""The breast cancer networks: their densities and how much the seed matters."""

from itertools import combinations

import numpy as np

import ggmdesk
from benchmarks.common import print_table, shared
from ggmdesk.network.network import jaccard

N_SEEDS = 12


def densities(recipe: ggmdesk.Recipe) -> None:
    rows = []
    for centred in (True, False):
        runs = [ggmdesk.run(recipe.but(seed=seed, centre_within_groups=centred)).networks for seed in range(N_SEEDS)]
        for key in runs[0]:
            if centred or key.group == "pooled":
                found = [networks[key].density for networks in runs]
                agreement = np.mean([jaccard(a[key], b[key]) for a, b in combinations(runs, 2)])
                title = key.title + ("" if centred else ", not centred")
                rows.append((title, f"{found[0]:.3f}", f"{min(found):.3f}–{max(found):.3f}", f"{agreement:.2f}"))
    print_table(["Network", "Seed 0", f"Over {N_SEEDS} seeds", "Mean Jaccard"], sorted(rows))


if __name__ == "__main__":
    table = shared("data/benchmarks/breast_cancer.csv")
    densities(ggmdesk.Recipe(file=table, group="response", differences=False, structure="none"))
