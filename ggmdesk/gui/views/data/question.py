"""A question about a file, with what each answer would give side by side."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.data.grid import Grid
from ggmdesk.gui.widgets.basic import STRETCH, button, card, column, menu_text, row
from ggmdesk.problems import Choice

_MAX_CHOICES = 4


class QuestionPanel(QWidget):
    """Shows the ways in which a file could be read. It is hidden while there is nothing to ask."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._choices = session, tuple[Choice, ...]()
        self.buttons: list[QPushButton] = [button("", partial(self._choose, k), "primary") for k in range(_MAX_CHOICES)]
        self.grids = [Grid() for _ in self.buttons]
        self._cards = [card(row(each, STRETCH), grid) for each, grid in zip(self.buttons, self.grids, strict=True)]
        column(row(*self._cards[:2]), row(*self._cards[2:]), parent=self)
        for grid in self.grids:
            grid.verticalHeader().hide()
        self.hide()

    def ask(self, choices: tuple[Choice, ...]) -> None:
        """Offer these answers, or none."""
        self.setVisible(bool(choices))
        if choices == self._choices:
            return
        self._choices = choices
        for k, frame in enumerate(self._cards):
            frame.setVisible(k < len(choices))
        for choice, each, grid in zip(choices, self.buttons, self.grids, strict=False):
            each.setText(menu_text(choice.remedy.label))
            width = max(map(len, choice.preview), default=0)
            headings, *rows = [(*cells, *[""] * width)[:width] for cells in choice.preview] or [()]
            grid.fill(headings, [""] * len(rows), partial(_cell, rows))

    def _choose(self, index: int) -> None:
        self._session.edit(**self._choices[index].remedy.changes)


def _cell(rows: list[tuple[str, ...]], row: int, column: int) -> str:
    return rows[row][column]
