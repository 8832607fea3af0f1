"""The sections in order, with the notices, and Run and Export always in reach at the bottom."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.setup.data import DataSection
from ggmdesk.gui.views.setup.methods import MethodsSection
from ggmdesk.gui.views.setup.notices import NoticeList
from ggmdesk.gui.views.setup.prepare import PrepareSection
from ggmdesk.gui.widgets.basic import STRETCH, column, label, scrolling
from ggmdesk.gui.widgets.run_bar import RunBar
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare.checks import is_check
from ggmdesk.problems import Notice, Refusal, counted

_ROUTINE = ("most_variable", "probe_ids")


class SetupPanel(LinkedView):
    """Holds the controls that edit the recipe, which are disabled during a run."""

    def __init__(self, session: Session, theme: Theme, export_menu: QMenu) -> None:
        super().__init__(session, theme)
        self.setFixedWidth(256)
        self.data, self.prepare = DataSection(session, theme), PrepareSection(session, theme)
        self.methods = MethodsSection()
        self.methods.show_methods(session.recipe.methods, session.recipe.seed)
        self.methods.edited.connect(self._apply_methods)
        session.methods_replaced.connect(self.methods.show_methods)
        self.problem, self.notices, sections = label(role="problem", wrap=True), NoticeList(session), QWidget()
        parts = (self.data, self.prepare, self.methods, self.problem, self.notices)
        column(*parts, STRETCH, parent=sections, margin=6, gap=10)
        area = scrolling(sections)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.run_bar = RunBar(session.run, session.cancel, export_menu)
        session.progressed.connect(self.run_bar.show_progress)
        column(area, self.run_bar, parent=self, gap=0)

    def refresh(self) -> None:
        session, results = self.session, self.session.results
        for section in (self.data, self.prepare, self.methods):
            section.setEnabled(not session.is_running)
        self.methods.adapt_to_size(len(session.data.genes) if session.data else 0)
        self.prepare.setVisible(session.recipe.simulation is None)
        self.problem.setVisible(not session.recipe.methods)
        read = session.data or session.table
        notices = [*(read.notices if read else ()), *(results.fit_notices() if results else ())]
        notices.sort(key=lambda notice: notice.kind in _ROUTINE)
        if n_checks := sum(is_check(notice) for notice in notices if notice.remedy):
            text = f"{counted(n_checks, 'correction')} had to be made to the samples. See Data ▸ Checks."
            notices = [Notice("checks", text), *(notice for notice in notices if not is_check(notice))]
        self.notices.show_notices(notices)
        done, planned = (len(results.fits), len(results.planned)) if results else (0, 0)
        can_run = bool((session.data or session.is_loading) and session.recipe.methods)
        status = f"{done} of {planned} networks fitted." if done < planned else ""
        self.run_bar.show_state(session.is_running, can_run, done > 0, status)

    def _apply_methods(self) -> None:
        # While a setting is not valid the recipe has no methods, so nothing can run on older values.
        try:
            methods = self.methods.chosen()
        except Refusal as refusal:
            methods = []
            self.problem.setText(str(refusal))
        self.session.edit(methods=methods, seed=self.methods.seed.value())
