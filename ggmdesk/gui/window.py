"""The main window: the start page, the menus, and the workspace once a table is open."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget

from ggmdesk.gui.background import Background
from ggmdesk.gui.start_page import StartPage
from ggmdesk.gui.theme import Theme
from ggmdesk.palette import DARK
from ggmdesk.resources import EXAMPLES, Example

if TYPE_CHECKING:
    from ggmdesk.gui.workspace import Workspace

_PREPARING = "Preparing the methods. This takes some seconds the first time; you can go ahead."
_TABLES = "Tables (*.csv *.tsv *.txt *.tab *.csv2 *.gz);;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("ggmdesk")
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize((room * 0.9).boundedTo(QSize(1600, 1000)))
        if room.height() < 1000:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.theme = Theme(self)
        self.background = Background(self)
        self.start_page = StartPage()
        self.start_page.open_requested.connect(self.choose_file)
        self.start_page.example_requested.connect(self.open_example)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.setCentralWidget(self._pages)
        self.workspace: Workspace | None = None
        self._waiting: Callable[[], None] | None = None
        self._add_menus()
        # The analysis code loads, and then its kernels, while the user picks a file.
        self.start_page.status.setText(_PREPARING)
        self.background.start(
            lambda _: import_module("ggmdesk.analysis"), self._add_workspace, self.start_page.status.setText
        )

    def choose_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Open an expression table", "", _TABLES)
        if name:
            self.open_file(Path(name))

    def open_example(self, example: Example) -> None:
        self.open_file(example.path, example.group, then_run=True)

    def open_file(self, path: Path, group: str | None = None, then_run: bool = False) -> None:
        if self.workspace is None:
            self._waiting = partial(self.open_file, path, group, then_run)
            self.start_page.status.setText(f"Opening {path.name}…")
            return
        self.setWindowTitle(f"{path.name} – ggmdesk")
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.session.open(path, group, then_run)

    def _add_menus(self) -> None:
        file = self.menuBar().addMenu("&File")
        file.addAction("&Open…", QKeySequence.StandardKey.Open, self.choose_file)
        examples = file.addMenu("Open e&xample")
        for example in EXAMPLES.values():
            examples.addAction(example.title, partial(self.open_example, example))
        self._export_menu = file.addMenu("&Export")
        self._export_menu.setEnabled(False)
        file.addSeparator()
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
        self._view_menu = self.menuBar().addMenu("&View")
        dark = self._view_menu.addAction("&Dark theme")
        dark.setCheckable(True)
        dark.setChecked(self.theme.palette is DARK)
        dark.toggled.connect(self.theme.set_dark)

    def _add_workspace(self, _: object) -> None:
        from ggmdesk.gui.workspace import Workspace

        self.workspace = Workspace(self.background, self.theme, self._export_menu, self._view_menu)
        self.workspace.setup.data.open_requested.connect(self.choose_file)
        self.workspace.session.warmed_up.connect(self.start_page.status.clear)
        self._pages.addWidget(self.workspace)
        if self._waiting:
            self._waiting()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.background.stop_all()
        event.accept()
