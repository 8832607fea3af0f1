import gc
from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from ggmdesk.analysis import Analysis
from ggmdesk.gui.shell.window import MainWindow
from tests.gui.driving import catch_up, settle


@pytest.fixture
def new_window(qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr("ggmdesk.gui.preferences.data_folder", lambda: tmp_path / "own")
    gc.disable()  # as the application does, so that no worker thread frees a Qt object
    windows = []

    def start():
        windows.append(window := MainWindow())
        window.showNormal()
        window.resize(1280, 700)
        qtbot.waitUntil(lambda: window.workspace is not None, timeout=60_000)
        return window

    yield start
    for window in windows:
        window.shut_down()
        window.deleteLater()
    catch_up()
    gc.enable()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture(autouse=True)
def questions(monkeypatch):
    """What message boxes have asked. Each gets the next of ``answers``; without one, the test fails."""
    asked = SimpleNamespace(texts=[], answers=[])

    def answer(box):
        asked.texts.append(box.text())
        box.deleteLater()  # as closing it does
        return getattr(QMessageBox.StandardButton, asked.answers.pop(0))

    monkeypatch.setattr(QMessageBox, "exec", answer)
    monkeypatch.setattr(QMessageBox, "open", lambda box: asked.texts.append(box.text()))
    return asked


@pytest.fixture
def fitted(qtbot, window, results):
    """The workspace with the example's networks, which are fitted only once for all tests."""
    window.open_file(results.recipe.file)
    window.workspace.session.restore(Analysis.of(results))
    window.workspace.tabs.setCurrentWidget(window.workspace.networks)
    settle(qtbot, window)
    return window.workspace


@pytest.fixture
def answer_dialogs(monkeypatch):
    def answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer
