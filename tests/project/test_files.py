import io
import json
import os
import pickle
import re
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
from ggmdesk.analysis import Analysis, load
from ggmdesk.estimators.registry import METHODS
from ggmdesk.export.catalogue import TABLES
from ggmdesk.export.methods_text import methods_text
from ggmdesk.project import Project, container, project_bytes, schema
from tests.data import VERSION_1, correlated, frame
from tests.project.editing import all_bytes, rewritten, with_document


@pytest.fixture(scope="module")
def current():
    return project_bytes(open_project(VERSION_1))


@pytest.fixture(params=["version 1", "current"])
def content(request, current):
    return current if request.param == "current" else VERSION_1.read_bytes()


def opened(tmp_path, content):
    (tmp_path / "p.ggm").write_bytes(content)
    return open_project(tmp_path / "p.ggm")


def test_everything_comes_back_as_it_was_without_the_source_file_and_takes_little_room(tmp_path):
    frame(correlated(70, 12)).assign(kind=["a", "b"] * 35).to_csv(tmp_path / "t.csv")
    recipe = Recipe(file=tmp_path / "t.csv", group="kind", methods=list(METHODS), subsamples=2, permutations=19)
    results = ggmdesk.run(recipe)
    content = project_bytes(Project(Analysis.of(results)))
    assert len(content) < 500_000
    (tmp_path / "t.csv").unlink()
    project = opened(tmp_path, content)
    again = project.results
    assert again.recipe == recipe
    assert methods_text(again) == methods_text(results)
    assert again.notices == results.notices
    np.testing.assert_equal(*([(vars(step), said) for step, said in each.data.records] for each in (again, results)))
    for name in ("values", "samples", "genes"):
        old, new = (getattr(outputs.table, name) for outputs in (results.outputs, project.analysis.loaded))
        pd.testing.assert_frame_equal(new, old, check_column_type=False)
    for key, fit in results.fits.items():
        for item in filter(lambda item: item.is_ready(results, key), TABLES.values()):
            pd.testing.assert_frame_equal(item.make(again, key, None), item.make(results, key, None), check_exact=True)
        assert [step.pairs.tolist() for step in again.fits[key].path] == [step.pairs.tolist() for step in fit.path]
    np.testing.assert_array_equal(again.positions, results.positions)
    pd.testing.assert_frame_equal(ggmdesk.run(project, n_jobs=1).edges(), results.edges(), check_exact=True)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(again)).edges(), results.edges(), check_exact=True)


def test_the_table_is_stored_once(tmp_path):
    values = frame(correlated(400, 100))
    values.assign(kind=["a", "b"] * 200).to_csv(tmp_path / "t.csv")
    recipe = Recipe(file=tmp_path / "t.csv", group="kind", centre_within_groups=False, differences=False)
    results = ggmdesk.run(recipe.but(structure="none", methods=[{"name": "glasso", "penalty": 0.5}]))
    with zipfile.ZipFile(io.BytesIO(project_bytes(Project(Analysis.of(results))))) as archive:
        assert sum(member.file_size >= values.size * 4 for member in archive.infolist()) == 1


@pytest.mark.parametrize("is_pasted", [False, True])
def test_an_ignored_column_is_never_stored(tmp_path, is_pasted):
    table = frame(correlated(20, 4)).assign(patient=[f"Smith-{k}" for k in range(20)], code=987654.25)
    table.to_csv(tmp_path / "t.csv")
    source = {"pasted": table.to_csv()} if is_pasted else {"file": tmp_path / "t.csv"}
    results = ggmdesk.run(Recipe(**source, roles={"patient": "ignored", "code": "ignored"}, methods=["tests"]))
    project = opened(tmp_path, project_bytes(Project(Analysis.of(results))))
    for secret in (b"Smith", b"987654", np.float64(987654.25).tobytes()):
        assert secret not in all_bytes(tmp_path / "p.ggm")
    assert not project.analysis.is_stale
    pd.testing.assert_frame_equal(ggmdesk.run(project).edges(), results.edges())


@pytest.mark.parametrize(("column", "keeps_networks"), [("patient", False), ("g1", False), ("town", True)])
def test_ignoring_a_column_after_the_run_clears_the_networks_that_hold_it(tmp_path, column, keeps_networks):
    notes = {"kind": ["a", "b"] * 10, "patient": [f"Smith-{k // 2}" for k in range(20)], "town": "Whitby"}
    frame(correlated(20, 4)).assign(**notes).to_csv(tmp_path / "t.csv")
    recipe = Recipe(file=tmp_path / "t.csv", group="kind", paired_by="patient", methods=["tests"], permutations=9)
    analysis = Analysis.of(ggmdesk.run(recipe))
    edited = analysis.with_recipe(analysis.recipe.but(roles={column: "ignored"}, paired_by=None))
    saved = opened(
        tmp_path, project_bytes(Project(replace(edited, loaded=load(edited.loaded), fitted=analysis.fitted)))
    )
    assert (edited.results is not None) == (saved.analysis.results is not None) == keeps_networks
    assert (b"Smith" in all_bytes(tmp_path / "p.ggm")) == (column != "patient")
    assert (b"Whitby" in all_bytes(tmp_path / "p.ggm")) == (column != "town")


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
        (["e.csv"], "exists already. Choose another name, or overwrite it. (--overwrite)"),
        (["e.docx"], "cannot be saved as ‘docx’"),
        (["e.pdf", "--what", "pie"], "Choose from figure, networks"),
        (["e.pdf", "--page", "a4"], "nature-2"),
        (["e.pdf", "--page", "30x20"], "does not fit"),
        (["e.pdf", "--group", "x"], "no bayes network for x"),
    ):
        status, _, said = ggmdesk("export", VERSION_1, tmp_path / arguments[0], *arguments[1:])
        assert status == 2
        assert words in said


def test_a_replay_that_gives_other_edges_says_so(ggmdesk, tmp_path, current):
    def change(document):
        [clime] = [
            method for method in document["analysis"]["results"]["recipe"]["methods"] if method["name"] == "clime"
        ]
        clime["penalty"] = 0.9

    opened(tmp_path, with_document(current, change))
    assert "The edges of CLIME · control" in ggmdesk("run", tmp_path / "p.ggm")[2]


def test_a_project_that_was_never_run_is_run_from_its_table(example, tmp_path):
    recipe = Recipe(pasted=example.read_text(), methods=["stepgraph"])
    project = opened(tmp_path, project_bytes(Project(Analysis(load(recipe.split()[0])))))
    pd.testing.assert_frame_equal(ggmdesk.run(project).edges(), ggmdesk.run(recipe).edges())


def test_a_project_moved_with_its_table_can_read_it_in_another_way(tmp_path):
    (here := tmp_path / "here").mkdir()
    frame(correlated(20, 4)).to_csv(here / "t.csv")
    opened(here, project_bytes(Project(Analysis(load(Recipe(file=here / "t.csv").split()[0])))))
    analysis = open_project(here.rename(tmp_path / "there") / "p.ggm").analysis
    assert load(analysis.with_recipe(analysis.recipe.but(roles={"g0": "ignored"})).loaded).data.genes == (
        "g1",
        "g2",
        "g3",
    )


# What later releases may write


def test_a_newer_format_is_refused_and_left_alone(tmp_path, current):
    newer = rewritten(current, "format.json", lambda _: json.dumps({"format": schema.VERSION + 1, "ggmdesk": "9.1"}))
    with pytest.raises(Refusal, match=r"newer ggmdesk \(9.1\).*Update"):
        opened(tmp_path, newer)
    assert (tmp_path / "p.ggm").read_bytes() == newer


def test_one_more_field_of_the_recipe_is_reported_and_not_called_damage(tmp_path, content, ggmdesk):
    later = rewritten(content, "project.json", lambda text: text.replace(b'"pasted":', b'"novelty":1,"pasted":'))
    project = opened(tmp_path, later)
    [notice] = project.notices
    assert notice.names == ("the setting novelty",)
    pd.testing.assert_frame_equal(project.results.edges(), open_project(VERSION_1).results.edges())
    assert "newer ggmdesk" in ggmdesk("export", tmp_path / "p.ggm", tmp_path / "e.csv")[2]


def test_unknown_sections_settings_steps_and_members_are_all_named(tmp_path, current):
    def change(document):
        results = document["analysis"]["results"]
        document["composer"] = {"panels": []}
        results["forecast"] = None
        results["recipe"]["methods"][0]["cleverness"] = True
        results["prepared"]["steps"][0]["kind"] = "polish"
        for fit in results["fits"]:
            fit["path"]["weights"] = fit["path"]["precision"]

    project = opened(tmp_path, rewritten(with_document(current, change), "thumbnail.png", lambda _: b"png"))
    assert set(project.notices[0].names) == {
        "composer",
        "analysis.results.forecast",
        "analysis.results.fits.path.weights",
        "the setting cleverness",
        "the preparation step polish",
        "thumbnail.png",
    }
    assert methods_text(project.results) == methods_text(open_project(VERSION_1).results)


def test_what_cannot_be_passed_over_is_named_as_from_a_newer_release(tmp_path, current):
    unknown_method = rewritten(current, "project.json", lambda text: text.replace(b'"clime"', b'"fused"'))
    with pytest.raises(Refusal, match="method ‘fused’, which comes from a newer ggmdesk"):
        opened(tmp_path, unknown_method)
    unknown_value = with_document(current, lambda document: document["analysis"]["recipe"].update(transform="vst"))
    stamped = rewritten(
        unknown_value, "format.json", lambda _: json.dumps({"format": schema.VERSION, "ggmdesk": "9.1"})
    )
    with pytest.raises(Refusal, match=r"newer ggmdesk \(9.1\)"):
        opened(tmp_path, stamped)


# The format itself


def test_the_manual_describes_every_key_of_the_schema():
    page = (Path(__file__).parents[2] / "docs/project-format.md").read_text()
    sections = dict(re.findall(r"^### (\w+)\n(.*?)(?=^#|\Z)", page, re.M | re.S))
    parts = {name: part for name, part in vars(schema).items() if hasattr(part, "__required_keys__")}
    del parts["ConfigDict"]
    assert sections.keys() == parts.keys()
    for name, part in parts.items():
        described = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", sections[name], re.M)))
        assert sorted(described) == sorted(part.__annotations__), name


def small_array(seed, dtype, order):
    return np.random.default_rng(seed).integers(2, size=(2, 3)).astype(dtype, order)


arrays = st.builds(small_array, st.integers(0, 3), st.sampled_from(["f8", "f4", "u1", "?"]), st.sampled_from("CF"))
plain_values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=5) | arrays,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", "$array"]), inner, max_size=3),
)


@given(plain_values)
def test_plain_data_come_back_from_the_container_with_their_types_and_order(tmp_path, document):
    def described(value):
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.strides, value.tolist()
        if isinstance(value, dict):
            return [(key, described(item)) for key, item in value.items()]
        return list(map(described, value)) if isinstance(value, list) else value

    (tmp_path / "p.zip").write_bytes(container.packed({}, document))
    with zipfile.ZipFile(tmp_path / "p.zip") as archive:
        assert described(container.unpacked(archive)) == described(document)


# Damage


@given(st.floats(0, 0.999), st.booleans())
def test_a_damaged_project_is_refused_or_opens_unchanged(tmp_path, content, share, is_cut):
    damaged = bytearray(content)
    damaged[int(share * len(content))] ^= 0x55
    try:
        edges = opened(tmp_path, damaged[: int(share * len(content))] if is_cut else damaged).results.edges()
    except Refusal as refusal:
        assert "p.ggm is damaged" in str(refusal)
    else:
        pd.testing.assert_frame_equal(edges, opened(tmp_path, content).results.edges())


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("project.json", lambda text: text.replace(b'"is":"Posterior"', b'"is":"array"')),
        ("project.json", lambda text: text.replace(b'"type":"<f8"', b'"type":"|O"')),
        ("numbers.bin", lambda numbers: numbers[:100]),
        ("numbers.bin", lambda numbers: b"\x7f" * len(numbers)),
    ],
)
def test_an_edited_project_of_version_1_is_refused(tmp_path, member, change):
    with pytest.raises(Refusal, match="damaged"):
        opened(tmp_path, rewritten(VERSION_1.read_bytes(), member, change))


@pytest.mark.parametrize(
    "change",
    [
        lambda array: array[:-40] + b"\x7f" * 40,
        lambda array: array[:-2],
        lambda array: array.replace(b"'|u1'", b"'|O' "),
        lambda array: re.sub(rb"\(\d+, 2\), \} {9}", b"(99999999999, 2), }", array),
    ],
    ids=["gene numbers", "cut short", "objects", "huge shape"],
)
def test_edited_edges_are_refused(tmp_path, current, change):
    with zipfile.ZipFile(io.BytesIO(current)) as archive:
        member = json.loads(archive.read("project.json"))["analysis"]["results"]["fits"][1]["path"]["edges"]["$array"]
    with pytest.raises(Refusal, match="damaged"):
        opened(tmp_path, rewritten(current, member, change))


@pytest.mark.skipif(os.name != "posix", reason="uses signals and limits")
@pytest.mark.parametrize("on_limit", ["SIG_DFL", "SIG_IGN"], ids=["killed", "no room"])
def test_a_save_that_stops_half_way_leaves_the_earlier_project(tmp_path, on_limit):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    script = f"""
import pathlib, resource, signal, sys
from ggmdesk.disk import write_atomically
signal.signal(signal.SIGXFSZ, signal.{on_limit})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
write_atomically(pathlib.Path(sys.argv[1]), bytes(100_000))
"""
    ended = subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, text=True)
    assert ended.returncode == -signal.SIGXFSZ if on_limit == "SIG_DFL" else "could not be written" in ended.stderr
    assert path.read_bytes() == VERSION_1.read_bytes()
