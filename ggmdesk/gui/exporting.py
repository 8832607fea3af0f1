"""The Export menu."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from ggmdesk.analysis import Key, Results
from ggmdesk.export.curve_plots import curve_figure
from ggmdesk.export.figure import Figure
from ggmdesk.export.files import FIGURE_FORMATS, csv_text, figure_bytes, protect_input, write_whole
from ggmdesk.export.folder import DEFAULT_FORMATS, check_folder, existing_files, key_stems, write_folder
from ggmdesk.export.matrix_plots import precision_figure
from ggmdesk.export.network_plots import grid_figure, network_figure
from ggmdesk.gui.background import Background
from ggmdesk.gui.session import Session
from ggmdesk.jobs import Cancel
from ggmdesk.problems import listed


class Exporter(QObject):
    """Asks where to save, and writes in the background. ``reported`` says how it is going."""

    reported = Signal(str)

    def __init__(self, session: Session, background: Background, menu: QMenu, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._background, self._menu, self._window = session, background, menu, parent
        self._folder: Path | None = None
        self.edges = menu.addAction("Edge table of all networks (CSV)…", self._save_edges)
        self.grid = menu.addAction("Figure of all networks…", self._save_grid)
        menu.addSeparator()
        self.own_edges = menu.addAction("Edge table of the selected network (CSV)…", self._save_own_edges)
        self.network = menu.addAction("Figure of the selected network…", self._save_network)
        self.curve = menu.addAction("Its tuning curves…", self._save_curve)
        self.matrix = menu.addAction("Its precision matrix…", self._save_matrix)
        menu.addSeparator()
        self.everything = menu.addAction("Everything, into a folder…", self._save_everything)
        session.changed.connect(self._enable)

    def _enable(self) -> None:
        self._menu.setEnabled(bool(self._session.results and self._session.results.fits))
        for action in (self.own_edges, self.network, self.curve, self.matrix):
            action.setEnabled(self._session.network is not None)

    def _current(self) -> tuple[Results, Key, str]:
        results, key = self._session.results, self._session.active
        assert results is not None and key is not None
        return results, key, key_stems(results)[key]

    def _save_edges(self) -> None:
        results, _, _ = self._current()
        self._save("edges", ("csv",), lambda _: csv_text(results.edges()))

    def _save_own_edges(self) -> None:
        results, key, stem = self._current()
        self._save(f"edges_{stem}", ("csv",), lambda _: csv_text(results.edges(key)))

    def _save_grid(self) -> None:
        self._save_figure("networks", grid_figure(self._current()[0], self._session.focus))

    def _save_network(self) -> None:
        results, key, stem = self._current()
        self._save_figure(f"network_{stem}", network_figure(results, key, self._session.focus))

    def _save_curve(self) -> None:
        results, key, stem = self._current()
        self._save_figure(f"tuning_{stem}", curve_figure(results, key))

    def _save_matrix(self) -> None:
        results, key, stem = self._current()
        self._save_figure(f"precision_{stem}", precision_figure(results, key))

    def _save_figure(self, stem: str, figure: Figure) -> None:
        self._save(stem, FIGURE_FORMATS, lambda suffix: figure_bytes(figure, suffix))

    def _save(self, stem: str, suffixes: tuple[str, ...], make: Callable[[str], bytes | str]) -> None:
        filters = {f"{suffix.upper()} (*.{suffix})": suffix for suffix in suffixes}
        name, chosen = QFileDialog.getSaveFileName(
            self._window, "Export", str((self._folder or Path()) / stem), ";;".join(filters)
        )
        if not name:
            return
        path, source = Path(name), self._session.recipe.file
        if path.suffix[1:].lower() not in suffixes:
            # The dialog asked about the name as typed, not about this one.
            path = path.with_name(f"{path.name}.{filters.get(chosen, suffixes[0])}")
            if path.exists() and not self._may_replace([path.name]):
                return
        self._folder = path.parent

        def work(_: Cancel) -> str:
            protect_input(path, source)
            write_whole(path, make(path.suffix[1:].lower()))
            return f"Saved {path}"

        self._start(work)

    def _save_everything(self) -> None:
        results, _, _ = self._current()
        name = QFileDialog.getExistingDirectory(self._window, "Export into a folder", str(self._folder or ""))
        if not name:
            return
        self._folder = folder = Path(name)
        existing = existing_files(results, folder, DEFAULT_FORMATS)
        if existing and not self._may_replace(existing):
            return

        def work(job: Cancel) -> str:
            check_folder(results, folder, DEFAULT_FORMATS, overwrite=True)
            for fraction in write_folder(results, folder, DEFAULT_FORMATS):
                self._background.post(job, self.reported.emit, f"Saving… {fraction:.0%}")
            return f"Saved everything in {folder}"

        self._start(work)

    def _start(self, work: Callable[[Cancel], str]) -> None:
        # Exports ignore Cancel: closing the window waits for them rather than lose a file.
        self.reported.emit("Saving…")
        self._background.start(work, self.reported.emit, self._report_failure)

    def _may_replace(self, names: list[str]) -> bool:
        buttons = QMessageBox.StandardButton
        box = self._message(QMessageBox.Icon.Question, f"Replace {listed(names, 3)}?")
        box.setStandardButtons(buttons.Yes | buttons.No)
        box.setDefaultButton(buttons.No)
        return box.exec() == buttons.Yes

    def _report_failure(self, problem: str) -> None:
        self.reported.emit("Not saved.")
        self._message(QMessageBox.Icon.Warning, problem).open()

    def _message(self, icon: QMessageBox.Icon, text: str) -> QMessageBox:
        box = QMessageBox(icon, "Export", text, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return box
