"""The true graph of one of the design's models, redrawn as the design changes."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QComboBox

from ggmdesk.figures.network_plots import bare_network_plot
from ggmdesk.figures.network_style import NetworkStyle, full_width_strength
from ggmdesk.gui.model.background import with_message
from ggmdesk.gui.model.study_session import StudySession
from ggmdesk.gui.views.linked import Refreshing
from ggmdesk.gui.widgets.basic import button, card, column, label, row, short_label
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.layout import shared_layout
from ggmdesk.problems import counted
from ggmdesk.simulation.sampling import Simulation

_MAX_EDGES_DRAWN = 100_000


def _lay_out(simulation: Simulation, token: CancelToken) -> tuple[Network, np.ndarray | None]:
    truth = simulation.truth().network
    return truth, shared_layout(truth.genes, [truth], token) if truth.n_edges <= _MAX_EDGES_DRAWN else None


class Preview(Refreshing):
    """Draws a model's true graph, laid out in the background, and offers to fit one data set from it."""

    def __init__(self, session: StudySession, theme: Theme) -> None:
        super().__init__(session.changed, theme)
        self._session = session
        self._token: CancelToken | None = None
        self.model, self.n = (QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents) for _ in range(2))
        self.model.activated.connect(self.refresh)
        self.facts = short_label("heading")
        self.open_button = button("Fit one data set", self._open, hint="Draw samples from this graph and open them.")
        self.view, self.legend = PlotView(), Legend()
        tools = row(self.model, self.facts, label("Samples"), self.n, self.open_button)
        column(tools, card(self.view, margin=4), self.legend, parent=self, margin=2, gap=4).setStretch(1, 1)

    def refresh(self) -> None:
        design = self._session.design
        self.open_button.setEnabled(design is not None)
        if design is None:
            return
        for box, texts in ((self.model, list(map(str, design.models))), (self.n, list(map(str, design.n)))):
            shown = [box.itemText(k) for k in range(box.count())]
            if texts != shown:
                # What the user has just typed is what they want to see.
                added = [text for text in texts if text not in shown]
                wanted = added[0] if added else box.currentText()
                box.clear()
                box.addItems(texts)
                box.setCurrentText(wanted)
        simulation = design.simulation(design.models[self.model.currentIndex()], design.n[0])
        if not self.is_up_to_date(simulation):
            if self._token:
                self._token.request()
            self._token = self._session.background.start(
                partial(_lay_out, simulation), self._draw, with_message(self.facts.setText)
            )

    def _draw(self, drawing: tuple[Network, np.ndarray | None]) -> None:
        truth, positions = drawing
        facts = f"{counted(len(truth.genes), 'gene')}, {counted(truth.n_edges, 'edge')}, density {truth.density:.3f}"
        self.facts.setText(facts if positions is not None else f"{facts}: too many to draw")
        self.view.setVisible(positions is not None)
        if positions is not None:
            style = NetworkStyle(
                self.theme.palette, max(full_width_strength([truth]), 0.8), 1.4 if truth.n_edges < 300 else 0.6
            )
            self.view.show_plot(bare_network_plot(truth, positions, style), style.palette)
            self.legend.show_entries(style.legend())

    def _open(self) -> None:
        if design := self._session.design:
            simulation = design.simulation(design.models[self.model.currentIndex()], design.n[self.n.currentIndex()])
            self._session.request_fit(design, simulation, design.methods)
