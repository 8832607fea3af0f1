"""Steps keep what they learnt, so they can be undone and applied to a second table."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ggmdesk
from ggmdesk import Refusal
from ggmdesk.analysis import Analysis, load
from ggmdesk.cli.remedies import as_options
from ggmdesk.prepare.steps import STEPS
from ggmdesk.project import Project, project_bytes
from tests.data import VERSION_1, correlated, frame, seeds


def counts(seed, n=30, p=40):
    rng = np.random.default_rng(seed)
    depths = rng.choice([1, 6], (n, 1))
    return frame(rng.poisson(np.exp(rng.uniform(0, 6, p) + 0.3 * correlated(n, p, seed)) * depths).astype(float))


def intensities(seed):
    table = frame(np.exp(6 + correlated(30, 220, seed)))
    table.iloc[:3, 5], table.iloc[0, 7] = 0, np.nan
    return table


def with_notes(table):
    return table.assign(kind=["a", "b"] * (len(table) // 2), age=np.linspace(20, 70, len(table)).round().astype(int))


def test_every_step_has_its_own_name_and_names_what_it_stores():
    assert len({step.kind for step in STEPS}) == len(STEPS)
    for step in STEPS:
        assert len({field.metadata["stored_as"] for field in fields(step)}) == len(fields(step))


@settings(max_examples=10)
@given(st.sampled_from([counts, intensities]), seeds)
def test_applying_the_steps_to_their_own_table_gives_the_same(recipe_for, make, seed):
    loaded = load(recipe_for(with_notes(make(seed)), group="kind", adjust=["age"], top=10))
    again = loaded.data.apply_to(loaded.table)
    for name, dataset in loaded.data.datasets.items():
        np.testing.assert_array_equal(again.datasets[name].values, dataset.values)


def test_a_second_table_gets_the_first_ones_genes_and_transform_also_from_a_saved_project(recipe_for, tmp_path):
    results = ggmdesk.run(recipe_for(intensities(0), top=8, leave_out=["s4"], methods=["tests"]))
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(Analysis.of(results))))
    first = ggmdesk.open_project(tmp_path / "p.ggm").results.data
    other = intensities(1).drop(columns=first.genes[0]).iloc[:, ::-1]
    alone = load(recipe_for(other, top=8))
    second = first.apply_to(alone.table)
    assert second.genes == first.genes[1:] != alone.data.genes
    assert "s4" in second.values.index
    assert [notice.names for notice in second.notices if notice.kind == "absent_genes"] == [first.genes[:1]]
    [offset] = [record.step.offset for record in first.records if record.step.kind == "log"]
    logged = np.log2(other + offset)
    # Taking out a sample's level shifts all its genes alike.
    shifts = (logged[list(second.genes)] - second.values).dropna()
    np.testing.assert_allclose(shifts.std(axis=1), 0, atol=1e-9)


def test_a_project_that_kept_only_sentences_says_so():
    loaded = ggmdesk.open_project(VERSION_1).analysis.loaded
    with pytest.raises(Refusal, match="Prepare its table again"):
        loaded.data.apply_to(loaded.table)


@pytest.mark.parametrize("make", [counts, intensities])
def test_each_undo_switches_its_step_off(recipe_for, make):
    recipe = recipe_for(with_notes(make(0)), group="kind", zero_is_missing=make is intensities)
    records = [record for record in load(recipe).data.records if record.actions and record.step.undo]
    assert len(records) >= 2
    for record in records:
        after = load(recipe.but(**record.step.undo.changes)).data
        assert not set(record.actions) & set(after.actions)


def test_a_notice_names_its_samples_and_its_remedy_works_in_python_and_as_options(recipe_for, ggmdesk):
    table = counts(0).rename(index={"s2": "s 2"})
    table.iloc[2] = (table.iloc[2] / 60).round()
    recipe = recipe_for(table, leave_out=["s9"])
    [notice] = [notice for notice in load(recipe).data.notices if notice.kind == "shallow_samples"]
    assert notice.names == ("s 2",)
    mended = load(recipe.but(**notice.remedy.changes)).data
    pd.testing.assert_index_equal(mended.values.index, table.index.drop(["s 2", "s9"]), check_names=False)
    assert as_options(notice.remedy) == "--leave-out s9 --leave-out 's 2'"
    assert f"({as_options(notice.remedy)})" in ggmdesk("inspect", recipe.file, "--leave-out", "s9")[2]
