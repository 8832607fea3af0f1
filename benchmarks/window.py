"""Driving a real window, which neither uses nor changes what the user's own remembers."""

import os
import time
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.common import scratch_folder
from ggmdesk.gui import preferences
from ggmdesk.gui.shell.application import make_application
from ggmdesk.gui.shell.window import MainWindow
from ggmdesk.gui.shell.workspace import Workspace


class Timed(NamedTuple):
    seconds: float
    stall: float  # the longest that the GUI thread went without answering


def fresh_window(width: int = 1600, height: int = 1000) -> tuple[MainWindow, Workspace]:
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    preferences.data_folder = scratch_folder
    if QApplication.instance() is None:
        make_application()
    window = MainWindow()
    window.showNormal()
    window.resize(width, height)
    timed(lambda: None, lambda: window.workspace is not None and window.workspace.session.is_warm)
    assert window.workspace is not None
    return window, window.workspace


def timed(start: Callable[[], object], is_done: Callable[[], object] = lambda: True) -> Timed:
    """From ``start`` until it is done and the window has drawn the outcome."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if is_done():
            loop.quit()

    start()
    QApplication.processEvents()
    ticks.append(time.perf_counter())
    if not is_done():
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        QApplication.processEvents()
    ticks.append(time.perf_counter())
    return Timed(ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks)))


def is_idle(workspace: Workspace) -> Callable[[], bool]:
    return lambda: not workspace.session.background.is_busy
