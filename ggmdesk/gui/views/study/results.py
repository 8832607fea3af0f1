"""A study's curves, where each method is informative, and the d_min table."""

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QStackedWidget

from ggmdesk.estimators.registry import METHODS
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.study_plots import enough_figure, family_label, map_figure, sample_size_figure, score_figure
from ggmdesk.gui.model.study_session import StudySession
from ggmdesk.gui.views.linked import Refreshing
from ggmdesk.gui.widgets.basic import STRETCH, card, column, hinted, label, row
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.tables import SmallTable
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.palette import Palette
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.scores import SCORE_LABELS

_TAU = "The worse of two rates (τ): the share of true edges found, and the share of unjoined pairs left unjoined."
_VIEWS = {
    "mcc": (SCORE_LABELS["mcc"], "MCC is 1 for the true network and 0 for a guess. Bands are ± 1 SD."),
    "sensitivity": (SCORE_LABELS["sensitivity"], "The share of true edges that are found. Bands are ± 1 SD."),
    "specificity": (
        SCORE_LABELS["specificity"],
        "The share of unjoined pairs that are left unjoined. Bands are ± 1 SD.",
    ),
    "false_share": (SCORE_LABELS["false_share"], "The share of drawn edges that are false. Bands are ± 1 SD."),
    "tau": (SCORE_LABELS["tau"], _TAU),
    "map": ("Where each method is informative", f"{_TAU} Columns are the models, with their densities."),
    "d_min": (
        "Where each method gives out (d_min)",
        f"The lowest density at which a method falls under the line. {_TAU}",
    ),
    "samples": ("Against sample size", "The shares of edges found and false. Bands are ± 1 SD."),
}


class StudyView(Refreshing):
    """Shows a study's results as the figure or table that the user picks."""

    def __init__(self, session: StudySession, theme: Theme) -> None:
        super().__init__(session.changed, theme)
        self._session = session
        self.choice, self.lines = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents), QComboBox()
        self.lines.addItem("A line for each sample size", "n")
        self.lines.addItem("A line for each method", "method")
        self.lines.addItem("Sample size on the x-axis", "samples")
        for box in (self.choice, self.lines):
            box.activated.connect(self.refresh)
        self.threshold = hinted(
            QDoubleSpinBox(maximum=1, singleStep=0.05),
            "A method is informative where the worse of its two rates reaches this.",
        )
        self.threshold.setValue(session.threshold)
        self.threshold.valueChanged.connect(session.set_threshold)
        self.about = label(role="muted", wrap=True)
        self.figure_view, self.table = FigureView(session.describe, min_height=165), SmallTable()
        self.figure_view.picked.connect(session.open_replicate)
        self.waiting = label("Results fill in here as the study runs.", "lead")
        self._pages = QStackedWidget()
        for page in (card(row(STRETCH, self.waiting, STRETCH)), self.figure_view, card(self.table)):
            self._pages.addWidget(page)
        tools = row(self.choice, self.lines, STRETCH, label("Line at"), self.threshold)
        column(tools, self.about, self._pages, parent=self, margin=2, gap=4).setStretch(2, 1)
        self._offer(many_models=True)

    def figure(self, results: StudyResults, palette: Palette) -> Figure:
        """Describe the chosen figure. The d_min table has none, so the map stands in for it."""
        view, threshold = self.choice.currentData(), self._session.threshold
        if view in SCORE_LABELS and self.lines.currentData() == "samples":
            return sample_size_figure(results, view, threshold, palette)
        if view in SCORE_LABELS:
            return score_figure(results, view, self.lines.currentData(), threshold, palette)
        return enough_figure(results, palette) if view == "samples" else map_figure(results, threshold, palette)

    def refresh(self) -> None:
        results = self._session.results
        if results:
            self._offer(len(results.design.models) > 1)
        view = self.choice.currentData()
        self.lines.setVisible(view in SCORE_LABELS)
        hint = "" if view == "d_min" else " Click a point to open one of its replicates."
        self.about.setText(_VIEWS[view][1] + hint)
        if self.is_up_to_date(results, view, self.lines.currentData(), self._session.threshold):
            return
        self._pages.setCurrentIndex(0 if results is None else 2 if view == "d_min" else 1)
        if results and view == "d_min":
            table = results.d_min_by_n(self._session.threshold)
            rows = [f"{METHODS[method].label} · {family_label(family)}" for method, family in table.index]
            self.table.fill([f"n = {n:,}" for n in table.columns], rows, table.to_numpy().tolist())
        elif results:
            self.figure_view.show_figure(self.figure(results, self.theme.palette), self.theme.palette)

    def _offer(self, many_models: bool) -> None:
        """One model has one density, so it is shown against the sample size instead."""
        views = [view for view in _VIEWS if view != "samples"] if many_models else ["samples", "map"]
        if self.choice.itemData(0) != views[0]:
            self.choice.clear()
            for view in views:
                self.choice.addItem(_VIEWS[view][0], view)
