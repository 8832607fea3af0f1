"""One column of Ω given the rest (Wang 2015), with its entries integrated out until they are drawn.

With Q the inverse of Ω without gene j, the column β has the likelihood exp(−n sᵀβ − (n + 1) βᵀQβ / 2). Each entry
has a normal prior, whose mean and variance are 0 if it is not an edge. Every change, to Ω⁻¹ or to one of those
priors, is a rank-one term. The terms are kept in a list, and added into Ω⁻¹ several columns at a time.
"""

from typing import NamedTuple

import numpy as np

from ggmdesk.kernels import cholesky, f32, inlined
from ggmdesk.kernels.rows import add_row, combine_rows, padded
from ggmdesk.kernels.simd import broadcast, load, multiply_add, store, vector_length

MAX_PENDING = 12  # terms; two for each column
_ROWS = 8


class Gaussian(NamedTuple):
    """A chain's precision matrix and its inverse, with the buffers for updating one column."""

    precision: np.ndarray  # Ω, (p, p)
    covariance: np.ndarray  # Ω⁻¹, but for the pending terms
    terms: np.ndarray  # each row u stands for weight · uuᵀ
    weights: np.ndarray
    variances: np.ndarray  # the diagonal of Ω⁻¹, with the pending terms
    curvatures: np.ndarray  # of the log evidence for each entry, with the present edges integrated out
    slopes: np.ndarray
    prior_means: np.ndarray
    prior_variances: np.ndarray
    square: np.ndarray
    work: np.ndarray
    factors: np.ndarray
    all_rows: np.ndarray  # 0, 1, 2, …

    @classmethod
    def independent(cls, p: int) -> Gaussian:
        """Start p genes from Ω = I. Call `refresh` before the first sweep."""
        # Each gene can add a term as an old edge, and another as it changes.
        max_terms = 2 * p + MAX_PENDING + 2
        variances, curvatures, slopes, prior_means, prior_variances = padded(5, p)
        return cls(
            np.eye(p), padded(p + _ROWS, p), padded(max_terms, p), np.zeros(max_terms), variances, curvatures, slopes,
            prior_means, prior_variances, np.zeros((p, p)), padded(2, max_terms), padded(MAX_PENDING, _ROWS),
            np.arange(max_terms, dtype=np.uint32),
        )  # fmt: skip

    def refresh(self) -> None:
        """Invert Ω afresh, so that rounding errors cannot build up."""
        p = len(self.precision)
        self.covariance[:p, :p] = np.linalg.inv(self.precision)
        self.variances[:p] = self.covariance.diagonal()[:p]


@inlined
def _fetch_row(g: Gaussian, gene: int, n_terms: int) -> None:
    """Write the gene's row, with the terms so far, into the next term's row."""
    p, factors = len(g.precision), g.work[0]
    for t in range(n_terms):
        factors[t] = g.weights[t] * g.terms[t, gene]
    combine_rows(g.terms[n_terms], factors, g.terms, g.all_rows, n_terms, 0, p)
    add_row(g.terms[n_terms], 1.0, g.covariance, gene, 0, p)


@inlined
def open_column(g: Gaussian, s: np.ndarray, n: float, j: int, n_terms: int) -> None:
    """Add the term that turns Ω⁻¹ into Q, and start from no edges. ``s`` is gene j's correlations, (p,)."""
    _fetch_row(g, j, n_terms)
    row = g.terms[n_terms]
    g.weights[n_terms] = weight = -1 / row[j]
    for i in range(len(s)):
        g.variances[i] += weight * row[i] * row[i]
        g.curvatures[i], g.slopes[i] = (n + 1) * g.variances[i], -n * s[i]
        g.prior_means[i] = g.prior_variances[i] = 0.0


@inlined
def change_prior(g: Gaussian, n: float, gene: int, mean: float, variance: float, n_terms: int) -> None:
    """Add the term that gives one entry another prior mean and variance, by the Sherman–Morrison formula."""
    _fetch_row(g, gene, n_terms)
    row, variance_change = g.terms[n_terms], variance - g.prior_variances[gene]
    factor = -(n + 1) / (1 + variance_change * g.curvatures[gene])
    g.weights[n_terms] = factor * variance_change
    curvature_change = (n + 1) * factor * variance_change
    slope_change = factor * (variance_change * g.slopes[gene] + mean - g.prior_means[gene])
    for i in range(len(g.precision)):
        g.curvatures[i] += curvature_change * row[i] * row[i]
        g.slopes[i] += slope_change * row[i]
    g.prior_means[gene], g.prior_variances[gene] = mean, variance


@inlined
def evidence(g: Gaussian, gene: int, unit: float) -> tuple[float, float]:
    """Return the log evidence's curvature and slope for one entry as if it were not an edge, in the given unit."""
    curvature = g.curvatures[gene]
    undo = f32(1) / f32(max(1 - g.prior_variances[gene] * curvature, 1e-12))
    slope = f32((g.slopes[gene] + g.prior_means[gene] * curvature) * unit)
    return max(f32(curvature * unit * unit), f32(0)) * undo, slope * undo


@inlined
def close_column(g: Gaussian, n: float, j: int, neighbours: np.ndarray, n_terms: int, rng: np.random.Generator) -> None:
    """Draw column j of Ω, given the indices of its k ``neighbours``.

    The first ``n_terms`` terms give Q. One more is added, which brings back Ω⁻¹.
    """
    p, k, factors, beta, row = len(g.precision), len(neighbours), g.work[0], g.work[1], g.terms[n_terms]
    for a in range(k):
        for t in range(n_terms):
            factors[t] = g.weights[t] * g.terms[t, neighbours[a]]
        for b in range(a + 1):
            entry = g.covariance[neighbours[a], neighbours[b]]
            for t in range(n_terms):
                entry += factors[t] * g.terms[t, neighbours[b]]
            g.square[a, b] = (n + 1) * entry
        g.square[a, a] += 1 / g.prior_variances[neighbours[a]]
        beta[a] = rng.standard_normal()
    cholesky.factor(g.square, k)
    cholesky.solve_upper(g.square, k, beta)
    for a in range(k):
        i = neighbours[a]
        beta[a] += g.prior_means[i] + g.prior_variances[i] * g.slopes[i]
        g.precision[j, i] = g.precision[i, j] = beta[a]
    combine_rows(row, beta, g.covariance, neighbours, k, 0, p)
    for t in range(n_terms):
        projection = 0.0
        for a in range(k):
            projection += beta[a] * g.terms[t, neighbours[a]]
        add_row(row, projection * g.weights[t], g.terms, t, 0, p)
    g.precision[j, j] = complement = rng.standard_gamma(n / 2 + 1) * 2 / (n + 1)
    for a in range(k):
        g.precision[j, j] += beta[a] * row[neighbours[a]]
    row[j] = -1.0
    g.weights[n_terms] = weight = 1 / complement
    for i in range(p):
        g.variances[i] += weight * row[i] * row[i]


@inlined
def add_pending(g: Gaussian, n_terms: int) -> None:
    """Add the first ``n_terms`` terms into Ω⁻¹, eight rows at a time, which share each load of a term."""
    matrix, terms, factors, stride = g.covariance, g.terms, g.factors, g.covariance.shape[1]
    for first in range(0, len(g.precision), _ROWS):
        for t in range(n_terms):
            for r in range(_ROWS):
                factors[t, r] = g.weights[t] * terms[t, first + r]
        for column in range(0, len(g.precision), vector_length(matrix)):
            at = first * stride + column
            a, b, c, d = _load_four(matrix, at, stride)
            e, f, h, i = _load_four(matrix, at + 4 * stride, stride)
            for t in range(np.uint32(n_terms)):
                term = load(terms, t * stride + column)
                a = multiply_add(broadcast(matrix, factors[t, 0]), term, a)
                b = multiply_add(broadcast(matrix, factors[t, 1]), term, b)
                c = multiply_add(broadcast(matrix, factors[t, 2]), term, c)
                d = multiply_add(broadcast(matrix, factors[t, 3]), term, d)
                e = multiply_add(broadcast(matrix, factors[t, 4]), term, e)
                f = multiply_add(broadcast(matrix, factors[t, 5]), term, f)
                h = multiply_add(broadcast(matrix, factors[t, 6]), term, h)
                i = multiply_add(broadcast(matrix, factors[t, 7]), term, i)
            for r, row in enumerate((a, b, c, d, e, f, h, i)):
                store(matrix, at + r * stride, row)


@inlined
def _load_four(matrix: np.ndarray, at: int, stride: int) -> tuple:
    return load(matrix, at), load(matrix, at + stride), load(matrix, at + 2 * stride), load(matrix, at + 3 * stride)
