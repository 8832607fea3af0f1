"""One network under the pointer: hover, click, drag a gene, pan and zoom."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import Focus
from ggmdesk.figures.network_plots import drawn_network, shown_parts
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.pair_text import describe_gene, describe_pair
from ggmdesk.gui.widgets.basic import tip
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.network import Network
from ggmdesk.network.forces import offsets_from_edges
from ggmdesk.problems import counted

_GENE_HIT_RADIUS, _EDGE_HIT_RADIUS = 8, 4  # pixels
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class NetworkCanvas(PlotView):
    """Turns the pointer and keys into changes of the session. Without a ``key``, a subclass gives `network`."""

    def __init__(self, session: Session, key: NetworkKey | None) -> None:
        super().__init__()
        self._session, self._key = session, key
        self._pressed_at: QPointF | None = None
        self._held_gene: int | None = None
        self._has_moved = self._has_dragged_gene = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setMouseEnabled(True, True)
        self.box.state["wheelScaleFactor"] = -1 / 16
        self.box.setLimits(xMin=-4, xMax=4, yMin=-4, yMax=4, minXRange=0.02, minYRange=0.02)

    def network(self) -> Network | None:
        """Return the network that is drawn, or None while there is none."""
        results = self._session.results
        if results and self._key and self._key in results.fits:
            return drawn_network(results, self._key, self._session.focus)
        return None

    def positions(self) -> np.ndarray:
        """Where that network's genes are."""
        return self._session.view.arrangement.positions

    def own_focus(self) -> Focus:
        """The selection, by that network's gene numbers."""
        return self._session.focus

    def in_analysis(self, genes: tuple[int, ...]) -> tuple[int, ...]:
        """The analysis's numbers for these of that network's genes."""
        return genes

    def move_gene(self, gene: int, x: float, y: float, continues: bool | None = None) -> None:
        """The user has dragged one of them here."""
        self._session.move_gene(gene, x, y, continues)

    def enlarge(self) -> None:
        """The user has pressed Enter."""
        if self._key:
            self._session.toggle_enlarged(self._key)

    def genes_at(self, position: QPointF) -> tuple[int, ...]:
        """The gene under the pointer, else the ends of the edge under it, else nothing."""
        results, network = self._session.results, self.network()
        if results is None or network is None:
            return ()
        genes, edges = shown_parts(network, self.own_focus())
        points = self.pixels_from(position, self.positions())
        distances = np.where(genes, np.linalg.norm(points, axis=1), np.inf)
        if distances.min() <= _GENE_HIT_RADIUS:
            return (int(distances.argmin()),)
        edge_index = network.edge_index[edges]
        distances = np.linalg.norm(offsets_from_edges(np.zeros((1, 2)), points[edge_index])[0][0], axis=1)
        if not (distances <= _EDGE_HIT_RADIUS).any():
            return ()
        # Where edges cross, the user most likely means the one that stands out.
        preference = np.where(distances <= _EDGE_HIT_RADIUS, distances - 10 * np.abs(network.strengths[edges]), np.inf)
        return tuple(edge_index[preference.argmin()].tolist())

    def describe(self, genes: tuple[int, ...]) -> str:
        """Return the tooltip for what `genes_at` found: one gene, the two ends of an edge, or nothing."""
        results, network = self._session.results, self.network()
        if not (genes and results and network):
            return ""
        if len(genes := self.in_analysis(genes)) == 2:
            return self.describe_edge(results, genes)
        degree = (
            [counted(results.shown(self._key).degrees[genes[0]], "neighbour")]
            if self._key and self._key in results.fits
            else []
        )
        return "\n".join(filter(None, [results.data.genes[genes[0]], describe_gene(results, genes[0]), *degree]))

    def describe_edge(self, results: Results, pair: tuple[int, ...]) -> str:
        """Return the tooltip for the edge between two gene indices."""
        return describe_pair(results, self._key, pair) if self._key else ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.describe(self.genes_at(QPointF(event.pos())))), self)
            return True
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self._key and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._session.activate(self._key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows go from gene to gene, or with Shift move the selected one. + and − zoom, and Enter enlarges."""
        session, results, key = self._session, self._session.results, Qt.Key(event.key())
        if results is None or self.network() is None:
            event.ignore()
        elif key in _ARROWS:
            genes, step = self.own_focus().genes, np.array(_ARROWS[key])
            here = self.positions()[list(genes)].mean(axis=0) if genes else np.zeros(2)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and len(genes) == 1:
                self.move_gene(genes[0], *here + 0.03 * step)
                return
            offsets = self.positions() - here
            ahead = offsets @ step
            if (ahead > 0).any():
                costs = np.where(ahead > 0, ahead + 2 * np.abs(offsets @ step[::-1]), np.inf)
                session.select(*self.in_analysis((int(costs.argmin()),)), key=self._key)
        elif key in _ZOOMS:
            centre = self.positions()[list(genes)].mean(axis=0) if (genes := self.own_focus().genes) else None
            self.box.scaleBy([_ZOOMS[key]] * 2, None if centre is None else QPointF(*centre))
            self.box.sigRangeChangedManually.emit([True, True])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.enlarge()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._has_moved, self._has_dragged_gene = event.position(), False, False
            genes = self.genes_at(event.position())
            self._held_gene = genes[0] if len(genes) == 1 else None
        if self._held_gene is None:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is not None:
            self._has_moved |= (
                event.position() - self._pressed_at
            ).manhattanLength() > QApplication.startDragDistance() / 2
        elif not event.buttons():
            is_over = bool(self.genes_at(event.position()))
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.ArrowCursor)
        if self._held_gene is None:
            super().mouseMoveEvent(event)
        elif self._has_moved:
            self.move_gene(self._held_gene, *self.to_data(event.position()), self._has_dragged_gene)
            self._has_dragged_gene = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held_gene is None:
            super().mouseReleaseEvent(event)
        was_click = self._pressed_at is not None and not self._has_moved
        self._pressed_at = self._held_gene = None
        if not was_click:
            return
        genes = self.genes_at(event.position())
        # A click on another panel's blank space keeps the selection, so that it can be compared there.
        if genes or self._session.active == self._key:
            self._session.select(*self.in_analysis(genes), key=self._key)
        else:
            self._session.activate(self._key or self._session.active)
