import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ggmdesk
from ggmdesk import Recipe, Refusal, Simulation, Study
from ggmdesk.analysis import NetworkKey
from ggmdesk.cli.remedies import as_options
from ggmdesk.figures.network_plots import network_figure
from ggmdesk.network.pairs import PairValues, triangle_edge_index
from tests.data import correlated, frame, seeds


def run_on(tmp_path, values, **choices):
    frame(values).to_csv(tmp_path / "t.csv")
    return ggmdesk.run(Recipe(file=tmp_path / "t.csv", **choices))


def looked_up(matrix, edges):
    return matrix[*(edges[end].str[1:].astype(int) for end in ("Source", "Target"))]


@pytest.mark.parametrize(("shape", "kind"), [((60, 12), "exact"), ((25, 20), "Bayesian")])
def test_every_edge_carries_its_own_pairs_evidence(tmp_path, shape, kind):
    values = correlated(*shape)
    edges = run_on(tmp_path, values, methods=["glasso", "forest", "bayes"], structure="none").edges()
    tests, bayes = ggmdesk.EdgeTests().fit(frame(values)), ggmdesk.SpikeSlab().fit(frame(values))
    source = tests if kind == "exact" else bayes
    assert set(edges.ci_kind) == {kind}
    assert edges.method.nunique() == 3
    expected = {
        "q_value": tests.q_value_,
        "probability": bayes.probability_,
        "ci_low": source.ci_low_,
        "ci_high": source.ci_high_,
    }
    for column, matrix in expected.items():
        np.testing.assert_allclose(edges[column], looked_up(matrix, edges), atol=1e-6)


def test_what_is_not_known_is_left_out(tmp_path):
    results = run_on(tmp_path, correlated(25, 20), methods=["glasso", {"name": "tests", "test": "auto"}])
    assert results.edges().columns[9:].tolist() == ["q_value", "holds"]


@given(st.integers(2, 12), seeds)
def test_pair_values_are_found_under_any_numbering(p, seed):
    rng = np.random.default_rng(seed)
    places, entries = rng.permutation(np.arange(-1, p)), np.arange(p * (p - 1) // 2)
    values, edge_index = PairValues(entries * 1.0, places), np.argwhere(~np.eye(p + 1, dtype=bool))
    np.testing.assert_array_equal(values.at(edge_index), values.matrix()[*edge_index.T])
    np.testing.assert_array_equal(triangle_edge_index(entries, p).T, np.triu_indices(p, 1))


def test_hiding_edges_changes_tables_and_figures_alike(tmp_path):
    whole = run_on(tmp_path, correlated(60, 12), methods=["glasso"])
    hidden = ggmdesk.run(whole.recipe.but(supported_only=True, fdr=0.05, min_strength=0.25))
    expected = whole.edges().query("q_value <= 0.05 and Weight >= 0.25").reset_index(drop=True)
    assert 0 < len(expected) < (whole.edges().q_value <= 0.05).sum()
    pd.testing.assert_frame_equal(hidden.edges(), expected)
    caption = network_figure(hidden, NetworkKey("glasso", "pooled")).rows[0][0].caption
    assert caption == f"{len(expected)} of {len(whole.edges())} edges, {len(expected)} at 5% FDR"


def test_stability_is_high_for_true_edges_and_survives_a_rare_gene(tmp_path):
    values = correlated(120, 6)
    values[:, 5] = np.eye(120)[0]
    methods = ["bayes", {"name": "glasso", "penalty": 0.1}, "clime", "stepgraph", "neighborhood", "tests", "forest"]
    results = run_on(tmp_path, values, methods=methods, subsamples=20)
    edges = results.edges()
    assert (edges.groupby("method").stability.max() >= 0.9).all()
    assert edges.stability.min() < 0.7
    assert any("In 10 of 20 subsamples some gene did not vary" in notice.message for notice in results.notices)


def test_subsamples_too_small_for_the_settings_are_counted(tmp_path):
    methods = [{"name": "tests", "test": "exact", "fdr": 0.5}]
    results = run_on(tmp_path, correlated(40, 25), methods=methods, subsamples=6, structure="none")
    assert "6 of 6 subsamples were too small" in results.notices[-1].message
    assert len(results.edges())
    assert results.edges().stability.isna().all()


def test_the_consensus_counts_votes_and_follows_the_handles(tmp_path):
    results = run_on(tmp_path, correlated(50, 14), methods=["glasso", "clime", "stepgraph", "consensus"])
    for shown in (results, results.at_step(NetworkKey("glasso", "pooled"), 1)):
        edges = shown.edges().set_index(["Source", "Target"]).sort_index()
        by_pair = edges[edges.method != "consensus"].partial_correlation.groupby(level=[0, 1])
        pd.testing.assert_series_equal(
            edges[edges.method == "consensus"].partial_correlation, by_pair.median()[by_pair.size() >= 2]
        )
    assert shown.network("consensus").n_edges < results.network("consensus").n_edges
    with pytest.raises(Refusal, match="at least two other methods"):
        ggmdesk.run(results.recipe.but(methods=["glasso", "consensus"]))


def test_studies_score_new_methods_and_supported_edges_as_an_analysis_does():
    methods = ["bayes", {"name": "glasso", "tuning": "ebic"}, "forest", "tests", "consensus"]
    study = Study(models="NN:3", p=15, n=60, replicates=1, methods=methods, supported_only=True)
    one = ggmdesk.run(Recipe(simulation=Simulation(model="NN:3", p=15, n=60), methods=methods, supported_only=True))
    found = one.edges().query("truth == 'found'").method.value_counts()
    assert study.run().replicates.set_index("method").tp.to_dict() == found.to_dict()
    assert study.differences_from(study.but(methods=[*methods, "clime"])) == ["methods in the consensus"]


def test_the_bayesian_method_is_a_default_only_where_it_is_quick(tmp_path, monkeypatch):
    monkeypatch.setattr("ggmdesk.estimators.methods.bayes.BayesMethod.quick_genes", 5)
    results = run_on(tmp_path, correlated(40, 6))
    assert results.methods == ["glasso", "clime", "stepgraph"]
    assert as_options(remedy := results.notices[-1].remedy) == "--method bayes,glasso,clime,stepgraph"
    assert ggmdesk.run(results.recipe.but(**remedy.changes)).methods[0] == "bayes"
    assert ggmdesk.run(results.recipe.but(methods=["bayes"])).methods == ["bayes"]
    assert [len(Study(models="NN:2", p=p).methods) for p in (5, 6)] == [4, 3]


def test_the_ranking_has_the_drawn_edges_first_and_ten_pairs_for_each_gene(tmp_path):
    results = run_on(tmp_path, correlated(60, 40), methods=[{"name": "bayes", "max_sweeps": 400}])
    ranking, edges = results.ranking(), results.edges()
    assert list(ranking) == ["Source", "Target", "probability", "partial_correlation"]
    assert ranking.probability.clip(upper=0.99).is_monotonic_decreasing
    assert set(map(frozenset, ranking.to_numpy()[: len(edges), :2])) == set(map(frozenset, edges.to_numpy()[:, :2]))
    assert pd.concat([ranking.Source, ranking.Target]).value_counts().min() >= 10
    with pytest.raises(ggmdesk.Refusal, match="comes from the Bayesian method"):
        run_on(tmp_path, correlated(60, 5), methods=["glasso"]).ranking()
