"""The base of every panel that shows shared state."""

from collections.abc import Callable

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from ggmdesk.gui.model.background import JobSlot
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.problems import Notice


class Refreshing(QFrame):
    """Refreshes when its state or the theme changes, unless it is hidden."""

    def __init__(self, changed: SignalInstance, theme: Theme, role: str = "") -> None:
        super().__init__()
        self.theme = theme
        self.setProperty("role", role)
        self._drawn_from: tuple = ()
        changed.connect(self._refresh_if_visible)
        theme.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        """Redraw from the state. It is called at every change, so guard costly work with `is_up_to_date`."""
        raise NotImplementedError

    def is_up_to_date(self, *inputs: object) -> bool:
        """Whether the last call had the same inputs and theme, so that costly drawing can be skipped."""
        before, self._drawn_from = self._drawn_from, (*inputs, self.theme.palette)
        return before == self._drawn_from

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()


class LinkedView(Refreshing):
    """A view of the analysis."""

    def __init__(self, session: Session, theme: Theme, role: str = "") -> None:
        super().__init__(session.changed, theme, role)
        self.session, self._preparing = session, JobSlot(session.background)

    def work_out[Content](self, work: Callable[[], Content], show: Callable[[Content], None], is_slow: bool) -> None:
        """Work out what to show: off the GUI thread if that is slow, with the view disabled meanwhile."""

        def finish(content: Content) -> None:
            self.setEnabled(True)
            show(content)

        def fail(problem: Notice) -> None:
            self.setEnabled(True)
            self.session.fail(problem)

        self._preparing.cancel()
        if is_slow:
            self.setEnabled(False)
            self._preparing.start(lambda _: work(), finish, fail)
        else:
            finish(work())
