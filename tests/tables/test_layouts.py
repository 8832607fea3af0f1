"""What producers put around the values."""

import numpy as np
import pandas as pd
import pytest

from ggmdesk import Refusal
from tests.data import correlated, frame

GENES = frame(correlated(6, 24).round(3) + np.arange(24)).T.rename_axis("gene")
COUNTS = (GENES.abs() * 40).round().astype(int)
SAMPLES = GENES.columns.tolist()


def kinds(table):
    return {notice.kind: notice.message for notice in table.notices}


def geo(rows):
    return (
        '!Series_title\t"A, study"\n\n!Sample_title\t"one"\t"two"\t"three"\n'
        '!Sample_characteristics_ch1\t"tissue: liver"\t"age: 61"\t"tissue: gut"\n'
        '!Sample_characteristics_ch1\t"age: 50"\t"tissue: liver"\t""\n'
        f'!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n{rows}!series_matrix_table_end\n'
    )


def test_a_geo_series(read):
    table = read(geo("7892501\t1.5\t2.5\tnull\n07892502\t3.5\t1\t2\n"))
    assert table.values.columns.tolist() == ["7892501", "07892502"]
    assert not table.notices
    assert table.samples.to_dict("list") == {
        "title": ["one", "two", "three"],
        "tissue": ["liver", "liver", "gut"],
        "age": ["50", "61", ""],
    }


def test_an_empty_geo_series_points_to_the_supplementary_files(read):
    with pytest.raises(Refusal, match=r"3 samples but holds no values.*supplementary files"):
        read(geo(""))


def test_gct_goes_by_its_stated_sizes(read):
    text = (
        "#1.3\n2\t3\t1\t2\nid\tscore\ta\tb\tc\ndose\tna\t1.5\t2.5\t3.5\nkind\tna\tx\ty\tx\n"
        "g1\t0.5\t1\t2\t3\ng2\t0.7\t4\t\t6\n"
    )
    table = read(text)
    assert table.values.fillna(0).to_numpy().tolist() == [[1, 4], [2, 0], [3, 6]]
    assert table.samples.dose.tolist() == ["1.5", "2.5", "3.5"]
    assert table.genes.score.tolist() == ["0.5", "0.7"]
    with pytest.raises(Refusal, match=r"announces 2 rows .* holds 1"):
        read(text[: text.index("g2")])


def before(table, **columns):
    return table.assign(**columns)[[*columns, *table]]


LAYOUTS = {
    "featureCounts": "# Program:featureCounts\n"
    + before(COUNTS, Chr=[1, "X"] * 12, Start=5, End=9, Strand="+", Length=4).to_csv(sep="\t"),
    "HTSeq": COUNTS.to_csv(sep="\t") + "__no_feature" + "\t99" * 6 + "\n",
    "STAR": COUNTS.to_csv(sep="\t").replace("\ng0", "\nN_unmapped" + "\t99" * 6 + "\ng0"),
    "cBioPortal": before(COUNTS, Entrez_Gene_Id=range(24)).to_csv(sep="\t"),
    "numbers among the annotations": before(COUNTS, exons=range(24), biotype="coding").to_csv(),
    "DESeq2": before(COUNTS, baseMean=1.5, log2FoldChange=0.3, padj=0.01).to_csv(),
    "limma": before(COUNTS, logFC=0.3, AveExpr=1.5, t=2.5, **{"P.Value": 0.1, "adj.P.Val": 0.2}, B=1.5).to_csv(),
    "XCMS": before(COUNTS, mzmed=1.5, mzmin=1.5, mzmax=1.5, rtmed=1.5, rtmin=1.5, rtmax=1.5, npeaks=3).to_csv(
        index_label=""
    ),
    "Illumina": pd.concat(
        [part for name in COUNTS for part in (COUNTS[name], GENES.s0.rename("Detection Pval"))], axis=1
    ).to_csv(),
    "raw and normalised": COUNTS.join(GENES.add_prefix("norm.")).to_csv(),
    "group means": COUNTS.set_axis([f"{g}_{k}" for g in ("wt", "ko") for k in (1, 2, 3)], axis=1)
    .assign(wt=COUNTS.iloc[:, :3].mean(axis=1), ko=COUNTS.iloc[:, 3:].mean(axis=1))
    .to_csv(),
    "Firehose": pd.concat({"RPKM": GENES, "raw_counts": COUNTS}, axis=1)
    .swaplevel(axis=1)
    .rename_axis(None)
    .rename_axis(columns=["REF", "gene"])
    .to_csv(),
    "Perseus": COUNTS.add_prefix("LFQ intensity ")
    .assign(Score=9.5, **{"Protein IDs": COUNTS.index})
    .to_csv(index=False)
    .replace("\n", "\n#!{Type}E" + ",E" * 5 + ",N,T\n", 1),
    "groups over the samples": "group,a,a,a,b,b,b\n" + COUNTS.to_csv(),
    "Olink": "Panel" + ",Inflammation" * 24 + "\n" + COUNTS.T.to_csv(index_label="Assay") + "LOD" + ",1" * 24 + "\n",
    "row numbers": COUNTS.reset_index().rename(index=lambda k: k + 1).to_csv(),
    "two measures": GENES.add_suffix("_FPKM").join(COUNTS.add_suffix("_count")).to_csv(),
    "FragPipe": before(
        GENES.add_suffix(" Spectral Count")
        .join(GENES.add_suffix(" Intensity"))
        .join(COUNTS.add_suffix(" MaxLFQ Intensity")),
        Probability=0.99,
    ).to_csv(sep="\t", index_label="Protein"),
    "MaxQuant": before(
        GENES.add_prefix("iBAQ ").join(COUNTS.add_prefix("LFQ intensity ")), Score=3.5, Reverse=""
    ).to_csv(index_label="Protein IDs")
    + "REV__1,2,+"
    + ",7" * 12
    + "\n",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_samples_and_genes_are_values(read, content):
    table = read(content)
    np.testing.assert_array_equal(table.values.T, COUNTS)
    assert table.values.columns.tolist() == COUNTS.index.tolist()


@pytest.mark.parametrize("names", ["low intensity,high intensity,rest,sleep,B,F", "wt,wt_1,wt_2,min_5,min_30,ko"])
def test_samples_named_like_measures_or_summaries_stay(read, names):
    names = names.split(",")
    assert read(GENES.set_axis(names, axis=1).to_csv()).values.index.tolist() == names


def test_whole_numbers_among_decimals_describe_the_genes(read):
    assert read(GENES.assign(size=range(900, 924)).to_csv()).genes.columns.tolist() == ["size"]


def test_counts_without_a_header_lose_no_gene(read):
    assert read(COUNTS.rename(index=lambda name: f"ENSG0{name[1:]}").to_csv(header=False)).values.shape == (6, 24)


def test_roles_can_be_changed(read):
    text = before(GENES, symbol=[f"SYM{k}" for k in range(24)], length=range(24)).to_csv()
    table = read(text, roles={"symbol": "names", "length": "values", "s0": "ignored", "s1": "annotation"})
    assert table.values.index.tolist() == ["length", *SAMPLES[2:]]
    assert table.values.columns[0] == "SYM0"
    assert table.genes.columns.tolist() == ["gene", "s1"]
    assert table.preview.roles[:5] == ["annotation", "names", "values", "ignored", "annotation"]
    with pytest.raises(Refusal, match="no column called ‘size’"):
        read(text, roles={"size": "ignored"})


def test_names_that_became_dates_are_listed_and_kept(read):
    table = read("gene,a,b\nTP53,1.5,2\n1-Mar,2.5,1\n1-Mar,3,4\n7-Sep,1,1\n44256,2,2\nSEPT7,1,3\nOCT4,2,1\nDEC1,1,2\n")
    assert "4 gene names" in kinds(table)["date_names"]
    assert "1-Mar, 7-Sep, 44256." in kinds(table)["date_names"]
    assert table.values.columns[:4].tolist() == ["TP53", "1-Mar", "1-Mar (2)", "7-Sep"]


@pytest.mark.parametrize(
    "matrix",
    [GENES.T.corr().round(2).to_csv(), "x,a,b,c\na,1,0.9,0.9\nb,0.9,1,-0.9\nc,0.9,-0.9,1\n"],
    ids=["real", "indefinite"],
)
def test_a_correlation_matrix_is_recognised(read, matrix):
    with pytest.raises(Refusal, match="looks like a correlation matrix"):
        read(matrix)


@pytest.mark.parametrize("table", [GENES, COUNTS], ids=["decimals", "counts"])
def test_a_gene_named_like_an_annotation_is_still_a_gene(read, table):
    wide = table.T.rename(columns={"g0": "IDS", "g5": "LEN", "g9": "END"})
    np.testing.assert_allclose(read(wide.to_csv(index=False)).values, wide)


def test_one_sample_by_itself_points_to_its_folder(read):
    with pytest.raises(Refusal, match=r"one sample.*folder"):
        read("target_id,length,est_counts,tpm\na,100,3,1.5\nb,200,4,2.5\n")
