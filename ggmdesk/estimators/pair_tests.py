"""For every pair of genes, a test of whether they are independent given the rest."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri, stdtr

from ggmdesk.estimators.solvers.neighborhood import scaled_lasso
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken
from ggmdesk.network.pairs import PairValues, upper_triangle
from ggmdesk.problems import Refusal
from ggmdesk.stats.correlation import from_products, is_collinear
from ggmdesk.stats.multiplicity import benjamini_hochberg

TestKind = Literal["auto", "exact", "high-dimensional"]

_SAMPLES_PER_GENE = 1.5
_LEAST_EIGENVALUE = 1e-7  # below it, the rounding in a file decides the partial correlations
# Times √(log p / n). Lower values fit noise, which inflates the statistic; higher ones leave bias.
_LASSO_PENALTY = 1.2
_SPARSE_FROM = 300  # genes


@dataclass(frozen=True, eq=False)
class PairTests:
    """Every pair's p-value, and its Benjamini-Hochberg q-value."""

    p_values: PairValues
    q_values: PairValues
    partial_correlations: PairValues | None  # only for the exact test
    degrees_of_freedom: int

    @classmethod
    def not_made(cls, n_genes: int) -> PairTests:
        """What stands in for them with too many genes."""
        nothing = PairValues(np.empty(0), np.arange(n_genes), listed=np.empty(0, int))
        return cls(nothing, nothing, None, 0)

    @property
    def were_made(self) -> bool:
        """They are not with too many genes, and then every value is NaN."""
        return self.p_values.values.size > 0

    def interval(self, partial_correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fisher's 95% interval."""
        centre, half = np.arctanh(partial_correlations), ndtri(0.975) / np.sqrt(self.degrees_of_freedom - 1)
        return np.tanh(centre - half), np.tanh(centre + half)


def allows_exact(correlation: np.ndarray, n_samples: int) -> bool:
    """Whether there are samples enough for the exact test, and no gene follows from others."""
    return n_samples >= _SAMPLES_PER_GENE * len(correlation) and not is_collinear(correlation, _LEAST_EIGENVALUE)


def run_tests(data: StandardisedData, kind: TestKind, cancel: CancelToken) -> PairTests:
    """The t test of each partial correlation, or the high-dimensional test of Liu (2013)."""
    S, n, p = data.correlation, data.n_effective, data.n_genes
    if kind == "exact" and (n < p + 2 or is_collinear(S, _LEAST_EIGENVALUE)):
        cause = f"there are {n:,} for {p:,} genes" if n < p + 2 else "some genes follow exactly from others"
        raise Refusal(
            f"The exact test needs more samples than genes and no redundant gene, but {cause}. Use the "
            "high-dimensional test, or the Bayesian method."
        )
    partials = None
    if kind == "exact" or (kind == "auto" and allows_exact(S, n)):
        r = sample_partial_correlations(S)
        partials, p_values = data.pair_values(r), 2 * stdtr(n - p, -np.abs(r) * np.sqrt((n - p) / (1 - r * r)))
    else:
        z = np.abs(debiased_statistics(S, n, cancel)) * np.sqrt(n - 1)
        # Most pairs are not edges, so a median above the normal one shows bias that the correction has left.
        p_values = 2 * ndtr(-z / max(1, np.median(z) / ndtri(0.75) if p > 10 else 1))
    q_values = benjamini_hochberg(p_values)
    return PairTests(data.pair_values(p_values, 1), data.pair_values(q_values, 1), partials, n - p)


def sample_partial_correlations(correlation: np.ndarray) -> np.ndarray:
    """From a (p, p) correlation matrix, those of the p(p − 1)/2 pairs given all other genes."""
    return np.clip(-upper_triangle(from_products(np.linalg.inv(correlation))), -1 + 1e-15, 1 - 1e-15)


def lasso_regressions(correlation: np.ndarray, n_samples: int, cancel: CancelToken) -> tuple[np.ndarray, np.ndarray]:
    """The scaled lasso (Sun and Zhang 2012) of each gene on the rest: coefficients B and B S, both (p, p)."""
    return scaled_lasso(correlation, _LASSO_PENALTY * np.sqrt(np.log(len(correlation)) / n_samples), cancel)


def debiased_statistics(correlation: np.ndarray, n_samples: int, cancel: CancelToken) -> np.ndarray:
    """Liu's (2013) statistic for each pair, about N(0, 1/n) for a non-edge. It has an edge's sign, but not its size."""
    B, fits = lasso_regressions(correlation, n_samples, cancel)
    # The residuals' covariance is (I − B) S (I − B)ᵀ.
    covariance = np.ascontiguousarray((correlation - fits).T)
    covariance -= (sparse.csr_array(B) if len(B) >= _SPARSE_FROM else B) @ covariance
    variances = np.maximum(covariance.diagonal(), 1e-12)
    # Each gene picked for a regression costs its pairs a degree of freedom.
    used = np.count_nonzero(B, axis=1) / (n_samples - 1)
    B *= variances
    covariance += B
    covariance += B.T
    scale = np.sqrt(np.maximum(1 - used, 0.1) / variances)
    covariance *= scale
    covariance *= scale[:, None]
    return upper_triangle(covariance)
