"""The base of the dialogs that change part of the recipe."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.widgets.basic import column, label, show_text
from ggmdesk.problems import Refusal


class RecipeDialog(QDialog):
    """Applies `changes` to the recipe on OK. If they are refused, it stays open and says why."""

    def __init__(self, session: Session, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.session = session
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()

    def lay_out(self, *parts: QWidget | QLayout | None) -> None:
        """Stack these parts above the line for a problem and the OK and Cancel buttons."""
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column(*parts, self.problem, buttons, parent=self, margin=12, gap=8)

    def changes(self) -> dict[str, Any]:
        """Return the recipe's fields as the user has set them, or raise a `Refusal` if they are not valid."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.session.edit(**self.changes())
        except Refusal as refusal:
            show_text(self.problem, str(refusal))
        else:
            super().accept()
