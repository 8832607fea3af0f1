"""One fingerprint decides what a rerun, an undo and the banner treat as still valid."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ggmdesk
from ggmdesk.analysis import Analysis, NetworkKey, Recipe, View, load
from ggmdesk.analysis.plan import LOADING
from ggmdesk.analysis.running import analyse, start_of_run
from ggmdesk.analysis.view import ViewSettings
from ggmdesk.estimators.methods.glasso import GlassoMethod
from ggmdesk.estimators.registry import METHODS
from ggmdesk.jobs import Pool
from ggmdesk.project import Project, project_bytes
from tests.data import correlated, frame

GLASSO, CLIME = {"name": "glasso", "shuffles": 1}, {"name": "clime", "penalty": 0.2}


def ran(analysis):
    loaded = load(analysis.loaded)
    with Pool(1) as pool:
        return Analysis.of(analyse(start_of_run(loaded, analysis.view, analysis.fitted), pool, earlier=analysis.fitted))


def edited(analysis, **changes):
    changed = analysis.with_recipe(analysis.recipe.but(**changes))
    return Analysis(load(changed.loaded), changed.fitted, changed.view)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "t.csv"
    notes = {"kind": ["a", "b"] * 20, "pair": [f"p{k // 2}" for k in range(40)], "batch": ["x"] * 20 + ["y"] * 20}
    frame(correlated(40, 6)).assign(**notes).to_csv(path)
    recipe = Recipe(file=path, group="kind", methods=[GLASSO, CLIME, "consensus"], subsamples=2, permutations=19)
    return ran(Analysis(load(recipe)))


@pytest.mark.parametrize(
    ("changes", "redone"),
    [
        ({"seed": 1}, {"fit glasso", "fit clime", "compare", "resample glasso", "resample clime"}),
        ({"methods": [GLASSO, CLIME | {"penalty": 0.3}, "consensus"]}, {"fit clime", "resample clime"}),
        ({"methods": [GLASSO, CLIME, {"name": "consensus", "least": 1}]}, set()),
        ({"methods": [GLASSO]}, set()),
        ({"subsamples": 3}, {"resample glasso", "resample clime"}),
        ({"permutations": 29}, {"compare"}),
        ({"paired_by": "pair", "uncorrected": ["related"]}, {"prepare", "compare"}),
        ({"max_missing": 0.3}, {"prepare"}),
        ({"genes_in": "columns"}, {"read", "join", "prepare"}),
        ({"top": 4}, {"prepare", "test", "fit glasso", "fit clime", "compare", "resample glasso", "resample clime"}),
    ],
)
def test_a_change_outdates_just_the_tasks_that_it_reaches(first, changes, redone):
    changed = edited(first, **changes)
    assert changed.is_stale
    after = ran(changed)
    assert not after.is_stale
    new = [name for name, output in after.fitted.done.items() if output is not first.fitted.done.get(name)]
    assert {f"{name.kind} {name.subject}".strip() for name in new} == redone


def test_only_the_pooled_tasks_are_redone_when_only_the_pooled_values_change(first):
    after = ran(edited(first, centre_within_groups=False)).fitted
    new = [name for name, output in after.done.items() if output is not first.fitted.done[name]]
    assert {name.groups for name in new if name.kind not in LOADING} == {("pooled",)}


def test_a_change_that_is_taken_back_or_means_the_same_outdates_nothing(first):
    assert not edited(edited(first, top=4), top=None).is_stale
    assert not edited(first, differences=True).is_stale


def test_no_setting_is_both_computed_and_shown():
    assert not Recipe.model_fields.keys() & View.model_fields.keys()
    assert ggmdesk.Recipe.model_fields.keys() == {*Recipe.model_fields, *ViewSettings.model_fields, "stored_in"}


changes = st.sampled_from(
    [
        {"seed": 1}, {"seed": 0}, {"top": 4}, {"top": None}, {"adjust": ["batch"]}, {"paired_by": "pair"},
        {"leave_out": ["s3"]}, {"transform": "normal-scores"}, {"centre_within_groups": False}, {"subsamples": 3},
        {"methods": [GLASSO | {"correlation": "spearman"}, CLIME]}, {"rename_groups": {"a": "b", "b": "a"}},
    ]
)  # fmt: skip


@settings(max_examples=12)
@given(st.lists(changes, min_size=1, max_size=3))
def test_reruns_give_what_a_fresh_run_gives(first, steps):
    analysis = first
    for step in steps:
        analysis = ran(edited(analysis, **step))
    reused, fresh = analysis.results, ran(Analysis(load(analysis.recipe))).results
    pd.testing.assert_frame_equal(reused.edges(), fresh.edges(), check_exact=True)
    pd.testing.assert_frame_equal(reused.differences.table(), fresh.differences.table(), check_exact=True)


def test_undo_keeps_whichever_run_suits_the_recipe(first):
    waiting = edited(first, seed=1)
    later = ran(waiting)
    assert waiting.with_run_of(later).fitted is later.fitted
    assert first.with_run_of(later).fitted is first.fitted
    assert Analysis(first.loaded).with_run_of(later).is_stale


def test_a_consensus_follows_its_members_handles_and_comes_back_with_them(first):
    results, key = first.results, NetworkKey("glasso", "a")
    emptied = results.at_step(key, 0)
    assert emptied.network("consensus", "a").n_edges == 0 < results.network("consensus", "a").n_edges
    assert emptied.network("consensus", "b") is results.network("consensus", "b")
    back = emptied.at_step(key, results.fits[key].chosen).network("consensus", "a")
    assert set(back.pairs) == set(results.network("consensus", "a").pairs)


@pytest.mark.parametrize("method", ["bayes", "glasso", "forest"])
def test_there_is_one_precision_matrix_whatever_the_filters(example, method):
    results = ggmdesk.run(ggmdesk.Recipe(file=example, top=10, methods=[method]))
    whole, key = results.network(method), results.main_key
    shown = results.shown_with(min_strength=float(np.median(np.abs(whole.strengths)))).shown(key)
    assert 0 < shown.n_edges < whole.n_edges
    np.testing.assert_array_equal(shown.precision, whole.precision)
    np.testing.assert_array_equal(shown.partial_correlation, whole.partial_correlation)
    assert whole.precision.diagonal().max() > 1.1


class SharedPenalty(GlassoMethod):
    """A joint method: the groups take the penalty that the first of them chooses."""

    name: Literal["shared"] = "shared"

    def fitted_together(self, groups):
        return [tuple(group for group in groups if group != "pooled"), ("pooled",)]

    def choose_together(self, datasets: Mapping, seed, jobs):
        tuning = self.choose(next(iter(datasets.values())), seed, jobs)
        fixed = self.but(penalty=tuning.penalties[tuning.chosen])
        return {group: fixed.choose(data, seed, jobs) for group, data in datasets.items()}


def test_a_fit_can_take_several_datasets(first, monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "shared", SharedPenalty)
    joint = ran(edited(first, methods=["shared"]))
    assert [name.groups for name in joint.fitted.done if name.kind == "fit"] in (
        [("a", "b"), ("pooled",)],
        [("pooled",), ("a", "b")],
    )
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(joint)))
    results = ggmdesk.open_project(tmp_path / "p.ggm").results
    assert results.network("shared", "a").penalty == results.network("shared", "b").penalty
    assert len(results.stability) == 3
    pd.testing.assert_frame_equal(results.edges(), joint.results.edges())
