"""Files, sheets and covariates as people have them, each of which is easy to get silently wrong."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import ggmdesk as api
from ggmdesk import Recipe, Refusal, read_table
from ggmdesk.analysis import load
from tests.data import FIXTURES, frame, said, shared
from tests.project.editing import all_bytes

RNG = np.random.default_rng(0)
VALUES = frame(RNG.normal(size=(60, 6)).round(3) + 3 * np.arange(6))


def loaded(table, **choices):
    return load(Recipe(pasted=table if isinstance(table, str) else table.to_csv(), **choices))


def numbered_sheet(tmp_path, first_heading):
    order = np.r_[1:61:2, 2:61:2]
    sheet = pd.DataFrame({"sample_id": order, "kind": np.where(order % 2, "odd", "even")}, range(1, 61))
    sheet.to_csv(tmp_path / "sheet.csv", index_label=first_heading)
    return {"table": VALUES.set_axis(range(1, 61)).rename_axis("sample"), "samples": tmp_path / "sheet.csv"}


def test_a_sheet_is_joined_by_its_id_and_not_by_row_numbers(tmp_path):
    table = loaded(**numbered_sheet(tmp_path, "")).table
    assert table.samples.kind.tolist() == ["odd", "even"] * 30
    assert "joined by its column sample_id" in table.decisions[-1].message


def test_two_ids_that_disagree_are_asked_about(tmp_path):
    given = numbered_sheet(tmp_path, "tube")
    with pytest.raises(Refusal, match="Both tube and sample_id") as asked:
        loaded(**given)
    kinds = [loaded(**given, **choice.remedy.changes).table.samples.kind.iloc[1] for choice in asked.value.choices]
    assert kinds == ["odd", "even"]


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("n_exons", [lambda k: 12, lambda k: 1 + k % 30], ids=["even", "uneven"])
def test_lists_of_exons_do_not_split_the_table(tmp_path, separator, n_exons):
    rows = [["Geneid", "Chr", "Start", "End", "Strand", "Length", "a.bam", "b.bam"]]
    for k in range(80):
        lists = (";".join([cell] * n_exons(k)) for cell in ("chr1", "10939388", "10940597", "+"))
        rows.append([f"ENSG{k:05}", *lists, "900", str(k), str(2 * k)])
    (tmp_path / "t.txt").write_text("\n".join(map(separator.join, rows)))
    assert read_table(tmp_path / "t.txt").values.shape == (2, 80)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["WT×KO", "37°C", "5’UTR", "IL–6", "CD4±", "m²"])
def test_names_are_exact_in_each_encoding(tmp_path, name, encoding):
    VALUES.rename(columns={"g1": name}).to_csv(tmp_path / "t.csv", encoding=encoding)
    assert read_table(tmp_path / "t.csv").values.columns[1] == name


def test_headings_with_line_breaks_are_the_header():
    table = loaded(VALUES.rename(columns=lambda name: f"{name}\n(pg/mL)")).table
    assert table.values.columns[0] == "g0 (pg/mL)"
    np.testing.assert_array_equal(table.values, VALUES)


def test_a_header_that_is_one_column_out_is_realigned():
    table = read_table(FIXTURES / "objects/shifted_header.csv")
    assert table.values.loc[["S01", "S12"], "ENSG00000100000"].tolist() == [9.545, 9.338]
    assert [notice.kind for notice in table.notices] == ["shifted_header"]


def test_sample_names_decide_where_rows_have_none():
    text = pd.DataFrame(RNG.normal(size=(500, 24)), columns=[f"GSM{1000 + k}" for k in range(24)]).to_csv(index=False)
    assert loaded(text).table.values.shape == (24, 500)


@pytest.mark.parametrize("label", ["null", "None", "none", "-", "Na", "[Ca2+]"])
@pytest.mark.parametrize("genes_in", ["rows", "columns"])
def test_a_group_may_be_called_anything(label, genes_in):
    table = VALUES.assign(kind=["drug"] * 28 + ["NA"] * 2 + [label] * 30)
    data = loaded(table.T if genes_in == "rows" else table, group="kind", genes_in=genes_in).data
    assert {name: len(data.datasets[name].values) for name in data.groups} == {"drug": 28, label: 30}


@pytest.mark.parametrize(
    ("name", "cells", "n_used"),
    [
        ("patient_age", 30 + np.arange(60) % 39, 1),
        ("platelet_count", 150 + 3 * np.arange(60), 1),
        ("parasite_load", RNG.lognormal(size=60).round(2), 1),
        ("plate_no", np.arange(60) % 10, 9),
    ],
)
def test_the_values_decide_whether_a_covariate_is_a_trend(name, cells, n_used):
    data = loaded(VALUES.assign(**{name: cells}), adjust=name, roles={name: "annotation"}).data
    assert data.datasets["pooled"].n_adjusted == n_used
    assert ("as a trend" in " ".join(data.steps)) == (n_used == 1)


def test_the_user_can_overrule_that():
    given = {"table": VALUES.assign(dose=np.arange(60) % 4), "adjust": "dose"}
    [notice] = [notice for notice in loaded(**given).data.notices if notice.kind == "covariate_kind"]
    assert loaded(**given, **notice.remedy.changes).data.datasets["pooled"].n_adjusted == 1


def test_floored_logs_are_left_and_whole_peaks_are_logged():
    floored = frame(np.maximum(RNG.normal(RNG.uniform(2, 8, 279), 1, (30, 279)), 4).round(3))
    peaks = frame(RNG.lognormal(RNG.uniform(7, 14, 80), 0.6, (30, 80)).round())
    assert loaded(floored).data.transform == "none"
    assert loaded(peaks).data.transform == "log"
    assert loaded(peaks.mask(peaks < 1500, 0)).data.transform == "log"


def test_small_whole_numbers_are_asked_about():
    with pytest.raises(Refusal, match="counts, or scores") as asked:
        loaded(table := frame(RNG.integers(2, 16, (40, 8))), genes_in="columns")
    transforms = [
        loaded(table, genes_in="columns", **each.remedy.changes).data.transform for each in asked.value.choices
    ]
    assert transforms == ["none", "log-cpm"]


def test_infinities_and_errors_are_missing_values_with_a_notice():
    text = VALUES.astype(object).mask(VALUES.iloc[3, 2] == VALUES, "#DIV/0!").to_csv()
    for table in (read_table(FIXTURES / "objects/minus_infinity.csv"), loaded(text).table):
        assert table.values.isna().any(axis=None)
        assert [notice.kind for notice in table.notices] == ["unmeasured"]


def test_one_gene_and_an_empty_group_are_told_their_cause(ggmdesk, tmp_path):
    VALUES.assign(kind="").to_csv(tmp_path / "t.csv")
    assert "only g1 is listed" in ggmdesk("fit", tmp_path / "t.csv", "--genes", "g1")[2]
    assert (
        "that column is empty" in ggmdesk("fit", tmp_path / "t.csv", "--role", "kind=annotation", "--group", "kind")[2]
    )
    assert "that column is empty" in ggmdesk("fit", tmp_path / "t.csv", "--group", "kind")[2]


def test_a_hidden_sheet_is_never_chosen_by_itself(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine=openpyxl.__name__) as book:
        VALUES.to_excel(book, sheet_name="Old")
        VALUES[:9].to_excel(book, sheet_name="Data")
        book.sheets["Old"].sheet_state = "veryHidden"
    assert read_table(tmp_path / "t.xlsx").sheet == "Data"
    assert len(read_table(tmp_path / "t.xlsx", sheet="Old").values) == 60


def test_annotations_come_from_parts_of_names_and_from_typing(tmp_path):
    table = VALUES.set_axis([f"03-{200 + k // 2}{'AB'[k % 2]}" for k in range(60)]).rename_axis("sample")
    made = {"derive": {"patient": "1..-2", "tissue": "-1"}}
    made["edits"] = {"tissue": {"03-200A": "B"}, "remark": {"03-201A": "Scrofula"}}
    recipe = Recipe(pasted=table.to_csv(), group="tissue", methods=["tests"], **made)
    assert load(recipe).table.samples.iloc[0].to_dict() == {"patient": "03-200", "tissue": "B", "remark": ""}
    api.run(recipe, tmp_path / "out", formats=[])
    assert b"Scrofula" not in all_bytes(tmp_path / "out")
    assert len(api.run(Recipe.load(tmp_path / "out/recipe.json")).data.datasets["B"].values) == 31


def test_a_geo_series_is_paired_without_a_spreadsheet():
    path = shared("data/files/GSE14520-GPL571_series_matrix.txt.gz")
    choices = {"group": "Tissue", "keep_groups": ["Liver Tumor Tissue", "Liver Non-Tumor Tissue"], "top": 10}
    results = api.run(
        Recipe(file=path, derive={"patient": "Individual:1..-2"}, paired_by="patient", methods=["tests"], **choices)
    )
    assert results.differences.is_paired
    assert "patient" in said(results.data) + " ".join(results.data.steps)
