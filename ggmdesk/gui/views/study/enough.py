"""Are my samples enough?"""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.figures.study_plots import enough_figure
from ggmdesk.gui.model.background import Background, with_message
from ggmdesk.gui.model.study_session import StudySession
from ggmdesk.gui.views.exports.figure_dialog import FigureDialog
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.widgets.basic import button, column, label, row, short_label, show_text
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import CancelToken, Progress
from ggmdesk.palette import LIGHT
from ggmdesk.project import StudyState
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.enough import advice, assumption, power_to_differ, verdicts

_EMPTY = "has no edges, so there is nothing in it to find. You can ask the same of a generic sparse graph."


class EnoughDialog(QDialog):
    """Simulates from a fitted network, to show how much of it would be found at each sample size."""

    design_requested = Signal(object)

    def __init__(self, background: Background, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Are my samples enough?")
        self.resize(880, 540)
        self._background, self._theme = background, theme
        self._asked: tuple[Results, NetworkKey] | None = None
        self._design_token: CancelToken | None = None
        self._n_samples = 0
        self.session = StudySession(background, self, is_stored=False)
        self.session.changed.connect(self._refresh)
        self.session.progressed.connect(self._show_progress)
        self.saver = Saver(background, self)
        self.basis, self.answer, self.status = label(role="warning", wrap=True), label(wrap=True), short_label("muted")
        self.advice = label(role="heading", wrap=True)
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.figure_view = FigureView(self.session.describe)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.generic = button("Use a generic sparse graph", partial(self._start, True))
        self.to_designer = button("Open in the designer", self._open_in_designer)
        self.export = button("Export figure…", self._export)
        self.close_button = button("Close", self.reject)
        buttons = row(self.status, self.generic, self.to_designer, self.export, self.close_button)
        layout = column(
            self.advice,
            self.answer,
            self.basis,
            self.figure_view,
            self.bar,
            self.saver.status,
            buttons,
            parent=self,
            margin=12,
            gap=8,
        )
        layout.setStretchFactor(self.figure_view, 1)
        self.finished.connect(self._stop)

    def ask(self, results: Results, key: NetworkKey) -> None:
        """Show the dialog and start the study around this network, unless it has been done already."""
        self._asked, self._n_samples = (results, key), len(results.data.datasets[key.group].values)
        self.show()
        self._start(False)

    def _start(self, generic: bool) -> None:
        assert self._asked is not None
        results, key = self._asked
        self._stop()
        if generic or results.network(*key).n_edges:
            self.session.set_design(None)
            work = partial(results.study_around, *key, generic)
            self._design_token = self._background.start(
                work, self._run, with_message(partial(self.session.set_design, None))
            )
        else:
            self.session.set_design(None, f"{key.title} {_EMPTY}")

    def restore(self, state: StudyState | None) -> None:
        """Close the dialog, and keep a project's study in case the same question is asked again."""
        self.reject()
        self._asked = None
        self.session.restore(state)

    def _run(self, design: Design) -> None:
        known = self.session.results
        self.session.set_design(design)
        if not (known and known.design == design and len(known.outcomes) == design.n_fits):
            self.session.run()

    def _stop(self) -> None:
        if self._design_token:
            self._design_token.request()
        self.session.cancel()

    def _refresh(self) -> None:
        session = self.session
        results = session.results if session.design else None  # an earlier answer waits, in case it is asked for again
        if self._asked is None:
            return
        answers = verdicts(results, self._n_samples) if results else []
        show_text(self.advice, advice(results) if results and len(results.outcomes) == results.design.n_fits else "")
        (analysis, key), model = self._asked, session.design and session.design.models[0]
        if answers and model:
            sizes = [len(analysis.data.datasets[group].values) for group in analysis.data.groups or [key.group]]
            answers.append(power_to_differ(model, len(analysis.data.genes), sizes))
        self.answer.setText(session.problem or "\n".join(answers) or "Simulating…")
        show_text(self.basis, assumption(model, key.title) if model else "")
        self.figure_view.setVisible(results is not None)
        if results:
            self.figure_view.show_figure(
                enough_figure(results, self._theme.palette, self._n_samples), self._theme.palette
            )
        self.bar.setVisible(session.is_running)
        self.close_button.setText("Cancel" if session.is_running else "Close")
        self.to_designer.setEnabled(session.design is not None)
        self.export.setEnabled(results is not None)
        if not session.is_running:
            self.status.setText(f"Means of {results.design.replicates} simulations ± 1 SD" if results else "")

    def _show_progress(self, progress: Progress) -> None:
        self.bar.setValue(round(1000 * progress.fraction))
        self.status.setText(str(progress))

    def _open_in_designer(self) -> None:
        self.design_requested.emit(self.session.design)
        self.reject()

    def _export(self) -> None:
        if self.session.results:
            FigureDialog(
                self.saver, "sample_size", partial(enough_figure, self.session.results, LIGHT, self._n_samples)
            ).open()
