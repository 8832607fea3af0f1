import numpy as np
import pytest
from scipy.special import expit

from ggmdesk import Refusal, Simulation, SpikeSlab
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.solvers.bayes.chains import ExactChain
from ggmdesk.estimators.solvers.bayes.slab import DRAWS, PROBABILITY, STRENGTH, Prior
from ggmdesk.jobs import CancelToken
from ggmdesk.network.pairs import PairValues
from ggmdesk.simulation.scores import count, scores
from tests.data import correlated, hard_inputs

SHARES, MEANS, DEVIATIONS = np.array([0.2, 0.5, 0.3]), np.array([0.5, -0.5, 0]), np.array([0.15, 0.15, 0.6])


def fixed_prior(units):
    return Prior(np.array([-0.4, 0, 0, 0]), np.r_[0, MEANS], np.r_[0, DEVIATIONS**2], np.r_[0, np.log(SHARES)], units)


def test_the_sampler_agrees_with_weighted_draws_from_the_prior():
    S, n, units = np.array([[1, 0.6, 0.2], [0.6, 1, -0.3], [0.2, -0.3, 1]]), 8, np.array([1, 1.3, 0.8])
    rng, size, (first, second) = np.random.default_rng(0), 600_000, np.triu_indices(3, 1)
    kinds, is_edge = rng.choice(3, (size, 3), p=SHARES), rng.random((size, 3)) < expit(-0.4)
    precision = np.eye(3) * rng.exponential(2, (size, 3, 1))
    entries = is_edge * rng.normal(MEANS[kinds], DEVIATIONS[kinds]) * units[first] * units[second]
    precision[:, first, second] = precision[:, second, first] = entries
    eigenvalues = np.linalg.eigvalsh(precision).clip(0)
    weights = eigenvalues.prod(axis=1) ** (n / 2) * np.exp(-n / 2 * (precision * S).sum(axis=(1, 2)))
    strengths = -entries / np.sqrt(precision[:, first, first] * precision[:, second, second])

    chain = ExactChain(S, n, np.random.SeedSequence(0))
    chain.gaussian.refresh()
    chain.run(fixed_prior(units), 100_000, CancelToken())
    for summed, values in ((PROBABILITY, is_edge), (DRAWS, is_edge), (STRENGTH, strengths)):
        np.testing.assert_allclose(chain.means(summed), np.average(values, 0, weights), atol=0.01)


@pytest.mark.parametrize("p", [2, 7, 45])
def test_the_running_inverse_stays_the_inverse(p):
    chain = ExactChain(np.corrcoef(correlated(30, p).T), 29, np.random.SeedSequence(0))
    chain.gaussian.refresh()
    chain.run(fixed_prior(np.ones(p)), 41, CancelToken())
    np.testing.assert_allclose(chain.gaussian.covariance[:p, :p] @ chain.gaussian.precision, np.eye(p), atol=1e-8)


@pytest.mark.parametrize(("model", "n"), [("BG:10", 80), ("hub:2", 100), ("band:2", 100)])
def test_the_prior_learns_blocks_hubs_and_bands(model, n):
    simulation = Simulation(model=model, p=40, n=n)
    network = SpikeSlab().fit(simulation.values()).network_
    assert scores([count(network, simulation.truth().network)])["mcc"][0] > 0.9


def test_noise_gives_under_one_edge():
    noise = np.random.default_rng(0).normal(size=(12, 60, 30))
    assert np.mean([SpikeSlab().fit(values).network_.n_edges for values in noise]) < 1


def test_edges_and_expected_false_edges_follow_from_the_probabilities():
    fitted = SpikeSlab(0.37).fit(correlated(40, 15))
    np.testing.assert_array_equal(fitted.adjacency_, fitted.probability_ > 0.37)
    step = fitted.path_.index(fitted.network_)
    assert fitted.criterion_[step] == pytest.approx((1 - fitted.probability_[fitted.adjacency_]).sum() / 2)


@pytest.mark.parametrize(("chance", "mean"), [(1, 0.3), (0.99, 0.1), (0.6, 0.3), (0.3, -0.05), (0.01, 0.4)])
def test_credible_intervals_are_quantiles_of_the_mixture(chance, mean):
    rng = np.random.default_rng(0)
    draws = (rng.random(400_000) < chance) * rng.normal(mean, 0.1, 400_000)
    posterior = Posterior(*(PairValues(np.array([value]), np.arange(2)) for value in (chance, mean, 0.1)), 0, 0)
    np.testing.assert_allclose(
        np.ravel(posterior.interval(lambda v: v.values)), np.quantile(draws, [0.025, 0.975]), atol=0.003
    )


@pytest.mark.parametrize("seed", [0, 3, 4])
def test_very_close_genes_keep_their_strength_and_gain_no_short_cuts(seed):
    values = np.random.default_rng(seed).normal(size=(100, 60))
    for gene in (gene for gene in range(60) if gene % 10):
        values[:, gene] = 0.97 * values[:, gene - 1] + 0.243 * values[:, gene]
    fitted = SpikeSlab(max_sweeps=200).fit(values)
    assert np.triu(fitted.adjacency_, 2).sum() <= 8
    assert np.median(np.diag(fitted.partial_correlation_, 1)) == pytest.approx(0.5, abs=0.08)


def test_chains_run_longer_where_they_disagree_and_say_so_if_stopped():
    rng = np.random.default_rng(0)
    tangled = rng.normal(size=(25, 3)) @ rng.normal(size=(3, 60)) + 0.2 * rng.normal(size=(25, 60))
    assert SpikeSlab().fit(tangled).n_sweeps_ > SpikeSlab().fit(correlated(500, 10)).n_sweeps_
    stopped = SpikeSlab(max_sweeps=200).fit(tangled)
    assert not stopped.network_.converged
    assert "chains still differ" in stopped.notices_[0].message


@hard_inputs
def test_hard_inputs_give_probabilities(values):
    fitted = SpikeSlab(max_sweeps=400).fit(values)
    assert ((fitted.probability_ >= 0) & (fitted.probability_ <= 1)).all()
    assert np.abs(fitted.partial_correlation_).max() <= 1
    assert np.linalg.eigvalsh(fitted.precision_)[0] > 0


def test_too_many_genes_are_refused():
    with pytest.raises(Refusal, match="at most 2,000 genes"):
        SpikeSlab(sampler="exact").fit(np.random.default_rng(0).normal(size=(10, 2001)))


def test_strengths_in_a_tight_module_reach_their_true_size():
    simulation = Simulation(model="BG:4", p=40, n=500)
    fitted, true = SpikeSlab().fit(simulation.values()), simulation.truth().network.adjacency
    assert fitted.partial_correlation_[true].mean() == pytest.approx(-0.5, abs=0.07)


def test_samples_that_are_noisier_in_every_gene_do_not_make_edges():
    values = Simulation(model="RN:0", p=60, n=150, distribution="heavy-tailed").values()
    assert SpikeSlab().fit(values).network_.n_edges <= 3
