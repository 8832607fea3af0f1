"""Flawed samples are found, named and corrected at the defaults, and clean ones are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ggmdesk as api
from ggmdesk import Recipe, Refusal, Simulation
from ggmdesk.analysis import load
from ggmdesk.jobs import CancelToken
from ggmdesk.prepare import Preparation, prepare
from ggmdesk.prepare.checks import is_check
from ggmdesk.simulation.flaws import FLAWS
from ggmdesk.stats.samples.relatedness import Series, Sets
from ggmdesk.stats.samples.similarity import effective_dimension
from ggmdesk.tables import Table
from tests.data import frame, said, seeds, shared
from tests.project.editing import all_bytes

FOUND_AS = {
    "batches": "factors",
    "factors": "factors",
    "drift": "factors",
    "loading": "factors",
    "proportions": "level",
    "noisy-samples": "outliers",
    "low-sample": "outliers",
    "heavy-tails": "scatter",
    "replicates": "replicates",
    "pairs": "related",
    "series": "related",
    "stray-values": "outliers",
}


def noise(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def flawed(flaw, n=80, p=40, seed=0):
    return frame(FLAWS[flaw].spoil(noise(n, p, seed), np.random.default_rng(seed + 1)))


def kinds(data):
    return {notice.kind for notice in data.notices if is_check(notice)}


def as_table(values):
    return Table(values, pd.DataFrame(index=values.index), pd.DataFrame(index=values.columns), "columns")


def spread_of_z(dataset):
    """The SD of Fisher's z over all pairs, which is 1 for independent genes if the effective n is right."""
    correlations = np.corrcoef(dataset.values.T)[np.triu_indices(len(dataset.genes), 1)]
    return np.sqrt(np.mean(np.arctanh(correlations) ** 2) * (dataset.n_effective - 3))


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_named_and_leaves_independent_genes_as_correlated_as_chance(prepared, flaw):
    data = prepared(flawed(flaw))
    assert kinds(data) == {FOUND_AS[flaw]}
    assert 0.9 < spread_of_z(data.datasets["pooled"]) < 1.08
    [remedy, *_] = [notice.remedy for notice in data.notices if is_check(notice)]
    assert prepared(flawed(flaw), **remedy.changes).datasets["pooled"].digest != data.datasets["pooled"].digest
    assert not kinds(prepared(flawed(flaw), structure="none"))


@pytest.mark.parametrize("flaw", ["batches", "loading", "replicates", "series"])
def test_the_correction_gives_back_the_network(flaw):
    simulation = Simulation(model="NN:2", p=50, n=100)
    recipe = Recipe(simulation=simulation.but(flaw=flaw), methods=[{"name": "bayes", "max_sweeps": 400}])
    clean, corrected, uncorrected = (
        api.run(each).summary().mcc[0]
        for each in (recipe.but(simulation=simulation), recipe, recipe.but(structure="none"))
    )
    assert corrected > 0.8 * clean
    assert corrected > uncorrected + 0.05


@pytest.mark.parametrize("model", ["NN:2", "NN:10", "BG:10", "RN:0.05", "hub:1", "hub:5", "band:2", "scale-free:1"])
@pytest.mark.parametrize("n", [100, 400])
def test_clean_samples_are_left_exactly_as_they_are(model, n):
    simulation = Simulation(model=model, p=60, n=n)
    data = load(Recipe(simulation=simulation)).data
    np.testing.assert_array_equal(data.datasets["pooled"].values, simulation.values())


def test_a_factor_is_learnt_from_all_genes_and_a_tight_module_stays(prepared):
    rng, values = np.random.default_rng(1), noise(60, 600)
    values[:, :6] += 2 * rng.normal(size=(60, 1))
    values += np.outer(np.arange(60) % 2, rng.normal(size=600) * 1.5)
    data = prepared(frame(values).assign(day=["Monday", "Friday"] * 30), genes=[f"g{k}" for k in range(12)])
    [factor] = [notice for notice in data.notices if notice.kind == "factors"]
    assert "into 30 and 30" in factor.message
    assert "factor 1 goes with day" in said(data)
    correlation = np.corrcoef(data.datasets["pooled"].values.T)
    assert correlation[:6, :6].min() > 0.6
    assert np.abs(correlation[:6, 6:]).max() < 0.4


@pytest.mark.parametrize("related", [Sets(np.array([0, 1, 0, 2, 1, 0]), 0.7), Series(6, 0.7)], ids=["sets", "series"])
@pytest.mark.parametrize("rows", [np.arange(6), np.array([0, 2, 3, 4])], ids=["all", "one group"])
def test_whitening_undoes_the_covariance_that_it_stands_for(related, rows):
    if isinstance(related, Sets):
        covariance = 0.7 * np.equal.outer(related.codes, related.codes) + 0.3 * np.eye(6)
    else:
        covariance = 0.7 ** np.abs(np.subtract.outer(np.arange(6), np.arange(6)))
    whitening = related.whiten(np.eye(len(rows)), rows)
    np.testing.assert_allclose(whitening @ covariance[np.ix_(rows, rows)] @ whitening.T, np.eye(len(rows)), atol=1e-12)
    assert related.gain == pytest.approx(-np.linalg.slogdet(covariance)[1])


def test_copies_of_samples_add_nothing_to_their_effective_number():
    assert effective_dimension(np.repeat(noise(30, 400), 3, axis=0), 90) == pytest.approx(30, abs=1)


@pytest.mark.parametrize("flaw", [flaw for flaw in FLAWS if flaw != "series"])
def test_the_order_of_the_file_changes_nothing(prepared, flaw):
    table, rng = flawed(flaw), np.random.default_rng(0)
    shuffled = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]
    first, second = (prepared(each).datasets["pooled"] for each in (table, shuffled))
    first, second = (pd.DataFrame(each.values, each.samples, each.genes) for each in (first, second))
    np.testing.assert_allclose(second.loc[first.index, first.columns], first, atol=1e-6)


@settings(max_examples=30)
@given(
    seeds,
    st.integers(8, 40),
    st.sampled_from([2, 9, 10, 16, 40, 250]),
    st.lists(st.sampled_from(list(FLAWS)), max_size=3),
)
def test_any_mix_of_flaws_gives_usable_values(seed, n, p, flaws):
    rng, values = np.random.default_rng(seed), noise(n, p, seed)
    for flaw in flaws:
        values = FLAWS[flaw].spoil(values, rng)
    values = values.round(rng.choice([0, 3]))
    values[rng.random(values.shape) < rng.choice([0, 0.03])] = np.nan
    try:
        dataset = prepare(as_table(frame(values)), Preparation(transform="none"), CancelToken()).datasets["pooled"]
    except Refusal as refusal:
        assert "sample" in str(refusal) or "genes" in str(refusal)
    else:
        assert np.isfinite(dataset.values).all()
        assert 8 <= dataset.n_effective <= len(values)


def test_a_declared_subject_counts_even_among_a_few_genes(prepared):
    values = np.repeat(noise(20, 6), 12, axis=0) + noise(240, 6, 1)
    table = frame(values).assign(donor=np.repeat([f"d{k}" for k in range(20)], 12))
    assert not kinds(prepared(table))
    data = prepared(table, subject="Donor")
    assert "by donor" in said(data)
    assert spread_of_z(data.datasets["pooled"]) < 1.4 < spread_of_z(prepared(table).datasets["pooled"])


def test_a_sample_that_is_far_off_in_a_few_of_many_genes_makes_no_edges(prepared):
    choice = {"genes": [f"g{k}" for k in range(20)]}
    data, plain = (prepared(flawed("stray-values", p=600), **choice, structure=each) for each in ("auto", "none"))
    assert kinds(data) == {"extremes"}
    assert np.corrcoef(plain.datasets["pooled"].values.T)[0, 1:8].min() > 0.5
    assert np.corrcoef(data.datasets["pooled"].values.T)[0, 1:8].max() < 0.35


@pytest.mark.parametrize("seed", range(4))
def test_z_scores_over_a_few_genes_make_no_edges(prepared, seed):
    values = noise(300, 12, seed) + 2 * noise(1, 12, seed + 10)
    data = prepared(frame((values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)))
    assert spread_of_z(data.datasets["pooled"]) < 1.25


def cells(n=400, p=500):
    rng = np.random.default_rng(0)
    return rng.poisson(np.exp(rng.normal(0, 0.6, (n, 1)) + rng.normal(-1, 1.3, p)) * rng.gamma(2, 0.5, (n, p)))


@pytest.mark.parametrize("is_logged", [False, True], ids=["counts", "as Seurat logs them"])
def test_depth_is_taken_out_of_single_cells_and_their_donor_is_suggested(prepared, is_logged):
    values = np.log1p(cells() / cells().sum(axis=1, keepdims=True) * 1e4) if is_logged else cells()
    data = prepared(frame(values).assign(Donor=["a", "b"] * 200), top=60)
    assert 0.9 < spread_of_z(data.datasets["pooled"]) < 1.1
    [advice] = [notice for notice in data.notices if notice.kind == "single_cells"]
    assert advice.remedy.changes == {"subject": "Donor"}


def with_controls():
    rng = np.random.default_rng(0)
    spreads = np.r_[np.full(3, 1.0), np.full(17, 0.05)]
    logs = np.vstack([noise(30, 20), spreads * rng.normal(size=(6, 20)), noise(2, 20, 1) - 8]) + np.linspace(8, 16, 20)
    return frame(2**logs).assign(kind=["a", "b"] * 15 + ["QC"] * 6 + ["Blank"] * 2)


def test_pools_and_blanks_are_left_out_and_the_pools_filter_the_features(prepared):
    table = with_controls()
    data = prepared(table, group="kind")
    assert data.summary() == "30 samples × 17 genes, 2 groups"
    pools = table.g5[table.kind == "QC"]
    assert float(data.gene_annotations.loc["g5", "QC RSD (%)"]) == pytest.approx(
        100 * pools.std() / pools.mean(), abs=0.05
    )
    assert prepared(table, group="kind", keep_groups=["a", "b"]).genes == data.genes
    assert len(prepared(table, uncorrected="rsd").genes) == 20


def test_specimens_that_are_only_named_like_controls_stay(prepared):
    names = [f"pool_{k}" for k in range(6)] + [f"Blank {k}" for k in range(6)] + [f"s{k}" for k in range(18)]
    assert len(prepared(frame(noise(30, 20)).set_axis(names).rename_axis("sample")).values) == 30


def test_a_batch_column_is_adjusted_for_unless_it_goes_with_the_groups(prepared):
    table = frame(noise(60, 8)).assign(kind=["a", "b"] * 30, plate=list("xyz") * 20)
    assert prepared(table, group="kind").datasets["a"].n_adjusted == 2
    confounded = prepared(table.assign(plate=["x", "y"] * 30), group="kind")
    assert "plate goes with the groups" in said(confounded)
    assert not kinds(confounded)


def test_sex_is_named_and_its_genes_are_not_chosen(prepared):
    values, is_male = noise(40, 1100), np.arange(40) < 22
    values[:, :4] += 8 * np.outer(is_male, [-1, 1, 1, 1])
    table = frame(values).rename(columns={"g0": "Xist", "g1": "Ddx3y", "g2": "Kdm5d"})
    data = prepared(table)
    assert "22 samples are male and 18 female" in said(data)
    assert not {"Xist", "Ddx3y", "Kdm5d", "g3"} & set(data.genes)
    assert "Xist" in prepared(table.assign(sex=np.where(is_male, "m", "f")), group="sex").genes


def test_a_second_table_has_its_own_samples_checked(prepared):
    second = prepared(flawed("replicates")).apply_to(as_table(flawed("noisy-samples", 50)))
    assert len(second.values) == 48


def test_a_results_folder_comes_to_the_same_decisions_again(recipe_for, tmp_path):
    table = with_controls().assign(batch=["x", "y", "y"] * 12 + ["x", "x"])
    table = pd.concat([table, table.iloc[:3].rename(index="{} again".format)])
    results = api.run(recipe_for(table, methods=["tests"]), tmp_path / "out", formats=[])
    assert {"controls", "rsd", "replicates", "batch"} <= kinds(results.data)
    assert "technical replicates" in (tmp_path / "out/methods.txt").read_text("utf-8")
    stored = api.open_project(tmp_path / "out/analysis.ggm").analysis
    again = load(stored.with_recipe(stored.recipe.but(max_missing=0.3)).loaded).data
    np.testing.assert_allclose(again.datasets["pooled"].values, results.data.datasets["pooled"].values)


def test_a_results_folder_does_not_say_which_unused_annotation_goes_with_a_factor(recipe_for, tmp_path):
    values = noise(60, 40) + np.outer(np.arange(60) % 2, 2 * noise(1, 40, 1))
    recipe = recipe_for(frame(values).assign(Scrofula=["yes", "no"] * 30), methods=["tests"])
    assert "goes with Scrofula" in said(api.run(recipe, tmp_path / "out", formats=[]).data)
    assert b"Scrofula" not in all_bytes(tmp_path / "out")


def test_samples_that_the_user_tells_apart_are_not_averaged(prepared):
    table = frame(np.repeat(noise(16, 40), 2, axis=0) + 0.2 * noise(32, 40, 1))
    table = table.assign(
        patient=np.repeat(list("abcdefghijklmnop"), 2), time=["pre", "post"] * 16, site=list("xxyy") * 8
    )
    for choice, n_samples in (({"subject": "patient"}, 32), ({"adjust": "time"}, 32), ({"adjust": "site"}, 16)):
        assert len(prepared(table, **choice).values) == n_samples


def test_a_small_or_low_group_is_neither_failed_nor_blank(prepared):
    values = noise(45, 50) + np.r_[np.zeros(30), np.full(12, -1.5), np.full(3, 6)][:, None]
    table = frame(values).assign(kind=["a", "b"] * 15 + ["Blank"] * 12 + ["Normal"] * 3)
    assert len(prepared(table, group="kind").values) == 45


def test_sex_is_not_told_by_xist_alone_or_at_the_cost_of_a_group(prepared):
    values, is_low = noise(18, 30), np.arange(18) < 8
    table = frame(values).rename(columns={"g0": "XIST", "g1": "DDX3Y"}).assign(kind=["a", "b"] * 9)
    table["XIST"] -= 20 * is_low
    assert "sex" not in kinds(prepared(table))
    table["DDX3Y"] += 20 * is_low
    assert "sex" in kinds(prepared(table, group="kind"))
    assert prepared(
        table.assign(age=[f"{k}.5" for k in range(18)]), group="kind", adjust="age", roles={"age": "annotation"}
    ).groups == ["a", "b"]


def test_a_correction_that_does_not_exist_is_refused():
    with pytest.raises(Refusal, match="no correction called ‘factor’"):
        Recipe(file="t.csv", uncorrected="factor")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("technical_replicates", "36 samples are 12 specimens"),
        ("before_and_after", "18 sets"),
        ("two_populations", "splits the samples into 30 and 30"),
        ("proportions", "as proportions do"),
        ("one_noisy_sample", "S08"),
        ("blanks_and_qc", "5 QC pools and 3 blanks"),
    ],
)
def test_each_case_is_told_what_it_is(name, words):
    results = api.run(Recipe(file=shared(f"data/cases/{name}.csv"), methods=["bayes"]))
    assert words in said(results.data)
    assert results.network("bayes").n_edges < 3
