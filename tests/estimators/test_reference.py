"""Agreement with the R packages glasso, clime and stepGraph, and with the breast cancer trial."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import ggmdesk
from ggmdesk.estimators.methods.clime import ridge
from ggmdesk.network.network import jaccard
from tests.data import shared

ROWS = {
    "all rows": lambda table: table,
    "response == pCR": lambda table: table[table.response == "pCR"],
    "first 20 rows": lambda table: table[:20],
}


@pytest.fixture(params=["breast_all", "breast_pcr", "isoprenoid_20"])
def reference(request):
    found = json.loads(shared(f"reference/{request.param}.json").read_text())
    table = pd.read_csv(shared(f"data/benchmarks/{found['file']}"), sep=None, engine="python")
    return ROWS[found["rows"]](table).select_dtypes("number"), found


def assert_same_estimate(fitted, expected):
    np.testing.assert_allclose(fitted.precision_, expected, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(fitted.precision_ != 0, np.array(expected) != 0)


def test_glasso_matches_r(reference):
    values, found = reference
    for case in found["glasso"]:
        precision = ggmdesk.Glasso(case["penalty"]).fit(values).precision_
        assert np.abs(precision - case["precision"]).max() <= 1e-3 * np.abs(case["precision"]).max()


def test_clime_matches_r(reference):
    values, found = reference
    for case in found["clime"]:
        assert ridge(values.corr().to_numpy(), len(values)) == pytest.approx(case["ridge"], abs=1e-8)
        assert_same_estimate(ggmdesk.Clime(case["penalty"]).fit(values), case["precision"])


def test_stepgraph_matches_r(reference):
    values, found = reference
    for case in found["stepgraph"]:
        fitted = ggmdesk.StepGraph(case["alpha_forward"], case["alpha_backward"]).fit(values)
        assert_same_estimate(fitted, case["precision"])


def test_breast_cancer_networks_are_near_the_trial_and_hardly_depend_on_the_seed():
    recipe = ggmdesk.Recipe(file=shared("data/benchmarks/breast_cancer.csv"), group="response", differences=False)
    runs = [ggmdesk.run(recipe.but(seed=seed)).networks for seed in range(4)]
    for key in runs[0]:
        assert np.mean([jaccard(a[key], b[key]) for a, b in combinations(runs, 2)]) >= 0.9, key
    uncentred = ggmdesk.run(recipe.but(centre_within_groups=False))
    trial = {
        "glasso": [(0.47, 0.49), (0.31, 0.31), (0.53, 0.53)],
        "clime": [(0.83, 0.86), (0.43, 0.49), (0.96, 0.97)],
        "stepgraph": [(0.07, 0.08), (0, 0), (0.27, 0.46)],
    }
    for method, ranges in trial.items():
        for group, (low, high) in zip(["RD", "pCR", "pooled"], ranges, strict=True):
            assert low - 0.03 <= uncentred.network(method, group).density <= high + 0.03, (method, group)
