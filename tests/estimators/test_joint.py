"""The joint and the weighted graphical lasso, against their optimality conditions and another solver."""

import numpy as np
import pytest
from gglasso.solver.admm_solver import ADMM_MGL
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmdesk.estimators.solvers.joint import solve_path
from ggmdesk.estimators.solvers.weighted import glasso_path
from ggmdesk.jobs import CancelToken
from tests.data import correlated


def correlations(n_groups, seed):
    return np.array([np.corrcoef(correlated(40, 7, seed + k).T) for k in range(n_groups)])


def solved(S, coupling, ratio):
    [(precisions, converged)] = solve_path(S, np.ones(len(S)), [0.12], ratio, coupling, CancelToken(), 1e-8)
    assert converged
    return precisions


@pytest.mark.parametrize(("coupling", "n_groups"), [("fused", 2), ("group", 2), ("group", 3)])
def test_gglasso_finds_the_same_matrices(coupling, n_groups):
    S, start = correlations(n_groups, 0), np.tile(np.eye(7), (n_groups, 1, 1))
    theirs, _ = ADMM_MGL(S, 0.12, 0.06, f"{coupling[0].upper()}GL", start, tol=1e-10, rtol=1e-10)
    np.testing.assert_allclose(solved(S, coupling, 0.5), theirs["Theta"], atol=1e-5)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from(["fused", "group"]))
def test_no_small_step_lowers_the_joint_objective(seed, n_groups, coupling):
    S, off = correlations(n_groups, seed), 1 - np.eye(7)

    def objective(W):
        ties = np.abs(W[:, None] - W).sum(axis=(0, 1)) / 2 if coupling == "fused" else np.linalg.norm(W, axis=0)
        return (
            np.sum(S * W) - np.linalg.slogdet(W)[1].sum() + np.sum(off * (0.12 * np.abs(W).sum(axis=0) + 0.06 * ties))
        )

    best, rng = solved(S, coupling, 0.5), np.random.default_rng(seed)
    for _ in range(300):
        step, (i, j) = np.zeros_like(best), rng.integers(7, size=2)
        step[:, i, j] = step[:, j, i] = rng.choice([-1e-3, 1e-3]) * rng.integers(2, size=n_groups)
        assert objective(best + step) >= objective(best) - 1e-9


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_the_weighted_glasso_is_optimal(seed):
    [S], listed = correlations(1, seed), np.triu(np.random.default_rng(seed).random((7, 7)) < 0.3, 1)
    weights = np.where(listed | listed.T, 0.25, 1.0)
    *_, estimate = glasso_path(S, weights, [0.4, 0.2], CancelToken())
    precision, edges = np.diag(estimate.diagonal), tuple(estimate.edge_index.T)
    precision[edges] = precision[edges[::-1]] = estimate.values
    gradient = np.linalg.inv(precision) - S
    assert (np.abs(gradient) <= 0.2 * weights + 2e-3).all()
    np.testing.assert_allclose(gradient[edges], (0.2 * weights * np.sign(precision))[edges], atol=2e-3)
