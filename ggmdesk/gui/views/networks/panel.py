"""One cell of the grid: a network with its title."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from ggmdesk.analysis import NetworkKey
from ggmdesk.figures.network_plots import network_plot
from ggmdesk.figures.network_style import NetworkStyle
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.networks.canvas import NetworkCanvas
from ggmdesk.gui.widgets.basic import column, label, link, short_label, tip


class NetworkPanel(QFrame):
    """Frames one network. ``zoomed`` gives its (x, y) ranges, so that the other panels can follow."""

    enlarge_requested = Signal(object)
    zoomed = Signal(object)

    def __init__(self, session: Session, key: NetworkKey) -> None:
        super().__init__()
        self._session, self.key = session, key
        self._drawn_from: tuple = ()
        self.setProperty("role", "card")
        self.setMinimumSize(140, 150)
        self.title, self.caption = short_label("panel title"), label(role="caption", wrap=True)
        self.title.setText(key.title)
        self.title.setToolTip(tip(key.title))
        self.enlarge_button = link("", self._request_enlarge)
        self.canvas = NetworkCanvas(session, key)
        self.canvas.box.sigRangeChangedManually.connect(self._report_zoom)
        self.canvas.setAccessibleName(key.title)
        self.enlarge_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Enter does it
        layout = column(self.title, self.canvas, self.caption, parent=self, margin=4, gap=0)
        layout.setStretchFactor(self.canvas, 1)
        # In the corner of the drawing, so that a narrow panel has room for its whole title.
        self.canvas.add_corner_widget(self.enlarge_button)

    def refresh(self, style: NetworkStyle, is_enlarged: bool) -> None:
        """Redraw in the style that the grid shares among its panels, if anything drawn has changed."""
        session, results = self._session, self._session.results
        assert results is not None
        self.enlarge_button.setText("Show all" if is_enlarged else "⤢")
        self.enlarge_button.setToolTip("" if is_enlarged else "Enlarge")
        if self.property("active") != (session.active == self.key):
            self.setProperty("active", session.active == self.key)
            self.style().polish(self)
            self.update()
        is_waiting = session.is_running and self.key not in results.fits and self.key not in results.failures
        state = results.networks.get(self.key), results.failures.get(self.key), is_waiting
        inputs = (
            *state,
            results.positions.tobytes(),
            style,
            session.focus,
            results.view.fdr,
            results.view.min_strength,
        )
        if inputs != self._drawn_from:
            self._drawn_from = inputs
            plot = network_plot(results, self.key, style, session.focus)
            self.canvas.show_plot(replace(plot, message="Fitting…") if is_waiting else plot, style.palette)
            self.caption.setText(plot.caption)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.canvas.geometry().contains(event.position().toPoint()):
            self._session.activate(self.key)

    def _request_enlarge(self) -> None:
        self.enlarge_requested.emit(self.key)

    def _report_zoom(self) -> None:
        self.zoomed.emit(tuple(map(tuple, self.canvas.box.viewRange())))
