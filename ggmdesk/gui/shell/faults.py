"""Errors that nobody foresaw: into a log, and before the user, whose work is put in safety first."""

import logging
import platform
import sys
import threading
import traceback
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit

from ggmdesk.gui import preferences
from ggmdesk.gui.shell.window import MainWindow
from ggmdesk.gui.widgets.basic import STRETCH, button, column, label, row

_log = logging.getLogger("ggmdesk")
_LOG_BYTES = 1_000_000


def log_path() -> Path:
    """Return the path of the fault log, which may not exist yet."""
    return preferences.data_folder() / "ggmdesk.log"


class FaultDialog(QDialog):
    """Shows the tracebacks of unexpected errors, for the user to copy into a report."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("ggmdesk met a fault")
        self.resize(640, 400)
        self.details = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = button("Copy the details", lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        advice = (
            "The last step may not have finished. Your work is still open, and is offered for recovery if ggmdesk "
            "has to close. Please report the fault with these details, which can hold file and gene names."
        )
        column(
            label("Something went wrong inside ggmdesk", "section"),
            label(advice, wrap=True),
            self.details,
            label(f"They are also in {log_path()}", "muted", wrap=True),
            row(self.copy, STRETCH, button("Carry on", self.accept, "primary")),
            parent=self,
            margin=12,
        )


class Faults(QObject):
    """Takes every uncaught exception, and every one that ggmdesk's code logs, until `stop`."""

    _happened = Signal(str)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._seen = window, set[str]()
        self.dialog: FaultDialog | None = None
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._file = RotatingFileHandler(log_path(), maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
        self._file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        self._file.addFilter(self._is_first_occurrence)
        self._hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda _, error, __: _log.error("An exception was not caught", exc_info=error)
        threading.excepthook = lambda raised: _log.error("A thread failed", exc_info=raised.exc_value)
        _log.setLevel(logging.INFO)
        _log.addHandler(self._file)

    def stop(self) -> None:
        """Put back the earlier exception hooks, and close the log."""
        sys.excepthook, threading.excepthook = self._hooks
        _log.removeHandler(self._file)
        self._file.close()

    def _is_first_occurrence(self, record: logging.LogRecord) -> bool:
        """A fault in drawing comes back at every repaint, and is told once."""
        details = record.getMessage()
        if record.exc_info:
            details = "".join(traceback.format_exception(*record.exc_info))
        if details in self._seen:
            return False
        self._seen.add(details)
        if record.exc_info:
            self._happened.emit(details)
        try:
            log_path().parent.mkdir(parents=True, exist_ok=True)
            log_path().touch()
        except OSError:
            return False
        return True

    def _show(self, details: str) -> None:
        if self.dialog is None:
            self.dialog = FaultDialog(self._window)
            versions = f"ggmdesk {version('ggmdesk')}, Python {platform.python_version()}, Qt {qVersion()}"
            self.dialog.details.setPlainText(f"{versions}, {platform.platform()}\n")
        self.dialog.details.appendPlainText(details)
        self.dialog.open()
        if self._window.projects:
            self._window.projects.autosave()
