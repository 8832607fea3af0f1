"""A results folder is made to be passed on, and holds one whole run."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import ggmdesk as api
from ggmdesk import Recipe, Refusal
from ggmdesk.analysis import load
from ggmdesk.folders import MANIFEST, claimed, read_manifest, replace_files
from tests.data import correlated, frame
from tests.project.editing import all_bytes

QUICK = ["--method", "tests", "--figures", "none"]
LEFT_OUT_VALUE = 123.456789


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def telling(tmp_path):
    """A table and its sheet, both with things that the analysis has no use for."""
    (folder := tmp_path / "Dr_Jekyll_trial").mkdir()
    table = frame(correlated(44, 6)).assign(patient=[f"Hyde-{k}" for k in range(44)], town="Whitby")
    table.iloc[[0, 43], 1] = LEFT_OUT_VALUE
    table.to_csv(folder / "table.csv")
    kinds = ["a", "b"] * 21 + ["Withdrawn"] * 2 + ["a"]
    sheet = {"sample": [*table.index, "Stranger"], "kind": kinds, "batch": list("xyz") * 15, "diagnosis": "Scrofula"}
    pd.DataFrame(sheet).to_csv(folder / "sheet.csv", index=False)
    (folder / "list.txt").write_text("g0\ng1\ng2\ng3\n")
    (folder / "known.csv").write_text("g0,g1\ng1,g2\n")
    return [
        folder / "table.csv", "--role", "patient=ignored", "--samples", folder / "sheet.csv", "--group", "kind",
        "--keep-group", "a", "--keep-group", "b", "--adjust", "batch", "--leave-out", "s0",
        "--genes", folder / "list.txt", "--reference", folder / "known.csv", "--permutations", 19, *QUICK,
    ]  # fmt: skip


def test_a_folder_holds_nothing_that_the_analysis_did_not_use_and_still_replays(ggmdesk, telling, tmp_path):
    expected = ggmdesk("fit", *telling)[1]
    assert ggmdesk("fit", *telling, "--out", tmp_path / "out")[0] == 0
    held = all_bytes(tmp_path / "out")
    for secret in ("Jekyll", tmp_path.name, "Hyde", "Whitby", "Scrofula", "Withdrawn", "Stranger", str(LEFT_OUT_VALUE)):
        assert secret.encode() not in held
    assert np.float64(LEFT_OUT_VALUE).tobytes() not in held
    shutil.rmtree(telling[0].parent)
    moved = (tmp_path / "out").rename(tmp_path / "passed on")
    for name in ("analysis.ggm", "recipe.json"):
        status, printed, said = ggmdesk("run", moved / name)
        assert (status, printed) == (0, expected), said
    assert "The copy in analysis.ggm stands in for table.csv, sheet.csv" in said
    analysis = api.open_project(moved / "analysis.ggm").analysis
    assert list(analysis.loaded.table.samples) == ["kind", "batch"]
    other_genes = load(analysis.with_recipe(analysis.recipe.but(genes=())).loaded).data
    assert other_genes.summary() == "41 samples × 6 genes, 2 groups"
    assert other_genes.steps[0] == "Left out 3 samples that this copy of the table does not hold."


def test_a_pasted_table_is_passed_on_without_its_text(tmp_path):
    table = frame(correlated(20, 4)).assign(town="Whitby")
    results = api.run(Recipe(pasted=table.to_csv(), methods=["tests"]), tmp_path, formats=())
    assert b"Whitby" not in all_bytes(tmp_path)
    pd.testing.assert_frame_equal(api.run(Recipe.load(tmp_path / "recipe.json")).edges(), results.edges())


@pytest.mark.parametrize("where", ["above", "beside", "next door"])
def test_a_recipe_moved_with_its_inputs_reads_them(ggmdesk, telling, tmp_path, where):
    inputs = telling[0].parent
    out = inputs / "out" if where == "above" else tmp_path / "out"
    expected = ggmdesk("fit", *telling)[1]
    ggmdesk("fit", *telling, "--out", out)
    (out / "analysis.ggm").unlink()
    (moved := tmp_path / "elsewhere").mkdir()
    if where == "above":
        recipe = inputs.rename(moved / "renamed") / "out/recipe.json"
    elif where == "beside":
        recipe = shutil.copy(out / "recipe.json", inputs.rename(moved / "renamed"))
    else:
        inputs.rename(moved / inputs.name)
        recipe = out.rename(moved / "out") / "recipe.json"
    assert ggmdesk("run", recipe)[:2] == (0, expected)


def test_a_stored_table_is_joined_to_a_corrected_sheet_and_is_not_replaced(ggmdesk, telling, tmp_path):
    ggmdesk("fit", *telling, "--out", out := tmp_path / "out")
    (out / "sheet.csv").write_text(telling[0].with_name("sheet.csv").read_text().replace("s1,b", "s1,a"))
    shutil.rmtree(telling[0].parent)
    assert api.run(Recipe.load(out / "recipe.json")).summary().n_samples.tolist() == [21, 20, 41]
    status, _, said = ggmdesk("run", out / "recipe.json", "--out", out, "--overwrite")
    assert (status, "analysis.ggm is an input" in said) == (2, True)


def test_a_study_does_not_take_the_place_of_a_fit(ggmdesk, example, tmp_path):
    study = ["study", "--model", "NN:2", "--p", 10, "--n", 30, "--replicates", 1, *QUICK, "--out", tmp_path]
    assert ggmdesk(*study)[0] == ggmdesk("fit", example, *QUICK, "--out", tmp_path, "--overwrite")[0] == 0
    before = names(tmp_path)
    assert (ggmdesk(*study)[0], names(tmp_path)) == (2, before)


def test_a_folder_that_another_program_is_working_in_stays_that_folder(tmp_path):
    (out := tmp_path / "out").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", "import os; input(); print(*os.listdir())"], cwd=out, stdin=-1, stdout=-1
    ) as shell:
        replace_files(out, {"a.csv": b"x"}, [])
        assert b"a.csv" in shell.communicate(b"\n")[0]


def test_a_recipe_says_when_the_file_that_it_finds_has_changed(ggmdesk, tmp_path):
    frame(correlated(20, 4)).to_csv(tmp_path / "t.csv")
    ggmdesk("fit", tmp_path / "t.csv", *QUICK, "--out", tmp_path / "out")
    assert "has changed" not in ggmdesk("run", tmp_path / "out/recipe.json")[2]
    frame(correlated(30, 4)).to_csv(tmp_path / "t.csv")
    said = ggmdesk("run", tmp_path / "out/recipe.json")[2]
    assert "t.csv has changed since analysis.ggm was made" in said
    assert "30 samples" in said


def test_an_input_is_not_mistaken_for_the_result_of_that_name(ggmdesk, tmp_path):
    (tmp_path / "data").mkdir()
    frame(correlated(20, 6)).to_csv(tmp_path / "data/prepared.csv")
    ggmdesk("fit", tmp_path / "data/prepared.csv", *QUICK, "--top", 3, "--out", tmp_path / "out")
    shutil.rmtree(tmp_path / "data")
    status, _, said = ggmdesk("run", tmp_path / "out/recipe.json")
    assert (status, "Chose the 3 of 6 genes" in said) == (0, True)


@pytest.mark.parametrize("name", ["list.txt", "table.csv", "sheet.csv", "known.csv"])
def test_no_input_is_replaced_by_an_export_though_the_project_does_not_say_where_it_is(
    ggmdesk, telling, tmp_path, name
):
    ggmdesk("fit", *telling, "--out", tmp_path / "out")
    before = (path := telling[0].with_name(name)).read_bytes()
    status, _, said = ggmdesk("export", tmp_path / "out/analysis.ggm", path, "--overwrite")
    assert (status, path.read_bytes()) == (2, before)
    assert "is an input" in said


@pytest.mark.parametrize("has_subfolder", [False, True], ids=["swapped", "in place"])
def test_overwriting_leaves_one_run_and_the_users_files(ggmdesk, example, tmp_path, has_subfolder):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    first = ["fit", example, "--group", "condition", "--top", 4, "--permutations", 19, *QUICK, "--graphs", "sif"]
    assert ggmdesk(*first, "--out", out)[0] == 0
    mine = {"notes.txt": "mine", "edges_by_hand.csv": "also mine", "edges_tests_control.csv": "worked on"}
    for name, text in mine.items():
        (out / name).write_text(text)
    if has_subfolder:
        (out / "drafts").mkdir()
    second = ["fit", example, "--top", 5, "--method", "stepgraph", "--figures", "none"]
    assert ggmdesk(*second, "--out", out)[0] == 2
    assert ggmdesk(*second, "--out", out, "--overwrite")[0] == ggmdesk(*second, "--out", fresh)[0] == 0
    assert set(names(out)) - {"drafts"} == {*names(fresh), *mine}
    assert {name: (out / name).read_text() for name in mine} == mine
    assert (out / "drafts").exists() == has_subfolder
    assert names(tmp_path) == ["fresh", "out"]


def test_a_second_fit_into_a_folder_is_refused_before_it_fits(example, tmp_path):
    recipe, refusals = Recipe(file=example, top=4, methods=["tests"]), []

    def fit_meanwhile(_):
        if not refusals:
            with pytest.raises(Refusal, match="already running") as refused:
                api.run(recipe, tmp_path, formats=(), overwrite=True, on_progress=pytest.fail)
            refusals.append(refused)

    api.run(recipe, tmp_path, formats=(), on_progress=fit_meanwhile)
    assert refusals


def test_results_that_another_machine_wrote_during_the_fit_are_not_replaced(example, tmp_path):
    with pytest.raises(Refusal, match=r"already holds analysis\.ggm"):
        api.run(
            Recipe(file=example, top=4, methods=["tests"]),
            tmp_path,
            formats=(),
            on_progress=lambda _: (tmp_path / "analysis.ggm").write_text("theirs"),
        )
    assert names(tmp_path) == ["analysis.ggm"]


def test_a_folder_that_cannot_be_written_is_refused_before_the_fit(example, tmp_path, monkeypatch):
    def read_only(**_):
        raise PermissionError(13, "Permission denied")

    # Permissions do not bind the root user, as whom tests may run.
    monkeypatch.setattr("tempfile.TemporaryFile", read_only)
    with pytest.raises(Refusal, match="cannot be written: Permission denied"):
        api.run(Recipe(file=example), tmp_path, on_progress=pytest.fail)


def test_a_figure_that_cannot_be_drawn_does_not_cost_the_fit(ggmdesk, example, tmp_path):
    status, _, said = ggmdesk(
        "fit", example, "--method", "tests", "--figures", "pdf", "--page", "30x20", "--out", tmp_path
    )
    assert (status, "Everything was written but" in said) == (2, True)
    assert api.open_project(tmp_path / "analysis.ggm").results.network("tests").n_edges


# Dies, without any cleaning up, just before the given one of its changes to the disk.
KILLED = """
import os, sys
from pathlib import Path
from ggmdesk.folders import replace_files

for fatal in range(1, 200):
    folder = Path(sys.argv[1], str(fatal), "out")
    folder.mkdir(parents=True)
    replace_files(folder, {"a": b"old", "b": b"old"}, [])
    (folder / "mine").write_text("mine")
    if sys.argv[2] == "True":
        (folder / "drafts").mkdir()
    if os.fork() == 0:
        def die(event, _, count=[0]):
            if event in ("os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "open"):
                count[0] += 1
                if count[0] == fatal:
                    os._exit(9)
        sys.addaudithook(die)
        replace_files(folder, {"a": b"new", "c": b"new"}, ["b"])
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.parametrize("has_subfolder", [False, True], ids=["swapped", "in place"])
def test_a_kill_at_any_moment_leaves_no_mixture_and_the_next_run_finds_one_whole_run(tmp_path, has_subfolder):
    def run_in(folder):
        return {path.name: path.read_text() for path in folder.glob("[abc]")}

    subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(has_subfolder)], check=True)
    whole, folders = [{"a": "old", "b": "old"}, {"a": "new", "c": "new"}], [path / "out" for path in tmp_path.iterdir()]
    assert all(len(set(run_in(folder).values())) <= 1 for folder in folders)
    if not has_subfolder:  # only between the two renames of the swap
        assert sum(run_in(folder) not in whole for folder in folders) == 1
    for folder in folders:
        with claimed(folder):
            assert run_in(folder) in whole
            assert set(names(folder)) - {"drafts"} == {*read_manifest(folder), MANIFEST, "mine"}
            assert names(folder.parent) == ["out"]
    assert all(run in map(run_in, folders) for run in whole)


def test_a_manifest_cannot_name_files_outside_its_folder(ggmdesk, example, tmp_path):
    (out := tmp_path / "out").mkdir()
    replace_files(out, {"a.csv": b"x"}, [])
    (tmp_path / "thesis.txt").write_bytes(b"x")
    (out / MANIFEST).write_text(json.dumps({"../thesis.txt": read_manifest(out)["a.csv"]}))
    assert ggmdesk("fit", example, *QUICK, "--out", out, "--overwrite")[0] == 0
    assert (tmp_path / "thesis.txt").exists()
