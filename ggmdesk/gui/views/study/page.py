"""The simulation page: the designer beside the true graph and the results."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu, QTabWidget

from ggmdesk import defaults
from ggmdesk.export.contents import study_entries
from ggmdesk.export.files import csv_text
from ggmdesk.export.folder import Entry
from ggmdesk.gui.model.background import Background, with_message
from ggmdesk.gui.model.study_session import StudySession
from ggmdesk.gui.views.exports.figure_dialog import FigureDialog
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.views.linked import Refreshing
from ggmdesk.gui.views.study.designer import Designer
from ggmdesk.gui.views.study.preview import Preview
from ggmdesk.gui.views.study.results import StudyView
from ggmdesk.gui.widgets.basic import column, label, row, scrolling, show_text
from ggmdesk.gui.widgets.dialogs import ask_folder
from ggmdesk.gui.widgets.run_bar import RunBar
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import CancelToken, duration
from ggmdesk.palette import LIGHT
from ggmdesk.problems import counted
from ggmdesk.project import StudyState
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.journal import DESIGN_FILE, REPLICATES_FILE, design_text, replicates_text
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.runner import estimate_seconds

_STALE = "The design has changed since these results were made. Press Run to bring them up to date."
_MILLISECONDS_BEFORE_TIMING = 600


class StudyPage(Refreshing):
    """Owns a `StudySession`, and shows its designer, its results and how long a run would take."""

    def __init__(self, background: Background, theme: Theme) -> None:
        self.session = session = StudySession(background, background)
        super().__init__(session.changed, theme)
        self.saver = Saver(background, self)
        self.export_menu = QMenu(self)
        self.addAction(self.export_menu.addAction("This figure…", "Ctrl+E", self._save_figure))
        self.export_menu.addAction("Means and SDs (CSV)…", self._save_summary)
        self.export_menu.addAction("Everything, into a folder…", self._save_everything)
        self.designer = Designer(session)
        self.designer.folder_requested.connect(self._choose_folder)
        self.run_bar = RunBar(self._run, session.cancel, self.export_menu)
        session.progressed.connect(self.run_bar.show_progress)
        self.preview, self.results = Preview(session, theme), StudyView(session, theme)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.preview, "True graph")
        self.tabs.addTab(self.results, "Results")
        self.banner = label(role="problem", wrap=True)
        form = scrolling(self.designer)
        form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        form.setFixedWidth(300)
        self.run_bar.setFixedWidth(300)
        row(
            column(form, self.run_bar, gap=0),
            column(self.banner, self.tabs, self.saver.status, gap=4),
            parent=self,
            margin=4,
            gap=4,
        )

        self._timing_token: CancelToken | None = None
        self._seconds_per_fit: float | None = None
        self._debounce = QTimer(self, singleShot=True, interval=_MILLISECONDS_BEFORE_TIMING)
        self._debounce.timeout.connect(self._time_the_design)
        self.designer.show_design(Design.preset("quick"))

    def restore(self, state: StudyState) -> None:
        """Show a project's study, on the Results tab."""
        self.session.restore(state)
        self.results.threshold.setValue(state.threshold)
        self.tabs.setCurrentWidget(self.results)

    def refresh(self) -> None:
        session, design, results = self.session, self.session.design, self.session.results
        if not self.is_up_to_date(design and design.but(replicates=1), session.is_running):
            self._stop_timing()
            self._debounce.start()
        self.designer.setEnabled(not session.is_running)
        is_stale = bool(design and results and design.differences_from(results.design))
        notices = [notice.message for notice in results.notices if notice.kind != "reused"] if results else []
        show_text(self.banner, session.problem or (_STALE if is_stale else " ".join(notices)))
        self.run_bar.show_state(session.is_running, design is not None, results is not None, self._outlook(is_stale))

    def _outlook(self, is_stale: bool) -> str:
        design, results = self.session.design, self.session.results
        if design is None:
            return ""
        names = {method.name for method in design.methods}
        stored = results.outcomes if results and not is_stale else {}
        left = design.n_fits - sum(trial.method in names and trial.replicate <= design.replicates for trial in stored)
        if not left:
            return f"All {counted(design.n_fits, 'fit')} are done."
        work = counted(left, "fit") + (f" of {design.n_fits:,} still to run" if left < design.n_fits else "")
        return f"{work}: {'timing a few…' if self._seconds_per_fit is None else duration(left * self._seconds_per_fit)}"

    def _time_the_design(self) -> None:
        if self.session.design and not self.session.is_running and self.isVisible():
            design = self.session.design.but(replicates=1)
            on_done = partial(self._take_time, design.n_fits)
            self._timing_token = self.session.background.start(
                partial(estimate_seconds, design), on_done, with_message(self.banner.setText)
            )
        else:
            self.is_up_to_date()

    def _take_time(self, n_fits: int, seconds: float) -> None:
        self._seconds_per_fit = seconds / n_fits
        self.refresh()

    def _stop_timing(self) -> None:
        self._seconds_per_fit = None
        if self._timing_token:
            self._timing_token.request()

    def _run(self) -> None:
        self.tabs.setCurrentWidget(self.results)
        self.session.run()

    def _choose_folder(self) -> None:
        if folder := ask_folder(self, "Open a study's folder"):
            self.session.open_folder(folder)
            self.tabs.setCurrentWidget(self.results)

    def _results(self) -> StudyResults:
        assert self.session.results is not None
        return self.session.results

    def _save_figure(self) -> None:
        if self.session.results is None:
            return
        self.results.refresh()
        figure = self.results.figure(self._results(), LIGHT)
        FigureDialog(self.saver, "study", lambda: figure).open()

    def _save_summary(self) -> None:
        summary = self._results().summary
        self.saver.save("summary", ("csv",), lambda _: csv_text(summary))

    def _save_everything(self) -> None:
        results = self._results()
        study_files = [
            Entry(DESIGN_FILE, partial(design_text, results.design)),
            Entry(REPLICATES_FILE, partial(replicates_text, results)),
        ]
        entries = study_files + study_entries(results, self.session.threshold, defaults.FIGURE_FORMATS)
        self.saver.save_folder(lambda _: entries)
