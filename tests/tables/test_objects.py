"""Objects that R, Bioconductor, Seurat and anndata wrote, with simulated values."""

import numpy as np
import pandas as pd
import pytest
import rdata

from ggmdesk import Recipe, Refusal, read_table
from ggmdesk.analysis import load
from tests.data import FIXTURES
from tests.tables.test_containers import for_r

OBJECTS = FIXTURES / "objects"
COUNTS, LOGS, SAMPLES = (
    pd.read_csv(OBJECTS / f"truth_{name}.csv", index_col=0) for name in ("counts", "log", "samples")
)
WITH_SAMPLES = [
    "ws_meta_by_column.RData",
    "seurat.rds",
    "seurat_pca.rds",
    "sce_sparse.rds",
    "dds.rds",
    "dds_fitted.rds",
]
WITH_SAMPLES += ["anndata_0_7_8.h5ad", "se.rds"]


@pytest.mark.parametrize("name", [*WITH_SAMPLES, "dgc.rds", "ws_function_lm.RData", "list_raw.rds", "dgelist.rds"])
def test_the_counts_are_read_with_their_names_and_groups(name):
    table = read_table(OBJECTS / name)
    assert table.values.T.to_dict() == COUNTS.to_dict()
    if name in WITH_SAMPLES:
        assert table.samples.condition.to_dict() == SAMPLES.condition.to_dict()


def test_names_are_those_that_r_shows():
    renamed, numbered = (read_table(OBJECTS / name).values for name in ("se_renamed.rds", "df_entrez_int_rownames.rds"))
    assert (renamed.index[0], renamed.columns[0]) == ("P1", "Sym1")
    assert numbered.columns[:2].tolist() == ["1003", "1005"]
    np.testing.assert_allclose(numbered.T, LOGS)


def test_an_only_assay_needs_no_name_and_a_second_is_offered():
    assert read_table(OBJECTS / "vst.rds").values.loc["S01", "GENE01"] == pytest.approx(7.246, abs=1e-3)
    np.testing.assert_allclose(read_table(OBJECTS / "eset.rds").values.T, LOGS)
    [offer] = [notice.remedy for notice in read_table(OBJECTS / "raw.h5ad").notices if notice.remedy]
    assert read_table(OBJECTS / "raw.h5ad", **offer.changes).values.T.to_dict() == COUNTS.to_dict()
    assert read_table(OBJECTS / "anndata_0_7_8.h5ad").genes.gene_symbol.iloc[0] == "Sym1"


def test_what_cannot_be_read_gets_a_line_of_r(tmp_path):
    rdata.write_rds(tmp_path / "words.rds", "no table")
    with pytest.raises(Refusal, match=r"In R, run write\.csv"):
        read_table(tmp_path / "words.rds")


def test_a_sheet_whose_ids_match_only_in_part_is_not_joined_by_position(tmp_path):
    sheet = pd.DataFrame({"id": ["S12", *"abcdefghijk"], "kind": ["x", "y"] * 6}, dtype=object)
    rdata.write_rda(
        tmp_path / "w.RData", {"counts": for_r(COUNTS), "meta": sheet.set_axis(sheet.columns.astype(object), axis=1)}
    )
    assert "kind" not in read_table(tmp_path / "w.RData").samples


def test_cls_files_say_which_order_was_taken_and_give_every_profile():
    def joined(name):
        return load(Recipe(file=OBJECTS / "truth_log.csv", samples=OBJECTS / name)).table

    assert joined("one_first.cls").samples["class"].tolist() == ["WT"] * 4 + ["KO"] * 8
    assert "GSEA would call it KO" in joined("one_first.cls").notices[0].message
    assert joined("two_profiles.cls").samples.iloc[0].to_dict() == {"age": "30", "dose": "1"}
