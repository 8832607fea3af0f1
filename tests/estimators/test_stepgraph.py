import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmdesk import Refusal, StepGraph
from tests.data import HARD_INPUTS, correlated, hard_inputs, seeds


def residual(z, gene, others):
    others = np.flatnonzero(others)
    return z[:, gene] - z[:, others] @ np.linalg.lstsq(z[:, others], z[:, gene])[0]


def state(values, joined, max_neighbors):
    """Residuals, the forward step's candidates and the backward step's correlations, by plain least squares."""
    z, p = (values - values.mean(axis=0)) / values.std(axis=0), len(joined)
    errors = np.array([residual(z, i, joined[i]) for i in range(p)])
    is_open = (joined.sum(axis=1) < max_neighbors) & (errors.var(axis=1) > 1e-7)
    with np.errstate(all="ignore"):
        candidates = np.where(np.triu(~joined & np.outer(is_open, is_open), 1), np.abs(np.corrcoef(errors)), 0)
    backward = np.full((p, p), np.nan)
    for i, j in np.argwhere(np.triu(joined)):
        pair = [residual(z, a, joined[a] & (np.arange(p) != b)) for a, b in ((i, j), (j, i))]
        backward[i, j] = backward[j, i] = np.corrcoef(pair)[0, 1]
    return errors, candidates, backward


def plain_search(values, forward, backward, max_neighbors):
    p = values.shape[1]
    joined, seen, removals = np.zeros((p, p), bool), set(), 0
    while joined.tobytes() not in seen:
        seen.add(joined.tobytes())
        candidates = state(values, joined, max_neighbors)[1]
        if candidates.max() < forward:
            break
        i, j = divmod(candidates.argmax(), p)
        joined[i, j] = joined[j, i] = True
        strengths = np.abs(state(values, joined, max_neighbors)[2])
        if np.nanmin(strengths) <= backward:
            i, j = divmod(np.nanargmin(strengths), p)
            joined[i, j] = joined[j, i] = False
            removals += 1
    return joined, removals


def assert_matches_least_squares(values, network, backward, max_neighbors):
    joined, removals = plain_search(values, network.penalty, backward, max_neighbors)
    np.testing.assert_array_equal(network.adjacency, joined)
    errors, _, strengths = state(values, joined, max_neighbors)
    covariance = np.cov(errors, bias=True)
    expected = (
        covariance / np.outer(np.diag(covariance), np.diag(covariance)) * (joined | np.eye(len(joined), dtype=bool))
    )
    np.testing.assert_allclose(network.precision, expected, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(network.partial_correlation[joined], strengths[joined], atol=1e-6)
    return removals


@pytest.mark.parametrize(("n", "p"), [(80, 14), (15, 24), (30, 110)])
def test_each_network_of_a_path_matches_its_own_least_squares_search(n, p):
    values, thresholds = correlated(n, p), [0.6, 0.45, 0.3, 0.15, 0.08] if p < 100 else [0.7, 0.62]
    for network in StepGraph().path(values, thresholds):
        assert_matches_least_squares(values, network, network.penalty / 2, n // 3)


def test_backward_steps_match_least_squares():
    values = correlated(40, 14, seed=3)
    assert assert_matches_least_squares(values, StepGraph(0.2, 0.19).fit(values).network_, 0.19, 13) > 0


@given(st.builds(correlated, st.integers(12, 40), st.integers(2, 9), seeds), st.floats(0.1, 0.7), st.floats(0, 0.98))
def test_any_input_matches_least_squares(values, forward, share):
    network = StepGraph(forward, share * forward, max_neighbors=4).fit(values).network_
    assert_matches_least_squares(values, network, share * forward, 4)


@hard_inputs
def test_with_ties_and_duplicates_the_search_ends_where_least_squares_finds_no_more_to_add(values):
    network = StepGraph(0.3, 0.0).fit(values).network_
    _, candidates, strengths = state(values, network.adjacency, len(values) // 3)
    assert network.n_edges > 0
    assert candidates.max() < 0.3
    assert np.isfinite(network.precision).all()
    np.testing.assert_allclose(network.partial_correlation[network.adjacency], strengths[network.adjacency], atol=1e-5)


def test_duplicate_genes_are_joined_and_named():
    fitted = StepGraph(0.3).fit(HARD_INPUTS["duplicates"])
    assert fitted.partial_correlation_[2, 6] == pytest.approx(1)
    assert "2 and 6" in fitted.notices_[0].message


def test_a_full_gene_takes_no_more_edges_but_the_search_goes_on():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 8))
    values[:, 1:6] += values[:, :1]
    values[:, 7] += 0.5 * values[:, 6]
    assert StepGraph(0.15).fit(values).adjacency_[0].sum() > 2
    adjacency = StepGraph(0.15, max_neighbors=2).fit(values).adjacency_
    assert adjacency.sum(axis=1).max() == 2
    assert adjacency[6, 7]


def test_thresholds_in_the_wrong_order_are_refused():
    with pytest.raises(Refusal, match="alpha_backward"):
        StepGraph(0.2, 0.3).fit(correlated(30, 5))


def test_a_search_that_only_swaps_edges_is_stopped_and_says_so():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(34, 4)) @ rng.normal(size=(4, 100)) + 0.5 * rng.normal(size=(34, 100))
    networks = StepGraph(max_neighbors=14).path(values, np.geomspace(0.6, 0.1, 12))
    assert networks[0].converged
    assert not all(network.converged for network in networks)
