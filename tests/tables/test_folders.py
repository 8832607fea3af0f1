"""Folders and archives of many files, Cell Ranger's matrices, Parquet, and tables that stay sparse."""

import gzip
import shutil
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

import ggmdesk as api
from ggmdesk import Recipe, Refusal, read_table
from ggmdesk.analysis import load

COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(np.geomspace(5, 900, 20), (11, 20)),
    [f"S{k + 1}" for k in range(11)],
    [f"ENSG{k:03}" for k in range(20)],
)


def tsv(counts, header=True, **columns):
    return pd.DataFrame(columns, counts.index).to_csv(sep="\t", header=header, index_label=header)


FILES = {
    "{}.htseq.txt": lambda c: c.to_csv(sep="\t", header=False) + "__no_feature\t99\n",
    "{}_ReadsPerGene.out.tab": lambda c: (
        "N_unmapped\t9\t9\t9\n" + pd.concat([c + 1, c // 50, c], axis=1).to_csv(sep="\t", header=False)
    ),
    "{}/quant.sf": lambda c: tsv(c, Length=9, EffectiveLength=8.5, TPM=1.5, NumReads=c).replace("True", "Name"),
    "{}/abundance.tsv": lambda c: tsv(c, length=9, est_counts=c, tpm=1.5).replace("True", "target_id"),
    "{}.genes.results": lambda c: tsv(c, length=9, expected_count=c, TPM=1.5).replace("True", "gene_id"),
    "{}.counts": lambda c: (
        "# Program:featureCounts\n"
        + tsv(c, Chr="1;1", Start="5;9", End="7;12", Strand="+;+", Length=6, a=c).replace("True", "Geneid")
    ),
}


def write_samples(folder, pattern):
    for sample, counts in COUNTS.iterrows():
        path = folder / pattern.format(sample)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(FILES[pattern](counts))
    (folder / "README.txt").write_text("Counted in May, by us.\n")
    (folder / "samples.csv").write_text("sample,kind\nS1,a\nS2,b\n")
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("pattern", FILES)
def test_a_file_for_each_sample(tmp_path, pattern, packing):
    path = write_samples(tmp_path / "run", pattern)
    table = read_table(shutil.make_archive(tmp_path / "all", packing, tmp_path, "run") if packing else path)
    pd.testing.assert_frame_equal(table.values, COUNTS.astype(float))


def test_another_measure_and_other_genes(tmp_path):
    folder = write_samples(tmp_path, "{}/quant.sf")
    assert (read_table(folder, measure="tpm").values == 1.5).all(axis=None)
    (folder / "S3/quant.sf").write_text((folder / "S3/quant.sf").read_text().replace("ENSG", "ENSMUSG"))
    with pytest.raises(Refusal, match="do not list the same genes"):
        read_table(folder)


def test_a_folder_is_fitted_saved_and_seen_to_change(tmp_path):
    folder = write_samples(tmp_path / "run", "{}.htseq.txt")
    first = api.run(Recipe(file=folder, methods=["tests"]), tmp_path / "out", formats=[])
    (folder / "S2.htseq.txt").write_text(FILES["{}.htseq.txt"](COUNTS.iloc[0] * 2))
    again = api.run(Recipe.load(tmp_path / "out/recipe.json"))
    assert again.data.values.index.equals(first.data.values.index)
    assert any("has changed" in notice.message for notice in again.data.notices)


def test_a_zip_of_one_table_is_that_table_and_a_bomb_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._t.csv", b"\0\5")
        archive.writestr("t.csv", COUNTS.to_csv() + "\n" * 100_000)
    assert read_table(tmp_path / "t.zip").values.shape == COUNTS.shape
    monkeypatch.setattr("ggmdesk.tables.source.MAX_BYTES", 50_000)
    with pytest.raises(Refusal, match="once unpacked"):
        read_table(tmp_path / "t.zip")


def write_tenx(folder, counts=COUNTS, start=""):
    folder.mkdir(parents=True, exist_ok=True)
    with gzip.open(folder / f"{start}matrix.mtx.gz", "wb") as file:
        mmwrite(file, sparse.coo_array(np.vstack([counts.T, np.ones(len(counts), int)])))
    features = "".join(f"{gene}\tSym{k}\tGene Expression\n" for k, gene in enumerate(counts))
    (folder / f"{start}features.tsv").write_text(f"{features}CD3\tCD3\tAntibody Capture\n")
    (folder / f"{start}barcodes.tsv").write_text("\n".join(counts.index))
    return folder


def test_cell_ranger_as_a_folder_by_its_matrix_or_as_hdf5(tmp_path):
    folder = write_tenx(tmp_path / "outs/filtered_feature_bc_matrix")
    write_tenx(tmp_path / "outs/raw_feature_bc_matrix", COUNTS * 0)
    with h5py.File(tmp_path / "old.h5", "w") as file:
        matrix = sparse.csc_array(COUNTS.T)
        parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
        parts |= {"barcodes": list(COUNTS.index), "genes": list(COUNTS), "gene_names": [f"Sym{k}" for k in range(20)]}
        file.create_group("GRCh38").update(parts)
    for path in (folder, folder.parent, folder / "matrix.mtx.gz", tmp_path / "old.h5"):
        table = read_table(path)
        pd.testing.assert_frame_equal(table.values, COUNTS.astype(float))
        assert table.genes.symbol.iloc[3] == "Sym3"
    (folder / "barcodes.tsv").unlink()
    with pytest.raises(Refusal, match=r"needs features\.tsv and barcodes\.tsv"):
        read_table(folder)


def test_several_samples_of_cells_keep_their_names(tmp_path):
    for start in ("GSM1_", "GSM2_"):
        write_tenx(tmp_path, start=start)
    assert read_table(tmp_path).samples["sample"].value_counts().to_dict() == {"GSM1": 11, "GSM2": 11}


def test_parquet_wide_and_long(tmp_path):
    COUNTS.T.to_parquet(tmp_path / "wide.parquet")
    COUNTS.stack().rename_axis(["sample", "gene"]).rename("count").reset_index().to_parquet(tmp_path / "long.parquet")
    for name in ("wide", "long"):
        pd.testing.assert_frame_equal(read_table(tmp_path / f"{name}.parquet").values, COUNTS.astype(float))


def test_a_large_table_of_cells_stays_sparse_through_a_fit_and_a_project(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(np.exp(rng.normal(-1.5, 1, 900) + rng.normal(0, 0.4, (150, 1)))))
    folder = write_tenx(tmp_path / "cells", counts.add_prefix("g").add_prefix("c", axis=0))
    monkeypatch.setattr("ggmdesk.tables.tidying._MAX_CELLS_UNPACKED", 1000)
    monkeypatch.setattr("ggmdesk.prepare.steps.shortlist._MAX_GENES", 300)
    recipe = Recipe(file=folder, methods=["tests"], top=20, leave_out=["c3"])
    assert load(recipe).table.values.iloc[:5, :50].to_numpy().tolist() == counts.iloc[:5, :50].to_numpy().tolist()
    results = api.run(recipe, tmp_path / "out", formats=[])
    assert results.data.summary() == "149 samples × 20 genes"
    stored = api.open_project(tmp_path / "out/analysis.ggm").analysis.loaded.table
    np.testing.assert_array_equal(stored.sparse.toarray(), counts.drop(index=3))
    seldom = counts.mean().sub(0.15).abs().nsmallest(2).index
    assert len(load(recipe.but(genes=[f"Sym{k}" for k in seldom], top=None)).data.genes) == 2


def test_a_geo_family_has_a_table_for_each_platform(read):
    def sample(name, platform):
        about = (
            f"!Sample_title = t{name}\n!Sample_characteristics_ch1 = tissue: {name}\n!Sample_platform_id = {platform}"
        )
        values = f"ID_REF\tVALUE\np1\t{name}.5\np2\t2"
        return f"^SAMPLE = GSM{name}\n{about}\n!sample_table_begin\n{values}\n!sample_table_end\n"

    text = "^DATABASE = GeoMiame\n^SERIES = GSE1\n^PLATFORM = GPL1\n!platform_table_begin\nID\tSymbol\np2\tB\np1\tA\n"
    text += "!platform_table_end\n^PLATFORM = GPL2\n" + "".join(sample(k, f"GPL{1 + k % 2}") for k in range(4))
    with pytest.raises(Refusal, match="GPL1, GPL2"):
        read(text)
    table = read(text, sheet="GPL1")
    assert table.values.p1.to_dict() == {"GSM0": 0.5, "GSM2": 2.5}
    assert (table.samples.tissue.tolist(), table.genes.Symbol.tolist()) == (["0", "2"], ["A", "B"])
