import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ggmdesk import EdgeTests, Refusal, Simulation
from ggmdesk.stats.multiplicity import benjamini_hochberg, holm_sidak
from tests.data import correlated, with_duplicates

p_values = st.lists(st.floats(0, 1), min_size=1, max_size=30).map(np.array)


@pytest.mark.parametrize("n_covariates", [0, 3])
def test_exact_tests_match_a_least_squares_t_test(n_covariates):
    values = correlated(40, 6)
    covariates = np.column_stack([np.ones(40), np.random.default_rng(1).normal(size=(40, n_covariates))])
    adjusted = values - covariates @ np.linalg.lstsq(covariates, values)[0]
    fitted = EdgeTests().fit(adjusted, n_adjusted=n_covariates)
    design = np.column_stack([values[:, 1:], covariates])
    slopes, squares, *_ = np.linalg.lstsq(design, values[:, 0])
    freedom = 40 - design.shape[1]
    t = slopes / np.sqrt(squares / freedom * np.linalg.inv(design.T @ design).diagonal())
    np.testing.assert_allclose(fitted.p_value_[0, 1:], 2 * stats.t.sf(np.abs(t[:5]), freedom), rtol=1e-8)
    upper = np.triu_indices(6, 1)
    np.testing.assert_allclose(fitted.q_value_[upper], stats.false_discovery_control(fitted.p_value_[upper]))
    np.testing.assert_array_equal(fitted.adjacency_, fitted.q_value_ <= 0.1)


def test_with_two_genes_the_interval_is_that_of_a_plain_correlation():
    values = correlated(25, 2)
    fitted = EdgeTests().fit(values)
    assert (fitted.ci_low_[0, 1], fitted.ci_high_[0, 1]) == pytest.approx(
        stats.pearsonr(*values.T).confidence_interval()
    )


def test_exact_intervals_cover_the_truth():
    covered = []
    for replicate in range(1, 31):
        simulation = Simulation(model="NN:4", p=20, n=35, replicate=replicate)
        fitted, truth = EdgeTests().fit(simulation.values()), simulation.truth().network.partial_correlation
        covered.append(((fitted.ci_low_ < truth) & (truth < fitted.ci_high_))[np.triu_indices(20, 1)])
    assert 0.93 < np.mean(covered) < 0.97


def test_the_high_dimensional_test_finds_edges_and_keeps_to_its_level():
    found = false = 0
    for seed in range(20):
        simulation = Simulation(model="NN:3", p=80, n=70, seed=seed)
        edges = EdgeTests().fit(simulation.values()).adjacency_
        found, false = found + edges.sum() / 2, false + (edges & ~simulation.truth().network.adjacency).sum() / 2
    assert found > 20 * 25
    assert false < 0.1 * found


@pytest.mark.parametrize("shape", [(30, 60), (60, 20)])
@pytest.mark.parametrize("correlation", ["pearson", "kendall"])
def test_noise_seldom_passes(shape, correlation):
    noise = np.random.default_rng(0).normal(size=(150, *shape))
    assert np.mean([EdgeTests(correlation=correlation).fit(values).adjacency_.any() for values in noise]) <= 0.15


@given(p_values)
def test_corrections_match_their_definitions(values):
    np.testing.assert_allclose(benjamini_hochberg(values), stats.false_discovery_control(values))
    ordered = np.sort(values)
    steps = 1 - (1 - ordered) ** np.arange(len(values), 0, -1)
    np.testing.assert_allclose(holm_sidak(values), [steps[ordered <= value].max() for value in values], atol=1e-12)


def test_simultaneous_tests_are_stricter():
    values = correlated(80, 30)
    strict, usual = EdgeTests(correction="holm-sidak").fit(values), EdgeTests().fit(values)
    assert 0 < strict.adjacency_.sum() < usual.adjacency_.sum()
    assert usual.adjacency_[strict.adjacency_].all()


@pytest.mark.parametrize("values", [correlated(14, 30), with_duplicates(60, 8)], ids=["wide", "collinear"])
def test_an_impossible_exact_test_offers_another(values):
    with pytest.raises(Refusal, match="Use the high-dimensional test"):
        EdgeTests(test="exact").fit(values)
    fitted = EdgeTests().fit(values)
    assert fitted.ci_low_ is None
    assert np.isfinite(fitted.q_value_).all()
