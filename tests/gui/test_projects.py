import os
import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from ggmdesk import Recipe, Simulation, open_project
from ggmdesk.analysis import NetworkKey
from ggmdesk.gui.model import autosave
from ggmdesk.resources import EXAMPLES
from tests.data import VERSION_1
from tests.gui.driving import click, drag, pick, settle, trigger
from tests.project.editing import rewritten


def opened(qtbot, window, path=VERSION_1):
    window.open_file(path)
    qtbot.waitUntil(lambda: window.projects.path == path)
    return window.workspace.session


def saved(qtbot, window):
    window.menus.save.trigger()
    qtbot.waitUntil(lambda: not window.isWindowModified(), timeout=30_000)


def test_a_project_reopens_as_it_was_left_without_its_table_or_a_fit(
    qtbot, new_window, tmp_path, answer_dialogs, monkeypatch
):
    (tmp_path / "t.csv").write_bytes(EXAMPLES["simulated"].path.read_bytes())
    (first := new_window()).open_file(tmp_path / "t.csv")
    session = first.workspace.session
    session.run()
    settle(qtbot, first)
    click(first.workspace.findings.methods)
    session.move_gene(3, 0.1, 0.2)
    session.select(2, key=NetworkKey("clime", "pooled"))
    session.slide(2)
    click(first.workspace.networks.panels[session.active].enlarge_button)
    assert first.isWindowModified()
    answer_dialogs(tmp_path / "mine")
    saved(qtbot, first)
    assert first.close()
    assert not autosave.recovery_files()
    (tmp_path / "t.csv").unlink()

    second = new_window()
    with monkeypatch.context() as patch:
        patch.setattr("ggmdesk.gui.model.session.analyse", None)
        click(second.start_page.recent_links[0])
        qtbot.waitUntil(lambda: second.projects.path is not None)
    again = second.workspace.session
    assert again.viewport == session.viewport
    assert again.results.edges().equals(session.results.edges())
    assert again.results.positions[3].tolist() == [0.1, 0.2]
    assert not (again.is_stale)
    assert not (second.isWindowModified())
    assert [key for key, panel in second.workspace.networks.panels.items() if panel.isVisible()] == [session.active]
    again.edit(group="condition")
    again.run()
    settle(qtbot, second)
    assert len(again.results.fits) == 12
    assert again.results.positions[3].tolist() == [0.1, 0.2]


def test_a_failed_attempt_to_read_the_table_anew_does_not_cost_the_stored_one(qtbot, window, tmp_path):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    session = opened(qtbot, window, path)
    click(window.workspace.setup.data.orientation["rows"])
    settle(qtbot, window)
    assert "Undo brings the table back" in window.workspace.banner.text()
    window.save()
    qtbot.waitUntil(lambda: window.workspace.saver.status.text().startswith("Saved"))
    assert open_project(path).analysis.loaded.table.summary() == "160 samples × 8 genes"
    assert len(open_project(path).study.results.replicates) == 4
    window.menus.undo.trigger()
    assert session.data.summary() == "160 samples × 8 genes, 2 groups"
    assert window.workspace.banner.isHidden()


@pytest.mark.parametrize("answer", ["Cancel", "Discard", "Save"])
def test_closing_asks_about_unsaved_work(qtbot, window, tmp_path, questions, answer):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    opened(qtbot, window, path).move_gene(0, 0.5, 0.5)
    questions.answers.append(answer)
    window.close()
    qtbot.waitUntil(lambda: window.isVisible() == (answer == "Cancel"))
    assert questions.texts == ["Save your work on p.ggm?"]
    assert (open_project(path).results.positions[0].tolist() == [0.5, 0.5]) == (answer == "Save")


def test_a_save_that_fails_keeps_the_window_and_the_work(qtbot, window, tmp_path, questions, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    opened(qtbot, window, path).move_gene(0, 0.5, 0.5)
    monkeypatch.setattr("os.fsync", disk_full)
    questions.answers.append("Save")
    window.close()
    qtbot.waitUntil(lambda: "No space left" in questions.texts[-1])
    assert window.isVisible()
    assert window.isWindowModified()
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_damaged_project_leaves_the_open_one_alone(qtbot, window, tmp_path, questions):
    results = opened(qtbot, window).results
    (tmp_path / "bad.ggm").write_text("no zip")
    window.open_file(tmp_path / "bad.ggm")
    qtbot.waitUntil(lambda: bool(questions.texts))
    assert "bad.ggm is damaged" in questions.texts[0]
    assert (tmp_path / "bad.ggm").read_text() == "no zip"
    assert window.workspace.session.results is results
    assert window.projects.path == VERSION_1


def test_unsaved_work_is_offered_once_its_window_has_died(qtbot, new_window):
    first = new_window()
    first.projects.timer.setInterval(1)
    opened(qtbot, first).move_gene(0, 0.5, 0.5)
    qtbot.waitUntil(lambda: first.projects._autosave.path.exists())
    assert not new_window().start_page.recover_buttons
    first.projects._autosave._lock.release(force=True)  # as the system does
    second = new_window()
    click(second.start_page.recover_buttons[0])
    qtbot.waitUntil(lambda: second.isWindowModified() and not autosave.recovery_files())
    assert second.workspace.session.results.positions[0].tolist() == [0.5, 0.5]
    assert second.projects.path == VERSION_1


def test_undo_and_redo_of_a_drag_a_filter_and_a_recipe_change(qtbot, window, fitted):
    session, menus, start = fitted.session, window.menus, fitted.session.results
    canvas = fitted.networks.panels[session.active].canvas
    at = canvas.to_pixel(*start.positions[0])
    drag(canvas, at, at + QPoint(-12, 12))
    moved = session.results.positions
    assert menus.undo.text() == "&Undo moving simA1"
    assert len(session.history.past) == 1
    for hundredths in (5, 10, 15):
        fitted.networks.strength.setValue(hundredths)
    fitted.setup.methods.forms["clime"].tick.setChecked(False)
    assert session.is_stale
    assert "Press Run" in fitted.banner.text()
    session.run()
    settle(qtbot, window)
    assert len(session.results.fits) == 9
    menus.undo.trigger()
    assert fitted.setup.methods.forms["clime"].tick.isChecked()
    assert len(session.results.fits) == 12
    assert not session.is_stale
    menus.undo.trigger()
    assert fitted.networks.strength.value() == 0
    assert session.results.positions is moved
    menus.undo.trigger()
    assert session.results is start
    assert not menus.undo.isEnabled()
    for _ in range(3):
        menus.redo.trigger()
    assert len(session.results.fits) == 9
    assert session.view.min_strength == 0.15
    np.testing.assert_array_equal(session.results.positions, moved)


def test_undoing_a_choice_made_before_the_run_keeps_the_networks_as_stale(qtbot, window):
    window.open_file(EXAMPLES["simulated"].path)
    settle(qtbot, window)
    session = window.workspace.session
    pick(window.workspace.setup.prepare.group, "condition")
    session.run()
    settle(qtbot, window)
    window.menus.undo.trigger()
    settle(qtbot, window)
    assert session.data.summary() == "160 samples × 24 genes"
    assert session.is_stale
    assert len(session.results.fits) == 12


def test_the_window_remembers_its_theme_and_its_files(qtbot, new_window):
    first = new_window()
    opened(qtbot, first)
    trigger(first.menus.view, "&Dark theme")
    first.close()
    second = new_window()
    assert second.theme.palette is first.theme.palette
    assert second.theme.palette.paper != "#FFFFFF"
    second.menus.recent.aboutToShow.emit()
    assert second.menus.recent.actions()[0].text().startswith("two_groups.ggm")


def test_the_manual_opens_follows_links_and_searches(qtbot, window):
    trigger(window.menuBar().actions()[-1].menu(), "&Manual")
    manual = window.menus.manual
    assert manual.contents.currentItem().text() == "From a file to a paper"
    assert "Open" in manual.page.toPlainText()
    qtbot.keyClicks(manual.search, "glassofast")
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.page.textCursor().selectedText() == "glassoFast"
    manual.page.setSource("evidence.md")
    assert manual.contents.currentItem().text() == "Evidence"


def test_running_again_keeps_the_handles_and_places_of_what_is_not_refitted(qtbot, window, fitted):
    session = fitted.session
    session.slide(2)
    session.arrange("circle")
    qtbot.waitUntil(lambda: session.view.layout == "circle")
    network, positions = session.network, session.results.positions
    session.run()
    settle(qtbot, window)
    assert session.network is network
    assert session.results.positions is positions
    session.edit(seed=1)
    session.show_with(supported_only=True)
    session.run()
    assert session.worth_saving.results.recipe.seed == 0
    assert len(session.worth_saving.results.fits) == 12
    settle(qtbot, window)
    assert session.results.recipe.handles == ()
    window.menus.undo.trigger()
    assert not session.is_stale
    assert (session.recipe.seed, session.view.supported_only) == (
        1,
        False,
    )


def test_a_project_that_changed_on_disk_is_not_replaced_unasked(qtbot, window, tmp_path, questions):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    session = opened(qtbot, window, path)
    for place in (0.1, 0.2):
        session.move_gene(0, place, place)
        saved(qtbot, window)
    path.write_text("a colleague's")
    os.utime(path, (time.time() + 5,) * 2)
    questions.answers.append("No")
    window.save()
    assert "has changed since" in questions.texts[0]
    assert path.read_text() == "a colleague's"


def test_a_source_file_that_has_changed_does_not_slip_into_the_analysis(qtbot, window, tmp_path):
    lines = EXAMPLES["simulated"].path.read_text().splitlines(keepends=True)
    (tmp_path / "t.csv").write_text("".join(lines))
    window.open_file(tmp_path / "t.csv")
    settle(qtbot, window)
    (tmp_path / "t.csv").write_text("".join(lines[:60]))
    click(window.workspace.setup.data.orientation["rows"])
    settle(qtbot, window)
    assert "t.csv has changed since it was read" in window.workspace.banner.text()


def test_a_simulated_data_set_in_view_does_not_take_the_place_of_the_users_own(qtbot, window, tmp_path):
    (path := tmp_path / "p.ggm").write_bytes(VERSION_1.read_bytes())
    genes = opened(qtbot, window, path).results.data.genes
    window.open_recipe(Recipe(simulation=Simulation(model="hub:2", p=10), methods=["stepgraph"]))
    settle(qtbot, window)
    saved(qtbot, window)
    project = open_project(path)
    assert project.results.data.genes == genes
    assert project.analysis.results.truth.n_edges == 8


def test_a_project_with_parts_from_a_newer_release_is_not_saved_over_unasked(
    qtbot, window, tmp_path, questions, answer_dialogs
):
    newer = VERSION_1.read_bytes()
    newer = rewritten(newer, "project.json", lambda text: text.replace(b'"pasted":', b'"novelty":1,"pasted":'))
    (path := tmp_path / "p.ggm").write_bytes(newer)
    opened(qtbot, window, path).move_gene(0, 0.5, 0.5)
    assert "the setting novelty" in questions.texts[0]
    answer_dialogs(tmp_path / "copy.ggm")
    saved(qtbot, window)
    assert path.read_bytes() == newer
    assert open_project(tmp_path / "copy.ggm").results.positions[0].tolist() == [0.5, 0.5]
