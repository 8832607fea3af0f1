"""The main window: the start page, the workspace once a table is open, and the simulation page."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QTabBar, QWidget

from ggmdesk.gui import preferences
from ggmdesk.gui.model import autosave
from ggmdesk.gui.model.background import Background, with_message
from ggmdesk.gui.shell.menus import Commands, Menus
from ggmdesk.gui.shell.start_page import StartPage
from ggmdesk.gui.widgets.dialogs import ask_folder, ask_open_path, warn
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.resources import Example

if TYPE_CHECKING:
    from ggmdesk.analysis import Recipe
    from ggmdesk.gui.shell.project_controller import ProjectController
    from ggmdesk.gui.shell.workspace import Workspace
    from ggmdesk.gui.views.study.page import StudyPage
    from ggmdesk.project import Project
    from ggmdesk.simulation.design import Design

_PREPARING = "Preparing the methods. This takes some seconds the first time; you can go ahead."
_FILES = (
    "Tables and projects (*.ggm *.csv *.tsv *.txt *.tab *.csv2 *.gct *.soft *.xlsx *.xls *.xlsm *.xlsb *.ods *.rds "
    "*.RDS *.rda *.RData *.rdata *.h5ad *.h5 *.parquet *.adat *.mtx *.zip *.tar *.gz *.bz2 *.xz);;All files (*)"
)


def _import_the_rest(_: object) -> None:
    for name in ("shell.workspace", "shell.project_controller", "views.study.page"):
        import_module(f"ggmdesk.gui.{name}")


class MainWindow(QMainWindow):
    """Shows the start page at once. ``workspace`` and ``projects`` are None until the analysis code has loaded."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._restore_geometry()
        self.theme, self.background = Theme(self), Background(self)
        self.workspace: Workspace | None = None
        self.study: StudyPage | None = None
        self.projects: ProjectController | None = None
        self._pending_open: Callable[[], object] | None = None
        self._may_close = False
        self.start_page = StartPage()
        self.start_page.open_requested.connect(self.choose_file)
        self.start_page.folder_requested.connect(self.choose_folder)
        self.start_page.paste_requested.connect(self.paste_table)
        self.start_page.example_requested.connect(self.open_example)
        self.start_page.simulation_requested.connect(self.show_simulation)
        self.start_page.file_requested.connect(self.open_file)
        self.start_page.recovery_requested.connect(self.recover)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._analysis_page: QWidget = self.start_page
        self.setCentralWidget(self._pages)
        commands = Commands(
            choose_file=self.choose_file,
            choose_folder=self.choose_folder,
            open_file=self.open_file,
            open_example=self.open_example,
            recover=self.recover,
            paste_table=self.paste_table,
            show_simulation=self.show_simulation,
            toggle_mode=self.toggle_mode,
            save=self.save,
            close_project=self.close_project,
            exports=self._exports,
        )
        self.menus, self.modes = Menus(self, self.theme, commands), QTabBar(drawBase=False)
        self.modes.setProperty("role", "modes")
        self.modes.addTab("Analysis")
        self.modes.addTab("Simulation")
        self.modes.currentChanged.connect(self._switch_mode)
        self.menuBar().setCornerWidget(self.modes)
        self._refresh()
        # The analysis code loads, and then its kernels, while the user picks a file.
        self.start_page.status.setText(_PREPARING)
        self.background.start(_import_the_rest, self._build_workspace, with_message(self.start_page.status.setText))

    @property
    def page(self) -> QWidget | None:
        """The page in view, which is the start page, the workspace or the simulation page."""
        return self._pages.currentWidget()

    # Opening and saving

    def choose_file(self) -> None:
        """Ask for a table or a project, and open it."""
        if path := ask_open_path(self, "Open an expression table or a project", _FILES):
            self.open_file(path)

    def choose_folder(self) -> None:
        """Ask for a folder with a file for each sample, or Cell Ranger's, and open it."""
        if path := ask_folder(self, "Open a folder of samples"):
            self.open_file(path)

    def open_example(self, example: Example) -> None:
        """Replace the project with an example, and run it."""
        self._replace_project(partial(self._open_table, True, file=example.path, group=example.group))

    def open_file(self, path: Path) -> None:
        """Open a .ggm file as a project and any other as a table, after asking about unsaved work."""
        if not path.exists():
            preferences.set_recent_files([other for other in preferences.recent_files() if other != path])
            warn(self, f"{path} is no longer there. Open it from where it is now.")
        elif path.suffix.lower() == ".ggm":
            self._replace_project(partial(self._open_project, path))
        else:
            preferences.set_recent_files([path.resolve(), *preferences.recent_files()])
            preferences.set_last_folder(path.parent)
            self._replace_project(partial(self._open_table, False, file=path))

    def paste_table(self) -> None:
        """Replace the project with the table on the clipboard."""
        self._replace_project(partial(self._open_table, False, pasted=QApplication.clipboard().text()))

    def recover(self, recovery_file: autosave.RecoveryFile) -> None:
        """Replace the project with autosaved work."""
        self._replace_project(partial(self._open_project, recovery_file.path, recovery_file))

    def close_project(self) -> None:
        """Go back to the start page, after asking about unsaved work."""
        self._replace_project(self._show_nothing)

    def save(self, elsewhere: bool = False) -> None:
        """Save the project. With ``elsewhere``, ask for a path even if it has one."""
        if self.projects:
            self.projects.save(elsewhere=elsewhere)

    def _replace_project(self, replace: Callable[[], object]) -> None:
        if self.projects:
            self.projects.after_asking(replace)
        else:
            self._pending_open = replace
            self.start_page.status.setText("Opening…")

    def _open_project(self, path: Path, recovery_file: autosave.RecoveryFile | None = None) -> None:
        assert self.projects is not None
        self.projects.open(path, recovery_file)

    def _open_table(self, then_run: bool, **source: Any) -> None:
        assert self.workspace
        assert self.projects
        self._take_studies(None)
        self.workspace.session.open_table(then_run, **source)
        self.projects.start_afresh()
        self._show_page(self.workspace)

    def _show_nothing(self) -> None:
        assert self.workspace
        assert self.projects
        self._show_page(self.start_page)
        self._take_studies(None)
        self.workspace.session.restore(None)
        self.projects.start_afresh()

    def _gather(self) -> Project:
        from ggmdesk.project import Project

        assert self.workspace is not None
        session, study = self.workspace.session, self.study.session.worth_saving if self.study else None
        return Project(session.worth_saving, session.set_aside, study, self.workspace.enough.session.worth_saving)

    def _take_project(self, project: Project) -> None:
        assert self.workspace is not None
        self._show_page(self.start_page)
        self.workspace.session.restore(project.analysis, project.set_aside)
        self._take_studies(project)
        if project.analysis:
            self._show_page(self.workspace)
            self.workspace.leave_data()
        else:
            self.show_simulation()

    def _take_studies(self, project: Project | None) -> None:
        assert self.workspace is not None
        self.workspace.enough.restore(project.enough if project else None)
        if project and project.study:
            self._study_page().restore(project.study)
        elif self.study:
            self.study.session.is_in_project = False  # it goes on, but is no part of the new project

    # Pages

    def open_recipe(self, recipe: Recipe) -> None:
        """Run a study's recipe in the workspace. The user's table is set aside, so nothing is asked."""
        assert self.workspace is not None
        self.workspace.session.open(recipe, then_run=True)
        self._show_page(self.workspace)

    def show_simulation(self) -> None:
        """Switch to the simulation page, as soon as the analysis code has loaded."""
        if self.workspace is None:
            self.modes.setCurrentIndex(1)  # which `_add_workspace` goes by
        else:
            self._show_page(self._study_page())

    def open_design(self, design: Design) -> None:
        """Show a design and its true graph on the simulation page, without running it."""
        study = self._study_page()
        self._show_page(study)
        study.session.open_design(design)
        study.tabs.setCurrentWidget(study.preview)

    def toggle_mode(self) -> None:
        """Switch between the analysis and the simulation page."""
        self._switch_mode(self.page is not self.study)

    def _study_page(self) -> StudyPage:
        if self.study is None:
            from ggmdesk.gui.views.study.page import StudyPage

            assert self.projects is not None
            self.study = StudyPage(self.background, self.theme)
            self.study.session.recipe_requested.connect(self.open_recipe)
            self.study.session.changed.connect(self.projects.note_change)
            self.projects.reported.connect(self.study.saver.report)
            self._pages.addWidget(self.study)
            self.study.session.reopen_latest()
        return self.study

    def _switch_mode(self, is_simulation: int) -> None:
        if is_simulation:
            self.show_simulation()
        else:
            self._show_page(self._analysis_page)

    def _show_page(self, page: QWidget) -> None:
        if page is not self.study:
            self._analysis_page = page
        self._pages.setCurrentWidget(page)
        self.modes.setCurrentIndex(int(page is self.study))
        self._refresh()

    def _refresh(self) -> None:
        title = self.projects.title if self.projects else ""
        if self.workspace and self.page is self.workspace and not title:
            title = self.workspace.session.recipe.source_name
        self.setWindowTitle(f"{title.replace('[*]', '[*][*]')}[*] – ggmdesk" if title else "ggmdesk[*]")
        self.setWindowModified(bool(self.projects and self.projects.is_modified))
        session = self.workspace.session if self.workspace and self.page is self.workspace else None
        self.menus.refresh(bool(self.projects and self.projects.can_save), session)
        for action in self.workspace.commands if self.workspace else ():
            action.setEnabled(session is not None)
        if self.workspace and self.projects:
            protected = [
                *self.workspace.session.analysis.inputs,
                *self._gather().inputs,
                *filter(None, [self.projects.path]),
            ]
            for owner in filter(None, (self.workspace, self.workspace.enough, self.study)):
                owner.saver.protected = protected  # type: ignore[attr-defined]

    def _exports(self) -> list[QAction]:
        if self.study and self.page is self.study and self.study.session.results:
            return self.study.export_menu.actions()
        if self.workspace and self.page is self.workspace and self.workspace.export_menu.isEnabled():
            return self.workspace.export_menu.actions()
        return []

    def _build_workspace(self, _: object) -> None:
        from ggmdesk.gui.shell.workspace import Workspace

        # In two steps, between which the window can answer.
        workspace = Workspace(self.background, self.theme, self.menus.edit, self.menus.view)
        QTimer.singleShot(10, self, partial(self._add_workspace, workspace))

    def _add_workspace(self, workspace: Workspace) -> None:
        from ggmdesk.gui.shell.project_controller import ProjectController

        if self._may_close:
            return
        self.workspace = workspace
        self.projects = ProjectController(
            self.background, self, self._gather, lambda: bool(workspace.session.history.past)
        )
        self.projects.changed.connect(self._refresh)
        self.projects.opened.connect(self._take_project)
        for report in (workspace.saver.report, self.start_page.status.setText):
            self.projects.reported.connect(report)
        for session in (workspace.session, workspace.enough.session):
            session.changed.connect(self.projects.note_change)
        workspace.enough.design_requested.connect(self.open_design)
        workspace.setup.data.open_requested.connect(self.choose_file)
        workspace.session.warmed_up.connect(self.start_page.status.clear)
        if workspace.session.is_warm:
            self.start_page.status.clear()
        self._pages.addWidget(workspace)
        self._refresh()
        wants_simulation = self.modes.currentIndex()
        if self._pending_open:
            self._pending_open()
        if wants_simulation:
            self.show_simulation()

    # The window itself

    def _restore_geometry(self) -> None:
        geometry, available = preferences.settings().value("geometry"), self.screen().availableSize()
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize((available * 0.9).boundedTo(QSize(1600, 1000)))
            if available.height() < 1000:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.projects and not self._may_close:
            self.projects.after_asking(self.shut_down)
        else:
            self.shut_down()
        event.setAccepted(self._may_close)

    def shut_down(self, keep_unsaved: bool = False) -> None:
        """Close without asking. Work that is kept is offered for recovery at the next start."""
        if self._may_close:
            return
        self._may_close = True
        preferences.settings().setValue("geometry", self.saveGeometry())
        if self.workspace and self.projects:
            self.workspace.remember_layout()
            self.projects.shut_down(keep_unsaved)
        self.background.stop_all()
        self.close()
