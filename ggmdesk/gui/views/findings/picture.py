"""The picture on the Findings page: the links that hold, a map of the modules, or the part that is being explored."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QStackedWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import WHOLE, Scope
from ggmdesk.analysis.scenes import Scene, n_linked, scene_of
from ggmdesk.figures.figure import Axis, Plot
from ggmdesk.figures.labels import shortened
from ggmdesk.figures.network_style import NetworkStyle
from ggmdesk.figures.scene_plots import (
    MOST_DRAWN_SINGLY,
    link_caption,
    map_legend,
    module_map,
    scene_legend,
    scene_plot,
    scene_style,
    scope_title,
)
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.networks.scene_canvas import SceneCanvas
from ggmdesk.gui.widgets.basic import column
from ggmdesk.gui.widgets.plots.figure_view import TargetView
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.palette import Palette
from ggmdesk.problems import counted

_BLANK = Axis((-1, 1), shown=False)


class Content(NamedTuple):
    """What the picture shows, as worked out off the GUI thread. It is either a scene in a style, or a map."""

    key: NetworkKey
    scope: Scope
    title: str
    modules: pd.DataFrame
    scene: Scene | None = None
    style: NetworkStyle | None = None
    module_map: Plot | None = None

    @classmethod
    def of(cls, results: Results, key: NetworkKey, scope: Scope, palette: Palette) -> Self:
        """In a part, and where nothing holds, the edges that may be chance are drawn too."""
        modules, n_genes = results.modules(), n_linked(results, [key]) if scope == WHOLE else 0
        if n_genes > MOST_DRAWN_SINGLY:
            plot = module_map(results, palette, 1.2, 28)
            return cls(key, scope, f"{plot.caption}. Click one to open it.", modules, module_map=plot)
        is_bayesian = results.fits[key].method.is_recommended
        scene = scene_of(results, [key], scope, only_holding=not is_bayesian or n_genes > 0)
        title = ": ".join(filter(None, [scope_title(results, scope), link_caption(results, scene, key)]))
        return cls(
            key, scope, title, modules, scene, scene_style(results, scene, results.view.figure.colour, palette, 1.45)
        )


class _Canvas(SceneCanvas):
    def move_gene(self, gene: int, x: float, y: float, continues: bool | None = None) -> None:
        session, network = self._session, self.network()
        if session.scope == WHOLE and network and self.shown:
            self.shown.positions[gene] = place = np.clip((x, y), -1, 1).round(3)
            figure = session.view.figure.but(moved=session.view.figure.moved | {network.genes[gene]: tuple(place)})
            session.change_view(f"moving {network.genes[gene]}", session.view.but(figure=figure), continues)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if len(genes := self.genes_at(event.position())) == 1 and (network := self.network()):
            self._session.explore(Scope(around=network.genes[genes[0]]))


class Picture(QStackedWidget):
    """Draws a `Content`. Its owner lays out the ``legends``."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._modules = session, pd.DataFrame()
        self.canvas, self.module_map = _Canvas(session), TargetView(self._describe)
        self.canvas.setAccessibleName("The direct links")
        self.module_map.picked.connect(self._open_module)
        self.addWidget(self.canvas)
        self.addWidget(self.module_map)
        self.lines, self.colours = Legend(), Legend()
        self.legends = column(self.lines, self.colours, gap=0)

    def draw(self, content: Content, palette: Palette) -> None:
        """With the session's selection."""
        self._modules, scene, style = content.modules, content.scene, content.style
        self.setCurrentWidget(self.module_map if content.module_map else self.canvas)
        if content.module_map:
            self.module_map.show_plot(content.module_map, palette)
        elif scene and style:
            plot = scene_plot(scene, content.key, style, self._session.focus, content.scope.around)
            self.canvas.take(scene, content.key)
            self.canvas.show_plot(
                plot if len(scene.genes) else replace(plot, message="There is no link to draw."), palette
            )
        self.lines.show_entries(scene_legend(style, scene) if scene and style else map_legend(palette))
        self.colours.show_entries(style.genes.legend(1, palette) if style else ())

    def say(self, message: str, palette: Palette) -> None:
        """Show words instead."""
        self.setCurrentWidget(self.canvas)
        self.canvas.shown = None
        self.canvas.show_plot(Plot([], _BLANK, _BLANK, message=message), palette)
        for legend in (self.lines, self.colours):
            legend.show_entries(())

    def _describe(self, module: int) -> str:
        row = self._modules.iloc[module - 1]
        return f"Module {module}, {counted(row['size'], 'member')}\n{row['name']}\n{shortened(row.genes, 120)}".replace(
            "\n\n", "\n"
        )

    def _open_module(self, module: int) -> None:
        self._session.select()
        self._session.explore(Scope(module=module))
