"""The open project's file: saving, opening, autosaving, and asking before work is lost."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ggmdesk.disk import protect_input, write_atomically
from ggmdesk.gui import preferences
from ggmdesk.gui.model.autosave import Autosave, RecoveryFile
from ggmdesk.gui.model.background import Background, JobSlot
from ggmdesk.gui.widgets.dialogs import ask_save_path, may_replace, message_box, warn
from ggmdesk.problems import Notice
from ggmdesk.project import SUFFIX, Project, open_project, project_bytes

_MIN_AUTOSAVE_SECONDS = 5


def _saved_parts(project: Project) -> tuple:
    """What has to be the same for a project to count as unchanged. Where the user is looking does not count."""
    return (
        *(
            analysis and (analysis.recipe, analysis.fitted, analysis.view)
            for analysis in (project.analysis, project.set_aside)
        ),
        project.study,
        project.enough,
    )


class ProjectController(QObject):
    """Saves and opens the project that ``gather`` returns. Call `note_change` whenever that may differ."""

    changed = Signal()
    opened = Signal(object)
    reported = Signal(str, bool)  # a line for the status bar, and whether the work goes on

    def __init__(
        self, background: Background, window: QWidget, gather: Callable[[], Project], has_edits: Callable[[], bool]
    ) -> None:
        super().__init__(window)
        self._background, self._window, self._gather, self._has_edits = background, window, gather, has_edits
        self.path: Path | None = None
        self._saved: tuple | None = ()  # None for recovered work, which is in no file of the user's
        self._autosaved: tuple = ()
        self._known_mtime = 0.0  # a file that has changed since then holds someone else's work
        self._has_unknown_parts = False  # which saving over the file would lose
        self._autosave, self._opening, self._autosaving = Autosave(), JobSlot(background), JobSlot(background)
        # One writer, so that files are written in the order in which they were asked for.
        self._writer = ThreadPoolExecutor(1, "ggmdesk-save")
        self.timer = QTimer(self, singleShot=True, interval=1000 * _MIN_AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.autosave)

    @property
    def title(self) -> str:
        """The name of the project's file, or else of what it holds. It is empty if nothing is open."""
        project = self._gather()
        analysis = project.own
        if self.path:
            return self.path.name
        return analysis.recipe.source_name if analysis else "Study" if project.study else ""

    @property
    def can_save(self) -> bool:
        """Whether the project holds an analysis or a study."""
        return any(_saved_parts(self._gather()))

    @property
    def is_modified(self) -> bool:
        """Whether closing would lose work. A table that was only opened, simulated data and a study do not count."""
        project = self._gather()
        analysis = project.own
        has_work = (
            self.path
            or self._saved is None
            or self._has_edits()
            or (analysis and analysis.results and not analysis.recipe.simulation)
        )
        return bool(has_work) and self.can_save and _saved_parts(project) != self._saved

    def note_change(self) -> None:
        """Schedule an autosave, unless one is due already, and emit ``changed``."""
        if not self.timer.isActive():
            self.timer.start()
        self.changed.emit()

    def start_afresh(self, path: Path | None = None) -> None:
        """Treat what is open as a new project, or as just read from ``path``, and delete the autosave."""
        self._opening.cancel()
        self.path, self._saved = path, _saved_parts(self._gather()) if path else ()
        self._known_mtime, self._has_unknown_parts = _mtime(path), False
        self._clear_autosave()
        self.changed.emit()

    def after_asking(self, proceed: Callable[[], object]) -> None:
        """Do something that replaces the project, unless the user would rather not."""
        buttons, answer = QMessageBox.StandardButton, None
        if self.is_modified:
            box = message_box(self._window, QMessageBox.Icon.Warning, f"Save your work on {self.title}?")
            box.setInformativeText("Without saving, its networks and your changes are lost.")
            box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
            box.button(buttons.Discard).setText("&Don't save")
            box.setDefaultButton(buttons.Save)
            answer = box.exec()
        if answer == buttons.Save:
            self.save(proceed)
        elif answer in (None, buttons.Discard):
            proceed()

    def open(self, path: Path, recovery_file: RecoveryFile | None = None) -> None:
        """Read a project in the background, and emit ``opened``. Recovered work counts as unsaved."""

        def take(project: Project) -> None:
            self.opened.emit(project)
            self.start_afresh(recovery_file.project if recovery_file else path)
            for notice in project.notices:
                self._has_unknown_parts = True
                warn(self._window, notice.message)
            self.reported.emit("", False)
            if recovery_file:
                self._saved, self._known_mtime = None, recovery_file.seconds
                self._writer.submit(self._autosave.take_over, recovery_file)
                self.changed.emit()
            else:
                preferences.set_recent_files([path.resolve(), *preferences.recent_files()])

        self.reported.emit(f"Opening {recovery_file.title if recovery_file else path.name}…", True)
        self._opening.start(lambda _: open_project(path), take, self._fail)

    def save(self, then: Callable[[], object] | None = None, elsewhere: bool = False) -> None:
        """Write the project, asking where if need be, and ``then`` go on."""
        elsewhere = elsewhere or self._has_unknown_parts
        stem = self.path.stem if self.path else self.title.split(".")[0]
        path = (
            self.path
            if self.path and not elsewhere
            else ask_save_path(self._window, "Save the project", stem, [SUFFIX[1:]])
        )
        is_changed = not elsewhere and path == self.path and _mtime(path) > self._known_mtime
        if path is None or (
            is_changed and not may_replace(self._window, [f"{path.name}, which has changed since you opened it"])
        ):
            return
        project = self._gather()

        def write() -> None:
            protect_input(path, project.inputs)
            write_atomically(path, project_bytes(project))
            self._known_mtime = max(self._known_mtime, _mtime(path))

        def take(_: None) -> None:
            if self._saved is saved_before:  # and no other project has been opened since
                self.path, self._saved, self._has_unknown_parts = path, _saved_parts(project), False
                self._clear_autosave()
            preferences.set_recent_files([path.resolve(), *preferences.recent_files()])
            self.reported.emit(f"Saved {path}", False)
            self.note_change()
            if then:
                then()

        saved_before = self._saved
        self.reported.emit("Saving…", True)
        self._background.start(partial(_outcome, self._writer.submit(write)), take, self._fail)

    def autosave(self) -> None:
        """Write changed work to the recovery file in the background, or delete that file if nothing is unsaved."""
        project, title, path = self._gather(), self.title, self.path
        if self._autosaving.is_busy:
            self.timer.start()
        elif not self.is_modified:
            self._clear_autosave()
        elif _saved_parts(project) != self._autosaved:
            self._autosaved, started = _saved_parts(project), time.monotonic()

            def pace(_: None) -> None:
                # A large project should not keep the disk busy.
                self.timer.setInterval(round(1000 * max(_MIN_AUTOSAVE_SECONDS, 20 * (time.monotonic() - started))))

            writing = self._writer.submit(lambda: self._autosave.write(title, path, project_bytes(project)))
            self._autosaving.start(
                partial(_outcome, writing), pace, lambda why: self.reported.emit(f"No autosave: {why.message}", False)
            )

    def shut_down(self, keep_unsaved: bool) -> None:
        """Wait for pending writes. Unsaved work is left in the recovery file only with ``keep_unsaved``."""
        self.timer.stop()
        if keep_unsaved and self.is_modified:
            self._autosaving.cancel()
            self.autosave()
        else:
            self._clear_autosave()
        self._writer.shutdown()

    def _clear_autosave(self) -> None:
        self._autosaved = ()
        self._writer.submit(self._autosave.clear)

    def _fail(self, problem: Notice) -> None:
        self.reported.emit("", False)
        warn(self._window, problem.message)


def _mtime(path: Path | None) -> float:
    try:
        return path.stat().st_mtime if path else 0.0
    except OSError:
        return 0.0


def _outcome(future: Future, _: object) -> None:
    future.result()
