import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.data import frame


def test_fit_prints_the_edge_table_and_nothing_else(ggmdesk, example):
    status, out, err = ggmdesk("fit", example, "--method", "glasso", "--set", "glasso.penalty=0.3")
    edges = pd.read_csv(io.StringIO(out))
    assert status == 0
    assert "100%" in err
    assert ",".join(edges) == (
        "Source,Target,Interaction,Type,Weight,partial_correlation,correlation,method,group,"
        "ci_low,ci_high,q_value,ci_kind,holds"
    )
    assert len(edges) > 10
    assert (edges.Weight == edges.partial_correlation.abs()).all()
    values = pd.read_csv(example)
    edges = pd.read_csv(io.StringIO(ggmdesk("fit", example, "--method", "glasso", "--structure", "none")[1]))
    assert edges.correlation[0] == pytest.approx(values[edges.Source[0]].corr(values[edges.Target[0]]))


def test_fit_writes_a_folder_that_replays_and_is_not_overwritten_unasked(ggmdesk, example, results, tmp_path):
    command = ["fit", example, "--group", "condition", "--method", "clime", "--figures", "svg", "--out", tmp_path]
    assert ggmdesk(*command)[0] == 0
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert ",".join(summary).startswith("group,method,n_samples,n_genes,penalty,edges,density")
    for group, n_edges in summary[["group", "edges"]].values:
        assert (
            len(pd.read_csv(tmp_path / f"edges_clime_{group}.csv"))
            == n_edges
            == results.network("clime", group).n_edges
        )
        assert (tmp_path / f"network_clime_{group}.svg").exists()
        assert (tmp_path / f"tuning_clime_{group}.svg").exists()
    assert len(pd.read_csv(io.StringIO(ggmdesk("run", tmp_path / "recipe.json")[1]))) == summary.edges.sum()
    status, _, err = ggmdesk(*command)
    assert status == 2
    assert "--overwrite" in err
    assert ggmdesk(*command, "--overwrite", "--figures", "none")[0] == 0


def test_the_input_is_never_overwritten(ggmdesk, example, tmp_path):
    (tmp_path / "summary.csv").write_bytes(example.read_bytes())
    assert ggmdesk("fit", tmp_path / "summary.csv", "--out", tmp_path, "--overwrite")[0] == 2
    assert (tmp_path / "summary.csv").read_bytes() == example.read_bytes()


def test_a_network_with_no_edges_is_explained_and_exported(ggmdesk, tmp_path):
    frame(np.random.default_rng(0).normal(size=(30, 6))).to_csv(tmp_path / "noise.csv")
    status, _, err = ggmdesk("fit", tmp_path / "noise.csv", "--method", "stepgraph", "--out", tmp_path)
    assert status == 0
    assert "has no edges" in err
    assert pd.read_csv(tmp_path / "edges_stepgraph_pooled.csv").shape == (0, 14)


def test_a_repeated_method_option_adds_to_the_list(ggmdesk, example):
    out = ggmdesk("fit", example, "--top", 6, "--method", "tests", "--method", "forest,stepgraph")[1]
    assert pd.read_csv(io.StringIO(out)).method.unique().tolist() == ["tests", "forest", "stepgraph"]


def test_inspect(ggmdesk, example):
    out = ggmdesk("inspect", example)[1]
    assert "160 samples × 24 genes, with genes in columns" in out
    assert "control (90), treated (70)" in out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "lasso"], "Choose from bayes, glasso, clime, stepgraph"),
        (["--set", "glasso.penalty=-1"], "greater than 0"),
        (["--set", "glasso.lambda=1"], "no setting 'lambda'"),
        (["--set", "penalty"], "METHOD.SETTING=VALUE"),
        (["--group", "sex"], "no sample annotation"),
        (["--seed", "-1"], "seed"),
    ],
)
def test_a_refusal_is_one_sentence_and_status_two(ggmdesk, example, options, words):
    status, out, err = ggmdesk("fit", example, *options)
    assert (status, out) == (2, "")
    assert words in err
    assert "Traceback" not in err


def loaded_modules(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ggmdesk", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.split("|")[-1].strip() for line in lines}


def test_help_loads_nothing_heavy_and_fit_loads_no_qt(example):
    assert not loaded_modules("--help") & {"numpy", "pandas", "numba", "PySide6"}
    modules = loaded_modules("fit", example)
    assert "numba" in modules
    assert not modules & {"PySide6", "sklearn", "matplotlib"}
