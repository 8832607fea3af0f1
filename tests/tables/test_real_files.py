"""Files as their producers wrote them."""

import json

import pytest

import ggmdesk
from ggmdesk import Recipe, Refusal, read_table
from ggmdesk.analysis import load
from tests.data import SHARED, shared

MANIFEST = SHARED / "data/files/manifest.json"
TABLES = [entry for entry in json.loads(MANIFEST.read_text()) if entry["variables"]] if MANIFEST.exists() else []


def real(name):
    return shared(f"data/files/{name}")


@pytest.mark.parametrize("entry", TABLES, ids=lambda entry: entry["file"])
def test_each_is_read_as_the_manifest_says(entry):
    table = read_table(real(entry["file"]), sheet="wt_log2_expression" if "multisheet" in entry["file"] else None)
    assert table.values.shape == (entry["samples"], entry["variables"])
    assert (table.genes_in == "rows") == entry["genes_in_rows"]
    assert (table.values.index[0], table.values.columns[0]) == (entry["first_sample"], entry["first_variable"])
    assert table.values.iloc[0, 0] == pytest.approx(entry["value_first"])
    assert f"missing cells {table.values.isna().sum().sum()}" in entry["notes"]


EXPORTS = MANIFEST.parent.parent / "exports/manifest.json"
TRANSFORMS = {"perseus": "none", "olink": "none", "tenx": "log-cpm", "qiime2": "log-cpm"}
GROUPS = {
    "msdial": ("Class", [12, 12, 5]),
    "perseus": ("Grouping", [7, 4, 3]),
    "GDS507.soft.gz": ("disease state", [9, 8]),
    "mwtab": ("Transplantation", [6, 6]),
    "biocrates": ("Sample Type", [74, 3]),
}


@pytest.mark.parametrize(
    "entry", json.loads(EXPORTS.read_text()) if EXPORTS.exists() else [], ids=lambda entry: entry["file"]
)
def test_each_export_is_read_as_the_manifest_says(entry):
    path, producer = EXPORTS.with_name(entry["file"]), entry["file"].split("_")[0]
    if entry["samples"] == 1:
        with pytest.raises(Refusal, match="only one sample"):
            read_table(path)
        return
    table = read_table(path)
    assert table.values.shape == (entry["samples"], entry["variables"])
    assert (table.values.index[0], table.values.columns[0]) == (entry["first_sample"], entry["first_variable"])
    assert table.values.iloc[0, 0] == entry["value_first"]
    if producer in GROUPS:
        assert table.samples[GROUPS[producer][0]].value_counts().tolist() == GROUPS[producer][1]
    if entry["samples"] >= 8:
        assert load(Recipe(file=path)).data.transform == TRANSFORMS.get(producer, "log")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("GSE99709_series_matrix.txt.gz", "supplementary files"),
        ("yeast_cold_shock_multisheet.xlsx", "The setting for that: sheet"),
    ],
)
def test_two_need_a_word(name, words):
    with pytest.raises(Refusal, match=words):
        read_table(real(name))


def test_an_r_list_opens_with_its_groups():
    table = read_table(shared("data/benchmarks/cancer.rdata"))
    assert table.values.shape == (133, 26)
    assert table.samples.status.value_counts().to_dict() == {"not": 99, "pcr": 34}


@pytest.mark.parametrize(
    ("name", "sheet", "counts"),
    [
        ("yeast_featurecounts.txt", "yeast_featurecounts_samples.csv", "condition: treated (4), control (2)"),
        ("cd4_write_table_counts.txt", "cd4_write_table_sample_info.txt", "Sample_Group: Control (5), Cancer (5)"),
        ("nci60_write_csv_genes.csv", "nci60_samples.csv", "PBO_vs_Leukemia: PBO (14), Leukemia (6)"),
        ("all_aml_test.gct", "all_aml_test.cls", "class: ALL (21), AML (14)"),
    ],
)
def test_sample_sheets_are_joined(ggmdesk, name, sheet, counts):
    status, out, err = ggmdesk("inspect", real(name), "--samples", real(sheet))
    assert status == 0
    assert counts in out
    assert "No row" not in err


@pytest.mark.parametrize(
    ("name", "choices", "transform"),
    [
        ("GSE14520-GPL571_series_matrix.txt.gz", {}, "none"),
        ("all_aml_test.gct", {"samples": MANIFEST.with_name("all_aml_test.cls"), "group": "class"}, "normal-scores"),
    ],
)
def test_whole_arrays_run_with_the_defaults(name, choices, transform):
    results = ggmdesk.run(Recipe(file=real(name), **choices))
    assert not results.failures
    assert results.data.transform == transform
    assert results.network("bayes").n_edges > 10
    assert len(results.data.genes) == 100
    assert not any(gene.startswith("AFFX") for gene in results.data.genes)


def test_a_wide_table_without_sample_names():
    assert read_table(shared("data/benchmarks/stocks.csv.gz")).values.shape == (1257, 452)
