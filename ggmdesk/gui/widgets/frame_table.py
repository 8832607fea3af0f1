"""A sortable table of any DataFrame, in which only the visible rows cost anything."""

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from ggmdesk.figures.glossary import about, cell_text, heading
from ggmdesk.gui.widgets.basic import tip
from ggmdesk.gui.widgets.tables import alignment, style_table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_LOWEST_FIRST = ("module", "p_value", "q_value")


class FrameModel(QAbstractTableModel):
    """Presents a DataFrame, filtered and sorted. ``rows`` gives the frame's position for each row shown."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame, self.rows, self.query = pd.DataFrame(), np.empty(0, int), ""
        self.sorting = -1, Qt.SortOrder.AscendingOrder
        self._cells, self._is_text = np.empty((0, 0), object), list[bool]()

    def set_frame(self, frame: pd.DataFrame) -> None:
        """Replace the content, and keep the filter and the order. The frame's index is not shown."""
        self.beginResetModel()
        self.frame, self._cells = frame.reset_index(drop=True), frame.to_numpy(object, na_value=None)
        self._is_text = [kind.kind not in "iuf" for kind in frame.dtypes]
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self.sorting = column, order
        self._arrange()

    def _arrange(self) -> None:
        (column, order), frame = self.sorting, self.frame
        if self.query and len(frame):
            found = frame.loc[:, self._is_text].apply(
                lambda texts: texts.str.contains(self.query, case=False, regex=False)
            )
            frame = frame[found.any(axis=1)]
        if 0 <= column < frame.shape[1]:
            keys = frame.iloc[:, column].str.casefold() if self._is_text[column] else frame.iloc[:, column]
            frame = keys.sort_values(ascending=order == Qt.SortOrder.AscendingOrder, kind="stable")
        self.rows = frame.index.to_numpy()
        self.endResetModel()

    def _indent(self, column: int) -> str:
        """Text must not touch the number on its left."""
        return "   " if column > 0 and self._is_text[column] else ""

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.frame.shape[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        name, is_text = self.frame.columns[section], self._is_text[section]
        rises = is_text or name in _LOWEST_FIRST
        answers: dict[int, Any] = {
            Role.DisplayRole: self._indent(section) + heading(name),
            Role.ToolTipRole: tip(about(name)) or None,
            Role.TextAlignmentRole: alignment(is_text),
            Role.InitialSortOrderRole: Qt.SortOrder.AscendingOrder if rises else Qt.SortOrder.DescendingOrder,
        }
        return answers.get(role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return alignment(self._is_text[index.column()])
        if role == Role.DisplayRole or (role == Role.ToolTipRole and self._is_text[index.column()]):
            text = cell_text(self._cells[self.rows[index.row()], index.column()])
            return self._indent(index.column()) + text if role == Role.DisplayRole else tip(text)
        return None


class FrameTable(QTableView):
    """Shows a DataFrame. ``picked`` gives the position in the frame of the row that the user selects."""

    picked = Signal(int)

    def __init__(self, name: str, longest_text: int = 220) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.content, self._longest_text, self._is_syncing = FrameModel(self), longest_text, False
        self.setModel(self.content)
        style_table(self)
        self.verticalHeader().hide()
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._report)

    def show_frame(self, frame: pd.DataFrame, highest_first: str | None = None) -> None:
        """Show a frame and size its columns. If they are new, sort by the one named ``highest_first``."""
        header, is_new = self.horizontalHeader(), not frame.columns.equals(self.content.frame.columns)
        self.content.set_frame(frame)
        self.scrollToTop()
        header.setStretchLastSection(frame.shape[1] > 0 and frame.dtypes.iloc[-1].kind not in "iuf")
        if is_new and highest_first:
            self.sortByColumn(frame.columns.tolist().index(highest_first), Qt.SortOrder.DescendingOrder)
        for section, (name, column) in enumerate(frame.items()):
            longest = max(map(cell_text, column.head(200).to_numpy(object, na_value=None)), key=len, default="")
            width = min(self.fontMetrics().horizontalAdvance(longest[:200]), self._longest_text)
            header.resizeSection(
                section,
                max(width, header.fontMetrics().horizontalAdvance(heading(name)) - 4)
                + (22 if section and column.dtype.kind not in "iuf" else 8),
            )

    def set_filter(self, text: str) -> None:
        """Show only the rows that have this text in some text column, whatever the case."""
        self.content.query = text.strip()
        self.content.sort(*self.content.sorting)

    def select_position(self, position: int | None) -> None:
        """Select the row at this position in the frame, or none if it is not shown, without emitting ``picked``."""
        found, self._is_syncing = np.flatnonzero(self.content.rows == position), True
        if not len(found):
            self.clearSelection()
        elif not self.selectionModel().isRowSelected(int(found[0])):
            scroll_x = self.horizontalScrollBar().value()
            self.selectRow(int(found[0]))
            self.horizontalScrollBar().setValue(scroll_x)
        self._is_syncing = False

    def _report(self) -> None:
        if (rows := self.selectionModel().selectedRows()) and not self._is_syncing:
            self.picked.emit(int(self.content.rows[rows[0].row()]))
