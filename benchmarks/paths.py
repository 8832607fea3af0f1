"""Each method's path on one thread, beside glassoFast, pyhuge and scikit-learn.

Needs ``Rscript`` with glassoFast on the PATH, and the ``bench`` extra.
"""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

import numpy as np

import ggmdesk
from benchmarks import inputs, peers
from benchmarks.common import best_time, print_table, shared
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.estimators.methods.glasso import GlassoMethod
from ggmdesk.estimators.methods.stepgraph import StepGraphMethod
from ggmdesk.estimators.penalised import PenalisedMethod
from ggmdesk.jobs import CancelToken
from ggmdesk.resources import EXAMPLES
from ggmdesk.stats.correlation import correlate, largest_correlation, standardise


@dataclass(frozen=True)
class Input:
    """A table, and how far down each method's path goes."""

    file: str
    glasso_fraction: float
    clime_penalty: float | None = None
    stepgraph_threshold: float | None = None

    @property
    def was_tuned_on(self) -> bool:
        return ".csv" in self.file

    def values(self) -> np.ndarray:
        if not self.was_tuned_on:
            return inputs.values(self.file).to_numpy()
        return ggmdesk.read_table(shared(f"data/benchmarks/{self.file}")).values.to_numpy()


INPUTS = [
    Input("breast_cancer.csv", 0.01, 0.01, 0.2),
    Input("rn_p100_n100.csv", 0.01, 0.01, 0.3),
    Input("bg_p100_n500.csv", 0.01, 0.01, 0.1),
    Input("stocks.csv.gz", 0.1, 0.05, 0.15),
    Input("rn_p1000_n200.csv.gz", 0.2, None, 0.25),
    Input("isoprenoid", 0.01),
    Input("Golub 100", 0.05),
    Input("NCI-60 200", 0.1),
    Input("scale-free:1 300 600", 0.05),
    Input("GSE14520 500", 0.3),
]
PEERS = {"glassoFast": peers.glasso_fast, "pyhuge": peers.pyhuge, "scikit-learn": peers.scikit_learn}
MAX_GENES_FOR_SCIKIT_LEARN = 100  # beyond that it takes many minutes


def path_seconds(method: PenalisedMethod, S: np.ndarray, n_samples: int, penalties: np.ndarray) -> float:
    """From the correlation matrix to the estimates, as the peers are timed."""
    return best_time(lambda: list(method.solve_path(S, n_samples, penalties.tolist(), CancelToken())))[0]


def main() -> None:
    # Kernels are timed as users meet them: loaded from the disk cache, not fresh from the compiler.
    subprocess.run([sys.executable, "-m", "ggmdesk", "fit", EXAMPLES["sachs"].path], capture_output=True, check=True)
    glasso_rows, other_rows = [], []
    speedups: dict[str, list[float]] = {}
    for case in INPUTS:
        values = case.values()
        S, n, name = correlate(standardise(values)), len(values), case.file.split(".")[0]
        penalties = largest_correlation(S) * np.geomspace(1, case.glasso_fraction, 10)
        peer_seconds, ratios = {}, {}
        for peer, run in PEERS.items():
            if peer == "scikit-learn" and (not case.was_tuned_on or len(S) > MAX_GENES_FOR_SCIKIT_LEARN):
                continue
            peer_seconds[peer], theirs = run(S, penalties)
            # Our default tolerance, or the peer's optimality where that is better.
            tolerance = theirs if theirs < 1e-4 else None
            seconds = path_seconds(GlassoMethod(tolerance=tolerance), S, n, penalties)
            from_data, networks = best_time(
                partial(ggmdesk.Glasso(tolerance=tolerance).path, values, penalties.tolist())
            )
            ours = peers.violation(S, [network.precision for network in networks], penalties)
            assert ours <= theirs
            ratios[peer] = peer_seconds[peer] / seconds
            times = (f"{peer_seconds[peer]:.3g}", f"{theirs:.0e}", f"{seconds:.3g}", f"{ours:.0e}")
            glasso_rows.append((name, peer, *times, f"{ratios[peer]:.1f}×", f"{from_data:.3g}"))
        kind = "Five tuned on" if case.was_tuned_on else "Five others"
        speedups.setdefault(kind, []).append(min(ratios.values()))
        for method, lowest in ((ClimeMethod(), case.clime_penalty), (StepGraphMethod(), case.stepgraph_threshold)):
            if lowest:
                grid = np.geomspace(0.8, lowest, 10) if method.name == "clime" else np.array([lowest])
                seconds = path_seconds(method, S, n, grid)
                other_rows.append((method.label, name, lowest, f"{seconds:.2g}"))
    header = [
        "Input",
        "Peer",
        "Its seconds",
        "Its violation",
        "Our seconds",
        "Our violation",
        "Speed-up",
        "Ours from data",
    ]
    print_table(header, glasso_rows)
    means = [(kind, f"{geometric_mean(factors):.1f}×", f"{min(factors):.1f}×") for kind, factors in speedups.items()]
    print_table(["Over the fastest peer", "Geometric mean", "Least"], means)
    print_table(["Method", "Input", "Down to", "Seconds"], sorted(other_rows))


if __name__ == "__main__":
    main()
