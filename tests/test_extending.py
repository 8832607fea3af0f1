"""The method and the preparation step in docs/architecture.md work as that page says."""

import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

import ggmdesk
from ggmdesk.estimators.registry import METHODS
from ggmdesk.export.methods_text import methods_text
from ggmdesk.prepare.steps import STEPS, SelectGenes


def from_the_page(name):
    page, found = (Path(__file__).parents[1] / "docs/architecture.md").read_text(), {"__name__": __name__}
    [code] = [block for block in re.findall(r"```python\n(.*?)```", page, re.S) if f"class {name}(" in block]
    exec(code, found)
    return found[name]


def test_the_method_is_fitted_exported_replayed_and_studied(example, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "threshold", from_the_page("ThresholdMethod"))
    methods = [{"name": "threshold", "shuffles": 1, "shrinkage": 0.2}, "tests", "consensus"]
    results = ggmdesk.run(ggmdesk.Recipe(file=example, methods=methods, subsamples=2), tmp_path / "out", formats=())
    assert results.network("threshold").n_edges > 10
    assert "a thresholded inverse of the correlations, with shrinkage = 0.2" in methods_text(results)
    pd.testing.assert_frame_equal(
        ggmdesk.run(ggmdesk.open_project(tmp_path / "out/analysis.ggm")).edges(), results.edges()
    )
    ggmdesk.Study(models="NN:2", p=10, n=50, methods=["threshold"], replicates=1).run(
        tmp_path / "study", formats=["svg"]
    )
    assert "Threshold" in (tmp_path / "study/sample_size.svg").read_text()


def test_the_step_is_told_stored_and_applied_again(example, tmp_path, monkeypatch):
    step_type, at = from_the_page("CapValues"), STEPS.index(SelectGenes)
    learn = step_type.learn
    # In place of the field that the page adds to Preparation.
    step_type.learn = lambda table, settings, log: learn(table, SimpleNamespace(cap=True), log)
    for module in ("prepare.pipeline", "project.reader"):
        monkeypatch.setattr(f"ggmdesk.{module}.STEPS", (*STEPS[:at], step_type, *STEPS[at:]))
    ggmdesk.run(ggmdesk.Recipe(file=example, methods=["tests"]), tmp_path, formats=())
    project = ggmdesk.open_project(tmp_path / "analysis.ggm")
    data, table = project.results.data, project.analysis.loaded.table
    assert "We capped the values at" in methods_text(project.results)
    assert data.apply_to(table).values.max().max() == data.values.max().max() < table.values.max().max()
