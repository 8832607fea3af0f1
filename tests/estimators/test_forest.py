import itertools

import networkx
import numpy as np
import pytest
from hypothesis import given, settings

from ggmdesk import Forest
from tests.data import frame, matrices


def test_it_recovers_a_tree_of_links_that_have_no_correlation():
    rng = np.random.default_rng(0)
    values, parents = rng.normal(size=(500, 10)), {1: 0, 2: 1, 3: 1, 4: 3, 5: 4, 6: 2, 7: 6}
    for child, parent in parents.items():
        ranks = values[:, parent].argsort().argsort() / 250 - 1
        values[:, child] = ranks**2 + 0.15 * values[:, child]
    fitted = Forest().fit(frame(values))
    assert {tuple(pair) for pair in np.argwhere(np.tril(fitted.adjacency_)).tolist()} == set(parents.items())
    edges = fitted.network_.edges()
    assert edges.correlation.abs().max() < 0.2
    assert edges.partial_correlation.isna().all()
    assert (edges.Weight == edges.mutual_information).all()
    assert set(edges.Interaction) == {"dependent"}


def test_mutual_information_is_near_that_of_a_normal_pair():
    values = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    assert Forest().fit(values).mutual_information_[0, 1] == pytest.approx(-np.log(1 - 0.36) / 2, rel=0.15)


@settings(max_examples=15)
@given(matrices)
def test_every_step_is_a_forest_within_the_next(values):
    path = Forest().fit(values).path_
    assert path[0].n_edges == 0
    assert networkx.is_tree(path[-1].to_networkx())
    assert all(np.isin(sparser.pairs, denser.pairs).all() for sparser, denser in itertools.pairwise(path))
