import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import matthews_corrcoef, precision_score, recall_score

import ggmdesk
from ggmdesk import Simulation
from ggmdesk.jobs import CancelToken
from ggmdesk.simulation.models import GraphModel, raw_precision
from ggmdesk.simulation.scores import Counts, score_table, scores
from ggmdesk.stats.refit import refit_on_edges
from tests.data import correlated, hard_inputs, seeds


def raw(family, parameter, p=100, strengths="standard", seed=0):
    precision = raw_precision(GraphModel(family=family, parameter=parameter), p, strengths, seed)
    return precision.diagonal(), precision - np.diag(precision.diagonal())


@pytest.mark.parametrize(("k", "published"), [(2, 0.014), (5, 0.04), (10, 0.08), (30, 0.25), (60, 0.49), (80, 0.71)])
def test_nearest_neighbours_are_as_published(k, published):
    diagonal, weights = raw("NN", k)
    sizes = np.abs(weights[weights != 0])
    assert len(sizes) / 9900 == pytest.approx(published, rel=0.1)
    assert (weights != 0).sum(axis=1).max() <= k
    assert 0.5 <= sizes.min() < 0.55
    assert 0.95 < sizes.max() <= 1
    assert weights.min() < 0 < weights.max()
    np.testing.assert_allclose(diagonal, 1.2 + abs(np.linalg.eigvalsh(weights + np.eye(100))[0]))


def test_blocks_are_as_published():
    diagonal, weights = raw("BG", 4)
    np.testing.assert_array_equal(weights + np.diag(diagonal), np.kron(np.eye(4), 0.5 + 0.5 * np.eye(25)))


def test_random_graphs_are_as_published():
    diagonal, weights = raw("RN", 0.2)
    assert set(weights.ravel()) == {0, 0.3}
    assert (weights != 0).sum() / 9900 == pytest.approx(0.2, abs=0.02)
    np.testing.assert_allclose(diagonal, 0.2 - np.linalg.eigvalsh(weights)[0])


def test_hubs_bands_and_scale_free_graphs_have_their_shapes():
    hub, band, tree = ((raw(*model)[1] != 0).sum(axis=1) for model in (("hub", 5), ("band", 2), ("scale-free", 1)))
    assert sorted(hub) == [1] * 95 + [19] * 5
    assert band.tolist() == [2, 3, *[4] * 96, 3, 2]
    assert tree.sum() == 2 * 99
    assert tree.max() >= 10
    assert np.median(tree) == 1


def test_strengths_can_be_equal_or_vary_widely_on_the_same_graph():
    equal, varied = (np.abs(raw("NN", 10, strengths=strengths)[1]) for strengths in ("equal", "varied"))
    np.testing.assert_array_equal(equal > 0, varied > 0)
    assert np.ptp(equal[equal > 0]) == 0
    assert varied.max() / varied[varied > 0].min() > 8


@given(
    st.sampled_from(
        ["NN:3", "NN:11", "BG:1", "BG:3", "BG:12", "RN:0", "RN:0.4", "RN:1", "hub:5", "band:2", "scale-free:2"]
    ),
    st.sampled_from(["standard", "equal", "varied"]),
    seeds,
)
def test_every_truth_is_a_correlation_model_with_its_precision(model, strengths, seed):
    truth = Simulation(model=model, p=12, strengths=strengths, seed=seed).truth()
    covariance = truth.factor.T @ truth.factor
    np.testing.assert_allclose(covariance.diagonal(), 1)
    np.testing.assert_allclose(covariance @ truth.network.precision, np.eye(12), atol=1e-9)


@pytest.mark.parametrize(
    ("distribution", "undo", "is_skewed", "has_tails"),
    [("gaussian", np.array, False, False), ("skewed", np.log1p, True, True), ("heavy-tailed", np.array, False, True)],
)
def test_samples_have_their_shape_and_the_true_partial_correlations(distribution, undo, is_skewed, has_tails):
    simulation = Simulation(model="NN:3", p=8, n=100_000, distribution=distribution)
    values = simulation.values()
    assert (stats.skew(values).mean() > 1, stats.kurtosis(values).mean() > 2) == (is_skewed, has_tails)
    np.testing.assert_allclose(
        np.linalg.inv(np.corrcoef(undo(values).T)), simulation.truth().network.precision, atol=0.1
    )


def test_scores_match_scikit_learn():
    simulation = Simulation(model="NN:4", p=30, n=60)
    truth, pairs = simulation.truth().network, np.triu_indices(30, 1)
    networks = ggmdesk.Glasso().path(simulation.table().values, [0.4, 0.1])
    for network, row in zip(networks, score_table(networks, truth).itertuples(), strict=True):
        true, found = truth.adjacency[pairs], network.adjacency[pairs]
        expected = matthews_corrcoef(true, found), recall_score(true, found), recall_score(~true, ~found)
        assert (row.mcc, row.sensitivity, row.specificity) == pytest.approx(expected)
        assert row.false_share == pytest.approx(1 - precision_score(true, found))


def test_undefined_scores_are_missing_and_empty_estimates_score_zero():
    empty_truth, full_truth, empty_estimate, full_estimate = (0, 2, 0, 8), (3, 0, 7, 0), (0, 0, 4, 6), (4, 6, 0, 0)
    found = scores([Counts(*counts) for counts in (empty_truth, full_truth, empty_estimate, full_estimate)])
    np.testing.assert_array_equal(found["sensitivity"], [np.nan, 0.3, 0, 1])
    np.testing.assert_array_equal(found["specificity"], [0.8, np.nan, 1, 0])
    np.testing.assert_array_equal(found["mcc"], [np.nan, np.nan, 0, 0])


def test_the_refit_meets_the_likelihood_equations():
    values = correlated(100, 15)
    correlation, adjacency = np.corrcoef(values.T), ggmdesk.Glasso(0.15).fit(values).adjacency_
    precision, free = (
        refit_on_edges(correlation, np.argwhere(np.triu(adjacency)), 100, CancelToken()),
        adjacency | np.eye(15, dtype=bool),
    )
    np.testing.assert_allclose(np.linalg.inv(precision)[free], correlation[free], atol=1e-5)
    assert not precision[~free].any()


@hard_inputs
def test_the_refit_is_positive_definite_on_hard_inputs(values):
    edge_index = ggmdesk.Clime(0.02).fit(values).network_.edge_index
    assert np.linalg.eigvalsh(refit_on_edges(np.corrcoef(values.T), edge_index, len(values), CancelToken()))[0] > 0
