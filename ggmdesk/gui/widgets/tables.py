"""Read-only tables in the window's style."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from ggmdesk.gui.widgets.basic import tip

ROW_HEIGHT = 20


def strength_text(strength: float) -> str:
    """Blank for no edge. A weak edge never reads as zero."""
    if strength != strength:
        return ""
    return (f"{strength:+.3f}" if abs(strength) >= 0.0005 else f"{strength:+.0e}").replace("-", "−")


def probability_text(probability: float) -> str:
    """Format a p-value or q-value to three decimals, or as <0.001. NaN is blank."""
    return "" if probability != probability else "<0.001" if probability < 0.001 else f"{probability:.3f}"


def interval_text(low: float, high: float) -> str:
    """Format an interval as in "−0.10 to +0.25". NaN is blank."""
    return "" if low != low else f"{low:+.2f} to {high:+.2f}".replace("-", "−")


def alignment(is_name: bool) -> Qt.AlignmentFlag:
    """Align names to the left and numbers to the right."""
    return (Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight) | Qt.AlignmentFlag.AlignVCenter


def style_table(table: QTableView) -> None:
    """Make a table read-only and compact, with striped rows and single selection."""
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setAlternatingRowColors(True)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.horizontalHeader().setHighlightSections(False)
    table.verticalHeader().setHighlightSections(False)
    table.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
    table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)


class SmallTable(QTableWidget):
    """A few rows of text."""

    def __init__(self) -> None:
        super().__init__()
        style_table(self)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def fill(
        self, columns: Sequence[str], rows: Sequence[str], cells: Sequence[Sequence[str]], hints: Sequence[str] = ()
    ) -> None:
        """Replace the content with ``cells[row][column]``. ``hints`` are tooltips for the column headers."""
        self.setColumnCount(len(columns))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(columns))
        for section, hint in enumerate(hints):
            if header := self.horizontalHeaderItem(section):
                header.setToolTip(tip(hint))
        self.setVerticalHeaderLabels(list(rows))
        for r, texts in enumerate(cells):
            for c, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.setItem(r, c, item)

    def shrink_to_rows(self, max_rows: int = 6) -> None:
        """Fix the height to fit the rows. Beyond ``max_rows`` the table scrolls."""
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + ROW_HEIGHT * min(self.rowCount(), max_rows) + 2
        )
