"""What holds for every cross-validated estimator."""

import numpy as np
import pytest

import ggmdesk
from ggmdesk import Refusal
from ggmdesk.stats.resampling import held_out_sets
from tests.data import correlated

pytestmark = pytest.mark.parametrize(
    "Estimator", [ggmdesk.Glasso, ggmdesk.Clime, ggmdesk.StepGraph, ggmdesk.NeighborhoodLasso]
)


def test_tuning_finds_a_chain_and_passes_the_minimum(Estimator):
    rng = np.random.default_rng(0)
    chain = np.eye(12, k=1, dtype=bool) | np.eye(12, k=-1, dtype=bool)
    fitted = Estimator().fit(rng.multivariate_normal(np.zeros(12), np.linalg.inv(np.eye(12) - 0.4 * chain), 400))
    assert fitted.adjacency_[chain].all()
    assert fitted.partial_correlation_[chain].min() > 0.2 > np.abs(np.triu(fitted.partial_correlation_, 2)).max()
    assert fitted.cv_losses_.mean(axis=0).argmin() < len(fitted.path_) - 2
    assert fitted.path_[0].n_edges == 0


def test_held_out_losses_match_a_plain_computation(Estimator):
    values = correlated(45, 7)
    z = (values - values.mean(axis=0)) / values.std(axis=0)
    z = z[np.argsort((z**2).sum(axis=1))]
    fitted, held_out = Estimator(shuffles=1).fit(values), held_out_sets(45, 5, 1, 0)[2]
    training = np.delete(z, held_out, axis=0)
    testing = (z[held_out] - training.mean(axis=0)) / training.std(axis=0)
    training = (training - training.mean(axis=0)) / training.std(axis=0)
    networks = Estimator().path(training, [network.penalty for network in fitted.path_])
    for network, loss in zip(networks, fitted.cv_losses_[2], strict=True):
        if Estimator is ggmdesk.StepGraph:
            errors = [
                testing[:, i] - testing[:, near] @ np.linalg.lstsq(training[:, near], training[:, i])[0]
                for i, near in enumerate(network.adjacency)
            ]
            expected = np.mean(np.square(errors))
        elif Estimator is ggmdesk.NeighborhoodLasso:
            B, (first, second) = np.zeros((7, 7)), network.edge_index.T
            B[first, second], B[second, first] = network.estimate.coefficients
            expected = np.mean(np.square(testing - testing @ B.T))
        else:
            expected = (
                np.trace(testing.T @ testing @ network.precision) / 9 - np.linalg.slogdet(network.precision)[1]
            ) / 7
        assert loss == pytest.approx(expected, abs=1e-3)


def test_a_path_comes_in_the_order_asked(Estimator):
    networks = Estimator().path(correlated(40, 8), [0.1, 0.9, 0.3, 0.1])
    assert [network.penalty for network in networks] == [0.1, 0.9, 0.3, 0.1]
    assert networks[1].n_edges < networks[2].n_edges < networks[0].n_edges == networks[3].n_edges


def test_a_gene_seen_in_one_sample_survives_the_folds(Estimator):
    values = correlated(30, 6)
    values[:, 0] = np.eye(30)[0]
    assert np.isfinite(Estimator().fit(values).cv_losses_[:, 0]).all()


@pytest.mark.parametrize(("settings", "words"), [({"folds": 30}, "fewer folds"), ({"tuning": "luck"}, "tuning")])
def test_refusals_name_their_cause(Estimator, settings, words):
    with pytest.raises(Refusal, match=words):
        Estimator(**settings).fit(correlated(20, 3))
