"""The Export menu."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QPlainTextEdit

from ggmdesk import defaults
from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import WHOLE
from ggmdesk.export.catalogue import FIGURES, TABLES
from ggmdesk.export.contents import analysis_entries, key_stems
from ggmdesk.export.files import csv_text
from ggmdesk.export.items import Item
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.report import report_html
from ggmdesk.export.workbook import workbook_bytes
from ggmdesk.figures.page import DEFAULT_PAGE
from ggmdesk.gui.model.background import JobSlot
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.data.samples import SamplesPage
from ggmdesk.gui.views.exports.composer import Composer
from ggmdesk.gui.views.exports.edge_dialog import EdgeDialog
from ggmdesk.gui.views.exports.figure_dialog import FigureDialog, copy_figure
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.widgets.basic import STRETCH, button, column, label, row
from ggmdesk.palette import LIGHT


class MethodsDialog(QDialog):
    """Shows the methods paragraph, for the user to edit, copy or save."""

    def __init__(self, saver: Saver, text: str) -> None:
        super().__init__(saver.window)
        self.setWindowTitle("Methods paragraph")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 540)
        self._saver, self.text, self.status = saver, QPlainTextEdit(text, tabChangesFocus=True), label(role="muted")
        self.copy_button, self.save_button = button("Copy", self._copy, "primary"), button("Save…", self._save)
        self.copy_button.setDefault(True)
        buttons = row(self.status, STRETCH, self.save_button, button("Close", self.reject), self.copy_button)
        column(self.text, buttons, parent=self, margin=12, gap=10)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self.status.setText("It is on the clipboard.")

    def _save(self) -> None:
        text = self.text.toPlainText()
        if self._saver.save("methods", ["txt"], lambda _: text):
            self.accept()


class Exporter(QObject):
    """Fills the Export menu, and carries out its actions. ``in_view`` names the figure that is on the screen."""

    def __init__(
        self, session: Session, saver: Saver, menu: QMenu, samples: SamplesPage,
        table_filter: Callable[[NetworkKey], np.ndarray | None], in_view: Callable[[], str],
    ) -> None:  # fmt: skip
        super().__init__(saver)
        self._session, self._saver, self._menu, self._samples = session, saver, menu, samples
        self._table_filter, self._in_view, self._copying = table_filter, in_view, JobSlot(saver.background)
        self.composer = menu.addAction("Make a f&igure…", self.compose)
        self.figure = menu.addAction("The &figure in view…", "Ctrl+E", self._save_in_view)
        figures = menu.addMenu("Other fi&gures")
        self.figures = {
            name: figures.addAction(f"{item.label}…", partial(self._save_figure, name))
            for name, item in FIGURES.items()
            if name != "figure"
        }
        figures.addAction("The samples (PCA)…", partial(self._save_figure, "samples"))
        menu.addSeparator()
        self.edges = menu.addAction("&Edge list…", "Ctrl+Shift+E", self._save_edges)
        menu.addAction("Excel &workbook…", self._save_workbook)
        tables = menu.addMenu("Other &tables (CSV)")
        self.tables = {
            name: tables.addAction(f"{item.label}…", partial(self._save_table, name)) for name, item in TABLES.items()
        }
        menu.addSeparator()
        self.methods = menu.addAction("&Methods paragraph…", self._show_methods)
        self.report = menu.addAction("&Report (HTML)…", self._save_report)
        menu.addSeparator()
        self.everything = menu.addAction("E&verything, into a folder…", self._save_everything)
        session.changed.connect(self._enable)
        self._enable()

    def compose(self) -> None:
        """Open the composer, on whichever part of the network is being explored."""
        session, figure = self._session, self._session.view.figure
        if session.scope not in (WHOLE, figure.scope):
            panels = [panel for panel in figure.panels if panel.kind != "module_map"]
            session.show_with(figure=figure.but(scope=session.scope, panels=panels, only_holding=False))
        Composer(session, self._saver).open()

    def copy_in_view(self) -> None:
        """Put the figure in view on the clipboard, at the default page size."""
        if self._menu.isEnabled() and (describe := self._describer(self._in_view())):
            copy_figure(self._copying, describe, DEFAULT_PAGE, self._saver.report)

    def _enable(self) -> None:
        results, key = self._session.results, self._session.active
        self._menu.setEnabled(bool(results and results.fits))
        offers: list[tuple[dict[str, QAction], dict[str, Item]]] = [(self.figures, FIGURES), (self.tables, TABLES)]
        for actions, items in offers if results and key else ():
            for name, action in actions.items():
                assert results
                assert key
                action.setVisible(bool(items[name].is_planned(results)))
                action.setEnabled(items[name].is_ready(results, key))
        for action in (self.figure, self.edges):
            action.setEnabled(self._menu.isEnabled())

    def _current(self) -> tuple[Results, NetworkKey]:
        assert self._session.results is not None
        assert self._session.active is not None
        return self._session.results, self._session.active

    def _stem(self, name: str, item: Item | None) -> str:
        results, key = self._current()
        return f"{name}_{key_stems(results)[key]}" if item and item.is_of_one_network else name

    def _describer(self, name: str) -> Callable | None:
        if name == "samples":
            figure = self._samples.figure(LIGHT)
            return (lambda: figure) if figure else None
        results, key = self._current()
        item = FIGURES[name] if FIGURES[name].is_ready(results, key) else FIGURES["networks"]
        return partial(item.make, results, key, self._session.viewport)

    def _save_in_view(self) -> None:
        self._save_figure(self._in_view())

    def _save_figure(self, name: str) -> None:
        if name == "figure":
            self.compose()
        elif describe := self._describer(name):
            FigureDialog(self._saver, self._stem(name, FIGURES.get(name)), describe).open()

    def _save_table(self, name: str) -> None:
        make = partial(TABLES[name].make, *self._current(), self._session.viewport)
        self._saver.save(self._stem(name, TABLES[name]), ["csv"], lambda _: csv_text(make()))

    def _save_edges(self) -> None:
        EdgeDialog(self._saver, self._current()[0], self._session.viewport, self._table_filter).open()

    def _save_workbook(self) -> None:
        results, _ = self._current()
        self._saver.save("results", ["xlsx"], lambda _: workbook_bytes(results))

    def _show_methods(self) -> None:
        MethodsDialog(self._saver, methods_text(self._current()[0])).open()

    def _save_report(self) -> None:
        results, _ = self._current()
        self._saver.save("report", ["html"], lambda _: report_html(results))

    def _save_everything(self) -> None:
        if (analysis := self._session.worth_saving) and analysis.results:
            self._saver.save_folder(partial(analysis_entries, analysis.results, formats=defaults.FIGURE_FORMATS))
