"""The sections in order, with the notices, and Run and Export always in reach at the bottom."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QWidget

from ggmdesk.gui.linked import LinkedView
from ggmdesk.gui.session import Session
from ggmdesk.gui.setup.data import DataSection, PrepareSection
from ggmdesk.gui.setup.methods import MethodsSection
from ggmdesk.gui.theme import Theme
from ggmdesk.gui.widgets import STRETCH, button, column, label, row, scrolling, show_text
from ggmdesk.jobs import Progress


class SetupPanel(LinkedView):
    def __init__(self, session: Session, theme: Theme, export_menu: QMenu) -> None:
        super().__init__(session, theme)
        self.setFixedWidth(256)
        self.data, self.prepare = DataSection(session, theme), PrepareSection(session, theme)
        self.methods = MethodsSection(session)
        self.notices = label(role="warning", wrap=True)
        self.notices.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sections = QWidget()
        column(self.data, self.prepare, self.methods, self.notices, STRETCH, parent=sections, margin=6, gap=14)
        area = scrolling(sections)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self.status = label(role="muted", wrap=True)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.run_button = button("Run", session.run, "primary", "Fit the networks (Ctrl+R)")
        self.run_button.setShortcut("Ctrl+R")
        self.cancel_button = button("Cancel", session.cancel)
        self.export_button = QPushButton("Export")
        self.export_button.setMenu(export_menu)
        buttons = row(self.run_button, self.cancel_button, self.export_button)
        column(area, column(self.status, self.bar, buttons, margin=6), parent=self, gap=0)
        session.progressed.connect(self._show_progress)

    def refresh(self) -> None:
        session, results = self.session, self.session.results
        for section in (self.data, self.prepare, self.methods):
            section.setEnabled(not session.is_running)
        self.run_button.setVisible(not session.is_running)
        self.run_button.setEnabled(bool((session.data or session.is_loading) and session.recipe.methods))
        self.cancel_button.setVisible(session.is_running)
        self.bar.setVisible(session.is_running)
        self.export_button.setEnabled(bool(results and results.fits))
        read = session.data or session.table
        notices = [*(read.notices if read else ()), *(results.fit_notices() if results else ())]
        show_text(self.notices, "\n\n".join(notice.message for notice in notices))
        if not session.is_running:
            done, planned = (len(results.fits), len(results.planned)) if results else (0, 0)
            show_text(self.status, f"{done} of {planned} networks fitted." if done < planned else "")

    def _show_progress(self, progress: Progress) -> None:
        self.bar.setValue(round(1000 * progress.fraction))
        show_text(self.status, str(progress))
