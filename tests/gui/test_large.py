import numpy as np

from ggmdesk import Recipe
from tests.data import correlated, frame
from tests.gui.driving import click, drawn_edges, settle


def test_too_many_genes_get_an_offer_that_runs(qtbot, window, monkeypatch, tmp_path):
    frame(correlated(20, 400)).to_csv(tmp_path / "t.csv")
    monkeypatch.setattr("ggmdesk.analysis.capacity.free_bytes", lambda: 2e6)
    window.open_recipe(Recipe(file=tmp_path / "t.csv", top=0, methods=["stepgraph"]))
    settle(qtbot, window)
    space = window.workspace
    assert "These 400 genes need" in space.banner.text()
    assert space.session.results is None
    click(space.remedy)
    settle(qtbot, window)
    assert len(space.session.network.genes) == 100
    assert space.remedy.isHidden()
    assert space.banner.isHidden()


def test_a_huge_network_is_drawn_in_part_and_listed_in_full(qtbot, window, tmp_path):
    frame(correlated(600, 340)).to_csv(tmp_path / "t.csv")
    window.open_recipe(Recipe(file=tmp_path / "t.csv", top=0, methods=[{"name": "tests", "fdr": 0.99999}]))
    settle(qtbot, window)
    space, network = window.workspace, window.workspace.session.network
    click(space.findings.methods)
    panel = space.networks.panels[space.session.active]
    assert network.n_edges > 50_000 == drawn_edges(panel)
    assert "strongest 50,000 drawn" in panel.caption.text()
    qtbot.waitUntil(space.edges.isEnabled)
    assert space.edges.model.rowCount() == network.n_edges
    space.session.select(*network.edge_index[np.abs(network.strengths).argmin()])
    assert space.edges.table.selectionModel().selectedRows()[0].row() == network.n_edges - 1
    assert drawn_edges(panel) > 50_000
    space.tabs.setCurrentWidget(space.compare)
    qtbot.waitUntil(lambda: space.compare.matrix.plot is not None, timeout=60_000)
