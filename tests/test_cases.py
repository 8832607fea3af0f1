"""Small inputs that similar tools are known to get wrong."""

import io
import re

import networkx
import numpy as np
import pandas as pd
import pytest

from ggmdesk import Clime, Glasso, NeighborhoodLasso, Recipe, Refusal, StepGraph, read_table, run, save
from ggmdesk.analysis import NetworkKey
from ggmdesk.analysis.viewport import WHOLE_VIEWPORT
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.estimators.methods.glasso import GlassoMethod
from ggmdesk.evidence.edges import gather_tests
from ggmdesk.export.catalogue import FIGURES
from ggmdesk.export.files import csv_text
from ggmdesk.export.methods_text import methods_text
from ggmdesk.figures.curve_plots import curve_figure
from ggmdesk.figures.figure import Labels, Line, Segments
from ggmdesk.jobs import Cancelled, CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from tests.data import correlated, frame, said, with_duplicates

KEY = NetworkKey("glasso", "pooled")
penalised = pytest.mark.parametrize("Estimator", [Glasso, Clime, StepGraph, NeighborhoodLasso])


@pytest.fixture
def run_on(tmp_path):
    def run_on(table, *methods, **choices):
        table.to_csv(tmp_path / "t.csv")
        return run(Recipe(file=tmp_path / "t.csv", genes_in="columns", methods=methods, **choices))

    return run_on


def noise(n, p):
    return np.random.default_rng(0).normal(size=(n, p))


def one_factor(seed):
    """140 samples of 15 genes whose true correlations are all 0.4."""
    rng = np.random.default_rng(seed)
    return np.sqrt(0.4) * rng.normal(size=(140, 1)) + np.sqrt(0.6) * rng.normal(size=(140, 15))


def messages(notices, kind):
    return [notice.message for notice in notices if notice.kind == kind]


def marks(figure, kind):
    return [mark for row in figure.rows for plot in row for mark in plot.marks if isinstance(mark, kind)]


def test_duplicate_genes_are_named_at_a_tiny_penalty():
    fitted = Glasso(0.001).fit(frame(with_duplicates(60, 8)))
    assert np.linalg.eigvalsh(fitted.precision_)[0] > 0
    assert "g2 and g6" in messages(fitted.notices_, "duplicate_genes")[0]


def test_units_change_no_edge_in_either_group(run_on):
    table = frame(correlated(100, 10))
    first, *others = (
        run_on(values.assign(kind=["a", "b"] * 50), "glasso", group="kind", differences=False).edges()
        for values in (table, table * 1e-6, (table * 1e-6).assign(g3=table.g3 * 1e3))
    )
    assert set(first.group) == {"a", "b", "pooled"}
    for other in others:
        pd.testing.assert_frame_equal(other, first, atol=1e-5)


def test_wide_data_on_very_different_scales_converge():
    values = correlated(30, 150)
    fitted = Glasso(0.1).fit(values / values.std(axis=0) * np.geomspace(0.1, 100, 150))
    assert fitted.network_.converged
    assert not fitted.notices_
    np.testing.assert_allclose(fitted.precision_, Glasso(0.1).fit(values).precision_, atol=1e-3)


def test_an_unconverged_fit_is_marked_in_figure_and_export_and_warned_of_once(run_on, tmp_path):
    results = run_on(frame(correlated(30, 10)), {"name": "glasso", "penalty": 0.05, "tolerance": 1e-30})
    [warning] = messages(results.notices, "not_converged")
    assert "Use a higher penalty" in warning
    save(results, tmp_path / "summary.csv", "summary")
    save(results, tmp_path / "report.html")
    [[plot]] = FIGURES["network"].make(results, KEY, WHOLE_VIEWPORT).rows
    assert "not converged" in plot.caption
    assert pd.read_csv(tmp_path / "summary.csv").converged.tolist() == [False]
    assert "did not converge" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_gaps_that_make_pairwise_correlations_indefinite_give_a_valid_network(run_on):
    table = frame(np.full((90, 3), np.nan))
    for block, (pair, r) in enumerate([([0, 1], 0.9), ([0, 2], 0.9), ([1, 2], -0.9)]):
        rng = np.random.default_rng(block)
        table.iloc[30 * block : 30 * block + 30, pair] = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 30)
    assert np.linalg.eigvalsh(table.corr())[0] < -0.5
    results = run_on(table, {"name": "glasso", "penalty": 0.01}, max_missing=0.5)
    assert "filled in" in said(results.data).lower()
    assert np.linalg.eigvalsh(results.network("glasso").precision)[0] > 0
    assert len(results.edges()) == 3
    assert results.edges().Weight.between(0, 1).all()


@penalised
def test_eight_samples_of_a_hundred_genes_finish_at_a_low_penalty(Estimator):
    [network] = Estimator().path(noise(8, 100), [0.02])
    assert network.n_edges > 0
    assert (np.abs(network.strengths) <= 1).all()


def test_a_path_down_to_tiny_penalties_keeps_what_is_finished_and_goes_no_further_once_cancelled():
    cancel, penalties = CancelToken(), np.geomspace(0.8, 0.8e-6, 30)
    estimates = GlassoMethod().solve_path(np.corrcoef(noise(20, 200).T), 20, penalties, cancel)
    finished = [next(estimates) for _ in range(3)]
    cancel.request()
    with pytest.raises(Cancelled):
        finished.append(next(estimates))
    assert [estimate.converged for estimate in finished] == [True] * 3


@pytest.mark.parametrize(
    "estimator",
    [
        Glasso(0.05, tolerance=0.01),
        Clime(0.05),
        NeighborhoodLasso(0.1, "and", tolerance=0.01),
        NeighborhoodLasso(0.1, "or", tolerance=0.01),
    ],
    ids=["glasso", "clime", "and", "or"],
)
def test_a_loose_fit_is_exactly_symmetric_and_lists_each_pair_once(estimator):
    fitted = estimator.fit(correlated(40, 60))
    for matrix in (fitted.precision_, fitted.partial_correlation_, fitted.adjacency_):
        np.testing.assert_array_equal(matrix, matrix.T)
    pairs = [frozenset(pair) for pair in fitted.network_.edges()[["Source", "Target"]].values]
    assert len(pairs) == len(set(pairs)) == fitted.adjacency_.sum() / 2 > 60


def test_penalised_methods_run_on_fewer_samples_than_genes_with_a_warning(run_on):
    results = run_on(frame(correlated(14, 30)), "glasso", "clime", "stepgraph", "neighborhood")
    assert len(results.fits) == 4
    assert "many links will be missed" in messages(results.notices, "few_samples")[0]


def test_singular_subsamples_are_survived(run_on):
    results = run_on(frame(correlated(40, 35)), {"name": "glasso", "penalty": 0.2}, subsamples=10)
    stability = results.edges().stability
    assert not messages(results.notices, "failed")
    assert stability.between(0, 1).all()
    assert stability.max() == 1


def test_an_empty_network_is_explained_drawn_clustered_and_exported(run_on, tmp_path):
    results = run_on(frame(noise(20, 150)), {"name": "glasso", "tuning": "ebic"})
    assert results.network("glasso").n_edges == 0 < results.fits[KEY].path[-1].n_edges
    assert "More samples" in messages(results.notices, "no_edges")[0]
    assert results.genes("glasso").module.isna().all()
    for name in ("n.svg", "n.graphml", "n.csv"):
        save(results, tmp_path / name, method="glasso")
    graph = networkx.read_graphml(tmp_path / "n.graphml")
    assert (len(graph), graph.number_of_edges()) == (150, 0)
    assert pd.read_csv(tmp_path / "n.csv").empty
    assert "no edges" in (tmp_path / "n.svg").read_text(encoding="utf-8").lower()


@pytest.mark.parametrize("gamma", [0, 0.25, 0.5])
def test_equal_correlations_show_the_criterion_and_the_edge_counts(run_on, gamma):
    results = run_on(frame(one_factor(0)), {"name": "glasso", "tuning": "ebic", "gamma": gamma})
    criterion, counts = (line.points[:, 1] for line in marks(curve_figure(results, KEY), Line))
    assert criterion.argmin() == results.step(KEY)
    assert counts.tolist() == [network.n_edges for network in results.fits[KEY].path]


@pytest.mark.parametrize(("seed", "gamma", "kinds"), [(1, 0, []), (1, 0.4, ["near_tie"]), (3, 0, ["dense"])])
def test_near_ties_and_dense_choices_are_warned_of(seed, gamma, kinds):
    fitted = Glasso(tuning="ebic", gamma=gamma).fit(one_factor(seed))
    assert [notice.kind for notice in fitted.notices_] == kinds


def test_twenty_thousand_genes_are_filtered_or_refused_with_an_estimate(tmp_path):
    frame(noise(12, 20_000).round(2)).T.to_csv(tmp_path / "t.csv", index_label="gene")
    recipe = Recipe(file=tmp_path / "t.csv", methods=[{"name": "glasso", "penalty": 0.8}])
    data = run(recipe).data
    assert len(data.genes) == 100
    assert "20,000" in said(data)
    with pytest.raises(Refusal, match=r"GB.*\n.*top="):
        run(recipe.but(top=0))


@pytest.mark.parametrize("order", [["Z", "flat", "G10", "A", "G2"], ["G2", "A", "G10", "Z", "flat"]])
def test_table_figure_and_export_name_the_same_pair(run_on, tmp_path, order):
    table = frame(noise(200, 4)).set_axis(["Z", "G10", "A", "G2"], axis=1)
    results = run_on(table.assign(A=table.A + table.Z, flat=0.1)[order], {"name": "glasso", "penalty": 0.25})
    assert results.edges()[["Source", "Target"]].values.tolist() == [["A", "Z"]]
    figure = FIGURES["network"].make(results, KEY, WHOLE_VIEWPORT)
    [labels], [edge_index] = marks(figure, Labels), np.concatenate([mark.points for mark in marks(figure, Segments)])
    assert {labels.texts[np.linalg.norm(labels.points - end, axis=1).argmin()] for end in edge_index} == {"A", "Z"}
    for name in ("e.csv", "e.graphml"):
        save(results, tmp_path / name)
    assert pd.read_csv(tmp_path / "e.csv")[["Source", "Target"]].values.tolist() == [["A", "Z"]]
    assert [set(edge) for edge in networkx.read_graphml(tmp_path / "e.graphml").edges] == [{"A", "Z"}]


def test_an_estimators_error_names_a_remedy_and_its_traceback_is_logged(run_on, monkeypatch, caplog):
    def fail(*_):
        raise ArithmeticError("two\nlines")

    monkeypatch.setattr(ClimeMethod, "solve_path", fail)
    caplog.set_level("DEBUG", "ggmdesk")
    results = run_on(frame(correlated(40, 5)), "glasso", "clime")
    [message] = messages(results.notices, "failed")
    assert "\n" not in message
    assert "two lines" in message
    assert "Try other settings" in message
    assert "Traceback" in caplog.text
    assert results.data.values.shape == (40, 5)


def test_a_german_locale_does_not_change_a_dot_file(tmp_path, monkeypatch):
    german = {"decimal_point": ",", "thousands_sep": ".", "grouping": [3, 3, 0]}
    monkeypatch.setattr("locale._override_localeconv", german)
    (tmp_path / "t.csv").write_text("id,a,b\ns1,0.125,2.5\ns2,1.375,3\n")
    assert read_table(tmp_path / "t.csv").values.to_numpy().tolist() == [[0.125, 2.5], [1.375, 3]]


@pytest.mark.parametrize(("decimal", "shown"), [(None, "1.375"), (".", "1375")])
def test_the_preview_shows_how_the_decimal_mark_was_taken(tmp_path, decimal, shown):
    (tmp_path / "t.csv").write_text("id;a;b\ns1;2,125;2,500\ns2;1,375;3,000\n")
    assert read_table(tmp_path / "t.csv", decimal=decimal).preview.text(1, 1) == shown


@pytest.mark.parametrize(
    ("rule", "columns", "words"),
    [
        ("keep", [0], r"kept apart by numbering them \(1\)"),
        ("highest", [4], "1 name shared.*highest"),
        ("sum", [0, 2, 4], "1 name shared.*added up"),
    ],
)
def test_the_rule_for_repeated_names_is_stated_with_their_count(run_on, rule, columns, words):
    values = correlated(30, 6) + np.arange(6)
    table = frame(values).set_axis(["Y_RNA", "A", "Y_RNA", "B", "Y_RNA", "C"], axis=1)
    data = run_on(table, {"name": "glasso", "penalty": 0.3}, repeats=rule).data
    assert re.search(words, said(data))
    np.testing.assert_allclose(data.values.Y_RNA, values[:, columns].sum(axis=1))


def test_genes_spelled_like_missing_values_keep_their_names_to_the_export(run_on, tmp_path):
    names = ["nan", "NA", "na"]
    save(
        run_on(frame(correlated(40, 3)).set_axis(names, axis=1), {"name": "glasso", "penalty": 0.01}),
        tmp_path / "e.csv",
    )
    edges = pd.read_csv(tmp_path / "e.csv", keep_default_na=False)
    assert {*edges.Source, *edges.Target} == set(names)


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
@pytest.mark.parametrize("layout", [{}, {"index": False}, {"index_label": False}], ids=["ids", "no ids", "short"])
def test_every_layout_is_described_and_loses_no_column(ggmdesk, tmp_path, genes_in, layout):
    table = frame(correlated(12, 5).round(3))
    (table.T if genes_in == "rows" else table).to_csv(tmp_path / "t.csv", **layout)
    np.testing.assert_allclose(read_table(tmp_path / "t.csv", genes_in=genes_in).values, table)
    out = ggmdesk("inspect", tmp_path / "t.csv", "--genes-in", genes_in)[1]
    assert "12 samples × 5 genes" in out
    assert ("Samples: s0, s1" if genes_in == "rows" else "Genes: g0, g1") in out


def test_weights_are_absolute_and_signs_have_their_own_columns():
    strengths = np.array([-0.4, 0.3, 1e-7])
    estimate = Estimate.of_strengths(np.array([[0, 1], [1, 2], [2, 3]]), strengths, 4)
    edges = pd.read_csv(io.StringIO(csv_text(Network(tuple("ABCD"), 4, 0.1, estimate, strengths).edges())))
    assert edges[["Source", "Target", "Interaction", "Type", "Weight", "partial_correlation"]].values.tolist() == [
        ["A", "B", "negative", "Undirected", 0.4, -0.4],
        ["B", "C", "positive", "Undirected", 0.3, 0.3],
        ["C", "D", "positive", "Undirected", 1e-7, 1e-7],
    ]


def test_genes_that_follow_from_each_other_are_named():
    said = {notice.kind: notice.message for notice in Glasso(0.001).fit(frame(with_duplicates(60, 8))).notices_}
    assert ": g0, g1, g7." in said["collinear_genes"]
    assert ": g2 and g6." in said["duplicate_genes"]
    for values in (correlated(60, 8), correlated(8, 20)):
        assert "collinear_genes" not in [notice.kind for notice in Glasso(0.5).fit(values).notices_]


def test_the_methods_paragraph_says_how_a_network_is_made_symmetric(example):
    text = methods_text(run(Recipe(file=example, top=5, methods=["clime", "neighborhood"])))
    assert "the smaller in magnitude" in text
    assert "(the AND rule)" in text


def test_a_group_whose_tests_fail_is_reported_and_spares_the_others(example, monkeypatch):
    def gather(method, dataset, cancel):
        if dataset.name == "treated":
            raise MemoryError
        return gather_tests(method, dataset, cancel)

    monkeypatch.setattr("ggmdesk.analysis.plan.gather_tests", gather)
    results = run(Recipe(file=example, top=5, group="condition", methods=["glasso"]))
    assert set(results.edges().group) == {"control", "pooled"}
    assert len(results.summary()) >= 2
    assert any("Glasso · treated: The computer ran out of memory" in notice.message for notice in results.notices)
