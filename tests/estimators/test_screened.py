"""The Bayesian method's screened sampler, and analyses that have no genes × genes matrix."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ggmdesk
from ggmdesk import Recipe, Refusal, Simulation
from ggmdesk.analysis import Analysis
from ggmdesk.estimators.solvers.bayes.regressions import products_of, unit_rows
from ggmdesk.estimators.solvers.bayes.screened import ScreenedChain
from ggmdesk.estimators.solvers.bayes.slab import PROBABILITY
from ggmdesk.export.methods_text import methods_text
from ggmdesk.jobs import CancelToken
from ggmdesk.project import Project, open_project, project_bytes
from ggmdesk.stats.closest import closest_pairs
from ggmdesk.stats.correlation import standardise
from tests.data import correlated, frame

SCREENED = {"name": "bayes", "sampler": "screened", "max_sweeps": 200}


def run_on(folder, table, n_jobs=2, **choices):
    table.to_csv(folder / "t.csv", float_format="%.4f")
    recipe = Recipe(file=folder / "t.csv", genes_in="columns", top=0, **{"methods": [SCREENED]} | choices)
    return ggmdesk.run(recipe, n_jobs=n_jobs)


def pairs_of(edges):
    return set(map(frozenset, zip(edges.Source, edges.Target, strict=True)))


def in_pairs(n, p, n_pairs, seed, strength=1.0):
    values = np.random.default_rng(seed).normal(size=(n, p))
    values[:, 1 : 2 * n_pairs : 2] += strength * values[:, : 2 * n_pairs : 2]
    return values, {frozenset((f"g{2 * k}", f"g{2 * k + 1}")) for k in range(n_pairs)}


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(2, 1200), st.integers(1, 5))
def test_the_closest_pairs_are_those_of_the_whole_matrix(p, count):
    rows = np.random.default_rng(p).normal(size=(p, 8)).astype(np.float32)
    sizes, found = np.abs(rows @ rows.T) * (1 - np.eye(p)), closest_pairs(rows, count, CancelToken())
    np.testing.assert_allclose(sizes[*found.T].reshape(p, -1), np.sort(sizes)[:, -min(count, p - 1) :], rtol=1e-4)


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.booleans())
def test_after_many_updates_each_genes_residuals_are_those_of_its_ridge_regression(seed, looks_up):
    values, pairs = standardise(correlated(40, 12, seed)), np.column_stack(np.triu_indices(12, 1)).astype(np.int32)
    products = products_of(rows := unit_rows(values))
    chain = ScreenedChain(
        rows, products if looks_up else np.empty((0, 0), np.float32), 39, np.random.SeedSequence(seed)
    )
    chain.visit(pairs, np.ones(len(pairs)))
    chain.run(chain.prior.current(), 200, CancelToken())
    state = chain._state
    assert state.degrees.any()
    for gene, found in enumerate(chain.residuals()):
        near, ridges, targets = (each[gene, : state.degrees[gene]] for each in (state.neighbours, *state[-2:]))
        gram = rows[near] @ rows[near].T + np.diag(ridges)
        left = rows[gene] - np.linalg.solve(gram, rows[near] @ rows[gene] + ridges * targets) @ rows[near]
        np.testing.assert_allclose(found, left / np.linalg.norm(left), atol=5e-3)


def test_pairs_that_are_visited_rarely_get_the_probabilities_that_they_would_otherwise():
    values, pairs = standardise(correlated(25, 8, 3)), np.column_stack(np.triu_indices(8, 1)).astype(np.int32)
    found = []
    for rate in (1, 0.1):
        chain = ScreenedChain(rows := unit_rows(values), products_of(rows), 24, np.random.SeedSequence(0))
        chain.visit(pairs, np.ones(len(pairs)))
        chain._pairs.rates[:] = rate
        chain.run(chain.prior.current(), 40_000, CancelToken())
        found.append(chain.means(PROBABILITY))
    assert ((found[0] > 0.1) & (found[0] < 0.9)).sum() >= 5
    np.testing.assert_allclose(*found, atol=0.04)


def test_it_finds_a_simulated_network_whatever_the_threads():
    recipe = Recipe(simulation=Simulation(model="NN:2", p=50, n=200), methods=[SCREENED])
    one, two = (ggmdesk.run(recipe, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.summary().mcc[0] > 0.85
    pd.testing.assert_frame_equal(one.edges(), two.edges(), check_exact=True)


def test_a_link_that_plain_correlation_hides_is_found(tmp_path):
    values = np.random.default_rng(0).normal(size=(150, 1000))
    values[:, 2] = values[:, 0] + values[:, 1] + 0.5 * values[:, 2]
    assert pairs_of(run_on(tmp_path, frame(values)).edges().query("holds")) >= {frozenset(("g0", "g1"))}


def test_groups_and_known_pairs_lend_evidence_as_in_the_exact_sampler(tmp_path):
    values, true = in_pairs(80, 200, 50, 1, strength=0.6)
    table = frame(values).assign(kind=["a", "b"] * 40)
    pd.DataFrame(map(sorted, true), columns=["a", "b"]).to_csv(tmp_path / "known.csv", index=False)

    def n_found(**choices):
        edges = run_on(tmp_path, table, group="kind", differences=False, **choices).edges().query("group == 'a'")
        assert len(pairs_of(edges) - true) <= 0.25 * len(edges) + 1
        return len(pairs_of(edges) & true)

    alone = [SCREENED | {"joint": False}]
    plain = n_found(methods=alone)
    assert n_found() > 1.2 * plain
    assert n_found(methods=alone, prior=tmp_path / "known.csv") > 1.2 * plain


def test_past_the_limit_of_a_matrix_everything_that_can_be_is_made_and_saved(tmp_path):
    values, true = in_pairs(60, 5100, 200, 2, strength=1.5)
    results = run_on(tmp_path, frame(values), methods=[SCREENED, {"name": "glasso", "only_if_quick": True}])
    held = pairs_of(results.edges().query("holds"))
    assert len(held & true) > 180
    assert len(held - true) < 25
    assert "at most 5,000 genes" in results.notices[-1].message
    assert "pseudo-likelihood" in methods_text(results)
    assert pd.concat([(ranking := results.ranking()).Source, ranking.Target]).value_counts().min() >= 10
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(Analysis.of(results))))
    pd.testing.assert_frame_equal(open_project(tmp_path / "p.ggm").results.edges(), results.edges())
    with pytest.raises(Refusal, match="Use the edge list"):
        _ = results.network("bayes").precision


def test_genes_that_are_seen_in_few_samples_are_not_joined_by_chance(tmp_path):
    rng = np.random.default_rng(0)
    values = np.abs(rng.normal(5, 1, (60, 1600))) * (rng.random((60, 1600)) < np.repeat([1, 0.05], 800))
    results = run_on(tmp_path, frame(values), transform="none")
    assert len(results.data.genes) == 800
    assert results.network("bayes").n_edges < 3


@pytest.mark.parametrize(("n", "seed"), [(50, 1), (50, 2), (100, 0), (200, 1)])
def test_strong_chains_gain_no_short_cuts(n, seed):
    values = np.random.default_rng(seed).normal(size=(n, 60))
    for gene in (gene for gene in range(60) if gene % 10):
        values[:, gene] = 0.9 * values[:, gene - 1] + 0.44 * values[:, gene]
    found = np.triu(ggmdesk.SpikeSlab(sampler="screened", max_sweeps=200).fit(values).probability_ > 0.5)
    assert np.diag(found, 1).sum() >= 52
    assert np.triu(found, 2).sum() <= 5
