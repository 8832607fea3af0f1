import bz2
import csv
import errno
import gzip
import io
import lzma

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmdesk import Refusal, read_table
from ggmdesk.jobs import CancelToken
from ggmdesk.tables import Reading, Source
from ggmdesk.tables.delimited import read_cells
from ggmdesk.tables.head import read_head
from ggmdesk.tables.sections import Section
from tests.data import correlated, frame, seeds

VALUES = frame(correlated(12, 5).round(4) + np.arange(5) * 3).rename(columns={"g0": "TNF-α", "g1": "NA"})
GROUPS = ["ctrl"] * 6 + ["drug"] * 6
TABLE = VALUES.assign(kind=GROUPS)
CSV = TABLE.to_csv()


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
    with pytest.raises(Refusal, match="genes_in"):
        read(unclear)
    assert read(unclear, genes_in="rows").values.shape == (5, 12)


def test_a_misleading_corner_is_outvoted_or_asked_about(read):
    genes_in_rows = VALUES.rename(index=lambda name: f"P0{name[1:]}").T
    assert read(genes_in_rows.to_csv(index_label="Sample")).genes_in == "rows"
    with pytest.raises(Refusal, match="genes_in"):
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
        (b"PK\x03\x04\x00\x00\x08\x00" * 20, "cannot be read as a workbook"),
        (b"\x89PNG\r\n\x00\x00\x08\x00" * 20, "not a table in a format"),
        (CSV.replace(str(VALUES.iloc[3, 2]), "high"), "Line 5 .* “high” in column g2"),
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


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("ending", [b"", b"\xff" * 500], ids=["cut short", "overwritten"])
def test_a_damaged_compressed_file_is_refused(read, compress, ending):
    with pytest.raises(Refusal, match="damaged or cut short"):
        read(compress(CSV.encode())[:-40] + ending)


def test_a_disk_error_in_the_middle_of_a_file_is_refused():
    class FailingFile(io.BytesIO):
        def readinto(self, buffer):
            raise OSError(errno.EIO, "Input/output error")

        def read(self, size=-1):
            return super().read(size) if size == 8 else self.readinto(None)

    with pytest.raises(Refusal, match="Input/output error"):
        Source("table.csv", lambda: FailingFile(CSV.encode())).text(CancelToken())


@pytest.mark.parametrize("error", [EOFError(), OSError("no compiler"), OSError(errno.ENOSPC, "No space left")])
def test_an_error_of_the_caller_is_not_blamed_on_the_file(error):
    with pytest.raises(type(error)) as raised, Source.of_text("table.csv", CSV).open():
        raise error
    assert raised.value is error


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
        assert table.values.index.is_unique
        assert table.values.columns.is_unique
        assert table.samples.index.equals(table.values.index)


def test_an_ambiguous_decimal_mark_can_be_set(read):
    text = "gene;a;b\nx;1,234;2,500\ny;3,125;1,750\n"
    assert read(text).values["x"].tolist() == [1.234, 2.5]
    assert read(text).notices[0].kind == "decimal_comma"
    assert read(text, decimal=".").values["x"].tolist() == [1234, 2500]
    assert read("id;a;b\ns1;0,125;2,5\ns2;1,375;3\n").values["a"].tolist() == [0.125, 1.375]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_what_turns_up_late_in_a_long_file_is_still_right(read, encoding):
    rows = "".join(f"gene{k},{k % 22 + 1},1.5,2.5,3.5\n" for k in range(50_000))
    table = read(f"gene,chr,a,b,c\n{rows}µ-opioid é,X,1.5,NA,2\n".encode(encoding))
    assert table.genes.iloc[[0, -1]].chr.to_dict() == {"gene0": "1", "µ-opioid é": "X"}
    with pytest.raises(Refusal, match=r"Line 50002 .* “oops”"):
        read(f"gene,chr,a,b,c\n{rows}last,X,1.5,oops,2\n")


@pytest.mark.parametrize(
    ("limit", "words"), [("MAX_BYTES", "once unpacked"), ("MAX_LINES", "lines"), ("MAX_CELLS", "cells")]
)
def test_a_file_past_a_limit_is_refused_packed_or_not(read, monkeypatch, limit, words):
    monkeypatch.setattr(f"ggmdesk.tables.source.{limit}", 10)
    for content in (CSV.encode(), gzip.compress(CSV.encode())):
        with pytest.raises(Refusal, match=words):
            read(content)


@settings(max_examples=150)
@given(
    seed=seeds,
    names=st.lists(
        st.text("abNA 01.,;\"'-µ", min_size=1).map(lambda name: f"q{name}z"), min_size=3, max_size=9, unique=True
    ),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Table S1\n", "# made by a script\n\n"]),
    gap=st.sampled_from(["", "NA", "NaN", "#N/A"]),
    genes_in_rows=st.booleans(),
)
def test_any_way_of_saving_gives_the_right_table_or_a_refusal(
    read, seed, names, separator, decimal, encoding, line_end, title, gap, genes_in_rows
):
    values = frame(correlated(9, len(names), seed).round(4) + 3 * np.arange(len(names))).set_axis(names, axis=1)
    values.iloc[seed % 9, seed % len(names)] = np.nan
    text = title + (values.T if genes_in_rows else values).to_csv(sep=separator, decimal=decimal, na_rep=gap)
    try:
        table = read(text.replace("\n", line_end).encode(encoding))
    except Refusal as refusal:
        assert "--genes-in" in str(refusal)
    else:
        pd.testing.assert_frame_equal(table.values, values, check_names=False)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=9),
    st.sampled_from(["{!r}", "{:+.25e}", "{:.3E}", '"{:.30f}"', " {!r} "]),
)
def test_numbers_are_parsed_as_python_parses_them(read, numbers, form):
    cells = [form.format(number / 2) for number in numbers]
    table = read("gene,a,b\n" + "".join(f"x{k},{cell},0.5\n" for k, cell in enumerate(cells)), genes_in="rows")
    assert table.values.loc["a"].tolist() == [float(cell.strip('"')) for cell in cells]


@given(
    st.lists(st.lists(st.text('a1,"\n é', max_size=5), min_size=3, max_size=3), min_size=1, max_size=6),
    st.integers(1, 30),
)
def test_cells_are_split_as_the_csv_module_splits_them(monkeypatch, rows, piece):
    monkeypatch.setattr("ggmdesk.tables.delimited._CHARACTERS_AT_A_TIME", piece)
    text = io.StringIO()
    csv.writer(text).writerows([*[["x", "y", "z"]] * 200, *rows])
    content = Source.of_text("t", text.getvalue()).text(CancelToken())
    cells = read_cells("t", content, read_head("t", Section(content), Reading(), all_text=True), CancelToken())
    found = [cells.row_text(row, np.arange(3)) for row in range(199, len(cells.numbers))]
    assert found == [[cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize("mark", [",", ".", " ", "\u00a0", "'"])
def test_counts_with_marks_between_thousands(read, mark):
    counts = frame(np.random.default_rng(0).lognormal(7, 2, (10, 8)).astype(int))
    written = counts.map(lambda count: f"{count:,}".replace(",", mark))
    np.testing.assert_array_equal(read(written.to_csv(sep=";")).values, counts)


def test_one_number_with_the_other_mark_is_not_taken_for_thousands(read):
    with pytest.raises(Refusal, match="“1,234”"):
        read("gene;a;b\nx;1.5;2.25\ny;1,234;3.5\nz;2.5;1.5\n")
