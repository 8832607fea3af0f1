"""A subject's samples stay together in folds, subsamples and permutations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmdesk import Recipe
from ggmdesk.analysis import load
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.evidence.permutation import LabelPermutation
from ggmdesk.jobs import CancelToken
from ggmdesk.stats.resampling import held_out_sets, subsamples
from tests.data import frame, seeds


@given(seeds, st.lists(st.integers(1, 4), min_size=8, max_size=20))
def test_no_fold_or_subsample_splits_a_subject(seed, sizes):
    sets = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    folds = held_out_sets(len(sets), 5, 1, seed, sets)
    assert sorted(np.concatenate(folds)) == list(range(len(sets)))
    for rows in (*folds, *subsamples(len(sets), len(sets) // 2, 4, seed, sets)):
        assert not set(sets[rows]) & set(np.delete(sets, rows))


def groups_of(subjects, structure="auto"):
    table = frame(np.random.default_rng(0).normal(size=(60, 5))).assign(kind=["a"] * 30 + ["b"] * 30, who=subjects)
    recipe = Recipe(pasted=table.to_csv(), genes_in="columns", group="kind", subject="who", structure=structure)
    return [load(recipe).data.datasets[name] for name in "ab"]


@pytest.mark.parametrize("structure", ["auto", "none"])
def test_a_declared_subject_reaches_the_rows_that_are_resampled(structure):
    dataset, _ = groups_of([f"p{k // 3}" for k in range(60)], structure)
    data = StandardisedData.of(dataset, "pearson", CancelToken())
    sums = np.array([data.values[data.sets == code].sum(axis=0) for code in np.unique(data.sets)])
    values = (dataset.values - dataset.values.mean(axis=0)) / dataset.values.std(axis=0)
    expected = values.reshape(10, 3, 5).sum(axis=1)[:, data.columns]
    np.testing.assert_allclose(np.sort(sums, axis=0), np.sort(expected, axis=0), atol=1e-9)


def test_subjects_within_a_group_change_groups_whole():
    permutation = LabelPermutation.of(groups_of([f"p{k // 3}" for k in range(60)]), on_ranks=False)
    labels = permutation.labels(np.random.default_rng(0))
    assert (labels != permutation.labels(None)).any()
    assert all(len(set(labels[permutation.units == unit])) == 1 for unit in range(20))
    assert np.exp(permutation.log_count) == pytest.approx(184_756)  # 20 choose 10


def test_subjects_in_both_groups_swap_only_their_own_samples():
    permutation = LabelPermutation.of(groups_of([f"p{k % 30}" for k in range(60)]), on_ranks=False)
    labels = permutation.labels(np.random.default_rng(0))
    assert (labels != permutation.labels(None)).any()
    assert all(sorted(labels[permutation.units == unit]) == [0, 1] for unit in set(permutation.units))
