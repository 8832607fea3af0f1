import numpy as np
import pytest
from scipy.optimize import minimize

import ggmdesk
from ggmdesk import Glasso, Refusal, Simulation
from ggmdesk.stats.resampling import subsamples
from tests.data import correlated, hard_inputs

penalised = pytest.mark.parametrize("Estimator", [Glasso, ggmdesk.Clime, ggmdesk.StepGraph, ggmdesk.NeighborhoodLasso])


@penalised
@pytest.mark.parametrize("tuning", ["1se", "ebic", "stars"])
def test_every_rule_finds_most_of_a_sparse_network(Estimator, tuning):
    simulation = Simulation(model="band:1", p=30, n=300)
    edges, true = Estimator(tuning=tuning).fit(simulation.values()).adjacency_, simulation.truth().network.adjacency
    assert edges[true].mean() > 0.9
    assert edges[~true].mean() < 0.25


@hard_inputs
@pytest.mark.parametrize("tuning", ["1se", "ebic", "stars"])
def test_every_rule_survives_hard_inputs(values, tuning):
    assert np.linalg.eigvalsh(Glasso(tuning=tuning).fit(values).precision_)[0] > 0


def test_one_standard_error_takes_the_sparsest_within_it():
    fitted = Glasso(tuning="1se", shuffles=1).fit(correlated(60, 12))
    means, errors = fitted.cv_losses_.mean(axis=0), fitted.cv_losses_.std(axis=0, ddof=1) / np.sqrt(5)
    within = np.flatnonzero(means <= means.min() + errors[means.argmin()])
    assert fitted.path_.index(fitted.network_) == within[0] < means.argmin()


def test_ebic_matches_a_general_optimiser():
    values, expected = correlated(70, 5), []
    S, fitted = np.corrcoef(values.T), Glasso(tuning="ebic", gamma=0.3).fit(values)
    for network in fitted.path_:
        free = np.triu(network.adjacency | np.eye(5, dtype=bool))

        def misfit(entries, free=free):
            precision = np.zeros((5, 5))
            precision[free] = precision.T[free] = entries
            return (S * precision).sum() - np.log(np.linalg.eigvalsh(precision).clip(1e-9)).sum()

        expected.append(70 * minimize(misfit, network.precision[free]).fun + network.n_edges * np.log(70 * 5**1.2))
    np.testing.assert_allclose(fitted.criterion_, np.subtract(expected, min(expected)), atol=0.01)
    assert fitted.criterion_[fitted.path_.index(fitted.network_)] == 0


def test_stars_matches_a_plain_computation():
    values = correlated(50, 14)
    z = (values - values.mean(axis=0)) / values.std(axis=0)
    z, fitted = z[np.argsort((z**2).sum(axis=1))], Glasso(tuning="stars").fit(values)
    penalties = [network.penalty for network in fitted.path_]
    shares = np.mean(
        [[n.adjacency for n in Glasso().path(z[rows], penalties)] for rows in subsamples(50, 40, 20, 0)], 0
    )
    expected = (2 * shares * (1 - shares)).sum(axis=(1, 2)) / (14 * 13)
    np.testing.assert_allclose(fitted.criterion_, expected, atol=0.002)
    assert fitted.path_.index(fitted.network_) == np.argmax(expected > 0.05) - 1


@penalised
@pytest.mark.parametrize("wanted", [0, 1, 17, 60])
def test_a_wanted_number_of_edges_is_met_or_the_miss_is_reported(Estimator, wanted):
    fitted = Estimator(n_edges=wanted).fit(correlated(90, 20))
    miss = abs(fitted.network_.n_edges - wanted)
    assert miss <= 2
    assert bool(miss) == ("edge_count" in [notice.kind for notice in fitted.notices_])


@pytest.mark.parametrize(
    ("settings", "words"), [({"tuning": "edges"}, "Set Edges"), ({"tuning": "ebic", "n_edges": 4}, "Keep one")]
)
def test_the_number_of_edges_goes_with_its_rule(settings, words):
    with pytest.raises(Refusal, match=words):
        Glasso(**settings).fit(correlated(30, 5))
