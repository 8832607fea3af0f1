"""What holds for every estimator."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

import ggmdesk
from ggmdesk import Refusal
from ggmdesk.stats.resampling import held_out_sets
from tests.data import correlated, frame, with_duplicates

pytestmark = pytest.mark.parametrize("Estimator", [ggmdesk.Glasso, ggmdesk.Clime, ggmdesk.StepGraph])


def assert_same_edges(first, second):
    first, second = (fitted.network_.edges().set_index(["Source", "Target"]).sort_index() for fitted in (first, second))
    assert len(first) > 0
    assert first.index.equals(second.index)
    np.testing.assert_allclose(first.partial_correlation, second.partial_correlation, atol=1e-4)


@pytest.mark.parametrize(
    "values", [correlated(50, 10), correlated(40, 50), with_duplicates(40, 9)], ids=["tall", "wide", "twins"]
)
def test_gene_order_sample_order_and_units_do_not_change_the_network(Estimator, values):
    table = frame(values)
    changed = table.sample(frac=1, axis=1, random_state=1).sample(frac=1, random_state=2) * 1e-6 + 1e-5
    changed["g3"] *= 1e9
    assert_same_edges(Estimator().fit(table), Estimator().fit(changed))


def test_the_number_of_workers_changes_no_digit(Estimator):
    one, many = (Estimator(n_jobs=n).fit(correlated(40, 45)) for n in (1, 3))
    np.testing.assert_array_equal(one.cv_losses_, many.cv_losses_)
    np.testing.assert_array_equal(one.precision_, many.precision_)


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
        else:
            expected = (
                np.trace(testing.T @ testing @ network.precision) / 9 - np.linalg.slogdet(network.precision)[1]
            ) / 7
        assert loss == pytest.approx(expected, abs=1e-3)


def test_scikit_learn_conventions(Estimator):
    table = frame(correlated(40, 6))
    fitted = clone(Estimator(random_state=3)).fit(table)
    assert fitted.feature_names_in_.tolist() == table.columns.tolist()
    assert fitted.adjacency_.dtype == bool
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).network_.precision, fitted.precision_)
    graph = fitted.network_.to_networkx()
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (6, fitted.adjacency_.sum() // 2)
    read_only = table.to_numpy(np.float32)
    read_only.flags.writeable = False
    assert fitted.fit(read_only).n_features_in_ == 6


def test_a_path_comes_in_the_order_asked(Estimator):
    networks = Estimator().path(correlated(40, 8), [0.1, 0.9, 0.3, 0.1])
    assert [network.penalty for network in networks] == [0.1, 0.9, 0.3, 0.1]
    assert networks[1].n_edges < networks[2].n_edges < networks[0].n_edges == networks[3].n_edges


def test_names_stay_with_their_genes_when_a_constant_one_is_set_aside(Estimator):
    rng = np.random.default_rng(0)
    table = frame(rng.normal(size=(200, 5))).set_axis(["Z", "flat", "G10", "A", "G2"], axis=1)
    table["flat"], table["A"] = 0.1, table.A - table.Z
    fitted = Estimator(0.25).fit(table)
    assert fitted.network_.edges()[["Source", "Target", "Interaction"]].values.tolist() == [["A", "Z", "negative"]]
    assert np.argwhere(fitted.adjacency_).tolist() == [[0, 3], [3, 0]]
    assert "flat" in fitted.notices_[0].message


def test_a_gene_seen_in_one_sample_survives_the_folds(Estimator):
    values = correlated(30, 6)
    values[:, 0] = np.eye(30)[0]
    assert np.isfinite(Estimator().fit(values).cv_losses_[:, 0]).all()


def test_pure_noise_gives_few_edges_and_says_so_if_none(Estimator):
    fitted = Estimator().fit(np.random.default_rng(0).normal(size=(20, 150)))
    assert fitted.network_.density < 0.02
    assert ("no_edges" in [notice.kind for notice in fitted.notices_]) == (fitted.network_.n_edges == 0)


@pytest.mark.parametrize(
    ("values", "settings", "words"),
    [
        (np.where(np.eye(20, 4), np.nan, 1.0), {}, "NaN"),
        (correlated(2, 4), {}, "at least 8 samples"),
        (correlated(20, 1), {}, "at least 2 genes"),
        (np.ones((20, 3)), {}, "vary"),
        (np.zeros((10, 5001)), {}, "limit is 5,000"),
        (frame(correlated(20, 3)).assign(kind="a"), {}, "numbers only"),
        (correlated(20, 3), {"folds": 30}, "fewer folds"),
        (correlated(20, 3), {"tuning": "luck"}, "tuning"),
    ],
)
def test_refusals_name_their_cause(Estimator, values, settings, words):
    with pytest.raises(Refusal, match=words):
        Estimator(**settings).fit(values)
