"""Asking for files, and short questions."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ggmdesk.disk import format_of
from ggmdesk.gui import preferences
from ggmdesk.problems import listed


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """Make a box of plain text that deletes itself when closed. The caller shows it."""
    box = QMessageBox(icon, "ggmdesk", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def warn(parent: QWidget, problem: str) -> None:
    """Show a warning, and return without waiting for the user."""
    message_box(parent, QMessageBox.Icon.Warning, problem).open()


def may_replace(parent: QWidget, names: list[str]) -> bool:
    """Ask whether to overwrite these files, and wait for the answer."""
    return agrees(parent, f"Replace {listed(names, 3)}?")


def agrees(parent: QWidget, question: str) -> bool:
    """Ask for a Yes or a No, and wait for the answer. The default is No."""
    buttons = QMessageBox.StandardButton
    box = message_box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(buttons.Yes | buttons.No)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes


def ask_open_path(parent: QWidget, title: str, filters: str = "") -> Path | None:
    """Ask for an existing file, and remember its folder. Return None if the user cancels."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(preferences.last_folder()), filters)
    if name:
        preferences.set_last_folder(Path(name).parent)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """Ask for an existing folder. Return None if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(preferences.last_folder()))
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """The first suffix is offered. The user has agreed to replace whatever is at the path."""
    suggestion = preferences.last_folder() / f"{stem}.{suffixes[0]}"
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"{suffixes[0].upper()} (*.{suffixes[0]})")
    if not name:
        return None
    path = Path(name)
    if format_of(path) not in suffixes:
        # The dialog asked about the name as typed, not about this one.
        path = path.with_name(f"{path.name}.{suffixes[0]}")
        if path.exists() and not may_replace(parent, [path.name]):
            return None
    preferences.set_last_folder(path.parent)
    return path
