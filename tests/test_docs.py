import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.data import shared

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [
    shlex.split(line, comments=True)[1:]
    for page in PAGES
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
    for line in block.splitlines()
    # The tests of studies start a scheduler of their own.
    if line.startswith("ggmdesk ") and "--scheduler" not in line
]
SMALL_STUDY = ["--replicates", "1", "--n", "30", "--method", "glasso", "--figures", "none"]


@pytest.fixture(autouse=True)
def readers_folder(example, tmp_path, monkeypatch):
    (tmp_path / "expression.csv").write_text(
        example.read_text().replace("condition", "response").replace("control", "RD")
    )
    shutil.copy(ROOT / "tests/fixtures/version_1/two_groups.ggm", tmp_path / "study.ggm")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_python_examples_run(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {})


@pytest.mark.parametrize("arguments", COMMANDS, ids=" ".join)
def test_commands_run(ggmdesk, arguments):
    if "cancer.rdata" in arguments:
        shutil.copy(shared("data/benchmarks/cancer.rdata"), ".")
    # One command draws a folder's hundred figures, which is enough.
    shorter = {"study": SMALL_STUDY, "export": [], "enough": [], "simulate": []}.get(
        arguments[0], ["--figures", "none"]
    )
    status, _, said = ggmdesk(*arguments, *shorter)
    assert status == 0, said
    assert "--out" not in arguments or any(Path(arguments[arguments.index("--out") + 1]).iterdir())
