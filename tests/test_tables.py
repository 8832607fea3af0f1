import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmdesk import Refusal, read_table
from tests.data import correlated, frame

VALUES = frame(correlated(12, 5).round(4) + np.arange(5) * 3).rename(columns={"g0": "TNF-α", "g1": "NA"})
GROUPS = ["ctrl"] * 6 + ["drug"] * 6
TABLE = VALUES.assign(kind=GROUPS)
CSV = TABLE.to_csv()


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


SAVED = {
    "plain": CSV,
    "tabs": TABLE.to_csv(sep="\t"),
    "spaces": TABLE.to_csv(sep=" "),
    "decimal commas": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "all quoted": TABLE.to_csv(quoting=1),
    "genes in rows": TABLE.T.to_csv(index_label="id"),
    "short header": TABLE.to_csv(index_label=False),
    "blank corner": TABLE.to_csv(index_label=""),
    "crlf and bom": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CSV.replace("\n", "\r"),
    "utf-16": TABLE.to_csv(sep="\t").encode("utf-16"),
    "title": 'Experiment 7, "final\n\n' + CSV,
    "padded title": "Experiment 7,,,,,,\n,,,,,,\n" + CSV,
    "empty rows": CSV.replace("\ns5,", "\n\n,,,,,,\ns5,") + "\n\n",
    "trailing commas": CSV.replace("\n", ",\n"),
    "spaces after commas": CSV.replace(",", ", "),
    "total row": CSV + "Total,1,2,3,4,5,\n",
    "footnote": CSV + "Measured in May\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(read, content):
    table = read(content)
    pd.testing.assert_frame_equal(table.values, VALUES, check_names=False)
    assert table.samples["kind"].tolist() == GROUPS


def test_gzip(read):
    assert read(gzip.compress(CSV.encode()), "t.csv.gz").values.shape == (12, 5)


def test_without_sample_names_no_column_is_lost(read):
    np.testing.assert_allclose(read(VALUES.to_csv(index=False)).values, VALUES)


def test_orientation_is_read_from_the_levels_or_else_asked_for(read):
    levels = VALUES.rename(index=lambda name: f"{name}x", columns=lambda name: f"y{name}").rename_axis(None)
    assert (read(levels.to_csv()).genes_in, read(levels.T.to_csv()).genes_in) == ("columns", "rows")
    unclear = (levels - levels.mean()).to_csv()
    with pytest.raises(Refusal, match="--genes-in"):
        read(unclear)
    assert read(unclear, genes_in="rows").values.shape == (5, 12)


def test_a_misleading_corner_is_outvoted_or_asked_about(read):
    genes_in_rows = VALUES.rename(index=lambda name: f"P0{name[1:]}").T
    assert read(genes_in_rows.to_csv(index_label="Sample")).genes_in == "rows"
    with pytest.raises(Refusal, match="--genes-in"):
        read(genes_in_rows.sub(genes_in_rows.mean(axis=1), axis=0).to_csv(index_label="Sample"))


def test_an_age_is_not_a_gene(read):
    assert read(VALUES.assign(age=range(40, 52)).to_csv()).samples.columns.tolist() == ["age"]


def test_names_stay_text_and_missing_words_apply_to_values_only(read):
    table = read("gene,a,b,c\nnan,1.5,NA,2\nNA,#N/A,2.5,1\n007,,NaN,3.5\n")
    assert table.values.columns.tolist() == ["nan", "NA", "007"]
    assert table.values.isna().sum().tolist() == [1, 1, 2]


def test_repeated_genes_are_kept_apart(read):
    table = read("gene,a,b\nY_RNA,1.5,2\nY_RNA,3,4.5\nY_RNA (2),5,6.5\n")
    assert table.values.columns.tolist() == ["Y_RNA", "Y_RNA (3)", "Y_RNA (2)"]
    assert table.notices[0].kind == "repeated_genes"


def test_a_group_coded_in_numbers_is_not_a_gene(read):
    table = read(VALUES.assign(treated=[0, 1] * 6, silent=0).to_csv())
    assert table.samples["treated"].tolist() == ["0", "1"] * 6
    assert "silent" in table.values


def test_an_empty_cell_never_shifts_its_row(read):
    wide = frame(correlated(3, 70).round(3))
    wide.iloc[1, 2] = np.nan
    np.testing.assert_array_equal(read(wide.to_csv(sep="\t")).values, wide)
    with pytest.raises(Refusal, match=r"Line 3 .* short of cells"):
        read(wide.to_csv(sep=" "))


def test_thousands_separators(read):
    assert read('gene,a,b\nx,"1,234",567\ny,"12,345",890\n').values["x"].tolist() == [1234, 567]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        ("sample,a,b\n", "no table of numbers"),
        (b"PK\x03\x04\x00\x00\x08\x00" * 20, "not a text file"),
        (CSV.replace(str(VALUES.iloc[3, 2]), "high"), "Line 5 .* “high” in column g2"),
        (CSV.replace(str(VALUES.iloc[3, 2]), "inf"), "Line 5 .* “inf” in column g2"),
        (CSV.replace("\ns4,", "\ns4,1,2,"), "Line 6 .* more cells"),
        (CSV.replace("\ns4,", '\n"s4,'), "quotation mark"),
    ],
)
def test_bad_files_get_a_sentence(read, content, words):
    with pytest.raises(Refusal, match=words):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(Refusal, match="No such file"):
        read_table(tmp_path / "absent.csv")


@given(
    st.lists(
        st.tuples(st.integers(0, len(CSV)), st.integers(0, 30), st.text(',;\t"\n\r x1.#\0', max_size=4)), max_size=5
    )
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, edits):
    text = CSV
    for at, length, replacement in edits:
        text = text[:at] + replacement + text[at + length :]
    try:
        table = read(text)
    except Refusal as refusal:
        assert "table.csv" in str(refusal)
    else:
        assert table.values.index.is_unique and table.values.columns.is_unique
        assert table.samples.index.equals(table.values.index)
