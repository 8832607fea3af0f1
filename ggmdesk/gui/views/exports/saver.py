"""Asking where to save, and writing there in the background."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from ggmdesk.disk import format_of, protect_input, write_atomically
from ggmdesk.export.contents import files_of_its_project
from ggmdesk.export.folder import Destination, Entry
from ggmdesk.folders import claimed
from ggmdesk.gui.model.background import Background
from ggmdesk.gui.widgets.basic import retain_size_when_hidden, short_label, show_text
from ggmdesk.gui.widgets.dialogs import ask_folder, ask_save_path, may_replace, warn
from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Notice


class Saver(QObject):
    """Writes exports off the GUI thread, and reports in the label ``status``. It never overwrites ``protected``."""

    def __init__(self, background: Background, parent: QWidget) -> None:
        super().__init__(parent)
        self.background, self.window = background, parent
        self.protected: list[Path] = []
        self.status = short_label("muted")
        # Its coming and going would otherwise redraw every network.
        retain_size_when_hidden(self.status)
        self.status.hide()
        self._hide_timer = QTimer(self, singleShot=True, interval=10_000)
        self._hide_timer.timeout.connect(self.status.hide)

    def save(
        self, stem: str, suffixes: Sequence[str], make: Callable[[str], bytes | str], beside: Entry | None = None
    ) -> bool:
        """False if the user backs out. The name of a file to go ``beside`` it is what follows the chosen stem."""
        if (path := ask_save_path(self.window, "Export", stem, suffixes)) is None:
            return False
        files, inputs = {path: lambda: make(format_of(path))}, self.protected
        if beside:
            files[other := path.with_name(path.stem + beside.name)] = beside.make
            if other.exists() and not may_replace(self.window, [other.name]):
                return False

        def work(_: CancelToken) -> str:
            for each in files:
                protect_input(each, inputs)
            for each, content in files.items():
                write_atomically(each, content())
            return f"Saved {path}" + "".join(f" and {each.name}" for each in files if each != path)

        self._start(work)
        return True

    def save_folder(self, entries_for: Callable[[Path], Sequence[Entry]]) -> None:
        """Ask for a folder, and write the files for it there, in the place of any earlier run's."""
        if (folder := ask_folder(self.window, "Export into a folder")) is None:
            return
        destination = Destination(folder, self.protected, unlisted=files_of_its_project)

        def find_conflicts(_: CancelToken) -> tuple[Sequence[Entry], list[str]]:
            entries = entries_for(folder)
            return entries, destination.in_the_way(entries)

        def write(entries: Sequence[Entry], agreed: Destination, token: CancelToken) -> str:
            show = partial(self.background.post, token, partial(self.report, goes_on=True))
            with claimed(folder):
                agreed.check(entries)
                agreed.write(entries, None, lambda fraction: show(f"Saving… {fraction:.0%}"))
            return f"Saved everything in {folder}"

        def ask(found: tuple[Sequence[Entry], list[str]]) -> None:
            entries, conflicts = found
            if not conflicts or may_replace(self.window, conflicts):
                self._start(partial(write, entries, replace(destination, may_replace=bool(conflicts))))

        self.background.start(find_conflicts, ask, self._report_failure)

    def report(self, text: str, goes_on: bool = False) -> None:
        """Show a line in the status bar. It fades after a while, unless it is about work that ``goes_on``."""
        show_text(self.status, text)
        self._hide_timer.stop()
        if not goes_on:
            self._hide_timer.start()

    def _start(self, work: Callable[[CancelToken], str]) -> None:
        # Exports ignore Cancel: closing the window waits for them rather than lose a file.
        self.report("Saving…", goes_on=True)
        self.background.start(work, self.report, self._report_failure)

    def _report_failure(self, problem: Notice) -> None:
        self.report("Not saved.")
        warn(self.window, problem.message)
