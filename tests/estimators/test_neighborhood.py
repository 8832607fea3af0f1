import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from ggmdesk import NeighborhoodLasso
from tests.data import correlated, hard_inputs, matrices


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def coefficients(network):
    B = np.zeros((len(network.genes),) * 2)
    first, second = network.edge_index.T
    B[first, second], B[second, first] = network.estimate.coefficients
    return B


def assert_optimal(values, penalty):
    [network] = NeighborhoodLasso(rule="or").path(values, [penalty])
    S, B = np.corrcoef(values.T), coefficients(network)
    gradient = S - B @ S
    excess = np.where(B != 0, np.abs(gradient - penalty * np.sign(B)), np.abs(gradient) - penalty)
    np.fill_diagonal(excess, 0)
    assert network.converged
    assert excess.max() < 1.01e-5


@pytest.mark.parametrize(("n", "p", "penalty"), [(80, 12, 0.05), (30, 45, 0.1), (200, 40, 0.005)])
def test_it_matches_scikit_learn(n, p, penalty):
    z, expected = standardised(correlated(n, p)), np.zeros((p, p))
    for j in range(p):
        expected[j, np.arange(p) != j] = (
            Lasso(penalty, tol=1e-12, max_iter=10**5).fit(np.delete(z, j, 1), z[:, j]).coef_
        )
    either, both = (NeighborhoodLasso(penalty, rule).fit(z) for rule in ("or", "and"))
    np.testing.assert_allclose(coefficients(either.network_), expected, atol=2e-4)
    picked = coefficients(either.network_) != 0
    np.testing.assert_array_equal(either.adjacency_, picked | picked.T)
    np.testing.assert_array_equal(both.adjacency_, picked & picked.T)


@given(matrices, st.floats(0.01, 0.8))
def test_any_fit_is_optimal(values, penalty):
    assert_optimal(values, penalty)


@hard_inputs
def test_hard_inputs_are_solved(values):
    assert_optimal(values, 0.005)
