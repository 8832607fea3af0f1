import pandas as pd
import pytest
from PySide6.QtCore import Qt

from ggmdesk import Study
from ggmdesk.analysis import NetworkKey
from ggmdesk.figures.figure import Segments
from ggmdesk.palette import LIGHT
from ggmdesk.simulation.design import Trial
from tests.gui.driving import catch_up, click, settle

SMALL = Study(models=["NN:2,6", "hub:2"], p=20, n=[30, 80], replicates=3, methods=["glasso", "clime", "stepgraph"])


@pytest.fixture
def page(window):
    click(window.start_page.simulation_button)
    window.study.designer.show_design(SMALL)
    return window.study


def finish(qtbot, session):
    qtbot.waitUntil(lambda: not session.is_running and session.results is not None, timeout=120_000)
    catch_up()


def test_the_preview_and_the_estimate_follow_the_form(qtbot, page):
    page.designer.ticks["band"].setChecked(True)
    qtbot.waitUntil(lambda: page.preview.facts.text() == "20 genes, 19 edges, density 0.100", timeout=60_000)
    qtbot.waitUntil(lambda: page.run_bar.status.text().startswith("108 fits: about"), timeout=60_000)
    page.designer.ticks["BG"].setChecked(True)
    assert "BG(25) is impossible" in page.banner.text()
    assert not page.run_bar.run_button.isEnabled()


def test_one_data_set_shows_its_truth_along_the_path(qtbot, window, page):
    click(page.preview.open_button)
    settle(qtbot, window)
    space, session = window.workspace, window.workspace.session
    space.curves.pages.setCurrentIndex(2)
    catch_up()
    tuned = session.results.step(session.active)
    click(space.curves.views[0], space.curves.views[0].to_pixel(0.6, 1))
    assert session.results.step(session.active) > tuned
    row = session.results.summary().iloc[0]
    marks = [m for m in space.networks.panels[session.active].canvas.plot.marks if isinstance(m, Segments)]
    drawn = [
        sum(len(m.points) for m in marks if m.colour == colour) for colour in (LIGHT.found, LIGHT.false, LIGHT.muted)
    ]
    assert drawn == [row.tp, row.fp, row.fn]
    assert space.curves.legend.entries[0].text == f"MCC {row.mcc:.2f}"


def test_a_study_runs_opens_a_replicate_and_exports(qtbot, window, page, answer_dialogs, tmp_path):
    click(page.run_bar.run_button)
    finish(qtbot, page.session)
    for _ in range(page.results.choice.count() - 1):
        qtbot.keyClick(page.results.choice, Qt.Key.Key_Down)
        window.grab()
    page.results.threshold.setValue(0)
    assert page.results.table.item(0, 0).text() == "always informative"
    qtbot.keyClick(page.results.choice, Qt.Key.Key_Home)
    answer_dialogs(tmp_path / "means.csv")
    page.export_menu.actions()[1].trigger()
    qtbot.waitUntil((tmp_path / "means.csv").exists)
    assert len(pd.read_csv(tmp_path / "means.csv")) == 18

    view = page.results.figure_view.views[2]
    x, y, cell = view.plot.targets[-1]
    click(view, view.to_pixel(x, y))
    settle(qtbot, window)
    session = window.workspace.session
    opened = session.results.summary().iloc[0]
    assert window.workspace.isVisible()
    assert session.active.method == cell[0] == "clime"
    trial = Trial(*cell, session.recipe.simulation.replicate)
    assert page.session.results.outcomes[trial][:3] == (opened.tp, opened.fp, opened.fn)


def test_a_cancelled_study_is_kept_and_resumes(qtbot, page):
    page.designer.replicates.setValue(25)
    click(page.run_bar.run_button)
    qtbot.waitUntil(lambda: page.session.results is not None, timeout=60_000)
    click(page.run_bar.cancel_button)
    assert "still to run" in page.run_bar.status.text()
    click(page.run_bar.run_button)
    finish(qtbot, page.session)
    assert [notice.kind for notice in page.session.results.notices] == ["reused"]
    page.designer.presets["quick"].click()
    page.session.reopen_latest()
    qtbot.waitUntil(lambda: page.run_bar.status.text() == "All 450 fits are done.")


def test_are_my_samples_enough(qtbot, window, fitted, monkeypatch):
    monkeypatch.setattr("ggmdesk.simulation.enough._MULTIPLES", (0.5, 1))
    space, dialog = fitted, fitted.enough
    space.session.activate(NetworkKey("glasso", "control"))
    space.curves.slider.setValue(0)
    space.enough_button.click()
    assert "has no edges" in dialog.answer.text()
    assert dialog.generic.isVisible()
    dialog.reject()
    click(space.curves.reset)
    space.enough_button.click()
    finish(qtbot, dialog.session)
    assert dialog.answer.text().count("With your 90 samples") == 4
    assert "those of Glasso · control as far as they are probable" in dialog.basis.text()
    click(dialog.to_designer)
    assert window.study.session.design == dialog.session.design


def test_a_simulation_does_not_cost_the_user_their_analysis(qtbot, window, fitted):
    session = fitted.session
    session.slide(3)
    recipe, results = session.recipe, session.results
    window.open_design(SMALL.but(methods=["clime"]))
    click(window.study.preview.open_button)
    settle(qtbot, window)
    assert session.results.truth is not None
    click(window.workspace.setup.data.back)
    settle(qtbot, window)
    assert (session.recipe, session.results.outputs, session.view) == (recipe, results.outputs, results.view)
    assert not session.is_stale
    assert len(window.workspace.setup.methods.chosen()) == 4
