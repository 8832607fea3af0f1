"""A widget that shows a whole Figure, and says which of its targets is clicked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QToolTip, QWidget

from ggmdesk.figures.figure import Figure
from ggmdesk.gui.widgets.basic import card, column, scrolling, short_label, tip
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.palette import Palette

_HIT_RADIUS = 14  # pixels


class TargetView(PlotView):
    """Shows a plot whose targets can be ``picked`` by pointer or keys. ``describe`` gives a target's tooltip."""

    picked = Signal(object)

    def __init__(self, describe: Callable[[Any], str]) -> None:
        super().__init__()
        self._describe, self._current_target = describe, -1
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go through the targets, and Enter picks one."""
        positions = {target: (x, y) for x, y, target in (self.plot.targets if self.plot else ())}
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if positions and step:
            self._current_target = (self._current_target + step) % len(positions)
            target = list(positions)[self._current_target]
            QToolTip.showText(self.mapToGlobal(self.to_pixel(*positions[target])), tip(self._describe(target)), self)
        elif 0 <= self._current_target < len(positions) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(list(positions)[self._current_target])
        else:
            event.ignore()

    def target_at(self, position: QPointF) -> Any:
        """Return the nearest target to a position in the widget's pixels, or None if none is close."""
        if not (self.plot and self.plot.targets):
            return None
        positions = np.array([(x, y) for x, y, _ in self.plot.targets])
        distances = np.linalg.norm(self.pixels_from(position, positions), axis=1)
        nearest = distances.argmin()
        # In a plot without axes, targets are unit cells.
        is_in_cell = not self.plot.x.shown and (np.abs(positions[nearest] - self.to_data(position)) <= 0.5).all()
        return self.plot.targets[nearest][2] if is_in_cell or distances[nearest] <= _HIT_RADIUS else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            target = self.target_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self._describe(target)) if target else "", self)
            return True
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_over = self.target_at(event.position()) is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self.target_at(event.position())):
            self.picked.emit(target)


class FigureView(QWidget):
    """Shows a figure as a scrolling grid of plots, each at least ``min_height`` pixels tall, with its legend."""

    picked = Signal(object)

    def __init__(self, describe: Callable[[Any], str], min_height: int = 150) -> None:
        super().__init__()
        self._describe, self._min_height = describe, min_height
        self._shape = (0, 0)
        self._cards: list[QFrame] = []
        self._titles: list = []
        self.views: list[TargetView] = []
        cells = QWidget()
        self._grid = QGridLayout(cells)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self.legend = Legend()
        column(scrolling(cells), self.legend, parent=self, gap=4)

    def show_figure(self, figure: Figure, palette: Palette) -> None:
        """Draw a figure, reusing the widgets if its grid has the same shape as the last."""
        if self._shape != (shape := (len(figure.rows), len(figure.rows[0]))):
            self._lay_out(*shape)
        for title, view, plot in zip(self._titles, self.views, (p for row in figure.rows for p in row), strict=True):
            title.setText(plot.title)
            view.show_plot(plot, palette)
        self.legend.show_entries(figure.legend)

    def _lay_out(self, n_rows: int, n_columns: int) -> None:
        for old in self._cards:
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        self._shape, self._cards, self._titles, self.views = (n_rows, n_columns), [], [], []
        for index in range(n_rows * n_columns):
            title, view = short_label("heading"), TargetView(self._describe)
            view.picked.connect(self.picked)
            content = column(title, view, gap=2)
            content.setStretch(1, 1)
            frame = card(content, margin=6)
            frame.setMinimumSize(190, self._min_height)
            self._grid.addWidget(frame, *divmod(index, n_columns))
            self._cards.append(frame)
            self._titles.append(title)
            self.views.append(view)
