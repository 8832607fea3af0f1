"""The Findings page, exploring from it, and composing a figure."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt

from ggmdesk.analysis import NetworkKey
from ggmdesk.analysis.composition import WHOLE
from ggmdesk.gui.views import evidence
from tests.data import correlated, frame
from tests.gui.driving import catch_up, click, dialog_of, drag, drawn_edges, pick, settle, trigger

MAIN = NetworkKey("bayes", "pooled")


@pytest.fixture
def page(qtbot, fitted):
    fitted.tabs.setCurrentWidget(fitted.findings)
    return shown(qtbot, fitted.findings)


def shown(qtbot, page):
    qtbot.waitUntil(lambda: page.content is not None and not page.is_working, timeout=30_000)
    catch_up()
    return page


def test_it_draws_what_holds_and_each_sentence_leads_to_its_evidence(qtbot, fitted, page):
    results = fitted.session.results
    assert drawn_edges(page.picture) == results.holds(MAIN).sum()
    assert fitted.session.active == MAIN
    pick(fitted.group, "treated")
    assert drawn_edges(shown(qtbot, page).picture) == results.holds(MAIN._replace(group="treated")).sum()
    for topic, tab in (("Direct links", fitted.evidence), ("Groups", fitted.differences), ("Corrections", fitted.data)):
        fitted.tabs.setCurrentWidget(page)
        click(page.sentences.links[topic])
        assert fitted.tabs.currentWidget() is tab
    assert fitted.session.active == ("bayes", "treated")


def test_variables_are_called_what_they_are_and_a_rewired_one_can_be_picked(qtbot, window, fitted):
    fitted.session.edit(variables="metabolite", methods=["glasso"], permutations=19)
    fitted.session.run()
    settle(qtbot, window)
    fitted.tabs.setCurrentWidget(fitted.differences)
    table = fitted.differences.genes
    assert table.model().headerData(0, Qt.Orientation.Horizontal) == "Metabolite"
    table.selectRow(0)
    assert fitted.inspector.title.text() == table.model().index(0, 0).data()


def test_no_page_widens_a_small_window(window, fitted):
    fitted.session.select(0)
    for index in range(fitted.tabs.count()):
        fitted.tabs.setCurrentIndex(index)
        catch_up()
        assert window.width() == 1280


def test_a_gene_is_clicked_dragged_and_explored_and_the_methods_run_on_its_neighbours(qtbot, window, fitted, page):
    session, canvas = fitted.session, page.picture.canvas
    place = page.content.scene.names.index("simA4")
    start = canvas.to_pixel(*page.content.scene.positions[place])
    click(canvas, start)
    assert page.inspector.title.text() == "simA4"
    drag(canvas, start, start + QPoint(12, 9))
    assert canvas.to_pixel(*session.view.figure.moved["simA4"]) == start + QPoint(12, 9)

    qtbot.keyClicks(page.search, "SIMA4")
    qtbot.keyClick(page.search, Qt.Key.Key_Return)
    graph, whole = session.results.network(*MAIN).to_networkx(), session.results
    assert set(shown(qtbot, page).content.scene.names) == {"simA4", *graph["simA4"]}
    click(page.further)
    in_view = shown(qtbot, page).content.scene.names
    assert set(in_view) == {far for near in graph["simA4"] for far in (near, *graph[near])}
    session.edit(methods=["glasso"], differences=False)
    click(page.methods)
    settle(qtbot, window)
    assert (set(session.results.data.genes), session.scope) == (set(in_view), WHOLE)
    assert fitted.tabs.currentWidget() is fitted.networks
    click(fitted.widen)
    assert session.results.fits == whole.fits
    assert not fitted.widen.isVisible()
    session.step(forwards=False)
    assert fitted.widen.isVisible()


def test_a_gene_can_be_asked_for_before_its_network_is_there(qtbot, window, example):
    window.open_file(example)
    session, page = window.workspace.session, window.workspace.findings
    session.edit(methods=["glasso"])
    settle(qtbot, window)
    session.started.connect(lambda: page.search.found.emit("simA4"))
    session.run()
    settle(qtbot, window)
    assert not page.note.text()
    assert shown(qtbot, page).content.scope.around == "simA4"


def test_a_large_network_is_a_map_whose_modules_open(qtbot, window, tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 300))
    for gene in (gene for gene in range(300) if gene % 15):
        values[:, gene] = 0.8 * values[:, gene - 1] + 0.6 * values[:, gene]
    frame(values).to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    space, drafts = window.workspace, []
    space.session.changed.connect(lambda: drafts.append(space.session.draft))
    space.session.edit(methods=[{"name": "bayes", "max_sweeps": 200}], genes_in="columns", structure="none")
    space.session.run()
    settle(qtbot, window)
    assert any(draft and MAIN in draft.fits for draft in drafts)
    assert space.session.draft is None
    module_map = shown(qtbot, space.findings).picture.module_map
    x, y, module = module_map.plot.targets[2]
    click(module_map, module_map.to_pixel(x, y))
    members = space.session.results.modules().genes[module - 1].split(", ")
    assert set(shown(qtbot, space.findings).content.scene.names) == set(members)


def test_a_composed_figure_is_part_of_the_project_and_of_undo(qtbot, fitted):
    composer, session = dialog_of(qtbot, fitted.exporter.composer), fitted.session
    trigger(composer.kinds, "A heat map of the values")
    click(composer.up)
    qtbot.keyClicks(composer.title, "Levels")
    pick(composer.pickers["names"], "The most joined")
    qtbot.waitUntil(lambda: not composer.is_drawing, timeout=60_000)
    assert composer.save_button.isEnabled()
    composer.reject()
    figure = session.worth_saving.view.figure
    assert [(panel.kind, panel.title) for panel in figure.panels] == [
        ("links", None),
        ("heat_map", "Levels"),
        ("links", None),
    ]
    assert figure.names == "hubs"
    session.step(forwards=False)
    assert session.view.figure.names == "all"


def test_stability_is_of_the_selected_network_says_its_time_and_is_taken_back_by_cancel(
    qtbot, window, fitted, questions, monkeypatch
):
    monkeypatch.setattr(evidence, "_WORTH_ASKING", 0)
    session, key = fitted.session, NetworkKey("bayes", "treated")
    fitted.tabs.setCurrentWidget(fitted.evidence)
    session.activate(key)
    session.started.connect(lambda: tasks.extend(session.results.outputs.plan.tasks))
    tasks, questions.answers = [], ["Yes"]
    with qtbot.waitSignal(session.started, timeout=30_000):
        click(fitted.evidence.resample)
    session.cancel()
    assert "Bayesian · treated will take about" in questions.texts[0]
    assert [task for task in tasks if task.kind == "resample"] == [("resample", "bayes", ("treated",))]
    assert session.recipe.subsamples == 0
    assert not session.is_stale
    assert len(session.results.fits) == 12


def test_probes_are_asked_about_before_the_run(qtbot, window, questions, answer_dialogs, tmp_path):
    probes = [f"{k}_at" for k in range(4)]
    frame(correlated(30, 4)).set_axis(probes, axis=1).to_csv(tmp_path / "t.csv")
    pd.DataFrame({"ID": probes, "Gene Symbol": ["TP53", "TP53", "SEPT2", "MYC"]}).to_csv(
        tmp_path / "p.csv", index=False
    )
    window.open_file(tmp_path / "t.csv")
    session, questions.answers = window.workspace.session, ["Cancel", "Open"]
    session.edit(methods=["glasso"])
    settle(qtbot, window)
    click(window.workspace.setup.run_bar.run_button)
    assert not session.is_running
    answer_dialogs(tmp_path / "p.csv")
    click(window.workspace.setup.run_bar.run_button)
    settle(qtbot, window)
    assert session.results.data.genes == ("TP53", "SEPTIN2", "MYC")
