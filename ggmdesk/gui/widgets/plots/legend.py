"""A figure's legend, as a strip under its plots."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ggmdesk.figures.figure import LegendEntry
from ggmdesk.gui.widgets.plots.marks import PIXELS_PER_POINT, pen

_SAMPLE_WIDTH, _LEAST_HEIGHT = 18, 16


class Legend(QWidget):
    """Paints legend entries at their true sizes, in as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self._font, self._line_height = QFont(self.font()), _LEAST_HEIGHT
        self._font.setPixelSize(11)
        self.setFixedHeight(_LEAST_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Sequence[LegendEntry]) -> None:
        """Replace the entries, and schedule a repaint."""
        self.entries = entries
        self._line_height = max([_LEAST_HEIGHT, *(round(entry.width * PIXELS_PER_POINT) + 3 for entry in entries)])
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(max((line + 1 for _, _, line, _ in self._places()), default=1) * self._line_height)

    def _places(self) -> Iterator[tuple[LegendEntry, float, int, float]]:
        """Each entry with its left, its line and the width of its sample."""
        x, line, metrics = 2.0, 0, QFontMetrics(self._font)
        for entry in self.entries:
            sample = entry.width * PIXELS_PER_POINT if entry.is_dot else _SAMPLE_WIDTH
            width = sample + 5 + metrics.horizontalAdvance(entry.text)
            if x > 2 and x + width > max(self.width(), 300):
                x, line = 2.0, line + 1
            yield entry, x, line, sample
            x += width + 12

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._font)
            ink, height = self.palette().placeholderText().color(), self._line_height
            for entry, x, line, sample in self._places():
                middle = (line + 0.5) * height
                if entry.is_dot:
                    painter.setPen(pen(entry.colour if entry.is_hollow else ink.name(), 0.6))
                    painter.setBrush(QColor("transparent" if entry.is_hollow else entry.colour))
                    painter.drawEllipse(QPointF(x + sample / 2, middle), sample / 2, sample / 2)
                else:
                    painter.setPen(pen(entry.colour, entry.width, entry.dashed))
                    painter.drawLine(QLineF(x, middle, x + sample, middle))
                painter.setPen(ink)
                box = QRectF(x + sample + 5, line * height, self.width(), height)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, entry.text)
