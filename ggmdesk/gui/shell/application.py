"""Starting the application."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from ggmdesk.gui.shell.faults import Faults
from ggmdesk.gui.shell.system import explaining_failure
from ggmdesk.gui.shell.window import MainWindow
from ggmdesk.resources import EXAMPLES, resource

_n_modules = [0]


class Application(QApplication):
    """Turns the system's requests to open a file into ``file_opened``, which gives a path."""

    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # macOS passes a double-clicked project this way
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def make_application() -> Application:
    """Create the application, and confine the whole process's garbage collection to the GUI thread."""
    with explaining_failure():
        application = Application(sys.argv[:1])
    application.setDesktopFileName("ggmdesk")
    application.setApplicationName("ggmdesk")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # A collection that starts on a worker thread would destroy Qt objects there, and crash.
    gc.disable()
    gc.set_threshold(700)
    # Qt asks for Python's lock hundreds of times in one repaint, and by default waits up to 5 ms each time.
    sys.setswitchinterval(2e-4)
    collector = QTimer(application, interval=1000)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    return application


def launch(file: Path | None = None, example: str | None = None) -> int:
    """Show the window on a file or on a key of `EXAMPLES`, and return the exit code once it closes."""
    application, window = make_application(), MainWindow()
    Faults(window)
    application.file_opened.connect(window.open_file)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: window.shut_down(keep_unsaved=True))
    window.show()
    if example:
        window.open_example(EXAMPLES[example])
    elif file:
        window.open_file(file)
    return application.exec()


def _collect_garbage() -> None:
    due = [
        generation
        for generation, (n, limit) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
        if n > limit
    ]
    if len(sys.modules) != _n_modules[0]:
        # Newly imported code stays for good, and looking through it would stall the window.
        _n_modules[0] = len(sys.modules)
        gc.freeze()
    elif due:
        gc.collect(max(due))
