"""The evidence on the active group's networks: how many edges hold, and the strongest with their intervals."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDoubleSpinBox

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.estimators.registry import METHODS
from ggmdesk.evidence.stability import seconds_for_one
from ggmdesk.figures.glossary import about
from ggmdesk.figures.interval_plots import interval_figure
from ggmdesk.gui.model.background import JobSlot
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.pair_text import describe_pair
from ggmdesk.gui.widgets.basic import Picker, button, card, column, hinted, label, row, short_label
from ggmdesk.gui.widgets.dialogs import agrees
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.tables import SmallTable
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import duration, n_workers

_SUBSAMPLES, _WORTH_ASKING = 100, 20  # the second in seconds
_ROW_HEIGHT = 15  # pixels
_ABOUT_FDR = "The false discovery rate: at most this share of the edges that hold is expected to be false."
_ABOUT_STABILITY = (
    f"Fit the selected network to {_SUBSAMPLES} random halves of the samples, and count how often each edge recurs."
)
_BASES = {"probability": "probability", "q_value": "q-value"}
_SOURCES = {
    "exact": "The q-values and intervals are exact, and describe each pair given all the other genes.",
    "Bayesian": "Exact tests are not possible here, so q-values are approximate and intervals are Bayesian.",
    None: "Exact tests are not possible here, so q-values are approximate. For intervals, run the Bayesian method.",
}


class EvidenceView(LinkedView):
    """The Evidence tab counts each method's supported edges, and plots the active network's intervals."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self._timing = JobSlot(session.background)
        self.title, self.source = short_label("heading"), label(role="muted", wrap=True)
        self.fdr = hinted(QDoubleSpinBox(minimum=0.1, maximum=50, decimals=1, singleStep=1, suffix="%"), _ABOUT_FDR)
        self.fdr.valueChanged.connect(self._set_fdr)
        self.resample = button("Check stability", self._resample, hint=_ABOUT_STABILITY)
        self.counts = SmallTable()
        self.counts.setSelectionBehavior(SmallTable.SelectionBehavior.SelectRows)
        self.counts.cellClicked.connect(self._activate)
        self.counts.cellActivated.connect(self._activate)
        self.intervals = FigureView(self._describe)
        self.intervals.picked.connect(self._select)
        self.holds_by = Picker("by", lambda basis: session.show_with(holds_by=basis), about("holds_by"))
        heading = row(self.title, label("FDR"), self.fdr, self.holds_by, self.resample)
        self.explanation = row(self.source)
        self.explanation.setStretch(0, 1)
        column(
            card(heading, self.explanation, self.counts, margin=6), self.intervals, parent=self, margin=2, gap=4
        ).setStretch(1, 1)

    def refresh(self) -> None:
        session, results, key = self.session, self.session.results, self.session.active
        is_due = results is not None and key in results.fits and (key not in results.stability or session.is_stale)
        self.resample.setEnabled(is_due and not (session.is_running or self._timing.is_busy))
        with QSignalBlocker(self.fdr):
            self.fdr.setValue(100 * session.view.fdr)
        if not (results and key):
            return
        self.title.setText(f"Evidence · {key.group}")
        evidence = results.evidence(key.group) if key.group in results.tests else None
        is_tested = evidence is not None and evidence.tests.were_made
        details = _SOURCES[evidence.interval_kind] if evidence and is_tested else "So many genes have no q-values."
        self.source.setText(f"Edges hold by {evidence.basis}. {details}" if evidence else "")
        self.holds_by.offer(_BASES, session.view.holds_by, bool(is_tested and evidence and evidence.posterior))
        self._fill_counts(results, key)
        self.intervals.setVisible(key in results.fits)
        if key in results.fits:
            n_rows = max(5, (self.height() - self.counts.height() - 150) // _ROW_HEIGHT)
            figure = interval_figure(results, key, self.theme.palette, session.focus, n_rows)
            self.intervals.show_figure(figure, self.theme.palette)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _fill_counts(self, results: Results, active: NetworkKey) -> None:
        def share(flags: np.ndarray | None) -> str:
            return "–" if flags is None or not len(flags) else f"{flags.sum():,} ({flags.mean():.0%})"

        def cells(key: NetworkKey) -> list[str]:
            if key not in results.fits:
                return ["–"] * 4
            network, frequencies = results.network(*key), results.beyond_chance(key)
            posterior = results.evidence(key.group).posterior
            probabilities = posterior.probabilities.at(network.edge_index) if posterior else None
            flags = (None if values is None else values > 0.5 for values in (probabilities, frequencies))
            return [f"{network.n_edges:,}", share(results.holds(key)), *map(share, flags)]

        headers = ["Edges", "Hold", "Probability > 0.5", "Stable"]
        hints = ["", *map(about, ("edges_supported", "probability", "stability_beyond_chance"))]
        names = [METHODS[method].label for method in results.methods]
        self.counts.fill(headers, names, [cells(NetworkKey(method, active.group)) for method in results.methods], hints)
        self.counts.selectRow(results.methods.index(active.method))
        self.counts.shrink_to_rows(8)

    def _describe(self, pair: tuple[int, int]) -> str:
        results, key = self.session.results, self.session.active
        return describe_pair(results, key, pair) if results and key else ""

    def _select(self, pair: tuple[int, int]) -> None:
        self.session.select(*pair)

    def _activate(self, index: int) -> None:
        if self.session.results and self.session.active:
            self.session.activate(NetworkKey(self.session.results.methods[index], self.session.active.group))

    def _set_fdr(self, percent: float) -> None:
        self.session.show_with(fdr=round(percent / 100, 6))

    def _resample(self) -> None:
        results, key = self.session.results, self.session.active
        if results and key:
            timing = partial(seconds_for_one, results.fits[key], results.data.datasets[key.group])
            self._timing.start(timing, partial(self._resample_if_agreed, key), self.session.fail)
            self.refresh()

    def _resample_if_agreed(self, key: NetworkKey, seconds_each: float) -> None:
        recipe, seconds = self.session.recipe, _SUBSAMPLES * seconds_each / n_workers(None)
        if seconds < _WORTH_ASKING or agrees(
            self, f"The stability of {key.title} will take {duration(seconds)}. Go ahead?"
        ):
            earlier = recipe.resampled if recipe.subsamples else ()
            self.session.extend(subsamples=_SUBSAMPLES, resampled=list(dict.fromkeys([*earlier, tuple(key)])))
        self.refresh()
