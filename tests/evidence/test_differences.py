import io
import re

import numpy as np
import pandas as pd
import pytest

import ggmdesk as api
from ggmdesk import Recipe, Refusal
from ggmdesk.evidence.differences import compare_groups
from ggmdesk.jobs import Pool
from ggmdesk.prepare import Dataset
from tests.data import correlated, frame

QUICK = [{"name": "glasso", "penalty": 0.3}]


def compare(groups, n_permutations=99, paired=False, n_jobs=1):
    datasets = []
    for name, values in enumerate(groups):
        table = frame(values)
        samples = tuple(table.index)
        datasets.append(Dataset(values, tuple(table), samples, str(name), subjects=samples * paired))
    with Pool(n_jobs) as pool:
        return compare_groups(datasets, False, n_permutations, 0, pool.job_group())


def with_link(rng, n, p, strength):
    values = rng.normal(size=(n, p))
    values[:, 1] = strength * values[:, 0] + np.sqrt(1 - strength**2) * values[:, 1]
    return values


@pytest.mark.parametrize(
    ("sizes", "p", "paired"), [((60, 25), 5, False), ((10, 14, 40), 12, False), ((15, 15), 12, True)]
)
def test_groups_from_one_network_are_seldom_told_apart(sizes, p, paired):
    found = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        groups = np.split(correlated(sum(sizes), p, seed), np.cumsum(sizes)[:-1])
        if paired:
            groups = [groups[0] + 0.5 * groups[1], 0.5 * groups[0] + groups[1]]
        found.append(compare([g * rng.lognormal(size=p) + 5 * rng.normal(size=p) for g in groups], 39, paired))
    assert np.mean([each.p_value <= 0.1 for each in found]) <= 0.15
    assert np.mean([each.n_found(0.1) > 0 for each in found]) <= 0.15
    assert np.mean([each.p_values.values <= 0.1 for each in found]) == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize("p", [6, 100])
def test_a_sign_flip_is_found_even_among_thousands_of_pairs(p):
    rng = np.random.default_rng(0)
    groups = [with_link(rng, 100, p, 0.7), with_link(rng, 100, p, -0.7)]
    found, plain = compare(groups), [np.corrcoef(values.T)[0, 1] for values in groups]
    best = found.table().iloc[0]
    assert (best.Source, best.Target, best.Interaction) == ("g0", "g1", "higher in 0")
    assert (best.partial_correlation_0, best.partial_correlation_1) == pytest.approx(plain, abs=0.06)
    assert best.p_value == best.q_value == 1 / 100
    assert found.p_value <= 2 / 100
    assert found.n_found(0.1) <= 2
    assert "With 99 permutations no p- or q-value can be under 0.01" in found.notices[0].message


def test_the_number_of_workers_changes_nothing():
    groups = np.split(correlated(60, 12), 2)
    pd.testing.assert_frame_equal(
        compare(groups, 199).table(), compare(groups, 199, n_jobs=3).table(), check_exact=True
    )


@pytest.fixture
def paired_table(tmp_path):
    rng = np.random.default_rng(0)
    values = np.concatenate([with_link(rng, 30, 5, strength) for strength in (0.8, 0.8, -0.8)])
    table = frame(values).assign(
        time=np.repeat(["t0", "t1", "t2"], 30), donor=[f"d{k}" for k in range(30)] * 3, site="x"
    )
    table.iloc[1:].sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv")
    return tmp_path / "t.csv"


def test_pairing_and_choosing_groups(paired_table):
    recipe = Recipe(file=paired_table, group="time", paired_by="donor", methods=QUICK)
    results = api.run(recipe)
    assert results.differences.is_paired
    assert results.differences.p_value <= 0.002
    assert "no partner, 2 samples" in " ".join(notice.message for notice in results.notices)
    assert api.run(recipe.but(compare=["t0", "t1"])).differences.p_value > 0.05
    failed = api.run(recipe.but(paired_by="site"))
    assert failed.differences is None
    assert len(failed.fits) == 4
    assert "one sample of each subject" in failed.notices[-1].message
    for changes, words in (
        ({"compare": ["t9"]}, "no group called"),
        ({"compare": ["t0"]}, "two groups"),
        ({"group": None}, "Only groups"),
    ):
        with pytest.raises(Refusal, match=words):
            api.run(recipe.but(**changes))


def test_the_command_writes_the_differences_and_the_evidence(ggmdesk, paired_table, tmp_path):
    options = ["--group", "time", "--method", "glasso,tests", "--tuning", "ebic", "--correlation", "spearman"]
    more = ["--paired-by", "donor", "--compare", "t1", "--compare", "t2", "--subsamples", "10", "--supported-only"]
    status, _, err = ggmdesk("fit", paired_table, *options, *more, "--figures", "none", "--out", tmp_path / "out")
    assert status == 0
    assert re.search(r"t1 and t2 differ \(p = 0.00[12], 999 paired permutations\). 1 pair differs", err)
    assert pd.read_csv(tmp_path / "out/differences.csv").iloc[0, :3].tolist() == ["g0", "g1", "higher in t1"]
    assert set(pd.read_csv(tmp_path / "out/summary.csv").penalty_chosen_by) == {"EBIC", "level"}
    edges = pd.read_csv(io.StringIO(ggmdesk("run", tmp_path / "out/recipe.json")[1]))
    assert len(edges)
    assert (edges.q_value <= 0.1).all()
    assert edges.stability.notna().all()
