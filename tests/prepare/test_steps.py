import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.decomposition import PCA

import ggmdesk as api
from ggmdesk import Refusal
from ggmdesk.analysis import load
from ggmdesk.stats.quantiles import quantiles
from tests.data import correlated, frame, matrices, said


def counts(n, p, seed=0):
    """Independent genes, at depths that differ tenfold."""
    rng = np.random.default_rng(seed)
    means = np.outer(rng.permutation(np.geomspace(0.3, 3, n)), rng.lognormal(4.5, 1.6, p))
    return rng.poisson(means * rng.gamma(10, 0.1, (n, p)))


@pytest.mark.parametrize("shape", [(60, 40), (40, 1500)])
def test_counts_of_independent_genes_give_almost_no_edges_unless_the_transform_is_off(recipe_for, shape):
    recipe = recipe_for(frame(counts(*shape)), methods=["bayes", "tests", "stepgraph", "glasso"])
    results = api.run(recipe)
    assert results.data.transform == "log-cpm"
    assert results.summary().edges.max() < 10
    raw = api.run(recipe.but(transform="none", structure="none", methods=["glasso"]))
    assert raw.network("glasso").n_edges > 100
    assert "sequencing depth" in said(raw.data)


def test_log_cpm_undoes_depth_exactly_and_drops_low_genes(prepared):
    table = frame(np.outer(np.arange(1, 11), [100, 200, 400, 800, 1600, 0]))
    table.iloc[0, 4], table.iloc[:3, 5] = 3200, 5
    values = prepared(table, structure="none").values
    assert values.shape == (10, 5)
    assert np.ptp(values.g1) < 1e-9
    assert (values.g4.iloc[0] - values.g4.iloc[1], values.g2.iloc[0] - values.g1.iloc[0]) == pytest.approx(
        (1, 1), abs=0.01
    )


LOGGED = correlated(40, 30) / 2 + np.linspace(3, 12, 30)
SCALES = {
    "logged": (LOGGED, "none"),
    "logged, with one gene in other units": (LOGGED * np.r_[1e9, np.ones(29)], "none"),
    "log ratios": (correlated(40, 30), "none"),
    "log counts": (np.log2(counts(40, 30) // 30 + 1), "none"),
    "scores": (np.random.default_rng(0).integers(3, size=(40, 30)), "none"),
    "intensities": (2**LOGGED, "log"),
    "small concentrations": (np.exp(correlated(40, 30)) / 100, "log"),
    "proportions": (2 ** (correlated(40, 30) / 4 + np.linspace(-15, -4, 30)), "log"),
    "rounded peak areas": ((2**LOGGED * 1e4).round(), "log"),
    "rounded Ct": ((LOGGED + 20).round(), "none"),
    "Ct with 999 for a failure": (np.where(np.eye(40, 30), 999, LOGGED + 20), "none"),
    "TPM": (counts(40, 30) // 30 * 3.3371, "log"),
    "estimated counts": (counts(40, 30) + (correlated(40, 30) > 1) * 0.4, "log-cpm"),
    "background taken off": (2**LOGGED - 40, "normal-scores"),
}


@pytest.mark.parametrize(("values", "transform"), SCALES.values(), ids=SCALES)
def test_the_fitting_transform_is_chosen(prepared, values, transform):
    data = prepared(frame(values))
    assert data.transform == transform
    assert not (data.values == 999).any(axis=None)


def test_a_log_gives_back_the_logged_values_and_refuses_negative_ones(prepared):
    np.testing.assert_allclose(prepared(frame(2**LOGGED)).values, LOGGED)
    with pytest.raises(Refusal, match="below 0 cannot be logged"):
        prepared(frame(2**LOGGED - 40), transform="log")


@pytest.mark.parametrize("table", [np.log2(counts(30, 1500) + 1), counts(30, 300) * 1.2345], ids=["logged", "scaled"])
def test_depth_that_is_still_in_a_large_table_is_taken_out(prepared, table):
    def mean_correlation(**choices):
        return np.corrcoef(prepared(frame(table), **choices).values.T).mean()

    assert mean_correlation() < 0.1
    assert mean_correlation(normalise=False) > 0.5


def test_gaps_are_filled_within_groups_or_their_genes_dropped(prepared):
    table = frame(correlated(20, 5)).assign(kind=["a", "b"] * 10)
    table.iloc[0, 0] = table.iloc[:5, 1] = np.nan
    data = prepared(table, group="kind")
    assert data.values.g0.iloc[0] == pytest.approx(table.g0[table.kind == "a"].median())
    assert "1 gene with over 20% of their values missing: g1" in said(data)
    assert len(prepared(table, max_missing=0.3).genes) == 5
    assert len(prepared(table, missing="drop").genes) == 3


def test_zeros_are_missing_in_a_protein_report(tmp_path):
    table = frame(2**LOGGED * 1e4).round().T.add_prefix("LFQ intensity ")
    table.iloc[0, 0] = 0
    table.to_csv(tmp_path / "t.txt", sep="\t", index_label="Protein IDs")
    data = load(api.Recipe(file=tmp_path / "t.txt")).data
    assert data.transform == "log"
    assert data.values.iloc[0, 0] == pytest.approx(np.log2(table.iloc[0, 1:]).median())


def test_adjusting_matches_least_squares_and_lowers_the_degrees_of_freedom(prepared):
    rng = np.random.default_rng(0)
    table = frame(correlated(48, 6)).assign(batch=[1, 2, 3] * 16, age=rng.uniform(20, 70, 48), kind=["a", "b"] * 24)
    data = prepared(table, adjust=["Batch", "age"], group="kind")
    design = np.column_stack([pd.get_dummies(table.batch), table.age, table.kind == "a"]).astype(float)
    values = table.iloc[:, :6].to_numpy()
    np.testing.assert_allclose(
        data.datasets["pooled"].values, values - design @ np.linalg.lstsq(design, values)[0], atol=1e-9
    )
    assert [dataset.n_adjusted for dataset in data.datasets.values()] == [3, 3, 4]
    assert "Batch (3 levels), age (as a trend)" in said(data)
    assert "confounded" not in said(data)
    assert "run is fully confounded" in said(prepared(table.assign(run=["x", "y"] * 24), adjust="run", group="kind"))


def test_a_batch_makes_edges_unless_it_is_adjusted_for(recipe_for):
    values = np.random.default_rng(0).normal(size=(90, 20)) + np.tile([[0], [2], [4]], (30, 20))
    recipe = recipe_for(frame(values).assign(batch=["x", "y", "z"] * 30), methods=["glasso"], structure="none")
    assert api.run(recipe).network("glasso").n_edges > 100
    assert api.run(recipe.but(adjust="batch")).network("glasso").n_edges < 10


def test_adjusted_groups_from_one_network_are_seldom_told_apart(recipe_for):
    p_values = []
    for seed in range(40):
        table = frame(correlated(56, 15, seed)).assign(kind=["a"] * 16 + ["b"] * 40, batch=list("wxyz") * 14)
        choices = {
            "group": "kind",
            "adjust": "batch",
            "permutations": 39,
            "methods": [{"name": "glasso", "penalty": 0.5}],
        }
        p_values.append(api.run(recipe_for(table, **choices)).differences.p_value)
    assert np.mean(np.array(p_values) <= 0.1) <= 0.2


def test_thousands_of_genes_start_from_the_most_variable_without_outliers_or_controls(prepared):
    table = frame(np.random.default_rng(0).normal(size=(12, 2000)) * np.r_[np.full(101, 20), np.ones(1899)])
    table.iloc[0, 500] = 1000
    data = prepared(table.rename(columns={"g100": "AFFX-BioB-5_at"}))
    assert data.genes == tuple(table.columns[:100])
    assert "starts from the 100 most variable of the 1,999" in said(data)
    assert len(prepared(table, top=0).genes) == 2000


def test_a_list_matches_symbols_in_any_case_and_names_the_rest(prepared):
    table = (
        frame(correlated(20, 4))
        .assign(g4=1.5)
        .add_prefix("ENSG0")
        .rename(columns=lambda name: name.replace("g", "") + ".7")
    )
    annotation = pd.DataFrame(
        {"ensembl": [f"ENSG0{k}" for k in range(5)], "symbol": ["TP53", "MYC", "EGFR", "KRAS", "XIST"]}
    )
    data = prepared(table, annotation=annotation, genes=["tp53", "ENSG01", "XIST", "BRCA9"])
    assert data.genes == ("TP53", "MYC")
    assert "Not in the table, 1 of the list: BRCA9" in said(data)
    assert "constant to use, 1 of the list: XIST" in said(data)
    with pytest.raises(Refusal, match="add an annotation table"):
        prepared(table, genes=["TP53", "MYC"])


def test_the_neighbours_of_a_gene(prepared):
    table = frame(correlated(200, 30))
    closest = table.corr().g7.abs().nlargest(5).index
    assert set(prepared(table, neighbors_of="G7", around_by="correlation", top=5).genes) == set(closest)


def test_constant_and_near_duplicate_genes_are_named_for_each_group(prepared):
    table = frame(correlated(80, 5)).assign(kind=["a", "b"] * 40)
    table.loc[table.kind == "a", "g0"] = 0.5
    table.loc[table.kind == "b", "g1"] = table.g2 + 0.03 * table.g1
    text = said(prepared(table, group="kind"))
    assert "a: 1 gene did not vary and can have no edges: g0" in text
    assert "b: Some genes are near copies" in text


def test_few_samples_are_refused_or_warned_of_before_the_run(prepared):
    with pytest.raises(Refusal, match=r"at least 8 samples.*by chance"):
        prepared(frame(correlated(7, 30)))
    assert "many links will be missed" in said(prepared(frame(correlated(14, 30))))
    assert "many links will be missed" not in said(prepared(frame(correlated(30, 30))))


def test_the_overview_matches_scikit_learns_components(prepared):
    values = correlated(25, 12)
    overview, pca = prepared(frame(values)).overview, PCA(2).fit(values)
    np.testing.assert_allclose(np.abs(overview.components), np.abs(pca.transform(values)), atol=1e-9)
    np.testing.assert_allclose(overview.explained, pca.explained_variance_ratio_)


@given(matrices)
def test_quantiles_match_numpy(values):
    values[1:][values[1:] > 1] = np.nan
    np.testing.assert_allclose(quantiles(values, (0, 0.3, 1)), np.nanquantile(values, (0, 0.3, 1), axis=0), atol=1e-12)


def test_the_command_takes_a_gene_set_and_its_recipe_replays(ggmdesk, tmp_path):
    frame(counts(40, 30)).T.to_csv(tmp_path / "counts.csv", index_label="gene")
    (tmp_path / "sets.gmt").write_text("FIRST\tabout\tg1\tg2\nSECOND\tabout\tg3\tg4\tg5\tg6\tnone\n")
    pd.DataFrame({"id": [f"s{k}" for k in range(40)], "lane": [1, 2] * 20}).to_csv(
        tmp_path / "summary.csv", index=False
    )
    command = [
        "fit",
        tmp_path / "counts.csv",
        "--genes",
        tmp_path / "sets.gmt",
        "--method",
        "tests",
        "--figures",
        "none",
    ]
    assert "--gene-set" in ggmdesk(*command)[2]
    command += ["--gene-set", "second", "--samples", tmp_path / "summary.csv", "--adjust", "lane", "--leave-out", "s3"]
    assert "is an input of this analysis" in ggmdesk(*command, "--out", tmp_path, "--overwrite")[2]
    status, _, err = ggmdesk(*command, "--out", tmp_path / "out")
    assert status == 0
    assert "Step: Chose 4 genes from SECOND." in err
    assert "1 of SECOND: none" in err
    written = pd.read_csv(tmp_path / "out/prepared.csv", index_col=0)
    np.testing.assert_allclose(written, load(api.Recipe.load(tmp_path / "out/recipe.json")).data.values, rtol=1e-7)
    assert written.shape == (39, 4)
    assert "We regressed out lane" in (tmp_path / "out/methods.txt").read_text()


def test_adjusting_for_many_batches_does_not_let_tuning_find_edges_in_noise(recipe_for):
    table = frame(np.random.default_rng(0).normal(size=(40, 100))).assign(batch=list("abcdefghij") * 4)
    results = api.run(recipe_for(table, adjust="batch", methods=["glasso", "neighborhood"]))
    assert results.summary().edges.max() < 10
    assert api.Glasso().fit(results.data.datasets["pooled"].values, n_adjusted=9).network_.n_edges < 10
