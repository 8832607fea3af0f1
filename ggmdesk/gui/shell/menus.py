"""The menu bar."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMessageBox

from ggmdesk.gui.model import autosave, preferences
from ggmdesk.gui.shell.start_page import recovery_text
from ggmdesk.gui.widgets.basic import menu_text
from ggmdesk.gui.widgets.dialogs import message_box
from ggmdesk.palette import DARK
from ggmdesk.resources import EXAMPLES

if TYPE_CHECKING:
    from ggmdesk.gui.shell.manual import Manual
    from ggmdesk.gui.shell.window import MainWindow

Keys = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.manual: Manual | None = None
        file, self.edit, self.view, help_menu = map(window.menuBar().addMenu, ("&File", "&Edit", "&View", "&Help"))
        file.addAction("&Open…", Keys.Open, window.choose_file)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._fill_recent)
        examples = file.addMenu("Open e&xample")
        for example in EXAMPLES.values():
            examples.addAction(example.title, partial(window.open_example, example))
        file.addAction("&Paste a table", "Ctrl+Shift+V", window.paste_table)
        file.addAction("&New simulation", Keys.New, window.show_simulation)
        file.addSeparator()
        self.save = file.addAction("&Save project", Keys.Save, window.save)
        self.save_as = file.addAction("Save project &as…", "Ctrl+Shift+S", partial(window.save, True))
        self.export = file.addMenu("&Export")
        file.aboutToShow.connect(self._fill_export)
        file.addSeparator()
        self.close = file.addAction("&Close project", "Ctrl+W", window.close_project)
        file.addAction("&Quit", "Ctrl+Q", window.close).setMenuRole(QAction.MenuRole.QuitRole)

        self.undo = self.edit.addAction("&Undo", Keys.Undo, partial(self._step, False))
        self.redo = self.edit.addAction("&Redo", partial(self._step, True))
        self.redo.setShortcuts(list({*QKeySequence.keyBindings(Keys.Redo), QKeySequence("Ctrl+Y")}))
        self.edit.addSeparator()
        dark = self.view.addAction("&Dark theme")
        dark.setCheckable(True)
        dark.setChecked(window.theme.palette is DARK)
        dark.toggled.connect(self._set_dark)
        self.view.addAction("Analysis or si&mulation", "Ctrl+M", window.toggle_mode)
        help_menu.addAction("&Manual", "F1", self._show_manual)
        help_menu.addAction("&About ggmdesk", self._show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def refresh(self) -> None:
        window = self._window
        for action in (self.save, self.save_as):
            action.setEnabled(bool(window.projects and window.projects.can_save))
        session = window.workspace.session if window.workspace and window.page is window.workspace else None
        for action, verb, forwards in ((self.undo, "&Undo", False), (self.redo, "&Redo", True)):
            action.setEnabled(bool(session and session.can_step(forwards)))
            steps = session and (session.history.future if forwards else session.history.past)
            action.setText(f"{verb} {menu_text(steps[-1].name)}" if steps else verb)
        for action in window.workspace.commands if window.workspace else ():
            action.setEnabled(session is not None)

    def _step(self, forwards: bool) -> None:
        assert self._window.workspace is not None
        self._window.workspace.session.step(forwards)

    def _set_dark(self, is_dark: bool) -> None:
        self._window.theme.set_dark(is_dark)
        preferences.settings().setValue("dark", is_dark)

    def _fill_recent(self) -> None:
        self.recent.clear()
        for recovery_file in autosave.recovery_files():
            self.recent.addAction(menu_text(recovery_text(recovery_file)), partial(self._window.recover, recovery_file))
        for path in preferences.recent_files():
            self.recent.addAction(menu_text(f"{path.name}   ({path.parent})"), partial(self._window.open_file, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear this list", partial(preferences.set_recent_files, [])).setEnabled(
            bool(preferences.recent_files())
        )

    def _fill_export(self) -> None:
        for action in self.export.actions():
            self.export.removeAction(action)
        study, workspace, page = self._window.study, self._window.workspace, self._window.page
        if study and page is study and study.session.results:
            self.export.addActions(study.export_menu.actions())
        elif workspace and page is workspace and workspace.export_menu.isEnabled():
            self.export.addActions(workspace.export_menu.actions())
        self.export.setEnabled(not self.export.isEmpty())

    def _show_manual(self) -> None:
        from ggmdesk.gui.shell.manual import Manual

        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.raise_()

    def _show_about(self) -> None:
        text = (
            f"ggmdesk {version('ggmdesk')}\n\nFind which genes depend directly on which.\nMIT licence. It works "
            "offline."
        )
        message_box(self._window, QMessageBox.Icon.NoIcon, text).open()
