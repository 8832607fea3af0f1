"""Composing a figure from panels. What is chosen here is part of the view, so it is saved and can be undone."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QListWidget, QMenu, QPushButton, QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import WHOLE, Panel, Scope
from ggmdesk.export.composing import LINKS, composed_figure, is_possible, key_of, panels_of
from ggmdesk.export.figure_kinds import PANEL_KINDS
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.exports.figure_dialog import FigureDialog
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.widgets.basic import Picker, button, column, label, menu_text, named, row
from ggmdesk.prepare.gene_lists import split_names

_NAMES = {"all": "Every one", "hubs": "The most joined", "listed": "These:", "none": "None"}
_COLOURS = {"module": "Module", "level": "Fold change", "none": "Nothing"}
_LINKS = {None: "All"} | {count: f"The {count} strongest" for count in (25, 50, 100, 200)}
_PICKERS = {"columns": "Columns", "scope": "Show", "most_links": "Links", "colour": "Colour by", "names": "Name"}
_SWITCHES = {
    "only_holding": "Only links that hold",
    "hide_unlinked": "Hide what has no link",
    "sample_sizes": "Show the sample sizes",
}


class Composer(FigureDialog):
    """The dialog for exporting a figure, with the choice of its panels on the left."""

    def __init__(self, session: Session, saver: Saver) -> None:
        assert session.results is not None
        super().__init__(saver, "figure", partial(composed_figure, session.results))
        self.setWindowTitle("Make a figure")
        self._session, self.panels = session, named(QListWidget(), "Panels")
        self.add, self.kinds = QPushButton("Add"), QMenu(self)
        self.add.setMenu(self.kinds)
        self.remove = button("Remove", self._remove)
        self.up, self.down = (
            named(button(arrow, partial(self._move, step)), name)
            for arrow, step, name in (("▲", -1, "Up"), ("▼", 1, "Down"))
        )
        self.title = named(QLineEdit(placeholderText="Its title"), "The panel's title")
        self.listed = named(QLineEdit(", ".join(session.view.figure.listed)), "The genes to name")
        self.pickers = {name: Picker(title, partial(self._set, name)) for name, title in _PICKERS.items()}
        self.switches = {name: QCheckBox(text) for name, text in _SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._toggle, name))
        self.title.textEdited.connect(self._retitle)
        self.listed.textEdited.connect(self._list)
        self.panels.currentRowChanged.connect(self._show_panel)
        controls = QWidget()
        controls.setFixedWidth(240)
        column(
            label("Panels", "section"), self.panels, row(self.add, self.remove, self.up, self.down, gap=3), self.title,
            self.pickers["columns"], label("Networks", "section"), *list(self.pickers.values())[1:], self.listed,
            *self.switches.values(), parent=controls,
        )  # fmt: skip
        for picker in self.pickers.values():
            picker.findChildren(QLabel)[0].setFixedWidth(64)
        for each in controls.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.add_on_the_left(controls)
        self._scopes = {WHOLE: "The whole network"}
        self._scopes |= {
            scope: _scope_text(scope) for scope in (session.scope, session.view.figure.scope) if scope != WHOLE
        }
        self._fill_kinds()
        self._show(0)

    @property
    def _results(self) -> Results:
        assert self._session.results is not None
        return self._session.results

    def _fill_kinds(self) -> None:
        results, active, genes = self._results, self._session.active, self._session.focus.genes
        networks = self.kinds.addMenu("A network")
        for key in results.fits:
            networks.addAction(menu_text(key.title), partial(self._add, Panel(method=key.method, group=key.group)))
        key = active if active and active in results.fits else results.main_key
        gene = results.data.genes[genes[0]] if genes else None
        for kind, item in PANEL_KINDS.items():
            if is_possible(results, panel := Panel(kind=kind, method=key.method, group=key.group, gene=gene)):
                self.kinds.addAction(item.label, partial(self._add, panel))

    def _show(self, current: int) -> None:
        results, figure = self._results, self._session.view.figure
        with QSignalBlocker(self.panels):
            self.panels.clear()
            self.panels.addItems([_panel_text(panel, key_of(results, panel)) for panel in panels_of(results)])
            self.panels.setCurrentRow(min(current, self.panels.count() - 1))
        colours = {name: text for name, text in _COLOURS.items() if name != "level" or len(results.compared_groups) > 1}
        columns = {count or None: str(count or "Automatic") for count in range(7)}
        for name, options in (("columns", columns), ("scope", self._scopes), ("colour", colours), ("names", _NAMES)):
            self.pickers[name].offer(options, getattr(figure, name), len(options) > 1)
        self.pickers["most_links"].offer(_LINKS, figure.most_links, figure.scope == WHOLE)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(figure, name))
        self.listed.setVisible(figure.names == "listed")
        self._show_panel()

    def _show_panel(self) -> None:
        index, count = self.panels.currentRow(), self.panels.count()
        if (title := panels_of(self._results)[index].title or "") != self.title.text():
            self.title.setText(title)
        self.remove.setEnabled(count > 1)
        self.up.setEnabled(index > 0)
        self.down.setEnabled(index < count - 1)

    def _set(self, name: str, value: Any, current: int | None = None) -> None:
        self._session.show_with(figure=self._session.view.figure.but(**{name: value}))
        self._show(self.panels.currentRow() if current is None else current)
        self.describe_by(partial(composed_figure, self._results))

    def _toggle(self, name: str) -> None:
        self._set(name, self.switches[name].isChecked())

    def _list(self, text: str) -> None:
        self._set("listed", split_names(text))

    def _add(self, panel: Panel) -> None:
        self._set("panels", (*panels_of(self._results), panel), self.panels.count())

    def _remove(self) -> None:
        self._set(
            "panels", [panel for k, panel in enumerate(panels_of(self._results)) if k != self.panels.currentRow()]
        )

    def _move(self, step: int) -> None:
        panels, index = list(panels_of(self._results)), self.panels.currentRow()
        panels.insert(index + step, panels.pop(index))
        self._set("panels", panels, index + step)

    def _retitle(self, text: str) -> None:
        panels, index = list(panels_of(self._results)), self.panels.currentRow()
        panels[index] = panels[index].but(title=text or None)
        self._set("panels", panels)


def _panel_text(panel: Panel, key: NetworkKey) -> str:
    return key.title if panel.kind == LINKS else PANEL_KINDS[panel.kind].label


def _scope_text(scope: Scope) -> str:
    return f"Module {scope.module}" if scope.module else f"Around {scope.around}"
