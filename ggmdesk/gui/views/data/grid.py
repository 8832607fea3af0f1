"""A table of any size, of which only the visible cells cost anything."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from ggmdesk.figures.labels import shortened
from ggmdesk.gui.widgets.basic import tip
from ggmdesk.gui.widgets.tables import style_table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class GridModel(QAbstractTableModel):
    """Asks ``text(row, column)`` for a cell only when Qt draws it."""

    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    colours: Sequence[str] = ()  # of each column's text
    text: Callable[[int, int], str]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        names = self.columns if orientation == Qt.Orientation.Horizontal else self.rows
        if section >= len(names):
            return None
        if role == Role.DisplayRole:
            return "\n".join(
                shortened(line, 16 if names is self.columns else 26) for line in names[section].split("\n")
            )
        return tip(names[section]) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())[:200]
        return QColor(self.colours[index.column()]) if role == Role.ForegroundRole and self.colours else None


class Grid(QTableView):
    """Shows a read-only table whose cells come from a function."""

    def __init__(self, model: GridModel | None = None) -> None:
        super().__init__()
        self.cells = model or GridModel(self)
        self.setModel(self.cells)
        style_table(self)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setDefaultSectionSize(112)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def fill(
        self, columns: Sequence[str], rows: Sequence[str], text: Callable[[int, int], str], colours: Sequence[str] = ()
    ) -> None:
        """Replace the content. ``text`` takes (row, column), and ``colours`` has a text colour for each column."""
        self.cells.beginResetModel()
        self.cells.columns, self.cells.rows, self.cells.text, self.cells.colours = columns, rows, text, colours
        self.cells.endResetModel()
