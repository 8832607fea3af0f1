"""What holds for every estimator."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import ggmdesk
from ggmdesk import Refusal
from tests.data import correlated, frame, with_duplicates

NAMES = ["Glasso", "Clime", "StepGraph", "NeighborhoodLasso", "EdgeTests", "Forest", "SpikeSlab"]
pytestmark = pytest.mark.parametrize("Estimator", [getattr(ggmdesk, name) for name in NAMES])


def assert_same_edges(first, second):
    first, second = (fitted.network_.edges().set_index(["Source", "Target"]).sort_index() for fitted in (first, second))
    assert len(first) > 0
    assert first.index.equals(second.index)
    np.testing.assert_allclose(first.Weight, second.Weight, atol=1e-4)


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
    np.testing.assert_array_equal(one.criterion_, many.criterion_)
    np.testing.assert_array_equal(one.precision_, many.precision_)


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


def test_names_stay_with_their_genes_when_a_constant_one_is_set_aside(Estimator):
    rng = np.random.default_rng(0)
    table = frame(rng.normal(size=(200, 5))).set_axis(["Z", "flat", "G10", "A", "G2"], axis=1)
    table["flat"], table["A"] = 0.1, table.A - table.Z
    fitted = Estimator({ggmdesk.EdgeTests: 0.01, ggmdesk.Forest: 0.1}.get(Estimator, 0.25)).fit(table)
    assert fitted.network_.edges()[["Source", "Target"]].values.tolist() == [["A", "Z"]]
    assert fitted.partial_correlation_[0, 3] < 0 < fitted.precision_[0, 3]
    assert np.argwhere(fitted.adjacency_).tolist() == [[0, 3], [3, 0]]
    assert "flat" in fitted.notices_[0].message


def test_pure_noise_gives_few_edges_and_says_so_if_none(Estimator):
    fitted = Estimator().fit(np.random.default_rng(0).normal(size=(20, 150)))
    assert fitted.network_.density < 0.02
    assert ("no_edges" in [notice.kind for notice in fitted.notices_]) == (fitted.network_.n_edges == 0)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.where(np.eye(20, 4), np.nan, 1.0), "NaN"),
        (correlated(2, 4), "at least 8 samples"),
        (correlated(20, 1), "at least 2 genes"),
        (np.ones((20, 3)), "vary"),
        (np.zeros((10, 30_001)), "limit is 30,000"),
        (frame(correlated(20, 3)).assign(kind="a"), "numbers only"),
    ],
)
def test_refusals_name_their_cause(Estimator, values, words):
    with pytest.raises(Refusal, match=words):
        Estimator().fit(values)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks_pass(Estimator):
    quick, estimator = {"shuffles": 1, "max_sweeps": 200, "smoothing": 0.2, "n_jobs": 1}, Estimator()
    check_estimator(estimator.set_params(**{name: quick[name] for name in quick.keys() & estimator.get_params()}))
