import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ggmdesk
from ggmdesk.jobs import CancelToken
from ggmdesk.stats.ranks import correlation_of
from tests.data import correlated, frame, matrices

ESTIMATORS = ["Glasso", "Clime", "StepGraph", "NeighborhoodLasso", "EdgeTests", "SpikeSlab"]


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("kind", ["normal-scores", "spearman", "kendall"])
def test_exp_of_the_data_changes_nothing(name, kind):
    values, estimator = correlated(50, 8), getattr(ggmdesk, name)(correlation=kind)
    expected = estimator.fit(values).partial_correlation_
    assert estimator.adjacency_.any()
    np.testing.assert_array_equal(estimator.fit(np.exp(values)).partial_correlation_, expected)


def test_nor_does_it_change_a_grouped_analysis_or_its_evidence(tmp_path):
    runs = []
    for values in (correlated(60, 6), np.exp(correlated(60, 6))):
        frame(values).assign(kind=["a", "b"] * 30).to_csv(tmp_path / "t.csv")
        methods = [{"name": "glasso", "correlation": "spearman"}]
        runs.append(ggmdesk.run(ggmdesk.Recipe(file=tmp_path / "t.csv", group="kind", methods=methods)))
    pd.testing.assert_frame_equal(*(results.edges() for results in runs))
    pd.testing.assert_frame_equal(*(results.differences.table() for results in runs))


def test_rank_correlations_match_pandas_with_ties():
    table = frame(correlated(80, 5).round())
    for kind, scale in (
        ("spearman", lambda r: 2 * np.sin(np.pi * r / 6)),
        ("kendall", lambda r: np.sin(np.pi * r / 2)),
    ):
        np.testing.assert_allclose(
            correlation_of(table.to_numpy(), kind, CancelToken()), scale(table.corr(kind)), atol=1e-7
        )


@given(matrices, st.sampled_from(["spearman", "kendall"]))
def test_the_result_is_always_a_correlation_matrix(values, kind):
    S = correlation_of(values, kind, CancelToken())
    assert (S == S.T).all()
    assert (S.diagonal() == 1).all()
    assert np.linalg.eigvalsh(S)[0] > -1e-12
