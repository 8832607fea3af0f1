"""A figure's legend, as a strip under its plots."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ggmdesk.figures.figure import LegendEntry
from ggmdesk.gui.widgets.plots.marks import PIXELS_PER_POINT, pen

_SAMPLE_WIDTH = 18


class Legend(QWidget):
    """Paints legend entries in one line, and cuts off those that do not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self.setFixedHeight(16)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Sequence[LegendEntry]) -> None:
        """Replace the entries, and schedule a repaint."""
        self.entries = entries
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            x, middle = 2.0, self.height() / 2
            for entry in self.entries:
                if entry.is_dot:
                    painter.setPen(pen(entry.colour, 0.75))
                    painter.setBrush(QColor("transparent" if entry.is_hollow else entry.colour))
                    radius = min(entry.width * PIXELS_PER_POINT / 2, middle - 0.5)
                    painter.drawEllipse(QPointF(x + radius + 0.5, middle), radius, radius)
                    x += 2 * radius + 5
                else:
                    painter.setPen(pen(entry.colour, entry.width, entry.dashed))
                    painter.drawLine(QLineF(x, middle, x + _SAMPLE_WIDTH, middle))
                    x += _SAMPLE_WIDTH + 5
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(QRectF(x, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, entry.text)
                x += painter.fontMetrics().horizontalAdvance(entry.text) + 12
