"""What is known about each sample, to be corrected by typing or made from parts of names."""

from typing import Any

import pandas as pd
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit

from ggmdesk.gui.model.invalidation import without_annotations
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.data.grid import Grid, GridModel
from ggmdesk.gui.views.data.parts_dialog import PartsDialog
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, button, column, label, link, named, row
from ggmdesk.gui.widgets.theme import Theme

Index = QModelIndex | QPersistentModelIndex
_HOW = "Type to change a cell. What you type goes into all the selected cells, and a copied column can be pasted."


class _EditableModel(GridModel):
    typed = Signal(int, int, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.text(index.row(), index.column()) if role == Qt.ItemDataRole.EditRole else super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.typed.emit(index.row(), index.column(), str(value).strip())
        return True


class AnnotationsPage(LinkedView):
    """Has a row for each sample. Changes are kept in the recipe, and the files stay as they are."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self._shown, model = pd.DataFrame(), _EditableModel(self)
        self.grid = Grid(model)
        self.grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        triggers = QAbstractItemView.EditTrigger
        self.grid.setEditTriggers(triggers.DoubleClicked | triggers.AnyKeyPressed | triggers.EditKeyPressed)
        self.grid.addAction("Paste", QKeySequence.StandardKey.Paste, self.paste).setShortcutContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        # Queued, since the editor has to close before the table is replaced.
        model.typed.connect(self._type, Qt.ConnectionType.QueuedConnection)
        self.new_name = named(QLineEdit(placeholderText="New column"), "Name of a new column")
        self.new_name.setMaximumWidth(160)
        self.new_name.returnPressed.connect(self._add_column)
        self.add = button("Add", self._add_column)
        self.split = button("Make one from names…", self._make_from_names, hint="Such as the patient in 03-212A.")
        self.reset = link("Undo all changes", self._reset)
        tools = row(self.new_name, self.add, self.split, STRETCH, self.reset)
        column(tools, label(_HOW, "muted", wrap=True), self.grid, parent=self, margin=8).setStretch(2, 1)

    def refresh(self) -> None:
        session, table = self.session, self.session.table
        self.setEnabled(table is not None and not (session.is_running or session.recipe.simulation))
        self.reset.setVisible(bool(session.recipe.edits or session.recipe.derive))
        if table is None or self.is_up_to_date(table):
            return
        before, known = self._shown, table.samples
        # A column that is typed into keeps its place, and what the file had in it is not shown.
        names = known.columns.difference([f"{name} (in the table)" for name in session.recipe.edits], sort=False)
        self._shown = known[
            [*names.difference(before.columns, sort=False), *before.columns.intersection(names, sort=False)]
        ]
        if before.index.equals(known.index) and before.columns.equals(self._shown.columns):
            self.grid.viewport().update()  # which keeps the user's place
        else:
            self.grid.fill(self._shown.columns.tolist(), known.index.tolist(), self._text)

    def _text(self, row: int, column: int) -> str:
        return str(self._shown.iat[row, column])

    def _type(self, row: int, column: int, text: str) -> None:
        selected = {(index.row(), index.column()) for index in self.grid.selectionModel().selectedIndexes()}
        self._change(dict.fromkeys(selected if (row, column) in selected else [(row, column)], text))

    def paste(self) -> None:
        """Put the clipboard's lines into the cells from the current one down."""
        at, lines = self.grid.currentIndex(), QApplication.clipboard().text().splitlines()
        if at.isValid():
            rows = range(at.row(), len(self._shown))
            self._change({(k, at.column()): line.split("\t")[0].strip() for k, line in zip(rows, lines, strict=False)})

    def _change(self, cells: dict[tuple[int, int], str]) -> None:
        edits = {name: dict(typed) for name, typed in self.session.recipe.edits.items()}
        for (k, at), text in cells.items():
            if text != self._text(k, at):
                edits.setdefault(self._shown.columns[at], {})[self._shown.index[k]] = text
        self.session.edit(edits=edits)

    def _add_column(self) -> None:
        if (name := self.new_name.text().strip()) and name not in self._shown:
            self.session.edit(edits={**self.session.recipe.edits, name: {}})
            self.new_name.clear()
        else:
            self.new_name.setFocus()

    def _make_from_names(self) -> None:
        PartsDialog(self.session, self).open()

    def _reset(self) -> None:
        recipe = self.session.recipe
        is_in_use = {*recipe.edits, *recipe.derive} & set(recipe.sample_annotations)
        self.session.edit(edits={}, derive={}, **(without_annotations() if is_in_use else {}))
