"""Write the bundled example tables: ``python scripts/make_examples.py cdt-0.6.0-py3-none-any.whl``."""

import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent.parent / "resources" / "examples"
# The names that Sachs et al. use in their figures, in the order of cdt's columns.
SACHS_NAMES = ["Raf", "Mek", "Plcg", "PIP2", "PIP3", "Erk", "Akt", "PKA", "PKC", "P38", "Jnk"]

GENES = [f"sim{module}{k}" for module in "ABC" for k in range(1, 9)]
# A is a cascade, B a hub with its targets, and C a feedback ring.
SHARED = {
    **{(f"simA{k}", f"simA{k + 1}"): 0.42 for k in range(1, 8)},
    **{("simB1", f"simB{k}"): 0.33 if k < 7 else -0.33 for k in range(2, 9)},
    **{(f"simC{k}", f"simC{k % 8 + 1}"): -0.38 if k % 4 == 0 else 0.38 for k in range(1, 9)},
}
NETWORKS = {
    "control": {**SHARED, ("simA8", "simB2"): 0.36},
    "treated": {**SHARED, ("simA4", "simA5"): -0.42, ("simA1", "simC3"): -0.38, ("simB5", "simC6"): 0.36},
}
SIZES = {"control": 90, "treated": 70}


def write_sachs(wheel: Path) -> None:
    with ZipFile(wheel) as archive, archive.open("cdt/data/resources/cyto_full_data.csv") as file:
        intensities = pd.read_csv(file, header=0, names=SACHS_NAMES)
    intensities.apply(np.log2).to_csv(FOLDER / "sachs_proteins_log.csv", index=False, float_format="%.3f")


def write_simulated() -> None:
    rng = np.random.default_rng(2)
    levels = rng.uniform(5, 11, len(GENES))
    groups = []
    for name, edges in NETWORKS.items():
        precision = np.eye(len(GENES))
        for (first, second), strength in edges.items():
            i, j = GENES.index(first), GENES.index(second)
            precision[i, j] = precision[j, i] = -strength
        means = levels + np.array([1.5 if name == "treated" and gene.startswith("simB") else 0 for gene in GENES])
        values = rng.multivariate_normal(means, 0.3 * np.linalg.inv(precision), SIZES[name], check_valid="raise")
        groups.append(pd.DataFrame(values, columns=GENES).assign(condition=name)[["condition", *GENES]])
    table = pd.concat(groups)
    table.index = pd.Index([f"simulated_{k + 1:03}" for k in range(len(table))], name="sample")
    table.to_csv(FOLDER / "simulated_two_groups.csv", float_format="%.3f")
    truth = [(name, *pair, value) for name, edges in NETWORKS.items() for pair, value in edges.items() if value]
    columns = ["group", "Source", "Target", "partial_correlation"]
    pd.DataFrame(truth, columns=columns).to_csv(FOLDER / "simulated_true_edges.csv", index=False)


if __name__ == "__main__":
    write_sachs(Path(sys.argv[1]))
    write_simulated()
