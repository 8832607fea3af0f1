"""Each method at its defaults on every core, from 26 to 5,000 genes; and sparse paths on one thread at 5,000."""

import time
from itertools import starmap
from typing import Any

import numpy as np

import ggmdesk
from benchmarks import inputs
from benchmarks.common import apart, peak_megabytes, print_table

_INPUTS = (
    "breast", "NN:5 100 50", "RN:0.5 100 500", "GSE14520 100", "stocks", "NN:5 500 1000", "BG:5 500 100", "Golub 500",
    "NN:5 2000 200", "GSE14520 2000", "NN:5 5000 200",
)  # fmt: skip
_TUNED = ("Glasso", "Clime", "StepGraph", "NeighborhoodLasso", "EdgeTests", "Forest")
_MINUTES_AT_5000 = ("Clime", "Forest")
_PATHS = (
    ("NN:5 5000 200", "Glasso", 0.8, 0.25), ("NN:5 5000 200", "Clime", 0.8, 0.25),
    ("NN:5 5000 200", "StepGraph", 0.8, 0.3), ("GSE14520 5000", "Glasso", 0.98, 0.75),
    ("GSE14520 5000", "Clime", 0.5, 0.2), ("GSE14520 5000", "StepGraph", 0.98, 0.7),
)  # fmt: skip


def measure(estimator: str, values: np.ndarray, penalties: list[float] | None) -> tuple[float, float, list[Any]]:
    """Seconds, the process's peak in GB, and the networks' edges, violation and bytes."""
    model = getattr(ggmdesk, estimator)()
    model.fit(np.random.default_rng(0).normal(size=(20, 20)))  # loads its kernels
    started = time.perf_counter()
    networks = model.path(values, penalties) if penalties else [model.fit(values).network_]
    seconds, peak = time.perf_counter() - started, peak_megabytes() / 1000
    arrays = [
        part
        for network in networks
        for part in (*network.estimate, network.correlations)
        if isinstance(part, np.ndarray)
    ]
    return (
        seconds,
        peak,
        [networks[-1].n_edges, max(network.violation for network in networks), sum(array.nbytes for array in arrays)],
    )


def at_defaults(name: str) -> tuple[str, ...]:
    values = inputs.values(name).to_numpy()
    quick = [estimator for estimator in _TUNED if values.shape[1] < 5000 or estimator not in _MINUTES_AT_5000]
    outcomes = [apart(measure, estimator, values, None) for estimator in quick]
    times = {method: f"{s:.2g}" if s < 10 else f"{s:.0f}" for method, (s, *_) in zip(quick, outcomes, strict=True)}
    cells = [times.get(estimator, "–") for estimator in _TUNED]
    peak, worst = max(peak for _, peak, _ in outcomes), max(found[1] for *_, found in outcomes)
    return name, "{} × {}".format(*values.shape), *cells, f"{peak:.2f}", f"{worst:.0e}"


def sparse_path(name: str, estimator: str, highest: float, lowest: float) -> tuple[str, ...]:
    penalties = np.geomspace(highest, lowest, 10).tolist()
    seconds, peak, (n_edges, violation, n_bytes) = apart(measure, estimator, inputs.values(name).to_numpy(), penalties)
    costs = f"{seconds:.1f}", f"{peak:.2f}", f"{n_bytes / 1e6:.1f}"
    return name, estimator, f"{lowest:.2g}", f"{n_edges:,}", *costs, f"{violation:.0e}"


def main() -> None:
    header = ["Ten penalties", "Method", "Down to", "Edges", "Seconds", "Peak, GB", "Stored path, MB", "Violation"]
    print_table(header, starmap(sparse_path, _PATHS))
    print_table(["Seconds", "n × p", *_TUNED, "Highest peak, GB", "Worst violation"], map(at_defaults, _INPUTS))


if __name__ == "__main__":
    main()
