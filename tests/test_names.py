"""Built-in symbols and Gene Ontology sets, and finding and leaving out genes by them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import ggmdesk
from ggmdesk import Recipe, Refusal
from ggmdesk.analysis import Analysis, load
from ggmdesk.export.methods_text import methods_text
from ggmdesk.knowledge.names import built_in, identify
from ggmdesk.knowledge.ontology import members_of, sets_among
from ggmdesk.prepare.gene_search import GeneSearch, find_genes
from ggmdesk.project import Project, open_project, project_bytes
from tests.data import correlated, frame

RIBOSOME = ["RPL3", "RPL4", "RPL5", "RPL6", "RPL7", "RPL8", "RPS3", "RPS5"]
QUICK = [{"name": "glasso", "penalty": 0.35}]


def table_of(folder, names, values=None, name="t.csv"):
    frame(correlated(40, len(names)) if values is None else values).set_axis(names, axis=1).to_csv(folder / name)
    return Recipe(file=folder / name, genes_in="columns", structure="none", methods=QUICK)


@pytest.mark.parametrize(
    ("written", "current"),
    [
        (["ENSG00000141510.17", "ENSG00000146648", "ENSG00000198888", "ENSG09"], ["TP53", "EGFR", "MT-ND1", "ENSG09"]),
        (["7157", "1956", "4609"], ["TP53", "EGFR", "MYC"]),
        (["P04637-2", "sp|P00533|EGFR_HUMAN", "P01106;Q16591"], ["TP53", "EGFR", "MYC"]),
        (["TP53", "KIAA0101", "SEPT2", "HER2", "MYC"], ["TP53", "PCLAF", "SEPTIN2", "HER2", "MYC"]),
        (["ENSMUSG00000029580", "ENSMUSG00000059552", "ENSMUSG00000022346"], ["Actb", "Trp53", "Myc"]),
        # An old symbol beside its successor, row numbers and other things' names stay as they are.
        (["PCLAF", "KIAA0101", "TP53"], ["PCLAF", "KIAA0101", "TP53"]),
        (["1", "2", "9", "10"], ["1", "2", "9", "10"]),
        (["alanine", "SEPT2", "lactate", "citrate"], ["alanine", "SEPT2", "lactate", "citrate"]),
    ],
)
def test_ids_and_old_symbols_become_current_symbols(tmp_path, written, current):
    recipe = table_of(tmp_path, written)
    data = load(recipe).data
    assert list(data.genes) == current
    assert list(find_genes(data.gene_annotations, written).values()) == [[name] for name in current]
    for keeping in ({"current_symbols": False}, {"label_by": ""}):
        assert list(load(recipe.but(**keeping)).data.genes) == written


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.sampled_from(["human", "mouse"]), st.sampled_from(["ensembl", "uniprot", "entrez"]), st.integers(0, 100))
def test_any_ids_of_one_kind_are_traced_to_their_species_and_genes(species, kind, seed):
    names = built_in(f"{species}_names").query("kind == @kind").sample(30, random_state=seed)
    found = identify(names.name)
    assert found.species == species
    assert found.genes.symbol.tolist() == built_in(f"{species}_genes").symbol[names.gene].tolist()


def test_one_search_knows_names_aliases_words_and_slips():
    genes = pd.DataFrame({"Description": ["", "", "MPO Myeloperoxidase"]}, ["ERBB2", "TP53", "M19507_at"])
    search = GeneSearch(genes)
    assert [search.exact(query) for query in ("her2", "ENSG00000141510", "mpo")] == [[name] for name in genes.index]
    assert search.suggestions("tumor prot") == ["TP53"]
    assert search.suggestions("ERB2") == ["ERBB2"]


@pytest.fixture(scope="module")
def with_ribosome(tmp_path_factory):
    others = [name for name in members_of("nervous system process")[1][::20] if name not in RIBOSOME][:52]
    values = np.random.default_rng(0).normal(size=(150, 60))
    values[:, 1 : len(RIBOSOME)] += values[:, :1]
    return table_of(tmp_path_factory.mktemp("ribosome"), [*RIBOSOME, *others], values)


def test_a_module_is_named_by_fishers_test_among_the_analysed_genes(with_ribosome, tmp_path):
    results = ggmdesk.run(with_ribosome)
    module, best = results.modules().iloc[0], results.ontology().iloc[0]
    assert set(module.genes.split(", ")) == set(RIBOSOME)
    assert module["name"] == best.gene_set
    assert "ribosom" in best.gene_set or "translation" in best.gene_set
    assert best.similar_sets > 0
    is_annotated = sets_among(results.data.identified.genes.homologue.to_numpy())[1].sum(axis=0) > 0
    in_set, in_module = (np.isin(results.data.genes, each) for each in (members_of(best.go_id)[1], RIBOSOME))
    counts = pd.crosstab(in_set[is_annotated], in_module[is_annotated])
    assert best.p_value == pytest.approx(fisher_exact(counts, "greater").pvalue)
    assert results.genes("glasso").loc["RPL3", ["description", "chromosome"]].tolist() == [
        "ribosomal protein L3",
        "22",
    ]
    assert "Gene Ontology Consortium, 2021" in methods_text(results)
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(Analysis.of(results))))
    pd.testing.assert_frame_equal(open_project(tmp_path / "p.ggm").results.modules(), results.modules())


def test_modules_of_genes_named_at_random_get_no_name(with_ribosome, tmp_path):
    values = np.random.default_rng(0).normal(size=(100, 120))
    values += np.repeat(values[:, ::6], 6, axis=1) * (np.arange(120) % 6 > 0)
    names = built_in("human_genes").symbol[:15_000].sample(120, random_state=0).tolist()
    modules = ggmdesk.run(table_of(tmp_path, names, values)).modules()
    assert len(modules) >= 15
    assert (modules.name == "").all()


def test_genes_are_chosen_and_left_out_by_a_sets_name(with_ribosome):
    assert set(load(with_ribosome.but(gene_set="Cytosolic Ribosome")).data.genes) == set(RIBOSOME)
    everything = load(with_ribosome).data.genes
    left = load(with_ribosome.but(exclude=["cytosolic ribosome", everything[-1].lower(), "nonesuch"])).data
    assert left.genes == everything[len(RIBOSOME) : -1]
    assert [notice.names for notice in left.notices if notice.kind == "unmatched_list"] == [("nonesuch",)]
    with pytest.raises(Refusal, match="such as cytosolic ribosome"):
        load(with_ribosome.but(gene_set="ribosome cytosolic"))


@pytest.mark.parametrize(
    ("names", "file", "noun"),
    [
        (["lactate", "alanine", "M3"], "t.csv", "metabolite"),
        (["M1", "M2", "M3"], "urine_NMR.csv", "metabolite"),
        (["P04637", "P00533", "P01106"], "t.csv", "protein"),
        (["TP53", "EGFR", "MYC"], "proteome.csv", "protein"),
        (["TP53", "EGFR", "MYC"], "protein_coding.csv", "gene"),
        (["1007_s_at", "1053_at", "117_at"], "t.csv", "probe"),
    ],
)
def test_variables_are_called_what_they_are(tmp_path, names, file, noun):
    results = ggmdesk.run(table_of(tmp_path, names, name=file).but(top=2))
    assert f"2 {noun}s" in results.data.summary()
    assert f"the 2 of 3 {noun}s" in methods_text(results)
    assert f"standardised {noun}s" in methods_text(results)


def test_edges_between_probes_of_one_gene_are_said_and_mended(tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 6))
    values[:, 1] += 2 * values[:, 0]
    table = frame(values).T.set_axis([f"{k}_at" for k in range(6)]).rename_axis("probe")
    table.insert(0, "symbol", ["TP53", "TP53", "MYC", "EGFR", "ESR1", "AR"])
    table.to_csv(tmp_path / "t.csv")
    recipe = Recipe(file=tmp_path / "t.csv", methods=QUICK, structure="none")
    [notice] = (each for each in ggmdesk.run(recipe).notices if each.kind == "same_gene_edges")
    assert notice.message.startswith("1 of the 1 edge")
    assert ggmdesk.run(recipe.but(**notice.remedy.changes)).data.genes == ("TP53", "MYC", "EGFR", "ESR1", "AR")


def test_the_genes_around_one_are_its_direct_neighbours_and_not_what_correlates_most(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 30))
    values[:, 1] += 2 * values[:, 0]
    values[:, 2] += 2 * values[:, 1]
    values[:, 3] += 0.7 * values[:, 0]
    recipe = table_of(tmp_path, [f"x{k}" for k in range(30)], values).but(neighbors_of="X0", top=3)
    assert load(recipe).data.genes == ("x0", "x1", "x3")
    assert load(recipe.but(around_by="correlation")).data.genes == ("x0", "x1", "x2")


def test_a_workbooks_sheet_of_names_is_offered(tmp_path):
    codes, names = ["M1", "M2", "M3"], ["lactate", "alanine", "citrate"]
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame(correlated(20, 3)).set_axis(codes, axis=1).to_excel(book, sheet_name="Data")
        pd.DataFrame({"Name": codes, "Label": names}).to_excel(book, sheet_name="Peak", index=False)
    recipe = Recipe(file=tmp_path / "t.xlsx")
    [notice] = (each for each in load(recipe).data.notices if each.kind == "coded_names")
    assert list(load(recipe.but(**notice.remedy.changes)).data.genes) == names
