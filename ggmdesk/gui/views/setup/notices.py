"""Notices and refusals, each with a button for its remedy."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.known_files import choose_known_file
from ggmdesk.gui.views.setup.attachments import choose_attachment
from ggmdesk.gui.views.setup.gene_dialog import GeneDialog
from ggmdesk.gui.widgets.basic import STRETCH, card, column, label, menu_text, row
from ggmdesk.prepare.checks import worst_first
from ggmdesk.problems import Notice, Remedy

# How the user is asked for a setting: by a dialog, or else by a menu of these values with their labels.
_DIALOGS: dict[str, Callable[[Session, QWidget], object]] = {
    "top": lambda session, parent: GeneDialog(session, parent).open(),
    "samples": partial(choose_attachment, field="samples"),
    "annotation": partial(choose_attachment, field="annotation"),
    "gene_sets": partial(choose_known_file, field="gene_sets"),
}
_MENUS: dict[str, Callable[[Session], dict[Any, str]]] = {
    "genes_in": lambda _: {"rows": "In rows", "columns": "In columns"},
    "sheet": lambda session: {name: name for name in session.loaded.sheets("file")},
    "group": lambda session: {name: name for name in (session.table.samples if session.table else ())},
    "label_by": lambda session: {name: name for name in (session.table.genes if session.table else ())},
    "min_count": lambda session: {count: str(count) for count in (5, 2, 1, 0) if count < session.recipe.min_count},
    "max_missing": lambda _: {share: f"Up to {share:.0%} of a gene's values" for share in (0.3, 0.5, 0.7, 0.9)},
}


class RemedyButton(QPushButton):
    """Carries out a remedy, asking for its value if need be. It is hidden while it has none that it can carry out."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._remedy, self.choices = session, Remedy(""), QMenu(self)
        self.clicked.connect(self._carry_out)
        self.hide()

    def offer(self, remedy: Remedy | None) -> None:
        """Show this remedy, or none."""
        self._remedy = remedy = remedy or Remedy("")
        is_change = bool(remedy.changes) and remedy.changes.keys() <= type(self._session.recipe).model_fields.keys()
        self.setText(menu_text(remedy.label if is_change else f"{remedy.label}…"))
        self.setVisible(is_change or self._asked in (*_DIALOGS, *_MENUS))
        self.setEnabled(not self._session.is_running)

    @property
    def _asked(self) -> str:
        return next(iter(self._remedy.asks_for), "")

    def _carry_out(self) -> None:
        if self._asked in _DIALOGS:
            _DIALOGS[self._asked](self._session, self.window())
        elif self._asked in _MENUS:
            self.choices.clear()
            for value, text in _MENUS[self._asked](self._session).items():
                self.choices.addAction(menu_text(text), partial(self._session.set, self._asked, value))
            self.choices.popup(self.mapToGlobal(QPoint(0, self.height())))
        else:
            self._session.apply(self._remedy)


class NoticeList(QWidget):
    """A heading, and under it a card for each notice with its remedy."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self._session, self._title, self._heading = session, title, label(role="section")
        self.rows: list[tuple[QLabel, RemedyButton]] = []
        self._cards: list[QWidget] = []
        self._layout = column(self._heading, parent=self, gap=4)

    def show_notices(self, notices: Sequence[Notice]) -> None:
        """Show just these."""
        self._heading.setText(self._title)
        self.setVisible(bool(notices))
        while len(self.rows) < len(notices):
            text, remedy = label(wrap=True), RemedyButton(self._session)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            remedy.setProperty("role", "small")
            self._cards.append(card(text, row(remedy, STRETCH), margin=7))
            self._layout.addWidget(self._cards[-1])
            self.rows.append((text, remedy))
        for index, (text, remedy) in enumerate(self.rows):
            notice = notices[index] if index < len(notices) else None
            self._cards[index].setVisible(notice is not None)
            text.setText(notice.message if notice else "")
            remedy.offer(notice.remedy if notice else None)


def notices_of(session: Session) -> list[Notice]:
    """All that there is to say about the table as it stands and the last run, worst first."""
    read, results = session.data or session.table, session.results
    return worst_first([*(read.notices if read else ()), *(results.fit_notices() if results else ())])
