"""Other implementations of the graphical lasso. Each gives seconds for a path, and its worst optimality."""

import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.common import best_time


def violation(
    S: np.ndarray, precisions: Iterable[np.ndarray], penalties: np.ndarray, on_diagonal: bool = False
) -> float:
    """The largest violation of the optimality conditions anywhere on a path."""
    worst = 0.0
    for precision, penalty in zip(precisions, penalties, strict=True):
        gradient = np.linalg.inv(precision) - S
        excess = np.where(precision != 0, np.abs(gradient - penalty * np.sign(precision)), np.abs(gradient) - penalty)
        np.fill_diagonal(excess, np.abs(np.diag(gradient) - (penalty if on_diagonal else 0)))
        worst = max(worst, excess.max())
    return worst


def glasso_fast(S: np.ndarray, penalties: np.ndarray) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        S.tofile(folder / "correlation")
        penalties.tofile(folder / "penalties")
        seconds = float(subprocess.check_output(["Rscript", Path(__file__).with_name("glasso_fast.R"), folder]))
        return seconds, violation(S, np.fromfile(folder / "precisions").reshape(-1, *S.shape), penalties)


def pyhuge(S: np.ndarray, penalties: np.ndarray) -> tuple[float, float]:
    from pyhuge import huge

    seconds, fit = best_time(lambda: huge(S, penalties, method="glasso", verbose=False, input_type="covariance"))
    # huge always penalises the diagonal, so it is judged by that problem's conditions.
    return seconds, violation(S, fit.icov, penalties, on_diagonal=True)


def scikit_learn(S: np.ndarray, penalties: np.ndarray) -> tuple[float, float]:
    from sklearn.covariance import graphical_lasso

    with warnings.catch_warnings(action="ignore"):
        seconds, precisions = best_time(lambda: [graphical_lasso(S, penalty)[1] for penalty in penalties])
    return seconds, violation(S, precisions, penalties)
