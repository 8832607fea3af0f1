"""A file that goes with the table: a sample sheet, or a table about the genes."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.widgets.basic import hinted, label, menu_text, row
from ggmdesk.gui.widgets.dialogs import ask_open_path

TITLES = {"samples": "Sample sheet", "annotation": "Gene annotation"}


def choose_attachment(session: Session, parent: QWidget, field: str) -> bool:
    """Ask for the file of one of the recipe's two attachments, and say whether one was chosen."""
    if path := ask_open_path(parent, TITLES[field]):
        session.join_file(field, path)
    return path is not None


class Attachment(QWidget):
    """Chooses an attached file. ``field`` names its path in the recipe, and ``field + "_sheet"`` its sheet."""

    def __init__(self, session: Session, field: str, hint: str) -> None:
        super().__init__()
        self._session, self._field = session, field
        self.button, self.menu = hinted(QPushButton(), hint), QMenu(self)
        self.button.setProperty("role", "field")
        self.button.clicked.connect(self.choose_file)  # while it has no menu
        self.menu.aboutToShow.connect(self.fill_menu)
        row(label(TITLES[field]), self.button, parent=self).setStretch(1, 1)

    def refresh(self) -> None:
        """Show the file or sheet. The parent must call this, as the widget does not listen to the session."""
        path, sheet = self._current()
        self.setVisible(self._session.recipe.simulation is None)
        self.button.setText(menu_text(shortened(sheet or (path.name if path else "Choose…"), 18)))
        has_more = path or sheet or len(self._session.loaded.sheets("file")) > 1
        self.button.setMenu(self.menu if has_more else None)  # type: ignore[arg-type]

    def fill_menu(self) -> None:
        """List the sheets of the attached workbook, or if there is none, the other sheets of the table's."""
        path, sheet = self._current()
        self.menu.clear()
        self.menu.addAction("Choose a file…", self.choose_file)
        table_sheet = self._session.table.sheet if self._session.table else None
        sheets = (
            self._session.loaded.sheets(self._field)
            if path
            else [s for s in self._session.loaded.sheets("file") if s != table_sheet]
        )
        for name in sheets if len(sheets) > (1 if path else 0) else ():
            self.menu.addAction(f"Sheet: {menu_text(name)}", partial(self._attach, path, name))
        if path or sheet:
            self.menu.addAction("Remove", partial(self._attach, None, None))

    def choose_file(self) -> None:
        """Ask for a file, and attach it in place of the current one."""
        choose_attachment(self._session, self, self._field)

    def _current(self) -> tuple[Path | None, str | None]:
        return getattr(self._session.recipe, self._field), getattr(self._session.recipe, f"{self._field}_sheet")

    def _attach(self, path: Path | None, sheet: str | None) -> None:
        self._session.edit(**{self._field: path, f"{self._field}_sheet": sheet})
