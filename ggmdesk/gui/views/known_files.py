"""Choosing or removing the reference network or the gene sets."""

from PySide6.QtWidgets import QWidget

from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.widgets.basic import button, label, link, row
from ggmdesk.gui.widgets.dialogs import ask_open_path

_KINDS = {
    "reference": ("Choose an edge list", "Edge lists (*.csv *.tsv *.txt *.sif *.xlsx *.gz);;All files (*)"),
    "gene_sets": ("Choose a GMT file", "Gene sets (*.gmt *.txt *.gz);;All files (*)"),
}


def choose_known_file(session: Session, parent: QWidget, field: str) -> None:
    """Ask for the file of the view's ``reference`` or ``gene_sets``, and attach it."""
    if path := ask_open_path(parent, *_KINDS[field]):
        session.attach(field, path)


class KnownFile(QWidget):
    """Lets the user choose or remove a file. ``field`` is ``reference`` or ``gene_sets``."""

    def __init__(self, session: Session, field: str) -> None:
        super().__init__()
        self._session, self._field = session, field
        self.name, self.remove = label(role="muted"), link("Remove", self._remove)
        self.choose = button(f"{_KINDS[field][0]}…", self._choose)
        row(self.name, self.remove, self.choose, parent=self)

    def refresh(self) -> None:
        """Show the file's name. The parent must call this, as the widget does not listen to the session."""
        path = getattr(self._session.view, self._field)
        self.name.setText(shortened(path.name, 30) if path else "")
        self.remove.setVisible(path is not None)
        self.setEnabled(not self._session.is_running)

    def _choose(self) -> None:
        choose_known_file(self._session, self, self._field)

    def _remove(self) -> None:
        self._session.attach(self._field, None)
