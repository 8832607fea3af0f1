"""The manual's links lead somewhere and its examples run, as do the examples in the manual of 0.1.0."""

import ast
import json
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
import rdata

from ggmdesk import read_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
VERSION_1 = ROOT / "tests" / "fixtures" / "version_1"
OLD_MANUAL = json.loads((VERSION_1 / "manual.json").read_text(encoding="utf-8"))

# Options that are added to a command to keep it short. Only `simulate` draws a folder's figures.
NO_FIGURES = ["--figures", "none"]
SHORTER = {
    "fit": NO_FIGURES,
    "run": NO_FIGURES,
    "simulate": ["--method", "glasso"],
    "study": ["--replicates", "1", "--n", "30", "--method", "glasso", *NO_FIGURES],
    "enough": ["--replicates", "1", "--n", "30"],
}


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def distinct_commands():
    current = [line for page in PAGES for block in code_blocks(page, "sh") for line in block.splitlines()]
    # The tests of studies start a scheduler of their own.
    runnable = [line for line in current if line.startswith("ggmdesk ") and "--scheduler" not in line]
    lines = [*OLD_MANUAL["commands"], *runnable]
    return list(dict.fromkeys(shlex.join(shlex.split(line, comments=True)[1:]) for line in lines))


def distinct_scripts():
    """Each page's Python snippets as one script. Scripts that differ only in comments or layout count as one."""
    old = {f"{name} of 0.1.0": "\n".join(lines) for name, lines in OLD_MANUAL["python"].items()}
    current = {page.name: "\n".join(code_blocks(page, "python")) for page in PAGES}
    scripts = {}
    for name, script in (old | current).items():
        if script:
            scripts.setdefault(ast.dump(ast.parse(script)), pytest.param(script, id=name))
    return list(scripts.values())


def anchors(page):
    """The anchors that GitHub gives to a page's headings, where repeats get -1, -2 and so on."""
    slugs = Counter()
    for heading in re.findall(r"^#{1,6} +(.*?) *$", prose(page), re.M):
        text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading)
        slugs[re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")] += 1
    return {f"{slug}-{k}" if k else slug for slug, count in slugs.items() for k in range(count)}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:|mailto:)([^)]+)\)", prose(page)):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def readers_folder(example, empty_folder):
    """The files that the manual takes its reader to have. Eight genes are enough, and quick to fit."""
    table = read_table(example)
    values, is_control = table.values.iloc[:, :8], table.samples.condition == "control"
    values.assign(response=is_control.map({True: "RD", False: "treated"})).to_csv("expression.csv")
    # The real cancer.rdata is not ours to ship. This one has the same layout.
    status = pd.Categorical(is_control.map({True: "not", False: "pcr"}))
    rdata.write_rda("cancer.rdata", {"cancer": {"expr": values.reset_index(drop=True), "status": status}})
    shutil.copy(VERSION_1 / "two_groups.ggm", "study.ggm")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_anchors_are_judged_as_on_github(tmp_path):
    good = ["#do-95-intervals-cover", "#the---page-option", "#notes", "#notes-1", "b.md#größe--see-a"]
    bad = ["#Notes", "#notes-2", "#a-comment", "b.md#notes", "c.md"]
    headings = "# Do 95% intervals cover?\n## The `--page` option\n## Notes\n### Notes\n```sh\n# a comment\n```\n"
    (tmp_path / "a.md").write_text(headings + " ".join(f"[x]({link})" for link in good + bad), encoding="utf-8")
    (tmp_path / "b.md").write_text("# Größe & [see a](a.md)\n", encoding="utf-8")
    assert broken_links(tmp_path / "a.md") == bad


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("script", distinct_scripts())
def test_python_examples_run(script):
    exec(script, {})


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("command", distinct_commands(), ids=str)
def test_commands_run(ggmdesk, command):
    arguments = shlex.split(command)
    status, _, said = ggmdesk(*arguments, *SHORTER.get(arguments[0], []))
    assert status == 0, said
    if "--out" in arguments:
        assert any(Path(arguments[arguments.index("--out") + 1]).iterdir())


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("command", OLD_MANUAL["options_up_to_the_file"], ids=str)
def test_options_and_values_of_0_1_0_are_accepted(ggmdesk, command):
    """Each command names a file that is absent. To be refused for that, it has to get past its options."""
    _, _, said = ggmdesk(*shlex.split(command)[1:])
    assert re.search(r"^ggmdesk: .*absent\.", said, re.M), said


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("command", OLD_MANUAL["options_by_name"], ids=str)
def test_option_names_of_0_1_0_are_known(ggmdesk, command):
    """An unknown option is an error even before ``--help``, which then stops the command from running."""
    status, _, said = ggmdesk(*shlex.split(command)[1:], "--help")
    assert status == 0, said
