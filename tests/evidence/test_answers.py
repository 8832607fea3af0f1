"""The verdict, groups fitted together, rewiring, hubs, known pairs and a second cohort, from end to end."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, zscore

import ggmdesk
from ggmdesk import Recipe, Refusal
from ggmdesk.analysis import Analysis, NetworkKey
from ggmdesk.evidence.rewiring import Rewiring
from ggmdesk.evidence.stability import beyond_chance
from ggmdesk.export.methods_text import methods_text
from ggmdesk.project import Project, open_project, project_bytes
from tests.data import frame

P, BAYES = 16, {"name": "bayes", "max_sweeps": 400}
CHAIN = [(k, k + 1) for k in range(1, P - 1)]
STAR = [(0, k) for k in (1, 4, 7, 10, 13)]


def drawn(edges, n, seed):
    precision = np.eye(P)
    for i, j in edges:
        precision[i, j] = precision[j, i] = -0.3 * (-1) ** (j // 2)
    return np.random.default_rng(seed).multivariate_normal(np.zeros(P), np.linalg.inv(precision), n)


def run_on(folder, table, methods=(BAYES,), **choices):
    table.to_csv(folder / "t.csv")
    return ggmdesk.run(Recipe(file=folder / "t.csv", genes_in="columns", methods=methods, **choices))


def pairs_of(table):
    return {tuple(sorted(int(gene[1:]) for gene in pair)) for pair in zip(table.Source, table.Target, strict=True)}


def write_pairs(path, pairs):
    pd.DataFrame(pairs, columns=["a", "b"]).map("g{}".format).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def grouped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grouped")
    table = frame(np.vstack([drawn(CHAIN, 200, 1), drawn(CHAIN + STAR, 260, 2)])).assign(kind=["a"] * 200 + ["b"] * 260)
    table.loc[table.kind == "b", "g5"] += 2
    frame(drawn(CHAIN, 300, 3)).iloc[:, :0:-1].rename(index="x{}".format).to_csv(folder / "second.csv")
    choices = {"group": "kind", "permutations": 199, "validate": folder / "second.csv"}
    return run_on(folder, table, [BAYES, "glasso"], **choices)


def test_a_pair_has_one_verdict_in_every_network_and_it_keeps_the_expected_false_share(grouped):
    edges = grouped.edges()
    assert edges.groupby(["group", "Source", "Target"]).holds.nunique().max() == 1
    held = edges[edges.holds].drop_duplicates(["group", "Source", "Target"])
    assert 1 - held.probability.mean() <= 0.1
    assert set(grouped.summary().holds_by) == {"probability"}
    assert "most probable pairs" in methods_text(grouped)


def test_without_the_bayesian_method_the_verdict_is_the_tests(tmp_path):
    results = run_on(tmp_path, frame(drawn(CHAIN, 60, 0)), ["glasso"])
    assert results.edges().holds.tolist() == (results.edges().q_value <= 0.1).tolist()
    with pytest.raises(Refusal, match="Bayesian method"):
        results.hubs()


def test_a_dense_network_is_not_stable_for_being_dense():
    assert beyond_chance(np.array([0.9, 1.0]), 0.9).tolist() == pytest.approx([0, 1])


def test_the_pairs_of_one_group_are_likely_to_differ_and_the_shared_ones_are_not(grouped):
    edges = grouped.edges(NetworkKey("bayes", "b"))
    assert pairs_of(edges.nlargest(len(STAR), "probability_differs")) == set(STAR)
    assert "no proof that they agree" in methods_text(grouped)


def test_rewiring_and_level_are_told_apart(grouped):
    genes = grouped.differences.genes().set_index("gene")
    assert (genes.index[0], genes.q_value["g0"] <= 0.1, genes.q_value["g5"] > 0.1) == ("g0", True, True)
    assert genes.level_p_value.idxmin() == "g5"


def test_genes_can_be_chosen_by_their_difference_in_level(grouped):
    recipe = grouped.recipe.but(top=3, top_by="difference", methods=["tests"], validate=None, differences=False)
    assert "g5" in ggmdesk.run(recipe).data.genes


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_among_exchangeable_scores_each_p_value_is_a_rank(seed):
    scores = np.random.default_rng(seed).exponential(size=(20, 3))
    p_values = [Rewiring(np.roll(scores, shift, axis=0)).of_genes().p_value for shift in range(20)]
    np.testing.assert_allclose(np.sort(p_values, axis=0).T, np.tile(np.arange(1, 21) / 20, (3, 1)))


def test_a_hub_stands_out_only_where_there_is_one(grouped):
    hubs = grouped.hubs("b")
    assert hubs.index[hubs.is_hub].tolist() == ["g0"]
    assert hubs.degree_low["g0"] <= len(STAR) <= hubs.degree_high["g0"]
    assert hubs.top_ten.sum() == pytest.approx(10, abs=0.1)
    assert not grouped.hubs("a").is_hub.any()


def test_a_module_goes_with_the_annotation_that_moves_its_genes(grouped):
    members = grouped.module_members("bayes").set_index("gene")
    assert members.module_certainty.between(0, 1).all()
    assert grouped.module_values("bayes").std(ddof=0).tolist() == pytest.approx([1] * members.module.max(), abs=0.01)
    first = grouped.module_associations("bayes").iloc[0]
    assert (first.module, first.annotation) == (members.module["g5"], "kind")


def test_a_second_cohort_is_matched_by_name_and_bears_out_its_own_edges(grouped):
    found = grouped.validation("bayes")
    assert pairs_of(found[found.replicates.fillna(False)]) >= set(CHAIN)
    assert pairs_of(found[found.replicates.isna()]) >= set(STAR[1:4])
    assert "not_validated" in [notice.kind for notice in grouped.notices]


def test_in_an_unrelated_cohort_edges_replicate_by_chance_only(tmp_path):
    frame(drawn([], 300, 5)).rename(index="x{}".format).to_csv(tmp_path / "second.csv")
    results = run_on(tmp_path, frame(drawn(CHAIN, 200, 4)), ["glasso"], validate=tmp_path / "second.csv")
    assert results.validation().replicates.mean() < 0.2


def test_held_out_samples_are_not_fitted(tmp_path):
    results = run_on(tmp_path, frame(drawn(CHAIN, 300, 4)), ["stepgraph"], hold_out=1 / 3)
    assert (len(results.data.values), results.outputs.validation.n_samples) == (200, 100)
    assert results.validation().query("holds").replicates.mean() > 0.7


def test_all_of_it_is_saved(grouped, tmp_path):
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(Analysis.of(grouped))))
    again = open_project(tmp_path / "p.ggm").results
    for table in (
        lambda r: r.edges(),
        lambda r: r.hubs("b"),
        lambda r: r.validation(),
        lambda r: r.differences.genes(),
    ):
        pd.testing.assert_frame_equal(table(again), table(grouped))


def test_a_good_prior_is_trusted_marked_and_never_scored_against_in_silence(tmp_path):
    table, prior = frame(drawn(CHAIN, 45, 6)), write_pairs(tmp_path / "known.csv", CHAIN)
    plain, leaning = (run_on(tmp_path, table, [BAYES, "glasso"], prior=each, reference=prior) for each in (None, prior))
    assert (leaning.summary().mcc > plain.summary().mcc).all()
    assert leaning.evidence("pooled").posterior.trust > 5
    edges = leaning.edges()
    assert edges.needs_prior.any()
    assert pairs_of(edges[edges.needs_prior]) <= pairs_of(edges[edges.in_prior]) <= set(CHAIN)
    assert "flatter the fits" in methods_text(leaning)


def test_a_wrong_prior_is_not_trusted(tmp_path):
    prior = write_pairs(tmp_path / "known.csv", [(k, k + step) for step in (3, 5) for k in range(P - 5)])
    assert run_on(tmp_path, frame(drawn(CHAIN, 200, 6)), prior=prior).evidence("pooled").posterior.trust < 1.5


def test_the_neighbours_of_a_gene_in_noise_have_no_edges(tmp_path):
    table = frame(np.random.default_rng(0).normal(size=(60, 2000)))
    assert run_on(tmp_path, table, neighbors_of="g0").network("bayes").n_edges < 3


def test_a_fitted_network_scores_new_samples_by_their_likelihood():
    fitted, new = ggmdesk.Glasso().fit(drawn(CHAIN, 200, 0)), drawn(CHAIN, 100, 1)
    expected = multivariate_normal(cov=np.linalg.inv(fitted.precision_)).logpdf(zscore(new)).mean()
    assert fitted.score(new) == pytest.approx(expected, rel=0.01)
