"""The tuning curves of the active network, with the handle that slides along its path."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from ggmdesk.export.curve_plots import curve_legend, curve_plots, penalty_position
from ggmdesk.gui.linked import LinkedView
from ggmdesk.gui.plots.legend import Legend
from ggmdesk.gui.plots.view import PlotView
from ggmdesk.gui.session import Session
from ggmdesk.gui.theme import Theme
from ggmdesk.gui.widgets import column, label, link, row, short_label, tip
from ggmdesk.problems import counted

_ABOUT = (
    "The upper curve is how badly the network describes samples it was not fitted to; tuning picks its low "
    "point. Drag the blue line to see sparser or denser networks."
)


class Curves(LinkedView):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self.title, self.reading = short_label("heading"), label(role="muted")
        self.reset = link("Back to tuned", self._back_to_tuned)
        self.views = [PlotView(), PlotView()]
        for view in self.views:
            view.setToolTip(tip(_ABOUT))
            view.setCursor(Qt.CursorShape.SizeHorCursor)
            view.pressed.connect(self._slide_to)
            view.dragged.connect(self._slide_to)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(3)
        self.slider.setAccessibleName("Penalty")
        self.slider.valueChanged.connect(session.slide)
        self.legend = Legend()
        handle = row(label("Fewer edges", "muted"), self.slider, label("More", "muted"))
        layout = column(
            row(self.title, self.reading),
            *self.views,
            handle,
            row(self.legend, self.reset),
            parent=self,
            margin=6,
            gap=2,
        )
        layout.setStretchFactor(self.views[0], 5)
        layout.setStretchFactor(self.views[1], 5)

    def refresh(self) -> None:
        results, key, network = self.session.results, self.session.active, self.session.network
        if self.is_up_to_date(key, network):
            return
        self.title.setText(key.title if key else "Tuning")
        plots = curve_plots(results, key, self.theme.palette) if results and key and network else []
        for place, view in enumerate(self.views):
            view.setVisible(place < len(plots))
            if place < len(plots):
                view.show_plot(plots[place], self.theme.palette)
        self.slider.setEnabled(len(plots) == 2)
        self.legend.show_entries(curve_legend(self.theme.palette) if len(plots) == 2 else [])
        if not (results and key and network):
            self.reading.clear()
            self.reset.hide()
            return
        fit = results.fits[key]
        self.reading.setText(f"{fit.method.penalty_label} {network.penalty:.3g}, {counted(network.n_edges, 'edge')}")
        self.reset.setVisible(results.step(key) != fit.chosen)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(fit.path) - 1)
            self.slider.setValue(results.step(key))

    def _slide_to(self, x: float, _: float) -> None:
        if self.session.results and self.session.active:
            penalties = self.session.results.fits[self.session.active].penalties
            self.session.slide(int(np.abs(penalty_position(penalties) - x).argmin()))

    def _back_to_tuned(self) -> None:
        if self.session.results and self.session.active:
            self.session.slide(self.session.results.fits[self.session.active].chosen)
