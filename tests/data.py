"""Seeded inputs, and the way to the data that cannot be shipped."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

SHARED = Path(__file__).parents[2] / "shared"
FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1 = FIXTURES / "version_1" / "two_groups.ggm"


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}, which is not ours to ship")
    return SHARED / name


def correlated(n, p, seed=0):
    """A chain of genes on top of one common factor."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, p))
    for j in range(1, p):
        values[:, j] += rng.choice([-0.6, 0.6]) * values[:, j - 1]
    return values + 0.5 * rng.normal(size=(n, 1))


def with_duplicates(n, p, seed=0):
    values = correlated(n, p, seed)
    values[:, -1] = values[:, 0] + values[:, 1]
    values[:, -2] = values[:, 2]
    return values


def with_ties(p, seed=0, correlation=0.4):
    """Every sample correlation is exactly the same."""
    noise = np.random.default_rng(seed).normal(size=(3 * p + 8, p))
    orthonormal = np.linalg.qr(noise - noise.mean(axis=0))[0]
    return orthonormal @ np.linalg.cholesky(correlation + (1 - correlation) * np.eye(p)).T


def frame(values):
    n, p = values.shape
    return pd.DataFrame(values, pd.Index([f"s{k}" for k in range(n)], name="sample"), [f"g{k}" for k in range(p)])


HARD_INPUTS = {
    "n > p": correlated(80, 20),
    "p > n": correlated(14, 30),
    "duplicates": with_duplicates(60, 8),
    "duplicates, p > n": with_duplicates(10, 17),
    "ties": with_ties(9),
    "three levels": np.random.default_rng(1).integers(3, size=(12, 15)).astype(float),
}
hard_inputs = pytest.mark.parametrize("values", HARD_INPUTS.values(), ids=HARD_INPUTS)
seeds = st.integers(0, 10**6)
matrices = st.builds(correlated, st.integers(8, 60), st.integers(2, 40), seeds)


def said(data):
    """Every step and notice of prepared data."""
    return " ".join([*data.steps, *(notice.message for notice in data.notices)])


AWKWARD = ["=SUM(A1)", "<b>x</b>", "$a_1$", 'a,"b"', "TNF-α"]
