import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from sklearn.covariance import graphical_lasso

from ggmdesk import Glasso
from ggmdesk.estimators.solvers import glasso
from tests.data import correlated, hard_inputs, matrices, with_duplicates


def violation(values, precision, penalty):
    gradient = np.linalg.inv(precision) - np.corrcoef(values.T)
    excess = np.where(precision != 0, np.abs(gradient - penalty * np.sign(precision)), np.abs(gradient) - penalty)
    np.fill_diagonal(excess, np.abs(np.diag(gradient)))
    return excess.max()


def assert_optimal(values, network):
    precision = network.precision
    np.testing.assert_array_equal(precision, precision.T)
    assert np.linalg.eigvalsh(precision)[0] > 0
    measured = violation(values, precision, network.penalty)
    assert measured <= min(1e-4, network.penalty / 100)
    assert network.converged
    assert network.violation == pytest.approx(measured, abs=1e-9)
    assert network.estimate.log_determinant == pytest.approx(np.linalg.slogdet(precision)[1], abs=1e-8)


@hard_inputs
@pytest.mark.parametrize("by_blocks", [False, True])
def test_optimality_conditions_hold_along_the_path_on_either_kind_of_processor(values, by_blocks, monkeypatch):
    monkeypatch.setattr(glasso, "_SINGLE_PRECISION", glasso._SINGLE_PRECISION._replace(may_use_blocks=by_blocks))
    for network in Glasso().path(values, [2, 0.4, 0.1, 0.01, 0.001]):
        assert_optimal(values, network)


@given(matrices, st.floats(0.02, 1))
def test_optimality_conditions_hold_on_any_input(values, penalty):
    assert_optimal(values, Glasso(penalty).fit(values).network_)


def test_large_sparse_network_with_several_components():
    values = block_diag(correlated(60, 70, 1), correlated(60, 90, 2), correlated(60, 3, 3))
    for network in Glasso().path(values[:, np.random.default_rng(0).permutation(163)], [0.6, 0.4, 0.25, 0.1]):
        assert_optimal(values[:, np.random.default_rng(0).permutation(163)], network)


def test_nearly_rank_three_data():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(15, 3)) @ rng.normal(size=(3, 40)) + 0.05 * rng.normal(size=(15, 40))
    assert_optimal(values, Glasso(0.01).fit(values).network_)


def test_tight_tolerance_agrees_with_scikit_learn():
    values = correlated(80, 30)
    fitted = Glasso(0.1, tolerance=1e-10).fit(values)
    assert violation(values, fitted.precision_, 0.1) <= 1e-10
    _, expected = graphical_lasso(np.corrcoef(values.T), 0.1, tol=1e-9, enet_tol=1e-12, max_iter=1000)
    np.testing.assert_allclose(fitted.precision_, expected, atol=1e-6)


def test_an_unreachable_tolerance_is_reported_and_still_positive_definite():
    fitted = Glasso(0.05, tolerance=1e-30).fit(correlated(30, 10))
    assert not fitted.network_.converged
    assert [notice.kind for notice in fitted.notices_] == ["not_converged"]
    assert np.linalg.eigvalsh(fitted.precision_)[0] > 0


def test_collinear_genes_do_not_lead_tuning_down_to_tiny_penalties():
    fitted = Glasso().fit(with_duplicates(300, 8))
    assert fitted.penalty_ == pytest.approx(0.01)
    assert {notice.kind for notice in fitted.notices_} == {"duplicate_genes", "collinear_genes", "at_floor", "dense"}


@pytest.mark.parametrize("p", [17, 31, 48, 70])
def test_dense_steps_solved_in_blocks_agree_with_scikit_learn(p):
    values = correlated(4 * p, p, p)
    network = Glasso().path(values, [0.1, 0.03, 0.01])[-1]
    assert network.density > 0.5
    assert_optimal(values, network)
    _, theirs = graphical_lasso(np.corrcoef(values.T), 0.01, tol=1e-8, enet_tol=1e-10, max_iter=500)
    np.testing.assert_allclose(network.precision, theirs, atol=2e-3)
