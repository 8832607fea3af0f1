"""The menu bar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox

from ggmdesk.gui import preferences
from ggmdesk.gui.model import autosave
from ggmdesk.gui.shell.start_page import recovery_text
from ggmdesk.gui.widgets.basic import menu_text
from ggmdesk.gui.widgets.dialogs import message_box
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.knowledge import credits
from ggmdesk.palette import DARK
from ggmdesk.resources import EXAMPLES, Example

if TYPE_CHECKING:
    from ggmdesk.gui.model.session import Session
    from ggmdesk.gui.shell.manual import Manual

Keys = QKeySequence.StandardKey


class Commands(NamedTuple):
    """What the window does for each entry."""

    choose_file: Callable[[], None]
    choose_folder: Callable[[], None]
    open_file: Callable[[Path], None]
    open_example: Callable[[Example], None]
    recover: Callable[[autosave.RecoveryFile], None]
    paste_table: Callable[[], None]
    show_simulation: Callable[[], None]
    toggle_mode: Callable[[], None]
    save: Callable[[bool], None]  # elsewhere, or not
    close_project: Callable[[], None]
    exports: Callable[[], list[QAction]]  # those of the page in view


class Menus(QObject):
    """The File, Edit, View and Help menus."""

    def __init__(self, window: QMainWindow, theme: Theme, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._theme, self._commands = window, theme, commands
        self._session: Session | None = None
        self.manual: Manual | None = None
        file, self.edit, self.view, help_menu = map(window.menuBar().addMenu, ("&File", "&Edit", "&View", "&Help"))
        file.addAction("&Open…", Keys.Open, commands.choose_file)
        file.addAction("Open a &folder…", commands.choose_folder)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._fill_recent)
        examples = file.addMenu("Open e&xample")
        for example in EXAMPLES.values():
            examples.addAction(example.title, partial(commands.open_example, example))
        file.addAction("&Paste a table", "Ctrl+Shift+V", commands.paste_table)
        file.addAction("&New simulation", Keys.New, commands.show_simulation)
        file.addSeparator()
        self.save = file.addAction("&Save project", Keys.Save, partial(commands.save, False))
        self.save_as = file.addAction("Save project &as…", "Ctrl+Shift+S", partial(commands.save, True))
        self.export = file.addMenu("&Export")
        file.aboutToShow.connect(self._fill_export)
        file.addSeparator()
        self.close = file.addAction("&Close project", "Ctrl+W", commands.close_project)
        file.addAction("&Quit", "Ctrl+Q", window.close).setMenuRole(QAction.MenuRole.QuitRole)

        self.undo = self.edit.addAction("&Undo", Keys.Undo, partial(self._step, False))
        self.redo = self.edit.addAction("&Redo", partial(self._step, True))
        self.redo.setShortcuts(list({*QKeySequence.keyBindings(Keys.Redo), QKeySequence("Ctrl+Y")}))
        self.edit.addSeparator()
        dark = self.view.addAction("&Dark theme")
        dark.setCheckable(True)
        dark.setChecked(theme.palette is DARK)
        dark.toggled.connect(self._set_dark)
        self.view.addAction("Analysis or si&mulation", "Ctrl+M", commands.toggle_mode)
        help_menu.addAction("&Manual", "F1", self._show_manual)
        help_menu.addAction("&About ggmdesk", self._show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def refresh(self, can_save: bool, session: Session | None) -> None:
        """Enable what can be done. ``session`` is the analysis, if that is the page in view."""
        self._session = session
        for action in (self.save, self.save_as):
            action.setEnabled(can_save)
        for action, verb, forwards in ((self.undo, "&Undo", False), (self.redo, "&Redo", True)):
            action.setEnabled(bool(session and session.can_step(forwards)))
            steps = session and (session.history.future if forwards else session.history.past)
            action.setText(f"{verb} {menu_text(steps[-1].name)}" if steps else verb)

    def _step(self, forwards: bool) -> None:
        assert self._session is not None
        self._session.step(forwards)

    def _set_dark(self, is_dark: bool) -> None:
        self._theme.set_dark(is_dark)
        preferences.settings().setValue("dark", is_dark)

    def _fill_recent(self) -> None:
        self.recent.clear()
        for recovery_file in autosave.recovery_files():
            self.recent.addAction(
                menu_text(recovery_text(recovery_file)), partial(self._commands.recover, recovery_file)
            )
        for path in preferences.recent_files():
            self.recent.addAction(menu_text(f"{path.name}   ({path.parent})"), partial(self._commands.open_file, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear this list", partial(preferences.set_recent_files, [])).setEnabled(
            bool(preferences.recent_files())
        )

    def _fill_export(self) -> None:
        for action in self.export.actions():
            self.export.removeAction(action)
        self.export.addActions(self._commands.exports())
        self.export.setEnabled(not self.export.isEmpty())

    def _show_manual(self) -> None:
        from ggmdesk.gui.shell.manual import Manual

        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.raise_()

    def _show_about(self) -> None:
        text = (
            f"ggmdesk {version('ggmdesk')}\n\nFind which genes depend directly on which.\nMIT licence. It works "
            f"offline.\n\n{credits.ABOUT} Figures use the Liberation Sans font (SIL Open Font License 1.1)."
        )
        message_box(self._window, QMessageBox.Icon.NoIcon, text).open()
