"""What released versions wrote opens whole. The expected values are what those versions showed."""

import gzip
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import ggmdesk
from ggmdesk import Recipe, open_project
from ggmdesk.analysis import load
from ggmdesk.analysis.view import ViewSettings
from ggmdesk.export.catalogue import FIGURES, TABLES
from ggmdesk.export.files import csv_text
from ggmdesk.export.methods_text import methods_text
from ggmdesk.project import project_bytes
from tests.data import FIXTURES, VERSION_1

OLD = FIXTURES / "version_1"
PROJECTS = sorted(FIXTURES.glob("version_*/*.ggm"))


def assert_same_table(table, expected_csv):
    found, expected = (pd.read_csv(io.StringIO(text)) for text in (csv_text(table), expected_csv))
    expected = expected.rename(columns={"interval": "ci_kind"})
    pd.testing.assert_frame_equal(found[list(expected)], expected, rtol=1e-6, atol=1e-7)


def assert_as_recorded(analysis, expected):
    if expected is None:
        assert analysis is None
        return
    table, viewport, results = analysis.loaded.table, analysis.viewport, analysis.results
    assert_same_table(table.values.join(table.samples).reset_index(names="sample"), expected["table"])
    settings = analysis.recipe.model_dump(mode="json") | analysis.view.part(ViewSettings).model_dump(mode="json")
    paths = {*analysis.recipe.paths, *analysis.view.paths}
    for name, value in expected["recipe"].items():
        if name in paths:
            assert settings[name].endswith(value.rpartition("/")[2])
        elif name == "methods":
            assert [{key: now[key] for key in old} for now, old in zip(settings[name], value, strict=True)] == value
        elif name == "simulation" and value:
            assert {key: settings[name][key] for key in value} == value
        elif name != "handles":  # version 1 kept those with the results
            assert settings[name] == value, name
    looking = viewport.active, viewport.focus.genes, viewport.zoom, viewport.is_enlarged
    assert json.loads(json.dumps(looking)) == [expected[name] for name in ("active", "selected", "zoom", "enlarged")]
    if "edges" not in expected:
        assert results is None
        return
    assert analysis.is_stale == expected["stale"]
    assert_same_table(results.summary(), expected["summary"])
    assert_same_table(results.edges(), expected["edges"])
    assert results.positions.tolist() == expected["positions"]
    # Since then, StepGraph's paper has replaced its preprint, and modules are always described.
    said = expected["methods"].splitlines()[0].replace("Lafit et al., 2018", "Zamar et al., 2021")
    assert [part for part in said.split(". ") if part not in methods_text(results)] == []
    assert list(results.data.steps) == expected["steps"]
    # That the exact test had given way to another was not said then.
    assert [notice.kind for notice in results.notices if notice.kind != "other_test"] == expected["notices"]
    assert not [notice for notice in results.notices if "--" in notice.message]
    if expected["differences"]:
        assert_same_table(results.differences.table(), expected["differences"])
    assert [" ".join(key) for key in results.networks] == list(expected["networks"])
    for (key, network), old in zip(results.networks.items(), expected["networks"].values(), strict=True):
        assert [step.n_edges for step in results.fits[key].path] == old["path"]
        np.testing.assert_allclose(network.precision, old["precision"], atol=1e-6)
        assert_same_table(results.genes(*key).reset_index(), old["genes"])


@pytest.mark.parametrize("is_saved_again", [False, True], ids=["as it is", "saved again"])
@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_project_opens_as_it_was(path, is_saved_again, tmp_path):
    project, expected = open_project(path), json.loads(gzip.decompress(path.with_suffix(".json.gz").read_bytes()))
    if is_saved_again:
        (tmp_path / "again.ggm").write_bytes(project_bytes(project))
        project = open_project(tmp_path / "again.ggm")
    assert project.notices == ()
    assert_as_recorded(project.analysis, expected["analysis"])
    assert_as_recorded(project.set_aside, expected["set_aside"])
    for part in ("study", "enough"):
        study, old = getattr(project, part), expected[part]
        assert (study is None) == (old is None)
        if study:
            assert_same_table(study.results.replicates, old["replicates"])
            assert study.threshold == old["threshold"]
            assert dict(study.results.design) == dict(ggmdesk.Study(**old["design"]))


@pytest.mark.parametrize("name", ["every_method", "counts", "pasted_then_edited", "simulation", "two_groups"])
def test_a_released_project_is_fitted_again_to_the_same_edges(name):
    project = open_project(OLD / f"{name}.ggm")
    again, saved = ggmdesk.run(project), project.results
    for key, network in saved.networks.items():
        assert set(again.network(*key).pairs) == set(network.pairs), key
    np.testing.assert_array_equal(again.positions, saved.positions)


def test_the_table_of_a_released_project_is_prepared_again_to_the_same_values():
    analysis = open_project(OLD / "counts.ggm").analysis
    again = load(analysis.with_recipe(analysis.recipe.but(max_missing=0.21)).loaded).data
    assert again is not analysis.loaded.data
    assert [step.replace("21%", "20%") for step in again.steps] == list(analysis.results.data.steps)
    for group, dataset in analysis.results.data.datasets.items():
        np.testing.assert_allclose(again.datasets[group].values, dataset.values, atol=1e-12)


def test_every_figure_and_table_can_be_made_from_a_released_project():
    analysis = open_project(VERSION_1).analysis
    results, viewport = analysis.results, analysis.viewport
    items = FIGURES | TABLES
    ready = {name for name, item in items.items() if item.is_ready(results, viewport.active)}
    never_computed = {"centrality", "hubs", "differences_genes", "differences_modules"}
    assert items.keys() - ready == never_computed | {"validation", "validation_modules", "ontology"}
    for item in (item for name, item in (*FIGURES.items(), *TABLES.items()) if name in ready):
        assert item.make(results, viewport.active, viewport) is not None
    regrouped = load(analysis.with_recipe(analysis.recipe.but(group=None)).loaded).data
    assert regrouped.summary() == "160 samples × 8 genes"
    assert analysis.view.references.matched(regrouped).network.n_edges == 3


def test_a_released_recipe_runs_where_it_is_moved_with_its_table(tmp_path):
    for path in (OLD / "results/recipe.json", OLD / "panel.csv"):
        shutil.copy(path, tmp_path)
    results = ggmdesk.run(Recipe.load(tmp_path / "recipe.json"))
    for key in (("glasso", "a"), ("bayes", "pooled")):
        found, old = (
            results.edges(ggmdesk.analysis.NetworkKey(*key)),
            pd.read_csv(OLD / f"results/edges_{'_'.join(key)}.csv"),
        )
        assert {*zip(found.Source, found.Target, strict=True)} == {*zip(old.Source, old.Target, strict=True)}


def test_a_released_results_folder_is_replaced_whole_and_its_list_protected(ggmdesk, tmp_path):
    out = shutil.copytree(OLD / "results", tmp_path / "out")
    (tmp_path / "list.txt").write_text("g0\ng1\n")
    status, _, said = ggmdesk("export", out / "analysis.ggm", tmp_path / "list.txt", "--overwrite")
    assert (status, "list.txt is an input" in said) == (2, True)
    mine = {"notes.txt": "mine", "networks.svg": "exported", "edges_bayes_pooled.csv": "worked on"}
    for name, text in mine.items():
        (out / name).write_text(text)
    assert (
        ggmdesk("fit", OLD / "panel.csv", "--method", "tests", "--figures", "none", "--out", out, "--overwrite")[0] == 0
    )
    assert sorted(path.name for path in out.glob("edges_*")) == ["edges_bayes_pooled.csv", "edges_tests_pooled.csv"]
    assert {name: (out / name).read_text() for name in mine} == mine


def test_a_released_study_folder_resumes(ggmdesk, tmp_path):
    study = shutil.copytree(OLD / "study", tmp_path / "study")
    old = pd.read_csv(study / "replicates.csv")
    status, _, said = ggmdesk("study", "--out", study, "--replicates", 3, "--figures", "none")
    assert (status, "Reused 8 finished fits" in said) == (0, True)
    now = pd.read_csv(study / "replicates.csv")
    assert len(now) == 12
    pd.testing.assert_frame_equal(now[now.replicate < 3].reset_index(drop=True), old)
