import io
import json

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from ndex2.cx2 import RawCX2NetworkFactory

import ggmdesk
from ggmdesk.analysis import NetworkKey
from ggmdesk.export.graphs import Graph, graph_bytes
from tests.data import AWKWARD, correlated, frame

KEY = NetworkKey("glasso", "pooled")


def from_cx2(content):
    read, graph = RawCX2NetworkFactory().get_cx2network(json.loads(content)), networkx.Graph()
    names = {number: node["v"]["name"] for number, node in read.get_nodes().items()}
    graph.add_nodes_from(
        (node["v"]["name"], node["v"] | {"x": node["x"], "y": -node["y"]}) for node in read.get_nodes().values()
    )
    graph.add_edges_from((names[edge["s"]], names[edge["t"]], edge["v"]) for edge in read.get_edges().values())
    return graph


def from_gexf(content):
    graph = networkx.read_gexf(io.BytesIO(content), version="1.3")
    for _, values in graph.nodes(data=True):
        values |= values["viz"]["position"]
    return graph


READERS = {"graphml": lambda content: networkx.read_graphml(io.BytesIO(content)), "gexf": from_gexf, "cx2": from_cx2}


@pytest.mark.parametrize("key", [KEY, NetworkKey("forest", "pooled")])
@pytest.mark.parametrize("file_format", READERS)
def test_a_graph_reads_back_with_its_genes_edges_weights_and_positions(awkward, file_format, key):
    graph, network = READERS[file_format](graph_bytes(Graph.of(awkward, key), file_format)), awkward.network(*key)
    assert type(graph) is networkx.Graph
    assert list(graph) == list(network.genes)
    assert network.n_edges > 2
    np.testing.assert_allclose(networkx.to_numpy_array(graph), network.matrix(network.weights, 0))
    places = np.array([(values["x"], values["y"]) for _, values in graph.nodes(data=True)])
    np.testing.assert_allclose(places / np.abs(places).max(), awkward.positions, atol=1e-3)
    if network.is_signed:
        signed = networkx.to_numpy_array(graph, weight="partial_correlation")
        np.testing.assert_allclose(signed, network.matrix(network.strengths, 0))
        assert graph.nodes["lone gene"]["degree"] == 0
        assert "module" not in graph.nodes["lone gene"]
        assert graph.nodes["TNF-α"]["module"] in (1, 2, 3)


@pytest.mark.parametrize("file_format", [*READERS, "sif"])
def test_a_network_without_edges_is_written(awkward, file_format):
    content = graph_bytes(Graph.of(hidden(awkward), KEY), file_format)
    names = content.decode().split("\t\n")[:-1] if file_format == "sif" else READERS[file_format](content)
    assert sorted(names) == sorted(awkward.data.genes)


def hidden(results):
    return results.shown_with(min_strength=1)


def test_sif_has_a_line_for_each_edge_and_each_lone_gene(awkward):
    *edges, lone = (line.split("\t") for line in graph_bytes(Graph.of(awkward, KEY), "sif").decode().splitlines())
    assert edges == awkward.edges(KEY)[["Source", "Interaction", "Target"]].to_numpy().tolist()
    assert lone == ["lone gene"]


def test_control_characters_do_not_break_xml(tmp_path):
    frame(correlated(40, 3)).set_axis(["a\x01b", "a\x02b", "c\td"], axis=1).to_csv(tmp_path / "t.csv")
    results = ggmdesk.run(ggmdesk.Recipe(file=tmp_path / "t.csv", methods=[{"name": "glasso", "penalty": 0.001}]))
    graph = READERS["graphml"](graph_bytes(Graph.of(results, KEY), "graphml"))
    assert len(graph) == 3
    assert graph.number_of_edges() == results.network("glasso").n_edges


def test_the_node_table_matches_the_edges_and_leaves_undefined_cells_empty(awkward, tmp_path):
    for what in ("genes", "edges"):
        ggmdesk.save(awkward, tmp_path / f"{what}.csv", what, method="glasso")
    genes, edges = (pd.read_csv(tmp_path / f"{name}.csv", keep_default_na=False) for name in ("genes", "edges"))
    assert set(genes.Id) == {*edges.Source, *edges.Target, "lone gene"}
    assert "'=SUM(A1)" in set(genes.Id)
    assert genes.module.tolist()[-1] == ""
    assert genes.module[0] in "123"


@pytest.mark.parametrize("kind", ["precision", "partial_correlation"])
def test_matrices_are_whole_and_named(results, tmp_path, kind):
    ggmdesk.save(hidden(results), tmp_path / "m.csv", kind, method="glasso")
    matrix = pd.read_csv(tmp_path / "m.csv", index_col=0)
    assert list(matrix.index) == list(matrix.columns) == list(results.data.genes)
    np.testing.assert_allclose(matrix, getattr(results.network("glasso"), kind), atol=1e-7)


def test_the_workbook_holds_the_tables_and_no_formula(awkward, tmp_path):
    ggmdesk.save(awkward, tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert book.sheetnames == [
        "Findings",
        "Direct links",
        "Summary",
        "Edges",
        "Genes",
        "Modules",
        "Differences",
        "Rewired genes",
        "Rewired modules",
        "Columns",
        "Methods",
    ]
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} == {"s", "n", "b"}
    sheets = pd.read_excel(tmp_path / "r.xlsx", None, engine="openpyxl")
    pd.testing.assert_frame_equal(sheets["Edges"], awkward.edges(), check_dtype=False)
    assert set(sheets["Genes"].gene) == {*AWKWARD, "lone gene"}
    assert "=1+1" in set(sheets["Summary"].group)


def test_a_table_too_long_for_one_sheet_goes_on_in_another(results, tmp_path, monkeypatch):
    monkeypatch.setattr("ggmdesk.export.workbook._MAX_ROWS", 500)
    ggmdesk.save(results, tmp_path / "r.xlsx")
    parts = [
        part
        for name, part in pd.read_excel(tmp_path / "r.xlsx", None, engine="openpyxl").items()
        if name.startswith("Edges")
    ]
    assert len(parts) > 1
    assert pd.concat(parts).Weight.tolist() == pytest.approx(results.edges().Weight.tolist())


def test_saving_replaces_nothing_unasked_and_never_the_input(awkward, tmp_path):
    (tmp_path / "e.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to(awkward.recipe.file)
    with pytest.raises(ggmdesk.Refusal, match="exists already"):
        ggmdesk.save(awkward, tmp_path / "e.csv")
    for path in (awkward.recipe.file, tmp_path / "link.csv"):
        with pytest.raises(ggmdesk.Refusal, match="is an input"):
            ggmdesk.save(awkward, path, overwrite=True)
    assert (tmp_path / "e.csv").read_text() == "mine"
