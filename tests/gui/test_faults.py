import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ggmdesk import open_project
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.gui.shell.faults import Faults, log_path
from ggmdesk.gui.shell.system import missing_library
from tests.gui.driving import click, settle

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture
def faults(window):
    yield (faults := Faults(window))
    faults.stop()


@pytest.mark.qt_no_exception_capture
def test_an_uncaught_error_is_shown_once_and_logged_and_the_work_is_kept(qtbot, window, fitted, faults):
    for _ in range(2):
        QTimer.singleShot(0, lambda: {}["<b>planted</b>"])
    qtbot.waitUntil(lambda: faults.dialog is not None and faults.dialog.isVisible())
    click(faults.dialog.copy)
    copied = QApplication.clipboard().text()
    assert copied.count("KeyError: '<b>planted</b>'") == 1 == log_path().read_text().count("KeyError")
    assert "Qt 6" in copied
    qtbot.waitUntil(lambda: any(log_path().parent.glob("autosave/*.ggm")), timeout=30_000)
    assert len(open_project(next(log_path().parent.glob("autosave/*.ggm"))).results.fits) == 12
    faults.dialog.accept()
    assert len(fitted.session.results.fits) == 12


def test_a_fault_in_one_method_has_its_details_and_spares_the_others(qtbot, window, faults, example, monkeypatch):
    monkeypatch.setattr(ClimeMethod, "grid", lambda *_: 1 / 0)
    window.workspace.session.open_table(True, file=example)
    settle(qtbot, window)
    assert "ZeroDivisionError" in faults.dialog.details.toPlainText()
    assert len(window.workspace.session.results.fits) == 3


def test_a_refusal_is_no_fault(qtbot, window, faults):
    window.workspace.session.open_table(True, pasted="a,b\n1,2\n")
    settle(qtbot, window)
    assert window.workspace.session.problem
    assert faults.dialog is None
    assert not log_path().exists()


@on_linux
@pytest.mark.parametrize(
    "changes, words", [({}, "There is no display"), ({"QT_QPA_PLATFORM": "no-such"}, "Unset QT_QPA_PLATFORM")]
)
def test_a_missing_display_is_explained(changes, words):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | changes
    ended = subprocess.run(
        [sys.executable, "-m", "ggmdesk"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 2
    assert words in ended.stderr
    assert len(ended.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "file", ["libxcb-cursor.so.0", "libEGL.so.1", "libgthread-2.0.so.0", "libdbus-1.so.3", "libxkbcommon-x11.so.0"]
)
def test_a_missing_library_gets_the_name_of_its_package(file):
    advice = missing_library(ImportError(f"{file}: cannot open shared object file: No such file or directory"))
    packages = (Path(__file__).parents[2] / "packaging/debian-packages.txt").read_text().split()
    assert advice.partition("apt-get install ")[2].partition("`")[0] in packages
    assert file in advice
    assert missing_library(ImportError("No module named 'x'")) is None
