import networkx
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from ggmdesk.figures.figure import Dots, Labels
from ggmdesk.resources import resource
from tests.data import AWKWARD
from tests.gui.driving import click, dialog_of, settle, trigger


def choose(box, text):
    box.setCurrentIndex(place := box.findText(text, Qt.MatchFlag.MatchStartsWith))
    assert place >= 0
    box.activated.emit(place)


def test_the_gene_table_sorts_filters_and_shares_the_selection(qtbot, fitted):
    fitted.lists.setCurrentWidget(fitted.genes)
    table, session = fitted.genes.table, fitted.session
    qtbot.waitUntil(table.isEnabled)
    model, degrees = table.model(), session.network.degrees
    assert [int(model.index(row, 1).data()) for row in range(24)] == sorted(degrees, reverse=True)
    click(table, table.visualRect(model.index(0, 0)).center())
    assert session.focus.genes == (degrees.argmax(),)
    assert fitted.inspector.neighbours.rowCount() == degrees.max()
    session.select(5)
    assert table.selectedIndexes()[0].data() == session.network.genes[5]
    qtbot.keyClicks(fitted.genes.filter, "SIMB")
    assert model.rowCount() == sum("simB" in gene for gene in session.network.genes)
    assert "shortest paths" in model.headerData(3, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def test_modules_with_gene_sets_are_listed_and_drawn(qtbot, window, fitted, tmp_path, answer_dialogs):
    view, session = fitted.modules, fitted.session
    fitted.tabs.setCurrentWidget(view)
    (tmp_path / "s.gmt").write_text("A genes\t\t" + "\t".join(f"simA{k}" for k in range(1, 7)))
    answer_dialogs(tmp_path / "s.gmt")
    click(view.file.choose)
    qtbot.waitUntil(lambda: view.verdict.text().startswith("1 set tested"))
    assert view.sets.model().index(0, 1).data().strip() == "A genes"
    assert not session.is_stale
    assert view.modules.model().rowCount() == session.network.modules.max()
    click(view.draw)
    canvas = fitted.networks.panels[session.active].canvas
    qtbot.waitUntil(lambda: session.view.layout == "modules" and fitted.networks.gene_legend.isVisible())
    colours = [mark.colour for mark in canvas.plot.marks if isinstance(mark, Dots)][-1]
    assert len(set(zip(colours, session.network.modules, strict=True))) == len(set(colours)) > 1


def test_a_reference_is_laid_over_scored_and_removed_and_a_bad_one_changes_nothing(
    qtbot, window, fitted, tmp_path, answer_dialogs
):
    session, menu = fitted.session, fitted.networks.style_menu
    (tmp_path / "bad.csv").write_text("a,b\n")
    answer_dialogs(tmp_path / "bad.csv")
    trigger(menu, menu.reference.text())
    qtbot.waitUntil(lambda: "bad.csv is not a list" in fitted.banner.text())
    assert session.view.reference is None
    answer_dialogs(resource("examples/simulated_true_edges.csv"))
    trigger(menu, menu.reference.text())
    qtbot.waitUntil(lambda: "of the reference" in fitted.networks.panels[session.active].caption.text())
    fitted.tabs.setCurrentWidget(fitted.compare)
    found = (session.results.edges(session.active).truth == "found").sum()
    assert fitted.compare.scores.item(0, 0).text() == str(found)
    assert found > 15
    assert fitted.banner.isHidden()
    click(fitted.compare.reference.remove)
    qtbot.waitUntil(fitted.compare.scores.isHidden)


def test_a_network_is_read_by_keyboard(qtbot, fitted):
    session = fitted.session
    canvas = fitted.networks.panels[session.active].canvas
    qtbot.keyClick(canvas, Qt.Key.Key_Right)
    [first] = session.focus.genes
    qtbot.keyClick(canvas, Qt.Key.Key_Left)
    [second], before = session.focus.genes, session.results.positions
    assert before[second, 0] < before[first, 0]
    qtbot.keyClick(canvas, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    span = np.ptp(canvas.box.viewRange()[0])
    qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    qtbot.keyClick(canvas, Qt.Key.Key_Return)
    assert session.results.positions[second, 1] > before[second, 1]
    assert session.is_enlarged
    assert np.ptp(session.zoom[0]) == pytest.approx(0.8 * span)


def test_a_figure_is_previewed_copied_and_saved_at_a_journal_width(qtbot, fitted, tmp_path, answer_dialogs):
    fitted.session.toggle_enlarged(fitted.session.active)
    dialog = dialog_of(qtbot, fitted.exporter.figure)
    choose(dialog.preset, "Nature, one")
    dialog.sizes["height"].setValue(100)
    qtbot.waitUntil(lambda: not dialog.is_drawing, timeout=30_000)
    assert dialog.preview.pixmap().width() / dialog.preview.pixmap().height() == pytest.approx(0.89, abs=0.01)
    click(dialog.copy_button)
    qtbot.waitUntil(lambda: "clipboard" in dialog.status.text(), timeout=30_000)
    assert QApplication.clipboard().image().width() == int(89 / 25.4 * 450)
    QApplication.clipboard().clear()
    answer_dialogs(tmp_path / "figure")
    click(dialog.save_button)
    qtbot.waitUntil((tmp_path / "figure.pdf").exists, timeout=30_000)
    page = PdfReader(tmp_path / "figure.pdf").pages[0]
    assert [round(float(side) * 25.4 / 72, 1) for side in page.mediabox.upper_right] == [89, 100]
    assert "Bayesian · pooled" in page.extract_text()
    assert "Glasso" not in page.extract_text()


@pytest.mark.parametrize("scope", ["All", "Those that pass", "Those of simA2"])
def test_all_filtered_or_selected_edges_are_exported(qtbot, fitted, tmp_path, answer_dialogs, scope):
    session, every = fitted.session, fitted.session.results.edges(fitted.session.active)
    session.show_with(min_strength=0.3)
    session.select(1)
    fitted.edges.filter.setText("simB")
    names, is_strong = every.Source + every.Target, every.Weight >= 0.3
    wanted = {"All": every, "Those that pass": every[is_strong & names.str.contains("simB")]}.get(
        scope, every[is_strong & names.str.contains("simA2")]
    )
    dialog = dialog_of(qtbot, fitted.exporter.edges)
    choose(dialog.edges, scope)
    choose(dialog.format, "GraphML")
    assert dialog.outcome.text().startswith(f"{len(wanted)} ")
    assert len(wanted)
    answer_dialogs(tmp_path / "g")
    click(dialog.save_button)
    qtbot.waitUntil((tmp_path / "g.graphml").exists, timeout=30_000)
    assert set(map(frozenset, networkx.read_graphml(tmp_path / "g.graphml").edges)) == set(
        map(frozenset, wanted.to_numpy()[:, :2])
    )


def test_the_gene_table_beside_an_edge_list_replaces_nothing_unasked(
    qtbot, fitted, tmp_path, answer_dialogs, questions
):
    (tmp_path / "e_genes.csv").write_text("mine")
    answer_dialogs(tmp_path / "e.csv")
    dialog = dialog_of(qtbot, fitted.exporter.edges)
    questions.answers += ["No", "Yes"]
    click(dialog.save_button)
    assert (tmp_path / "e_genes.csv").read_text() == "mine"
    assert not (tmp_path / "e.csv").exists()
    click(dialog.save_button)
    qtbot.waitUntil(lambda: "and e_genes.csv" in fitted.saver.status.text(), timeout=30_000)
    assert len(pd.read_csv(tmp_path / "e_genes.csv")) == 24
    assert questions.texts == ["Replace e_genes.csv?"] * 2


def test_awkward_names_stay_text_and_the_input_is_never_replaced(qtbot, window, awkward, answer_dialogs, questions):
    window.open_file(awkward.recipe.file)
    space, before = window.workspace, awkward.recipe.file.read_bytes()
    space.session.run()
    settle(qtbot, window)
    click(space.findings.methods)
    space.lists.setCurrentWidget(space.genes)
    qtbot.waitUntil(space.genes.table.isEnabled)
    model, marks = space.genes.table.model(), space.networks.panels[space.session.active].canvas.plot.marks
    assert {model.index(row, 0).data() for row in range(6)} == {*AWKWARD, "lone gene"}
    assert set(AWKWARD) < set(next(mark for mark in marks if isinstance(mark, Labels)).texts)
    assert "&lt;b&gt;x" in "".join(model.index(row, 0).data(Qt.ItemDataRole.ToolTipRole) for row in range(6))
    dialog = dialog_of(qtbot, space.exporter.methods)
    click(dialog.copy_button)
    assert "p = 6 standardised genes in n = 80 samples" in QApplication.clipboard().text()
    dialog.reject()
    answer_dialogs(awkward.recipe.file)
    space.exporter.tables["summary"].trigger()
    qtbot.waitUntil(lambda: bool(questions.texts))
    assert "is an input" in questions.texts[0]
    assert awkward.recipe.file.read_bytes() == before
