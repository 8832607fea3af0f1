import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmdesk import Refusal
from ggmdesk.prepare.matching import match_samples
from tests.data import correlated, frame, said

TABLE = frame(correlated(30, 5) + np.arange(5))
KINDS = ["a", "b", "c"] * 10
SHEET = pd.DataFrame({"number": range(30), "id": TABLE.index, "kind": KINDS})
SPELLINGS = [
    str,
    str.lower,
    "{}_sorted.bam".format,
    "/data/run 7/{}.counts.txt".format,
    "LFQ intensity {}".format,
    lambda name: name.replace("-", "."),
]


@given(st.permutations([f"WT-{k}" for k in range(1, 13)]), st.sampled_from(SPELLINGS), st.booleans())
def test_ids_match_in_any_order_and_spelling(ids, spell, is_sheet_longer):
    plain = sorted(ids)
    names, keys = (plain, list(map(spell, ids))) if is_sheet_longer else (list(map(spell, plain)), ids)
    assert [ids[place] for place in match_samples(names, keys)[0]] == plain


@pytest.mark.parametrize(
    ("names", "ids", "expected"),
    [
        (["S1_a", "S1_b"], ["S1"], [-1, -1]),
        (["S10.bam", "S11.bam"], ["S1", "S11"], [-1, 1]),
        (["WT_1", "KO_2"], ["1", "2"], [-1, -1]),
        (["X6a", "X8a"], ["8a", "6a"], [1, 0]),
        (["S2_S1_L001", "S1_S2_L001"], ["S1", "S2"], [1, 0]),
        (["TCGA-A1-0001-01", "TCGA-A1-0001-11"], ["TCGA-A1-0001"], [0, 0]),
    ],
)
def test_a_doubtful_match_is_no_match(names, ids, expected):
    assert match_samples(names, ids)[0].tolist() == expected


@pytest.mark.parametrize(
    ("sheet", "column"),
    [
        (SHEET[::-1], "kind"),
        ("Samples of 2024\n\n" + SHEET.assign(note="x, y").to_csv(sep=";", index=False), "KIND"),
        (SHEET[["id", "kind"]].to_csv(sep="\t", index=False, header=False), "column 2"),
        (SHEET.set_index("id").T.reset_index(), "kind"),
        (pd.concat([SHEET.iloc[:, 1:].assign(fastq_1=lane) for lane in "AB"]), "kind"),
        ("30 3 1\n# a b c\n" + "0 1 2 " * 10, "class"),
        ("30 3 1\n# a b c\n" + "7 3 5 " * 10, "class"),
        ("30 3 1\n# c b a\n" + " ".join(KINDS), "class"),
    ],
    ids=[
        "reversed",
        "title",
        "no header",
        "sideways",
        "a row for each lane",
        "cls",
        "cls with other codes",
        "cls with names",
    ],
)
def test_sheets_give_each_sample_its_group(prepared, sheet, column):
    assert prepared(TABLE, samples=sheet, group=column).datasets["pooled"].sample_groups == tuple(KINDS)


def test_unmatched_samples_and_rows_are_listed(prepared):
    data = prepared(TABLE, samples=SHEET.replace({"id": {"s4": "t4"}}), group="kind")
    assert "matches 1 sample: s4" in said(data)
    assert "1 row of samples: t4" in said(data)
    assert len(data.values) == 29


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (SHEET.assign(id="other"), "No column of samples names"),
        (pd.concat([SHEET, SHEET[:1].assign(kind="z")]), "several different rows for s0"),
        ("29 2 1\n# a b\n" + "0 " * 29, "29 labels for 30 samples"),
    ],
)
def test_a_wrong_sheet_is_refused(prepared, sheet, words):
    with pytest.raises(Refusal, match=words):
        prepared(TABLE, samples=sheet)


def test_groups_are_chosen_merged_and_renamed(prepared):
    table = TABLE.assign(kind=KINDS)
    data = prepared(table, group="kind", rename_groups={"a": "x", "C": "x"})
    assert {name: len(dataset.values) for name, dataset in data.datasets.items()} == {"x": 20, "b": 10, "pooled": 30}
    data = prepared(table, group="kind", keep_groups=["a", "b"], leave_out=["s0", "s3", "s6"])
    assert list(data.datasets) == ["b", "pooled"]
    assert len(data.values) == 17
    assert "a (7 samples)" in said(data)


PLATFORM = (
    "^PLATFORM = GPL1\n!Platform_title = x\n#ID = probe\n!platform_table_begin\nID\tGene Title\tGene Symbol\n"
    "g0\tone, two\tTP53 /// MIR1\ng1\t\t\ng2\tthree\tTP53\ng3\tfour\tMYC\n!platform_table_end\n"
)


@pytest.mark.parametrize(
    ("repeats", "expected"),
    [(None, TABLE.g2), ("mean", (TABLE.g0 + TABLE.g2) / 2), ("sum", TABLE.g0 + TABLE.g2), ("keep", TABLE.g0)],
)
def test_probes_become_symbols_by_a_stated_rule(prepared, repeats, expected):
    data = prepared(TABLE, annotation=PLATFORM, repeats=repeats)
    np.testing.assert_allclose(data.values.TP53, expected)
    assert set(data.genes) - {"TP53 (2)"} == {"TP53", "g1", "MYC", "g4"}
    assert "1 name shared by several rows" in said(data)
    assert "2 without one keep their id" in said(data)


def test_a_tables_own_repeats_follow_the_rule_too(prepared):
    table = TABLE.set_axis(["Y_RNA", "A", "Y_RNA", "B", "Y_RNA"], axis=1)
    assert len(prepared(table).genes) == 5
    assert "kept apart" in said(prepared(table))
    np.testing.assert_allclose(prepared(table, repeats="highest").values.Y_RNA, TABLE.g4)


def test_spellings_of_one_group_are_merged_but_genotypes_are_not(prepared):
    data = prepared(TABLE.assign(kind=["Ctrl", "drug", *["ctrl", "drug"] * 13, "ctrl.", "DRUG"]), group="kind")
    assert list(data.datasets) == ["ctrl", "drug", "pooled"]
    assert "Read ‘Ctrl’ as ‘ctrl’" in said(data)
    assert len(prepared(TABLE.assign(kind=["AA", "Aa", "aa"] * 10), group="kind").datasets) == 4
