from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import ggmdesk
from ggmdesk import Recipe, Refusal
from ggmdesk.analysis import NetworkKey, Results, View, load
from ggmdesk.analysis.running import analyse
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import Cancelled, CancelToken, Pool
from ggmdesk.prepare import Dataset
from tests.data import correlated, frame, said


@pytest.fixture
def recipe_for(tmp_path):
    def recipe_for(table, **choices):
        table.to_csv(tmp_path / "table.csv")
        return Recipe(file=tmp_path / "table.csv", **choices)

    return recipe_for


def messages(results):
    return {notice.kind: notice.message for notice in results.notices}


def test_the_example_networks_are_found(results, example):
    truth = pd.read_csv(example.with_name("simulated_true_edges.csv"))
    for group, edges in truth.groupby("group"):
        graph = results.network("glasso", group).to_networkx()
        assert np.mean([graph.has_edge(*pair) for pair in edges[["Source", "Target"]].values]) > 0.9
    assert results.summary().n_samples.tolist() == [90] * 4 + [70] * 4 + [160] * 4


def test_centring_keeps_group_means_from_making_edges(recipe_for):
    values = np.random.default_rng(0).normal(size=(100, 50))
    values[50:, :20] += 2
    recipe = recipe_for(frame(values).assign(kind=["a"] * 50 + ["b"] * 50), group="KIND", methods=["glasso"])
    assert ggmdesk.run(recipe).network("glasso").n_edges < 10
    assert ggmdesk.run(recipe.but(centre_within_groups=False)).network("glasso").n_edges > 100


def test_constant_genes_gaps_and_small_groups_are_named(recipe_for):
    table = frame(correlated(43, 8)).assign(kind=["a"] * 20 + ["b"] * 20 + ["tiny"] * 2 + [""], g0=0.0)
    table.loc[table.kind == "b", "g1"] = 1.1
    table.loc["s3", "g2"] = np.nan
    results = ggmdesk.run(recipe_for(table, group="kind", missing="drop"))
    assert results.groups == ["a", "b", "pooled"]
    assert results.summary().n_genes.tolist() == [6] * 4 + [5] * 4 + [6] * 4
    text = said(results.data)
    for words in (
        "never varied: g0",
        "b: 1 gene did not vary and can have no edges: g1",
        "missing values: g2",
        "tiny (2 samples)",
        "s42",
    ):
        assert words in text


def test_an_unknown_group_column_lists_the_known_ones(example):
    with pytest.raises(Refusal, match="Choose one of: condition"):
        ggmdesk.run(Recipe(file=example, group="treatment"))


def test_one_failed_fit_does_not_lose_the_others(example, monkeypatch):
    def fail(*_):
        raise ArithmeticError("two\nlines")

    monkeypatch.setattr(ClimeMethod, "solve_path", fail)
    results = ggmdesk.run(Recipe(file=example))
    assert {key.method for key in results.fits} == {"bayes", "glasso", "stepgraph"}
    assert "CLIME · pooled" in messages(results)["failed"]
    assert "two lines" in messages(results)["failed"]
    with pytest.raises(Refusal, match="two lines"):
        ggmdesk.run(Recipe(file=example, methods=["clime"]))


def test_a_saved_recipe_replays_with_its_handles_on_any_number_of_workers(results, tmp_path):
    key = NetworkKey("clime", "treated")
    moved = results.at_step(key, 3)
    assert moved.network(*key).n_edges < results.network(*key).n_edges
    (tmp_path / "recipe.json").write_text(moved.recipe.to_json())
    replayed = ggmdesk.run(Recipe.load(tmp_path / "recipe.json"), n_jobs=1)
    pd.testing.assert_frame_equal(replayed.edges(), moved.edges(), check_exact=True)
    np.testing.assert_array_equal(replayed.positions, results.positions)


def test_progress_rises_to_the_end(example):
    seen = []
    ggmdesk.run(Recipe(file=example), on_progress=seen.append)
    fractions = [progress.fraction for progress in seen]
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.5
    assert fractions[-1] == 1
    assert seen[0].seconds_left > 0 == seen[-1].seconds_left


def test_cancel_stops_the_run_and_earlier_fits_have_been_handed_over(example):
    recipe, cancel, partial = Recipe(file=example, group="condition"), CancelToken(), []
    with pytest.raises(Cancelled), Pool(2, cancel) as pool:
        analyse(Results(load(recipe), View()), pool, lambda results: (partial.append(results), cancel.request()))
    assert 1 <= len(partial[-1].fits) < 12


class SeenByKernelsOnly(CancelToken):
    """A request that Python overlooks, at first. If a solver still gets its answer, its kernel did not look either."""

    def __init__(self):
        super().__init__()
        self.request()
        self.n_checks = 0

    def check(self):
        self.n_checks += 1
        if self.n_checks > 10_000:
            raise Cancelled


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # from whatever an interrupted kernel leaves
@pytest.mark.parametrize("name", ["bayes", "glasso", "clime", "stepgraph", "neighborhood"])
def test_kernels_see_cancel_from_inside_a_solve(name):
    data = StandardisedData.of(Dataset.of(correlated(200, 20)), "pearson", CancelToken())

    def edges(cancel):
        with suppress(Cancelled):
            return [len(estimate.edge_index) for estimate in METHODS[name]().estimates(data, [0.1], 0, cancel)]

    assert edges(CancelToken())[0] >= 19
    assert edges(SeenByKernelsOnly()) != edges(CancelToken())


@pytest.mark.parametrize("name", [name for name in METHODS if name != "consensus"])
def test_every_method_stops_when_it_is_cancelled(name):
    cancel = CancelToken()
    data = StandardisedData.of(Dataset.of(correlated(20, 30)), "pearson", cancel)
    estimates = METHODS[name]().estimates(data, [0.1], 0, cancel)
    cancel.request()
    with pytest.raises(Cancelled):
        next(estimates)


def test_the_layout_ignores_gene_order_and_keeps_genes_apart(results, example, recipe_for):
    table = pd.read_csv(example, index_col=0)
    mirrored = ggmdesk.run(recipe_for(table.iloc[:, ::-1], group="condition"))
    np.testing.assert_allclose(mirrored.positions[::-1], results.positions)
    gaps = np.linalg.norm(results.positions[:, None] - results.positions, axis=2)
    assert gaps[np.triu_indices(24, 1)].min() > 0.1
