"""Workbooks, R data and AnnData."""

import datetime

import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from ggmdesk import Refusal, read_table
from tests.tables.test_text import GROUPS, TABLE, VALUES


def assert_is_the_table(table):
    pd.testing.assert_frame_equal(table.values, VALUES, check_names=False)
    assert table.samples["kind"].tolist() == GROUPS


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods"])
def test_the_one_sheet_of_values_is_found_and_a_tie_is_asked_about(tmp_path, name):
    with pd.ExcelWriter(tmp_path / name) as book:
        pd.DataFrame({"Read me": ["Some words", 3]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        TABLE.to_excel(book, sheet_name="Data", startrow=3, startcol=2)
    assert_is_the_table(read_table(tmp_path / name))
    with pd.ExcelWriter(tmp_path / name) as book:
        (VALUES * 2).to_excel(book, sheet_name="Raw")
        TABLE.T.to_excel(book, sheet_name="Final")
    with pytest.raises(Refusal, match=r"Raw, Final.*\nThe setting for that: sheet"):
        read_table(tmp_path / name)
    assert_is_the_table(read_table(tmp_path / name, sheet="final"))
    with pytest.raises(Refusal, match="no sheet called ‘3’"):
        read_table(tmp_path / name, sheet="3")


def test_date_cells_are_reported_and_numbers_as_names_stay_whole(tmp_path):
    names = ["TP53", datetime.datetime(2021, 3, 1), 7892501, "NA"]
    pd.DataFrame(np.arange(12).reshape(4, 3) + 0.5, names, [15, 30, 60]).to_excel(
        tmp_path / "t.xlsx", index_label="gene"
    )
    table = read_table(tmp_path / "t.xlsx")
    assert [axis.tolist() for axis in table.values.axes] == [
        ["15", "30", "60"],
        ["TP53", "2021-03-01", "7892501", "NA"],
    ]
    assert "2021-03-01" in table.notices[0].message


@pytest.mark.parametrize("is_filled", [True, False])
def test_a_far_cell_is_refused_only_if_it_holds_something(tmp_path, is_filled):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine=xlsxwriter.__name__) as book:
        TABLE.to_excel(book, sheet_name="Data")
        book.sheets["Data"].write("XFD1048576", 1 if is_filled else None, book.book.add_format({"bold": True}))
    if is_filled:
        with pytest.raises(Refusal, match="the limit is 250,000,000 cells"):
            read_table(tmp_path / "t.xlsx")
    else:
        assert_is_the_table(read_table(tmp_path / "t.xlsx"))


def for_r(table):
    return table.set_axis(table.index.astype(object)).set_axis(table.columns.astype(object), axis=1)


def test_r_data(tmp_path):
    rdata.write_rds(tmp_path / "frame.rds", for_r(TABLE.astype({"kind": object})))
    assert_is_the_table(read_table(tmp_path / "frame.rds"))
    sheet = for_r(TABLE[["kind"]][::-1].astype(object))
    rdata.write_rda(tmp_path / "list.RData", {"study": {"counts": for_r(VALUES.T), "samples": sheet}, "n": 3})
    assert_is_the_table(read_table(tmp_path / "list.RData"))
    rdata.write_rds(tmp_path / "words.rds", "no table")
    with pytest.raises(Refusal, match="holds no table"):
        read_table(tmp_path / "words.rds")


def write_h5ad(path):
    with h5py.File(path, "w") as file:
        matrix = sparse.csr_array(VALUES.to_numpy())
        file["X/data"], file["X/indices"], file["X/indptr"] = matrix.data, matrix.indices, matrix.indptr
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
        file["layers/doubled"] = 2 * VALUES.to_numpy()
        for side, names, columns in (("obs", VALUES.index, ["kind"]), ("var", VALUES.columns, [])):
            file[f"{side}/_index"] = names.tolist()
            file[side].attrs.update({"_index": "_index", "column-order": columns})
        file["obs/kind/categories"], file["obs/kind/codes"] = ["drug", "ctrl"], [1] * 6 + [0] * 6
        file["obs/kind"].attrs["encoding-type"] = "categorical"


def test_h5ad(tmp_path):
    write_h5ad(tmp_path / "t.h5ad")
    assert_is_the_table(read_table(tmp_path / "t.h5ad"))
    np.testing.assert_array_equal(read_table(tmp_path / "t.h5ad", sheet="doubled").values, 2 * VALUES)


WRITERS = {
    "t.xlsx": TABLE.to_excel,
    "t.ods": TABLE.to_excel,
    "t.rds": lambda path: rdata.write_rds(path, for_r(TABLE.astype({"kind": object}))),
    "t.h5ad": write_h5ad,
    "t.csv.gz": TABLE.to_csv,
    "t.csv.xz": TABLE.to_csv,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=10)
@given(share=st.floats(0.02, 0.98))
def test_a_file_that_was_cut_short_is_refused(tmp_path, name, share):
    WRITERS[name](tmp_path / name)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(Refusal, match=name):
        read_table(tmp_path / name)
