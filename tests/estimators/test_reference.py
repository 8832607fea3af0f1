"""Agreement with R packages, on simulated tables (tests/fixtures/r) and real ones, and with the breast cancer trial."""

import json
from itertools import combinations
from pathlib import Path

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
SIMULATED = Path(__file__).parents[1] / "fixtures" / "r"
SIMULATED_TABLES = ["more_samples", "more_genes", "strongly_correlated"]


def simulated(name):
    return pd.read_csv(SIMULATED / f"{name}.csv"), json.loads((SIMULATED / f"{name}.json").read_text())


@pytest.fixture(params=["breast_all", "breast_pcr", "isoprenoid_20", *SIMULATED_TABLES])
def reference(request):
    if request.param in SIMULATED_TABLES:
        return simulated(request.param)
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


@pytest.mark.parametrize(("rule", "join"), [("and", np.logical_and), ("or", np.logical_or)], ids=["and", "or"])
@pytest.mark.parametrize("name", SIMULATED_TABLES)
def test_neighbourhood_lasso_matches_glmnet(name, rule, join):
    values, found = simulated(name)
    for case in found["neighborhood"]:
        fitted = ggmdesk.NeighborhoodLasso(case["penalty"], rule).fit(values)
        coefficients = np.array(case["coefficients"])
        edges = join(coefficients != 0, coefficients.T != 0)
        np.testing.assert_array_equal(fitted.adjacency_, edges)
        # Each of a pair's two coefficients implies a partial correlation, and the mean of those is reported.
        residual_sd = np.sqrt(1 - (coefficients * values.corr().to_numpy()).sum(axis=1))
        implied = coefficients * residual_sd / residual_sd[:, None]
        expected = (implied + implied.T) / 2
        np.testing.assert_allclose(fitted.partial_correlation_[edges], expected[edges], rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", ["more_samples", "strongly_correlated"])
def test_exact_test_matches_ppcor(name):
    values, found = simulated(name)
    expected, pairs = found["exact_test"], np.triu_indices(values.shape[1], 1)
    fitted = ggmdesk.EdgeTests(0.5, test="exact").fit(values)
    np.testing.assert_allclose(fitted.p_value_[pairs], expected["p_value"], rtol=1e-6)
    np.testing.assert_allclose(fitted.q_value_[pairs], expected["q_value"], rtol=1e-6)
    on_edges = np.where(np.array(expected["q_value"]) <= 0.5, expected["partial_correlation"], 0)
    np.testing.assert_allclose(fitted.partial_correlation_[pairs], on_edges, rtol=0, atol=1e-6)


@pytest.mark.parametrize("kind", ["normal-scores", "spearman", "kendall"])
@pytest.mark.parametrize("name", ["more_samples", "tied_counts"])
def test_rank_correlations_and_their_glasso_match_r(name, kind):
    values, found = simulated(name)
    case = found["ranks"][kind]
    fitted = ggmdesk.Glasso(case["penalty"], correlation=kind).fit(values)
    assert np.abs(fitted.precision_ - case["precision"]).max() <= 1e-3 * np.abs(case["precision"]).max()
    edges = fitted.network_.edges()
    sources, targets = (values.columns.get_indexer(edges[end]) for end in ("Source", "Target"))
    np.testing.assert_allclose(edges.correlation, np.array(case["correlation"])[sources, targets], rtol=0, atol=1e-6)


def test_breast_cancer_networks_are_near_the_trial_and_hardly_depend_on_the_seed():
    recipe = ggmdesk.Recipe(file=shared("data/benchmarks/breast_cancer.csv"), group="response", differences=False)
    recipe = recipe.but(structure="none")  # as it was published
    runs = [ggmdesk.run(recipe.but(seed=seed)).networks for seed in range(4)]
    for key in runs[0]:
        assert np.mean([jaccard(a[key], b[key]) for a, b in combinations(runs, 2)]) >= 0.9, key
    uncentred = ggmdesk.run(recipe.but(centre_within_groups=False, methods=["glasso", "clime", "stepgraph"]))
    trial = {
        "glasso": [(0.47, 0.49), (0.31, 0.31), (0.53, 0.53)],
        "clime": [(0.83, 0.86), (0.43, 0.49), (0.96, 0.97)],
        "stepgraph": [(0.07, 0.08), (0, 0), (0.27, 0.46)],
    }
    for method, ranges in trial.items():
        for group, (low, high) in zip(["RD", "pCR", "pooled"], ranges, strict=True):
            assert low - 0.03 <= uncentred.network(method, group).density <= high + 0.03, (method, group)
