"""The Data tab, with a sentence for each preparation step under its pages."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.data.annotations import AnnotationsPage
from ggmdesk.gui.views.data.checks import ChecksPage
from ggmdesk.gui.views.data.grid import Grid
from ggmdesk.gui.views.data.importing import ImportPage
from ggmdesk.gui.views.data.samples import SamplesPage
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, Picker, card, column, label, menu_text, row
from ggmdesk.gui.widgets.theme import Theme

_UNCHANGED = "The values are used as they are."


class ValuesPage(LinkedView):
    """Shows the values, as read or as prepared, with a row for each gene."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self._is_prepared = True
        self.stage, self.grid = Picker("Show", self._set_stage), Grid()
        column(row(self.stage, STRETCH), self.grid, parent=self, margin=6)

    def refresh(self) -> None:
        data, table = self.session.data, self.session.table
        source = data if data and self._is_prepared else table
        self.stage.offer({True: "The chosen genes, prepared", False: "Everything, as read"}, source is data)
        if self.is_up_to_date(source):
            return
        if source is None:
            self.grid.fill([], [], lambda *_: "")
            return
        values = table.sparse if table and source is table and table.sparse is not None else source.values.to_numpy()

        def text(gene: int, sample: int) -> str:
            return "" if values[sample, gene] != values[sample, gene] else f"{values[sample, gene]:.6g}"

        self.grid.fill(source.values.index.tolist(), source.values.columns.tolist(), text)

    def _set_stage(self, is_prepared: bool) -> None:
        self._is_prepared = is_prepared
        self.refresh()


class DataView(LinkedView):
    """The Data tab holds the File, Annotations, Samples, Checks and Values pages, above what the preparation did."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.importing, self.samples = ImportPage(session, theme), SamplesPage(session, theme)
        self.checks, self.values = ChecksPage(session, theme), ValuesPage(session, theme)
        self.pages = QTabWidget()
        self.pages.tabBar().setProperty("role", "modes")
        self.annotations = AnnotationsPage(session, theme)
        pages = {
            "File": self.importing,
            "Annotations": self.annotations,
            "Samples": self.samples,
            "Checks": self.checks,
            "Values": self.values,
        }
        for name, page in pages.items():
            self.pages.addTab(page, name)
        self.title, self.steps = label(role="heading"), label(wrap=True)
        self.steps.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.undo, self.undo_menu = QPushButton("Undo a step"), QMenu(self)
        self.undo.setProperty("role", "field")
        self.undo.setMenu(self.undo_menu)
        self.undo_menu.aboutToShow.connect(self._fill_undo_menu)
        self._preparation = card(row(self.title, STRETCH, self.undo), self.steps)
        column(self.pages, self._preparation, parent=self, margin=2, gap=4).setStretch(0, 1)

    def refresh(self) -> None:
        session, data = self.session, self.session.data
        self.importing.setEnabled(not session.is_running)
        self._preparation.setVisible(data is not None or (session.is_loading and session.table is not None))
        self.title.setText(f"Ready to run: {data.summary()}" if data else "Preparing…")
        if data:
            self.steps.setText(" ".join(data.steps) or _UNCHANGED)
        self.undo.setVisible(bool(data and data.undo_remedies and not session.recipe.simulation))
        self.undo.setEnabled(not session.is_running)

    def _fill_undo_menu(self) -> None:
        self.undo_menu.clear()
        for remedy in self.session.data.undo_remedies if self.session.data else ():
            self.undo_menu.addAction(menu_text(remedy.label), partial(self.session.apply, remedy))
