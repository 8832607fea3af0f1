"""Opening large text tables, beside pandas and Arrow on one thread. Each is timed in a process of its own."""

import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import csv

import ggmdesk
from benchmarks.common import apart, best_time, peak_megabytes, print_table
from ggmdesk.analysis import load


def write(path: Path, kind: str, n_genes: int, n_samples: int) -> None:
    rng = np.random.default_rng(0)
    logged = rng.normal(rng.uniform(2, 10, (n_genes, 1)), 1, (n_genes, n_samples))
    values = rng.poisson(2**logged) if kind == "Counts" else np.where(rng.random(logged.shape) < 0.01, np.nan, logged)
    table = pd.DataFrame(values).add_prefix("ENSG", axis=0).add_prefix("GSM", axis=1)
    digits = None if kind == "All digits" else "%.4f"
    (table.T if kind == "Genes in columns" else table).to_csv(path, na_rep="NA", float_format=digits)


def measure(work: Callable[[Path], Any], path: Path) -> tuple[float, float]:
    """Seconds, and the rise in the peak of memory in bytes."""
    work(path.with_name("small.csv"))  # loads the libraries and kernels
    before = peak_megabytes()
    work(path)
    rise = 1e6 * (peak_megabytes() - before)
    return best_time(lambda: bool(work(path) is None), 2)[0], rise


def with_arrow(path: Path) -> np.ndarray:
    """As far as one matrix, which is what the others give."""
    table = csv.read_csv(path, csv.ReadOptions(use_threads=False, block_size=2**24))
    return np.column_stack([column.to_numpy() for column in table.columns[1:]])


def prepare(path: Path) -> None:
    load(ggmdesk.Recipe(file=path))


def refuse(path: Path) -> None:
    try:
        ggmdesk.read_table(path)
    except ggmdesk.Refusal:
        return
    assert path.name == "small.csv"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write(path.with_name("small.csv"), "Counts", 30, 10)
        kinds = ("Four decimals", "All digits", "Counts", "Genes in columns")
        for kind, n_genes in (("Four decimals", 2000), *((kind, 20_000) for kind in kinds)):
            apart(write, path, kind, n_genes, 500)
            readers = (pd.read_csv, with_arrow, ggmdesk.read_table, prepare)
            (pandas, _), (arrow, _), (ours, peak), (whole, _) = (apart(measure, reader, path) for reader in readers)
            figures = [f"{seconds:.2f}" for seconds in (pandas, arrow, ours)]
            figures += [f"{ours / min(pandas, arrow):.2f}×", f"{peak / (n_genes * 4000):.1f}×"]
            rows.append((f"{kind}, {n_genes:,} × 500", *figures, f"{whole:.2f}"))
        print_table(
            ["Table", "pandas, s", "Arrow, s", "ggmdesk, s", "÷ the faster", "Peak ÷ matrix", "With preparation, s"],
            rows,
        )
        path.write_bytes(gzip.compress((b"1," * 5000 + b"1\n") * 10_000) * 100)
        seconds, peak = apart(measure, refuse, path)
        print(f"10 GB of packed text is refused in {seconds:.2f} s, using {peak / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
