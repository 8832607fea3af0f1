import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from ggmdesk.analysis import NetworkKey
from ggmdesk.resources import EXAMPLES
from tests.data import correlated, frame, shared
from tests.gui.driving import catch_up, click, dialog_of, drag, drawn_edges, settle


@pytest.mark.parametrize("source", ["example", "breast cancer"])
def test_open_run_select_slide_export(qtbot, window, answer_dialogs, example, tmp_path, source):
    answer_dialogs(example if source == "example" else shared("data/benchmarks/breast_cancer.csv"))
    click(window.start_page.open_button)
    settle(qtbot, window)
    space, session = window.workspace, window.workspace.session
    qtbot.keyClick(space.setup.prepare.group.box, Qt.Key.Key_Down)
    session.edit(uncorrected=["factors"])  # the signature's genes are one module, and few edges are left without it
    click(space.setup.run_bar.run_button)
    settle(qtbot, window)
    assert len(session.results.fits) == 12
    click(space.findings.methods)
    catch_up()
    assert [drawn_edges(p) for p in space.networks.panels.values()] == session.results.summary().edges.tolist()

    key = NetworkKey("stepgraph", session.results.groups[0])
    panel, network = space.networks.panels[key], session.results.network(*key)
    click(panel.enlarge_button)
    catch_up()
    edge_index = network.edge_index[np.abs(network.strengths).argmax()]
    click(panel.canvas, panel.canvas.to_pixel(*session.results.positions[edge_index].mean(axis=0)))
    names = sorted(network.genes[gene] for gene in edge_index)
    selected = space.edges.table.selectionModel().selectedIndexes()
    assert [index.data() for index in selected[:2]] == names
    assert float(selected[7].data().replace("−", "-")) == pytest.approx(
        network.edges().partial_correlation[0], abs=1e-3
    )
    assert space.inspector.title.text() == " – ".join(names)

    curve, step = space.curves.views[1], session.results.step(key)
    places = [curve.to_pixel(-np.log10(session.results.fits[key].penalties[k]), 1) for k in (step, step - 8)]
    drag(curve, *places)
    sparser = session.network
    assert 0 < sparser.n_edges < network.n_edges
    assert "by hand" in panel.caption.text()
    in_table = [space.edges.model.index(row, 7).data() for row in range(space.edges.model.rowCount())]
    assert sum(map(bool, in_table)) == sparser.n_edges

    answer_dialogs(tmp_path / "e.csv")
    click(dialog_of(qtbot, space.exporter.edges).save_button)
    answer_dialogs(tmp_path / "n")
    click(dialog_of(qtbot, space.exporter.figures["network"]).save_button)
    qtbot.waitUntil(lambda: (tmp_path / "e.csv").exists() and (tmp_path / "n.pdf").exists(), timeout=30_000)
    exported = pd.read_csv(tmp_path / "e.csv").groupby(["method", "group"]).size()
    assert exported[key] == sparser.n_edges
    assert (tmp_path / "n.pdf").read_bytes().startswith(b"%PDF")

    space.tabs.setCurrentWidget(space.compare)
    assert space.compare.densities.item(0, 3).text().startswith(f"{sparser.density:.3f}")


def test_search_neighbourhood_and_inspector(qtbot, fitted):
    qtbot.keyClicks(fitted.networks.search, "SIMB1")
    qtbot.keyClick(fitted.networks.search, Qt.Key.Key_Return)
    session = fitted.session
    degree = session.network.degrees[session.network.genes.index("simB1")]
    assert fitted.inspector.neighbours.rowCount() == degree
    fitted.networks.neighbourhood.click()
    assert drawn_edges(fitted.networks.panels[session.active]) == degree
    first = fitted.inspector.neighbours.item(0, 0)
    name = first.text()
    click(fitted.inspector.neighbours, fitted.inspector.neighbours.visualItemRect(first).center())
    assert {session.network.genes[gene] for gene in session.focus.genes} == {"simB1", name}


def test_dragging_a_gene_moves_it_in_every_panel(fitted):
    first, *_, last = fitted.networks.panels.values()
    gene = int(np.linalg.norm(fitted.session.results.positions, axis=1).argmin())
    start = first.canvas.to_pixel(*fitted.session.results.positions[gene])
    drag(first.canvas, start, start + QPoint(20, 10))
    moved = fitted.session.results.positions[gene]
    assert (first.canvas.to_pixel(*moved) - start - QPoint(20, 10)).manhattanLength() <= 2
    assert moved.tolist() in last.canvas.plot.marks[-1].points.tolist()


def test_the_edge_table_sorts_and_filters(qtbot, fitted):
    edges = fitted.edges

    def shown(column):
        return [edges.model.index(row, column).data() for row in range(edges.model.rowCount())]

    edges.table.sortByColumn(5, Qt.SortOrder.DescendingOrder)
    sizes = [abs(float(text.replace("−", "-"))) for text in shown(5) if text]
    assert sizes == sorted(sizes, reverse=True)
    qtbot.keyClicks(edges.filter, "simc3")
    edges.agreement.setCurrentIndex(2)
    assert shown(4)
    assert all(shown(4) + shown(5) + shown(6) + shown(7))
    assert all("simC3" in pair for pair in zip(shown(0), shown(1), strict=True))


def test_a_heat_map_cell_selects_its_pair_in_both_themes(qtbot, window, fitted):
    fitted.tabs.setCurrentWidget(fitted.compare)
    catch_up()
    click(fitted.compare.matrix, fitted.compare.matrix.to_pixel(3.5, -1.5))
    assert fitted.session.focus.genes == (1, 3)
    light = window.grab().toImage().pixelColor(600, 400)
    window.theme.set_dark(True)
    assert window.grab().toImage().pixelColor(600, 400).lightness() < light.lightness()


def test_changed_settings_mark_the_results_and_bad_ones_stop_the_run(qtbot, window, fitted):
    penalty = fitted.setup.methods.forms["glasso"].fields["penalty"]
    penalty.setText("much")
    assert not fitted.setup.run_bar.run_button.isEnabled()
    assert "penalty" in fitted.setup.problem.text()
    penalty.setText("0,25")
    assert "Press Run" in fitted.banner.text()
    click(fitted.setup.run_bar.run_button)
    settle(qtbot, window)
    assert fitted.banner.isHidden()
    assert fitted.session.results.network("glasso").penalty == 0.25


def test_one_click_flips_the_orientation(qtbot, window):
    window.open_file(EXAMPLES["simulated"].path)
    settle(qtbot, window)
    data = window.workspace.setup.data
    assert data.summary.text() == "160 samples × 24 genes"
    assert data.orientation["columns"].isChecked()
    click(data.orientation["rows"])
    settle(qtbot, window)
    assert data.summary.text() == "24 samples × 160 genes"
    assert not data.orientation["columns"].isChecked()


@pytest.mark.parametrize(
    ("content", "words"), [("", "is empty"), ("sample,a,b\nx,1.5,2\ny,oops,3\nz,2,1.5\n", "“oops”")]
)
def test_a_bad_file_gets_a_sentence(qtbot, window, tmp_path, content, words):
    (tmp_path / "bad.csv").write_text(content)
    window.open_file(tmp_path / "bad.csv")
    settle(qtbot, window)
    assert words in window.workspace.banner.text()
    assert not window.workspace.setup.run_bar.run_button.isEnabled()


@pytest.mark.parametrize("interruption", ["cancel", "close", "open another"])
def test_a_long_run_can_be_interrupted(qtbot, window, tmp_path, interruption, questions):
    questions.answers.append("Discard")
    frame(correlated(100, 200)).to_csv(tmp_path / "large.csv")
    window.open_file(tmp_path / "large.csv")
    space = window.workspace
    space.session.run()
    forms = space.setup.methods.forms
    forms["bayes"].tick.setChecked(False)
    forms["clime"].tick.setChecked(False)
    forms["glasso"].fields["shuffles"].setText("1000")
    qtbot.waitUntil(lambda: "left" in space.setup.run_bar.status.text(), timeout=120_000)
    if interruption == "cancel":
        click(space.setup.run_bar.cancel_button)
        assert space.setup.run_bar.run_button.isVisible()
        assert not space.session.is_running
    elif interruption == "close":
        assert window.close()
    else:
        forms["glasso"].fields["shuffles"].clear()
        window.open_example(EXAMPLES["sachs"])
        settle(qtbot, window)
        assert [len(network.genes) for network in space.session.results.networks.values()] == [11] * 2


def test_the_file_menu(qtbot, window):
    file_menu = window.menuBar().findChildren(QMenu)[0]
    actions = {action.text().replace("&", ""): action for action in file_menu.actions()}
    examples, simulation, export = (actions[text] for text in ("Open example", "New simulation", "Export"))
    file_menu.aboutToShow.emit()
    assert not export.isEnabled()
    QMenu.menuInAction(examples).actions()[0].trigger()
    settle(qtbot, window)
    for _ in range(2):
        file_menu.aboutToShow.emit()
        assert export.isEnabled()
        assert window.workspace.exporter.figure in QMenu.menuInAction(export).actions()
    simulation.trigger()
    assert window.study.isVisible()


def test_an_example_with_no_method_ticked_opens_without_running(qtbot, window):
    for form in window.workspace.setup.methods.forms.values():
        form.tick.setChecked(False)
    window.open_example(EXAMPLES["sachs"])
    settle(qtbot, window)
    assert window.workspace.session.results is None
    assert window.workspace.setup.problem.isVisible()
