"""Constrained L1 minimisation for inverse matrix estimation."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse.linalg import eigsh

from ggmdesk.citations import Work
from ggmdesk.estimators.penalised import PenalisedMethod, geometric_grid, penalty_floor
from ggmdesk.estimators.solvers import clime as solver
from ggmdesk.jobs import CancelToken
from ggmdesk.network.estimate import Estimate
from ggmdesk.stats.correlation import largest_correlation

_MANY_GENES = 300


def ridge(correlation: np.ndarray, n_samples: int) -> float:
    """The least ρ for which S + ρI has a condition number of at most p."""
    p, corner = len(correlation), correlation[: n_samples + 2, : n_samples + 2]
    # If a corner is singular, so is the whole, and only the largest eigenvalue is needed.
    if p > max(_MANY_GENES, 2 * n_samples) and np.linalg.eigvalsh(corner)[0] < 1e-12:
        start = np.random.default_rng(0).normal(size=p)
        return float(eigsh(correlation, 1, which="LA", v0=start, tol=1e-12, return_eigenvectors=False)[0]) / (p - 1)
    eigenvalues = np.linalg.eigvalsh(correlation)
    return max(eigenvalues[-1] - p * eigenvalues[0], 0) / (p - 1)


class ClimeMethod(PenalisedMethod):
    """Each column of Ω minimises ‖b‖₁ subject to ‖(S + ρI) b − e_j‖∞ ≤ λ."""

    label = "CLIME"
    full_name = "constrained ℓ1 minimisation"
    abbreviation = "CLIME"
    citation = Work(
        "Cai T, Liu W, Luo X",
        2011,
        "A constrained ℓ1 minimization approach to sparse precision matrix estimation",
        "Journal of the American Statistical Association 106, 594–607",
        "10.1198/jasa.2011.tm10155",
    )
    summary = "Fits each gene by itself. On strongly correlated genes it draws the densest networks."
    steep_rise = 0.02  # each further step costs as much as all before it

    name: Literal["clime"] = "clime"
    penalty: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Penalty",
        description="Higher gives fewer edges. Automatic: by tuning.",
    )

    @property
    def symmetry_rule(self) -> str:
        return ", keeping the smaller in magnitude of each pair's two entries"

    def grid(self, correlation: np.ndarray, n_samples: int) -> np.ndarray:
        # Without edges ω_jj = (1 − λ)/(1 + ρ), which holds for as long as |s| ω_jj ≤ λ.
        largest = largest_correlation(correlation)
        return geometric_grid(1.001 * largest / (1 + largest), penalty_floor(n_samples, len(correlation)), 16)

    def solve_path(
        self, correlation: np.ndarray, n_samples: int, penalties: Sequence[float], cancel: CancelToken
    ) -> Iterator[Estimate]:
        yield from solver.solve_path(correlation, penalties, cancel, ridge(correlation, n_samples))
