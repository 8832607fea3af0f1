import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from ggmdesk import Clime
from ggmdesk.estimators.methods.clime import ridge
from ggmdesk.estimators.solvers import clime as solver
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from tests.data import HARD_INPUTS, correlated, hard_inputs, seeds

PENALTIES = [0.9, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.005]


def ridged(correlation):
    eigenvalues, p = np.linalg.eigvalsh(correlation), len(correlation)
    return correlation + max(eigenvalues[-1] - p * eigenvalues[0], 0) / (p - 1) * np.eye(p)


def highs_columns(A, penalty):
    p = len(A)
    both = np.block([[A, -A], [-A, A]])
    solutions = [linprog(np.ones(2 * p), both, np.r_[penalty + e, penalty - e], method="highs-ds").x for e in np.eye(p)]
    return np.array([x[:p] - x[p:] for x in solutions])


def assert_matches_highs(values, network):
    columns = highs_columns(ridged(np.corrcoef(values.T)), network.penalty)
    expected = np.where(np.abs(columns) <= np.abs(columns.T), columns, columns.T)
    np.testing.assert_allclose(network.precision, expected, atol=1e-6)
    np.testing.assert_array_equal(network.precision != 0, np.abs(expected) > 1e-11)
    assert network.converged


@pytest.mark.parametrize("name", ["n > p", "p > n", "ties"])
def test_path_matches_highs(name):
    for network in Clime().path(HARD_INPUTS[name], PENALTIES):
        assert_matches_highs(HARD_INPUTS[name], network)


def test_path_resumed_over_several_calls_matches_highs():
    values = correlated(40, 60)
    assert_matches_highs(values, Clime().path(values, np.geomspace(0.5, 0.02, 12))[-1])


@given(st.builds(correlated, st.integers(8, 30), st.integers(2, 12), seeds), st.floats(0.005, 0.95))
def test_any_input_matches_highs(values, penalty):
    assert_matches_highs(values, Clime(penalty).fit(values).network_)


@hard_inputs
def test_every_column_is_feasible_and_optimal_even_where_the_optimum_is_not_unique(values, monkeypatch):
    solved, symmetrise = [], solver._symmetrise

    def record(columns, *rest):
        solved.extend(columns.copy())
        symmetrise(columns, *rest)

    monkeypatch.setattr(solver, "_symmetrise", record)
    correlation = np.corrcoef(values.T)
    A = ridged(correlation)
    list(solver.solve_path(correlation, PENALTIES, solver.CancelToken(), A[0, 0] - 1))
    for penalty, columns in zip(PENALTIES, solved, strict=True):
        assert np.abs(columns @ A - np.eye(len(A))).max() <= penalty + 1e-9
        np.testing.assert_allclose(
            np.abs(columns).sum(axis=1), np.abs(highs_columns(A, penalty)).sum(axis=1), atol=1e-6
        )


def test_an_indefinite_estimate_never_shows_a_strength_beyond_one():
    estimate = Estimate(np.array([[0, 1], [1, 2]]), np.array([-3.0, 0.5]), np.array([1.0, 1.0, 0.0]), -np.inf)
    assert Network(("a", "b", "c"), 3, 0.1, estimate, np.zeros(2)).strengths.tolist() == [1, -1]


@pytest.mark.parametrize("n_samples, n_stated", [(30, 30), (400, 30)])
def test_the_ridge_of_many_genes_is_that_of_all_the_eigenvalues(n_samples, n_stated):
    correlation = np.corrcoef(correlated(n_samples, 320).T)
    lowest, *_, highest = np.linalg.eigvalsh(correlation)
    assert ridge(correlation, n_stated) == pytest.approx(max(highest - 320 * lowest, 0) / 319, abs=1e-11)
