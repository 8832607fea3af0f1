"""The pairs that any method joins in one group, held as arrays so that only visible rows cost anything."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from ggmdesk.gui.views.edges.columns import N_NAME_COLUMNS, Arrangement, Column, EdgeColumns
from ggmdesk.gui.widgets.basic import tip
from ggmdesk.gui.widgets.tables import alignment
from ggmdesk.network.network import pair_numbers
from ggmdesk.palette import LIGHT, Palette

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class EdgeModel(QAbstractTableModel):
    """Presents `EdgeColumns` as a table of two gene names and then the numbers, filtered and sorted."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.palette: Palette = LIGHT
        self.noun = "gene"
        self.content, self.arrangement, self._rows = EdgeColumns(), Arrangement(), np.empty(0, np.int64)

    @property
    def columns(self) -> Sequence[Column]:
        """The columns of numbers, which come after the two of gene names."""
        return self.content.columns

    def show(self, content: EdgeColumns, rows: np.ndarray) -> None:
        """Reset the model to show ``rows``, which are (n_rows,) indices into the content's pairs."""
        self.beginResetModel()
        self.content, self._rows = content, rows
        self.endResetModel()

    def arrange(self, **changes: Any) -> None:
        """Change fields of the `Arrangement`, and filter and sort again."""
        self.arrangement = self.arrangement._replace(**changes)
        self.show(self.content, self.arrangement.rows(self.content))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.arrange(column=column, descending=order == Qt.SortOrder.DescendingOrder)

    def genes_in_row(self, row: int) -> list[int]:
        """Return the indices of the two genes in a row of the table as it is now sorted."""
        return self.content.edge_index[self._rows[row]].tolist()

    def row_of(self, genes: tuple[int, ...]) -> int | None:
        """Return the row that shows these genes, or None if they are not a pair that is listed."""
        if len(genes) != 2:
            return None
        pair = pair_numbers(np.array([genes]), len(self.content.genes))
        found = np.flatnonzero(self.content.pairs[self._rows] == pair)
        return int(found[0]) if len(found) else None

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return N_NAME_COLUMNS + len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        column = None if section < N_NAME_COLUMNS else self.columns[section - N_NAME_COLUMNS]
        if role == Role.DisplayRole:
            return column.header if column else self.noun.capitalize()
        if role == Role.TextAlignmentRole:
            return alignment(column is None)
        if role == Role.InitialSortOrderRole:
            return Qt.SortOrder.DescendingOrder if column and not column.lowest_first else Qt.SortOrder.AscendingOrder
        if role == Role.ToolTipRole and column:
            return tip(column.about)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        pair, column = self._rows[index.row()], index.column()
        if role == Role.TextAlignmentRole:
            return alignment(column < N_NAME_COLUMNS)
        if column < N_NAME_COLUMNS:
            name = self.content.genes[self.content.edge_index[pair, column]]
            return name if role == Role.DisplayRole else tip(name) if role == Role.ToolTipRole else None
        numbers = self.columns[column - N_NAME_COLUMNS]
        if role == Role.DisplayRole:
            return numbers.text(*np.atleast_1d(numbers.values[pair]))
        if role == Role.ForegroundRole and numbers.is_signed:
            return QColor(self.palette.of_sign(numbers.values[pair]))
        return None
