"""Data and Prepare: how the file is read, and how its samples are grouped."""

from PySide6.QtCore import Signal

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, button, column, label, link, row, short_label, show_text
from ggmdesk.gui.widgets.theme import Theme


class DataSection(LinkedView):
    """Names the open table, and lets the user say whether its genes are in rows or columns."""

    open_requested = Signal()

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.file, self.summary = short_label("heading"), label(wrap=True)
        self.orientation = {
            "rows": button("Rows", self._genes_in_rows),
            "columns": button("Columns", self._genes_in_columns),
        }
        for choice in self.orientation.values():
            choice.setCheckable(True)
        self.back = button("Back to your table", session.go_back)
        self._they_are = label()
        heading = row(label("Data", "section"), STRETCH, link("Open another…", self.open_requested.emit))
        orientation = row(self._they_are, STRETCH, *self.orientation.values(), gap=3)
        column(heading, self.file, self.summary, orientation, self.back, parent=self, gap=4)

    def refresh(self) -> None:
        session, table = self.session, self.session.table
        self.file.setText(session.recipe.source_name)
        self.back.setVisible(session.set_aside is not None)
        self._they_are.setText(f"{session.noun.capitalize()}s in")
        read = session.data or table
        show_text(self.summary, read.summary() if read else "Reading…" if session.is_loading else "")
        for genes_in, choice in self.orientation.items():
            choice.setEnabled(session.recipe.simulation is None)
            choice.setChecked(genes_in == (table.genes_in if table else session.recipe.genes_in))

    def _genes_in_rows(self) -> None:
        self.session.edit(genes_in="rows")

    def _genes_in_columns(self) -> None:
        self.session.edit(genes_in="columns")
