import json
import os
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ggmdesk
from ggmdesk import Recipe, Refusal, open_project
from ggmdesk.analysis import load
from ggmdesk.analysis.project import Analysis, Project, project_bytes
from ggmdesk.disk import write_atomically
from ggmdesk.estimators import METHODS
from ggmdesk.export.catalogue import FIGURES, TABLES
from ggmdesk.export.methods_text import methods_text

VERSION_1 = Path(__file__).parent / "fixtures" / "version_1" / "two_groups.ggm"


def rewritten(path, member, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return path


def test_everything_comes_back_as_it_was_without_the_source_file(example, tmp_path):
    (tmp_path / "t.csv").write_bytes(example.read_bytes())
    recipe = Recipe(file=tmp_path / "t.csv", group="condition", methods=list(METHODS), subsamples=2, permutations=19)
    results = ggmdesk.run(recipe, tmp_path / "out", formats=[])
    table = load(recipe).table
    (tmp_path / "t.csv").unlink()
    project = open_project(tmp_path / "out/analysis.ggm")
    opened = project.results
    assert opened.recipe == recipe
    assert methods_text(opened) == methods_text(results)
    assert opened.notices == results.notices
    for name in ("values", "samples", "genes"):
        pd.testing.assert_frame_equal(
            getattr(project.analysis.loaded.table, name), getattr(table, name), check_column_type=False
        )
    for key, fit in results.fits.items():
        for item in filter(lambda item: item.is_ready(results, key), TABLES.values()):
            pd.testing.assert_frame_equal(item.make(opened, key, None), item.make(results, key, None), check_exact=True)
        assert [own.pairs.tolist() for own in opened.fits[key].path] == [own.pairs.tolist() for own in fit.path]
    np.testing.assert_array_equal(opened.positions, results.positions)
    pd.testing.assert_frame_equal(ggmdesk.run(project, n_jobs=1).edges(), results.edges(), check_exact=True)


def test_a_version_1_project_opens_whole():
    project = open_project(VERSION_1)
    results, view = project.results, project.analysis.view
    assert results.positions[0].tolist() == [0.25, -0.5]
    assert view.focus.genes == (1,)
    assert view.active == ("glasso", "control")
    assert results.chosen_by(view.active) == "hand"
    assert results.recipe.colour_by == "module"
    assert project.analysis.loaded.table.summary() == "160 samples × 8 genes"
    assert len(results.enrichment("bayes"))
    assert len(project.study.results.replicates) == 4
    assert results.stability
    assert results.differences.n_permutations == 19
    for item in (*FIGURES.values(), *TABLES.values()):
        assert item.is_ready(results, view.active)
        assert item.make(results, view.active, view) is not None
    regrouped = load(project.analysis.recipe.but(group=None), project.analysis.loaded.after({"group"}))
    assert regrouped.data.summary() == "160 samples × 8 genes"
    assert regrouped.knowledge.reference.n_edges == 3


def test_the_commands_replay_and_export_a_project(ggmdesk, tmp_path):
    status, _, said = ggmdesk("run", VERSION_1, "--out", tmp_path, "--figures", "none", "--graphs", "sif")
    assert status == 0
    assert "The edges are the same as those saved." in said
    assert (tmp_path / "network_glasso_control.sif").exists()
    np.testing.assert_array_equal(
        open_project(tmp_path / "analysis.ggm").results.positions, open_project(VERSION_1).results.positions
    )
    status, _, said = ggmdesk("run", tmp_path / "analysis.ggm", "--out", tmp_path, "--overwrite")
    assert status == 2
    assert "analysis.ggm is an input" in said
    for project, name in ((tmp_path / "analysis.ggm", "e.csv"), (VERSION_1, "saved.csv")):
        assert ggmdesk("export", project, tmp_path / name, "--method", "glasso", "--group", "control")[0] == 0
    assert (tmp_path / "e.csv").read_text() == (tmp_path / "edges_glasso_control.csv").read_text()
    # The fixture was fitted by another version on another processor, whose rounding differs.
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "e.csv"), pd.read_csv(tmp_path / "saved.csv"), atol=1e-6)
    for arguments, words in (
        (["e.csv"], "exists already"),
        (["e.docx"], "cannot be saved as ‘docx’"),
        (["e.pdf", "--what", "pie"], "Choose from networks"),
        (["e.pdf", "--page", "a4"], "nature-2"),
        (["e.pdf", "--page", "30x20"], "does not fit"),
        (["e.pdf", "--group", "x"], "no bayes network for x"),
    ):
        status, _, said = ggmdesk("export", VERSION_1, tmp_path / arguments[0], *arguments[1:])
        assert status == 2
        assert words in said


def test_a_replay_that_gives_other_edges_says_so(ggmdesk, tmp_path):
    project = open_project(VERSION_1)
    altered = replace(project.results, recipe=project.results.recipe.but(methods=[{"name": "clime", "penalty": 0.9}]))
    write_atomically(tmp_path / "p.ggm", project_bytes(Project(project.analysis._replace(results=altered))))
    assert "The edges of CLIME · control" in ggmdesk("run", tmp_path / "p.ggm")[2]


def test_a_project_that_was_never_run_is_run_from_its_table(example, tmp_path):
    recipe = Recipe(pasted=example.read_text(), methods=["stepgraph"])
    write_atomically(tmp_path / "p.ggm", project_bytes(Project(Analysis(recipe, replace(load(recipe), data=None)))))
    pd.testing.assert_frame_equal(ggmdesk.run(open_project(tmp_path / "p.ggm")).edges(), ggmdesk.run(recipe).edges())


def test_a_newer_project_is_refused_and_left_alone(tmp_path):
    path = rewritten(tmp_path / "p.ggm", "format.json", lambda _: json.dumps({"format": 2, "ggmdesk": "9.1"}))
    before = path.read_bytes()
    with pytest.raises(Refusal, match=r"newer ggmdesk \(9.1\).*Update"):
        open_project(path)
    assert path.read_bytes() == before


@given(st.floats(0, 0.999), st.booleans())
def test_a_damaged_project_is_refused_or_opens_unchanged(tmp_path, share, is_cut):
    content = bytearray(VERSION_1.read_bytes())
    content[int(share * len(content))] ^= 0x55
    (tmp_path / "p.ggm").write_bytes(content[: int(share * len(content))] if is_cut else content)
    try:
        edges = open_project(tmp_path / "p.ggm").results.edges()
    except Refusal as refusal:
        assert "p.ggm is damaged" in str(refusal)
    else:
        pd.testing.assert_frame_equal(edges, open_project(VERSION_1).results.edges())


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("project.json", lambda text: text.replace(b'"is":"Notice"', b'"is":"os.system"')),
        ("project.json", lambda text: text.replace(b'"type":"<f8"', b'"type":"|O"')),
        ("numbers.bin", lambda numbers: numbers[:100]),
        ("numbers.bin", lambda numbers: b"\x7f" * len(numbers)),
    ],
)
def test_an_edited_project_is_refused(tmp_path, member, change):
    with pytest.raises(Refusal, match="damaged"):
        open_project(rewritten(tmp_path / "p.ggm", member, change))


@pytest.mark.skipif(os.name != "posix", reason="uses signals and limits")
@pytest.mark.parametrize("on_limit", ["SIG_DFL", "SIG_IGN"], ids=["killed", "no room"])
def test_a_save_that_stops_half_way_leaves_the_earlier_project(tmp_path, on_limit):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    script = f"""
import pathlib, resource, signal, sys
from ggmdesk.disk import write_whole
signal.signal(signal.SIGXFSZ, signal.{on_limit})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
write_whole(pathlib.Path(sys.argv[1]), bytes(100_000))
"""
    ended = subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, text=True)
    assert ended.returncode == -signal.SIGXFSZ if on_limit == "SIG_DFL" else "could not be written" in ended.stderr
    assert path.read_bytes() == VERSION_1.read_bytes()
