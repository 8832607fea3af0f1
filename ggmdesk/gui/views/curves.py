"""The curves of the active network, with the handle that slides along its path."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QBoxLayout, QSlider, QTabBar

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.figures.curve_plots import curve_legend, curve_plots
from ggmdesk.figures.figure import Axis, LegendEntry, Plot
from ggmdesk.figures.recovery_plots import scores_legend, scores_plot, trade_off_plots, trade_off_points
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import column, label, link, retain_size_when_hidden, row, short_label, tip
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.problems import counted

_TUNING, _SCORES, _TRADE_OFFS = range(3)
_PAGES = {
    "Tuning": "The upper curve is what the method went by, such as how badly each network describes samples it was "
    "not fitted to. Drag the blue line to see sparser or denser networks.",
    "Scores": "How well each network on the path matches the truth or reference. Drag the blue line to move along it.",
    "ROC and precision": "Recall, or sensitivity, is the share of true edges found. Precision is the share of drawn "
    "edges that are true. Drag the blue dot to move along the path.",
}
_FIXED = "The penalty is fixed in this method's settings. Clear it and run again to get a curve to slide along."
_BLANK = Plot([], Axis((0, 1), shown=False), Axis((0, 1), shown=False))


class Curves(LinkedView):
    """Plots the active fit's path. Dragging on a plot or the slider chooses the network that is shown."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self.title, self.reading = short_label("heading"), short_label("muted")
        self.reset = link("Put back", self._back_to_tuned)
        self.pages = QTabBar(drawBase=False, expanding=False)
        self.pages.setProperty("role", "modes")
        for name in _PAGES:
            self.pages.addTab(name)
        self.pages.setCurrentIndex(_SCORES)
        self.pages.currentChanged.connect(self.refresh)
        self.views = [PlotView(), PlotView()]
        self._plots = column(*self.views, gap=2)
        for index, view in enumerate(self.views):
            view.setCursor(Qt.CursorShape.SizeHorCursor)
            view.pressed.connect(partial(self._slide_to, index))
            view.dragged.connect(partial(self._slide_to, index))
            self._plots.setStretch(index, 1)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(3)
        self.slider.setAccessibleName("Penalty")
        self.slider.valueChanged.connect(session.slide)
        self.legend = Legend()
        handle = row(label("Fewer edges", "muted"), self.slider, label("More", "muted"), self.reset)
        parts = (self.title, self.reading, self.pages, self._plots, handle, self.legend)
        column(*parts, parent=self, margin=6, gap=2).setStretch(3, 1)
        # The slider must not change length under the pointer when this appears.
        retain_size_when_hidden(self.reset)

    @property
    def _has_truth(self) -> bool:
        return bool(self.session.results and self.session.results.truth)

    @property
    def _page(self) -> int:
        return self.pages.currentIndex() if self._has_truth else _TUNING

    def refresh(self) -> None:
        results, key, network = self.session.results, self.session.active, self.session.network
        if self.is_up_to_date(key, network, self._page, results and (len(results.fits), results.truth, results.view)):
            return
        self.title.setText(key.title if key else "Tuning")
        self.pages.setVisible(self._has_truth)
        plots, legend = self._describe(results, key) if results and key and network else ([_BLANK], [])
        directions = QBoxLayout.Direction
        self._plots.setDirection(directions.LeftToRight if self._page == _TRADE_OFFS else directions.TopToBottom)
        for index, view in enumerate(self.views):
            view.setVisible(index < len(plots))
            view.setToolTip(tip(list(_PAGES.values())[self._page]))
            if index < len(plots):
                view.show_plot(plots[index], self.theme.palette)
        self.legend.show_entries(legend)
        if not (results and key and network):
            self.reading.clear()
            self.reset.hide()
            self.slider.setEnabled(False)
            return
        fit = results.fits[key]
        self.reading.setText(
            f"{fit.method.penalty_label} {network.penalty:.3g}: {counted(network.n_edges, 'edge')}"
            + (
                f", about {false:.0f} expected to be false"
                if (false := results.expected_false(key)) is not None
                else ""
            )
        )
        self.reset.setVisible(results.step(key) != fit.chosen)
        with QSignalBlocker(self.slider):
            self.slider.setEnabled(len(fit.path) > 1)
            self.slider.setRange(0, len(fit.path) - 1)
            self.slider.setValue(results.step(key))

    def _describe(self, results: Results, key: NetworkKey) -> tuple[list[Plot], list[LegendEntry]]:
        palette = self.theme.palette
        if self._page == _TUNING:
            if len(results.fits[key].path) == 1:
                return [replace(_BLANK, message=_FIXED)], []
            return curve_plots(results, key, palette), curve_legend(results.fits[key], palette)
        plots = (
            [scores_plot(results, key, palette)] if self._page == _SCORES else trade_off_plots(results, key, palette)
        )
        return plots, scores_legend(results, key, palette)

    def _slide_to(self, index: int, x: float, y: float) -> None:
        results, key = self.session.results, self.session.active
        if not (results and key and self.session.network):
            return
        if self._page == _TRADE_OFFS:
            distances = np.linalg.norm(trade_off_points(results, key)[index] - (x, y), axis=1)
        else:
            distances = np.abs(results.fits[key].positions - x)
        self.session.slide(int(np.nan_to_num(distances, nan=np.inf).argmin()))

    def _back_to_tuned(self) -> None:
        if self.session.results and self.session.active:
            self.session.slide(self.session.results.fits[self.session.active].chosen)
