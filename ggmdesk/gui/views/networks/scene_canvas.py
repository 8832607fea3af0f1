"""A canvas for a scene, which has its own genes and its own layout."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QMouseEvent

from ggmdesk.analysis import NetworkKey
from ggmdesk.analysis.scenes import Scene
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.networks.canvas import NetworkCanvas
from ggmdesk.network import Network


class SceneCanvas(NetworkCanvas):
    """Its owner gives it the scene with `take`, and draws on it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, None)
        self.shown: Scene | None = None
        self.box.sigRangeChangedManually.connect(self._keep_zoom)

    def take(self, scene: Scene, key: NetworkKey | None) -> None:
        """From now on the pointer is over this scene, whose edges are those of the network ``key``."""
        if self.shown is None or not np.array_equal(scene.genes, self.shown.genes):
            self.zoom = None
        self.shown, self._key = scene, key

    def network(self) -> Network | None:
        return next(iter(self.shown.networks.values())) if self.shown and len(self.shown.genes) else None

    def positions(self) -> np.ndarray:
        return self.shown.positions if self.shown else np.empty((0, 2))

    def own_focus(self) -> Focus:
        return replace(NO_FOCUS, genes=self.shown.places_of(self._session.focus.genes)) if self.shown else NO_FOCUS

    def in_analysis(self, genes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.shown.genes[list(genes)].tolist()) if self.shown else ()

    def move_gene(self, gene: int, x: float, y: float, continues: bool | None = None) -> None:
        """Genes stay where the scene has them, unless a subclass has a place to keep a move."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._key and self._session.active != self._key:
            self._session.activate(self._key)
        super().mouseReleaseEvent(event)

    def enlarge(self) -> None:
        """It is as large as it gets."""

    def _keep_zoom(self) -> None:
        (left, right), (bottom, top) = self.box.viewRange()
        self.zoom = (left, right), (bottom, top)
