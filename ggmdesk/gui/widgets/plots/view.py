"""A widget that shows one Plot."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent
from PySide6.QtWidgets import QGraphicsView, QGridLayout, QSizePolicy, QWidget

from ggmdesk.figures.figure import Plot, Range
from ggmdesk.gui.widgets.basic import label, show_text
from ggmdesk.gui.widgets.plots.marks import PIXELS_PER_POINT, MarksItem
from ggmdesk.palette import Palette


class PlotView(pg.GraphicsView):
    """Shows one plot. ``pressed`` and ``dragged`` give the pointer's position in data units."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.zoom: tuple[Range, Range] | None = None
        # pyqtgraph's PlotItem builds menus that are never shown, which takes ten times as long as this.
        self.box, self._parts = pg.ViewBox(enableMouse=False, enableMenu=False), pg.GraphicsLayout()
        self.box.disableAutoRange()
        self._axes: dict[str, pg.AxisItem] = {}
        self._parts.addItem(self.box, 0, 1)
        self._parts.setContentsMargins(0, 0, 0, 0)
        self._parts.setSpacing(0)
        self.setCentralItem(self._parts)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._marks = MarksItem()
        self.box.addItem(self._marks)
        self.box.sigResized.connect(self.fit_view)
        self.message = label(role="muted", wrap=True)
        self.message.setMargin(8)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._overlay = QGridLayout(self)
        self._overlay.setContentsMargins(0, 0, 0, 0)
        self._overlay.addWidget(self.message, 0, 0)

    def add_corner_widget(self, widget: QWidget) -> None:
        """Lay a widget over the top right corner of the plot."""
        self._overlay.addWidget(widget, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)

    def show_plot(self, plot: Plot, palette: Palette) -> None:
        """Draw a plot in place of the last, and keep the zoom."""
        if self.plot is None or (plot.x, plot.y, palette.paper) != (
            self.plot.x,
            self.plot.y,
            self._marks.paper,
        ):
            self._set_axes(plot, palette)
        self.plot = plot
        self._marks.marks, self._marks.paper = plot.marks, palette.paper
        show_text(self.message, plot.message)
        self.fit_view()
        self._marks.update()

    def fit_view(self) -> None:
        """Show the ranges in ``zoom``, or the whole plot if that is None."""
        if self.plot is not None:
            box = self.box
            x, y = self.zoom or self.plot.padded_limits(box.width() / PIXELS_PER_POINT, box.height() / PIXELS_PER_POINT)
            box.setRange(xRange=x, yRange=y, padding=0)

    def to_data(self, position: QPointF) -> tuple[float, float]:
        """Convert a position in the widget's pixels to (x, y) in data units."""
        point = self.box.mapSceneToView(self.mapToScene(position.toPoint()))
        return point.x(), point.y()

    def to_pixel(self, x: float, y: float) -> QPoint:
        """Convert data units to a position in the widget's pixels."""
        return self.mapFromScene(self.box.mapViewToScene(QPointF(x, y)))

    def pixels_from(self, position: QPointF, points: np.ndarray) -> np.ndarray:
        """Return the (n, 2) offsets in pixels of (n, 2) data points from a position in the widget."""
        return (points - self.to_data(position)) / self.box.viewPixelSize()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(*self.to_data(event.position()))
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(*self.to_data(event.position()))
        super().mouseMoveEvent(event)

    def _set_axes(self, plot: Plot, palette: Palette) -> None:
        self.setBackground(palette.paper)
        font = QFont(self.font())
        font.setPixelSize(10)
        for side, spec in (("bottom", plot.x), ("left", plot.y)):
            if not (spec.shown or side in self._axes):
                continue
            axis = self._axes.get(side) or self._add_axis(side)
            axis.setVisible(spec.shown)
            axis.setTickDensity(0.8)
            axis.setStyle(tickFont=font, tickLength=3, maxTickLevel=0, tickAlpha=255)
            axis.setLabel(escape(spec.label) or None, **{"color": palette.muted, "font-size": "10px"})
            axis.setPen(palette.muted)
            axis.setTextPen(palette.muted)
            axis.setTicks(None if spec.ticks is None else [list(spec.ticks)])
        has_numbers = plot.x.ticks is None or any(text for _, text in plot.x.ticks)
        # The margins are for the outermost ticks.
        self._parts.setContentsMargins(0, 5 if plot.y.shown else 0, 4 if plot.x.shown else 0, 0)
        # Fixed sizes keep stacked plots in line with each other.
        names = [QFontMetrics(font).horizontalAdvance(text) + 12 for _, text in plot.y.ticks or ()]
        digits = QFontMetrics(font).horizontalAdvance(f"{max(map(abs, plot.y.limits)):.0f}") + 24
        if left := self._axes.get("left"):
            left.setWidth(max([46, *(names or [digits])]) if plot.y.shown else 0)
        if bottom := self._axes.get("bottom"):
            height = 5 + (13 if has_numbers else 0) + (14 if plot.x.label else 0)
            bottom.setHeight(height if plot.x.shown else 0)

    def _add_axis(self, side: str) -> pg.AxisItem:
        self._axes[side] = axis = pg.AxisItem(side, linkView=self.box)
        axis.enableAutoSIPrefix(False)  # once it has a label, this call would itself rescale the numbers
        self._parts.addItem(axis, *((0, 0) if side == "left" else (1, 1)))
        return axis
