"""The gene table of the active network."""

from PySide6.QtWidgets import QLineEdit

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import column, row, short_label
from ggmdesk.gui.widgets.frame_table import FrameTable
from ggmdesk.gui.widgets.theme import Theme


class GeneTable(LinkedView):
    """Lists each gene's measures in the active network, and shares its selection with the session."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.title, self.table = short_label("heading"), FrameTable("Genes")
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.setFixedWidth(110)
        self.filter.textChanged.connect(self.table.set_filter)
        self.table.picked.connect(session.select)
        column(row(self.title, self.filter), self.table, parent=self, gap=2)

    def refresh(self) -> None:
        results, key = self.session.results, self.session.active
        if not (results and key):
            return
        is_fitted = key in results.fits
        is_ready = is_fitted and self.session.has_measures([key])
        self.title.setText(f"{key.title}, measuring…" if is_fitted and not is_ready else key.title)
        self.table.setEnabled(is_ready)
        if is_ready and not self.is_up_to_date(results.shown(key)):
            self.table.show_frame(
                results.genes(*key).reset_index(names=results.data.noun, allow_duplicates=True), "degree"
            )
        genes = self.session.focus.genes
        self.table.select_position(genes[0] if len(genes) == 1 else None)
