"""The sections in order, with a count of the checks, and Run and Export always in reach at the bottom."""

from textwrap import shorten

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from ggmdesk.analysis.capacity import rough_cost
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.setup.attachments import choose_attachment
from ggmdesk.gui.views.setup.data import DataSection
from ggmdesk.gui.views.setup.methods import MethodsSection
from ggmdesk.gui.views.setup.notices import notices_of
from ggmdesk.gui.views.setup.prepare import PrepareSection
from ggmdesk.gui.widgets.basic import STRETCH, column, label, link, menu_text, row, scrolling, show_text
from ggmdesk.gui.widgets.dialogs import message_box
from ggmdesk.gui.widgets.run_bar import RunBar
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare.checks import UNNAMED, is_serious
from ggmdesk.prepare.settings import CORRECTIONS
from ggmdesk.problems import Refusal, counted

_QUICK_GENES = 500  # with more, the time is stated beforehand


class SetupPanel(LinkedView):
    """Holds the controls that edit the recipe, which are disabled during a run."""

    checks_wanted = Signal()

    def __init__(self, session: Session, theme: Theme, export_menu: QMenu) -> None:
        super().__init__(session, theme)
        self.setFixedWidth(256)
        self.data, self.prepare = DataSection(session, theme), PrepareSection(session, theme)
        self.methods = MethodsSection()
        self.methods.show_methods(session.recipe.methods, session.recipe.seed)
        self.methods.edited.connect(self._apply_methods)
        session.methods_replaced.connect(self.methods.show_methods)
        self.problem, self.worst, sections = (
            label(role="problem", wrap=True),
            label(role="warning", wrap=True),
            QWidget(),
        )
        self.summary, self.checks = label(role="muted", wrap=True), link("See them", self.checks_wanted.emit)
        self._has_asked_about: object = None
        checks = column(row(label("Checks", "section"), STRETCH, self.checks), self.worst, self.summary, gap=3)
        parts = (self.data, self.prepare, self.methods, self.problem, checks)
        column(*parts, STRETCH, parent=sections, margin=6, gap=10)
        area = scrolling(sections)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.run_bar = RunBar(self._run, session.cancel, export_menu)
        session.progressed.connect(self.run_bar.show_progress)
        column(area, self.run_bar, parent=self, gap=0)

    def refresh(self) -> None:
        session, results = self.session, self.session.results
        for section in (self.data, self.prepare, self.methods):
            section.setEnabled(not session.is_running)
        self.methods.adapt_to_size(len(session.data.genes) if session.data else 0)
        self.prepare.setVisible(session.recipe.simulation is None)
        self.problem.setVisible(not session.recipe.methods)
        self._show_checks()
        done, planned = (len(results.fits), len(results.planned)) if results else (0, 0)
        can_run = bool((session.data or session.is_loading) and session.recipe.methods)
        status = f"{done} of {planned} networks fitted." if done < planned else self._cost()
        self.run_bar.show_state(session.is_running, can_run, done > 0, status)

    def _show_checks(self) -> None:
        notices = notices_of(self.session)
        serious, n_corrected = list(filter(is_serious, notices)), sum(each.kind in CORRECTIONS for each in notices)
        counts = {"warning": len(serious), "correction": n_corrected, "note": len(notices) - len(serious) - n_corrected}
        summary = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        self.summary.setText(f"{summary}." if summary else "Nothing to report." if self.session.data else "")
        show_text(self.worst, shorten(serious[0].message, 150, placeholder="…") if serious else "")

    def _cost(self) -> str:
        session, data = self.session, self.session.data
        if not data or len(data.genes) <= _QUICK_GENES or (session.results and not session.is_stale):
            return ""
        cost = rough_cost(session.recipe.methods, len(data.values), len(data.genes), len(data.datasets))
        return f"This will take {cost}."

    def _run(self) -> None:
        """Ids that could be names are asked about once for each table."""
        session = self.session
        notice = next((each for each in notices_of(session) if each.kind in UNNAMED), None)
        if notice and notice.remedy and self._has_asked_about != session.recipe.source_name:
            buttons, box = QMessageBox.StandardButton, message_box(self, QMessageBox.Icon.Question, notice.message)
            box.addButton(buttons.Open).setText(menu_text(notice.remedy.label))
            box.addButton(buttons.Ignore).setText("Run with the ids")
            box.addButton(buttons.Cancel)
            if (answer := box.exec()) == buttons.Ignore:
                self._has_asked_about = session.recipe.source_name
            elif answer == buttons.Open and notice.remedy.changes:
                session.edit(**notice.remedy.changes)
            elif not (answer == buttons.Open and choose_attachment(session, self, "annotation")):
                return
        session.run()

    def _apply_methods(self) -> None:
        # While a setting is not valid the recipe has no methods, so nothing can run on older values.
        try:
            methods = self.methods.chosen()
        except Refusal as refusal:
            methods = []
            self.problem.setText(str(refusal))
        self.session.edit(methods=methods, seed=self.methods.seed.value())
