"""How genes are arranged, coloured and sized, and the reference network."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from ggmdesk.analysis.genes import colour_columns, size_columns
from ggmdesk.figures.glossary import about, title_of
from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.known_files import choose_known_file
from ggmdesk.gui.widgets.basic import menu_text, tip
from ggmdesk.network.layout import LAYOUTS


class StyleMenu(QMenu):
    """Offers layouts, colours and sizes. It is refilled from the results each time that it opens."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("&Style", parent)
        self._session, self._owner = session, parent
        self.layouts, self.colours, self.sizes = map(self.addMenu, ("&Arrange", "&Colour genes by", "&Size genes by"))
        self.addSeparator()
        self.reference = self.addAction("Lay a &reference network over…", self._choose_reference)
        self.no_reference = self.addAction("Remove the reference", partial(session.attach, "reference", None))
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        session, results = self._session, self._session.results
        for action in self.actions():
            action.setEnabled(bool(results and results.fits) and not session.is_running)
        self.reference.setVisible(session.recipe.simulation is None)
        self.no_reference.setVisible(session.view.reference is not None)
        if results is None:
            return
        layout = results.view.layout
        _offer(self.layouts, {name: tuple(option) for name, option in LAYOUTS.items()}, layout, session.arrange)
        for menu, field, columns in (
            (self.colours, "colour_by", colour_columns),
            (self.sizes, "size_by", size_columns),
        ):
            options: dict = {
                None: ("Nothing", ""),
                **{name: (title_of(name), about(name)) for name in columns(results.data)},
            }
            _offer(menu, options, getattr(results.view, field), partial(self._show_by, field))

    def _show_by(self, field: str, column: str | None) -> None:
        self._session.show_with(**{field: column})

    def _choose_reference(self) -> None:
        choose_known_file(self._session, self._owner, "reference")


def _offer(menu: QMenu, options: dict, current: object, take: Callable) -> None:
    menu.clear()
    menu.setToolTipsVisible(True)
    group = menu.findChild(QActionGroup) or QActionGroup(menu)
    for value, (title, explanation) in options.items():
        action = menu.addAction(menu_text(shortened(title, 40)), partial(take, value))
        action.setToolTip(tip(explanation or title))
        action.setCheckable(True)
        action.setChecked(value == current)
        group.addAction(action)
