"""The panels of an open table, side by side."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from ggmdesk.gui import preferences
from ggmdesk.gui.model.background import Background
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.compare import Compare
from ggmdesk.gui.views.curves import Curves
from ggmdesk.gui.views.data.question import QuestionPanel
from ggmdesk.gui.views.data.view import DataView
from ggmdesk.gui.views.differences import DifferencesView
from ggmdesk.gui.views.edges.view import EdgeTable
from ggmdesk.gui.views.evidence import EvidenceView
from ggmdesk.gui.views.exports.menu import Exporter
from ggmdesk.gui.views.exports.saver import Saver
from ggmdesk.gui.views.findings.view import FindingsView
from ggmdesk.gui.views.genes import GeneTable
from ggmdesk.gui.views.heat_maps import HeatMaps
from ggmdesk.gui.views.hubs import HubsView
from ggmdesk.gui.views.inspector import Inspector
from ggmdesk.gui.views.modules import ModulesView
from ggmdesk.gui.views.networks.grid import NetworkGrid
from ggmdesk.gui.views.replication import ReplicationView
from ggmdesk.gui.views.setup.notices import RemedyButton
from ggmdesk.gui.views.setup.panel import SetupPanel
from ggmdesk.gui.views.study.enough import EnoughDialog
from ggmdesk.gui.widgets.basic import STRETCH, Picker, card, column, label, link, row, show_text
from ggmdesk.gui.widgets.pages import Pages
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare import POOLED

_STALE = "The settings have changed since these networks were fitted. Press Run to bring them up to date."
_PART = "This part is for comparing methods. Report links and their strengths from the whole network."
_ABOUT_ENOUGH = "Simulate from the selected network, to see how much of it each method would find."


class Workspace(QWidget):
    """Owns the `Session`, and lays out every panel that shows it."""

    def __init__(self, background: Background, theme: Theme, edit_menu: QMenu, view_menu: QMenu) -> None:
        super().__init__()
        self.session = session = Session(background, self)
        self.export_menu, self.saver = QMenu(self), Saver(background, self)
        self.data = DataView(session, theme)
        self.setup = SetupPanel(session, theme, self.export_menu)
        self.enough = EnoughDialog(background, theme, self)
        self.networks, self.compare = NetworkGrid(session, theme), Compare(session, theme)
        self.curves, self.edges, self.inspector = (
            Curves(session, theme),
            EdgeTable(session, theme),
            Inspector(session, theme),
        )

        self.genes, self.modules, self.lists = GeneTable(session, theme), ModulesView(session, theme), QTabWidget()
        self.lists.tabBar().setProperty("role", "modes")
        self.lists.addTab(self.edges, "Edges")
        self.lists.addTab(self.genes, "Genes")
        self.exporter = Exporter(
            session, self.saver, self.export_menu, self.data.samples, self.edges.filtered_pairs, self._figure_in_view
        )

        self.findings, self.heat_maps = FindingsView(session, theme), HeatMaps(session, theme)
        self.evidence, self.differences = EvidenceView(session, theme), DifferencesView(session, theme)
        self.hubs, self.replication = HubsView(session, theme), ReplicationView(session, theme)
        self.tabs = Pages(
            {
                "Data": self.data, "Findings": self.findings, "Evidence": self.evidence, "Hubs": self.hubs,
                "Modules": self.modules, "Differences": self.differences, "Heat maps": self.heat_maps,
                "Replication": self.replication, "Methods": self.networks, "Agreement": self.compare,
            }
        )  # fmt: skip
        self.enough_button = link("Are my samples enough?", self._ask_enough, _ABOUT_ENOUGH)
        self.evidence.explanation.addWidget(self.enough_button)
        self._details = details = _splitter(
            Qt.Orientation.Vertical, {self.curves: 258, card(self.lists, margin=5): 222, self.inspector: 210}
        )
        details.setMinimumWidth(380)
        self._results_page = _splitter(Qt.Orientation.Horizontal, {self.tabs: 1240, details: 780})

        self.banner = label(role="problem", wrap=True)
        self.remedy = RemedyButton(session)
        problem = row(self.banner, self.remedy)
        problem.setStretch(0, 1)
        self.question = QuestionPanel(session)
        self.group = Picker("In", self._set_group, "The samples whose network the tabs describe.")
        bar = row(self.tabs.bar, self.group)
        bar.setStretch(0, 1)
        self.widen = link("◂ Back to the whole network", self._widen)
        self._part = card(row(label(_PART, "warning"), STRETCH, self.widen), margin=3)
        right = column(problem, self.question, bar, self._part, self._results_page, self.saver.status, gap=4)
        right.setStretch(1, 1)
        right.setStretch(4, 1)
        row(self.setup, right, parent=self, margin=4, gap=4)

        self.commands = self._add_commands(edit_menu, view_menu)
        self._splitters = {"details": details, "results": self._results_page}
        for name, splitter in self._splitters.items():
            if isinstance(state := preferences.settings().value(name), QByteArray):
                splitter.restoreState(state)
        session.changed.connect(self._refresh)
        session.started.connect(self.leave_data)
        session.networks_wanted.connect(self._show_methods)
        session.findings_wanted.connect(self._show_findings)
        self.findings.methods_wanted.connect(self._show_methods)
        self.findings.evidence_wanted.connect(self._show_evidence)
        self.findings.figure_wanted.connect(self.exporter.compose)
        self.setup.checks_wanted.connect(self._show_checks)
        self.tabs.currentChanged.connect(self._follow_tab)
        self._follow_tab()

    def remember_layout(self) -> None:
        """Store the splitters' positions for the next start."""
        for name, splitter in self._splitters.items():
            preferences.settings().setValue(name, splitter.saveState())

    def _add_commands(self, edit: QMenu, view: QMenu) -> list[QAction]:
        commands = [
            edit.addAction("&Copy the figure in view", "Ctrl+Shift+C", self.exporter.copy_in_view),
            edit.addAction("&Find a gene", QKeySequence.StandardKey.Find, self._start_search),
            edit.addAction("Clear the &selection", "Escape", self._clear_selection),
            show_setup := view.addAction("&Left panel"),
            view.addMenu(self.networks.style_menu),
            view.addSeparator(),
        ]
        show_setup.setCheckable(True)
        show_setup.setChecked(True)
        show_setup.toggled.connect(self.setup.setVisible)
        for index in range(self.tabs.count()):
            commands.append(
                view.addAction(self.tabs.bar.tabText(index), f"Ctrl+{(index + 1) % 10}", partial(self._show_tab, index))
            )
        self.addActions([self.exporter.figure, self.exporter.edges])
        return commands

    def _show_tab(self, index: int) -> None:
        if self.tabs.bar.isTabVisible(index):
            self.tabs.setCurrentIndex(index)

    def _show_methods(self) -> None:
        self._show_tab(self.tabs.indexOf(self.networks))

    def _show_findings(self) -> None:
        self._show_tab(self.tabs.indexOf(self.findings))

    def _show_checks(self) -> None:
        self.tabs.setCurrentWidget(self.data)
        self.data.pages.setCurrentWidget(self.data.checks)

    def _show_evidence(self, topic: str) -> None:
        pages = {
            "Direct links": self.evidence, "Hubs": self.hubs, "Modules": self.modules, "Groups": self.differences,
            "Replication": self.replication,
        }  # fmt: skip
        if topic in pages:
            self.tabs.setCurrentWidget(pages[topic])
        else:
            self._show_checks()

    def _start_search(self) -> None:
        page = self.networks if self.tabs.currentWidget() is self.networks else self.findings
        self._show_tab(self.tabs.indexOf(page))
        page.search.setFocus()
        page.search.selectAll()

    def _figure_in_view(self) -> str:
        figures = {
            self.data: "samples",
            self.findings: "figure",
            self.modules: "module_map",
            self.heat_maps: self.heat_maps.kind,
            self.evidence: "intervals",
            self.differences: "differences",
            self.hubs: "centrality",
            self.compare: "precision",
        }
        is_single = self.session.is_enlarged or bool(self.session.results and len(self.session.results.planned) == 1)
        return figures.get(self.tabs.currentWidget(), "network" if is_single else "networks")  # type: ignore[call-overload]

    def _refresh(self) -> None:
        session = self.session
        self.enough_button.setEnabled(session.network is not None)
        if session.results is None:
            self.tabs.setCurrentWidget(self.data)
        if session.table is None:
            self.data.pages.setCurrentWidget(self.data.importing)
        for page in map(self.tabs.widget, range(1, self.tabs.count())):
            assert page is not None
            has_groups = bool(session.results and session.results.data.groups)
            self.tabs.offer(page, has_groups if page is self.differences else session.results is not None)
        self._follow_selection()
        self._offer_groups()
        self._part.setVisible(session.whole is not None)
        self.lists.setTabText(1, f"{session.noun.capitalize()}s")
        problem = session.problem
        if problem and session.last_whole_table:
            show_text(self.banner, f"{problem.message} Edit ▸ Undo brings the table back.")
        else:
            show_text(self.banner, problem.message if problem else _STALE if session.is_stale else "")
        self.remedy.offer(problem.remedy if problem else None)
        self.question.ask(problem.choices if problem else ())
        self._results_page.setVisible(not (problem and problem.choices))
        self.tabs.bar.setVisible(not (problem and problem.choices))

    def _offer_groups(self) -> None:
        results, active = self.session.results, self.session.active
        groups = {POOLED: "All samples"} | {group: group for group in (results.data.groups if results else ())}
        is_of_use = len(groups) > 1 and self.tabs.currentWidget() is not self.data
        self.group.offer(groups, active and active.group, is_of_use)

    def _widen(self) -> None:
        self.session.widen()
        self._show_findings()

    def _set_group(self, group: str) -> None:
        if active := self.session.active:
            self.session.activate(active._replace(group=group))

    def leave_data(self) -> None:
        """Go from the Data tab to any results: the findings, unless the methods are what the user is after."""
        session = self.session
        if session.results and self.tabs.currentWidget() is self.data:
            was_comparing = session.recipe.simulation or session.is_enlarged or session.zoom
            self.tabs.setCurrentWidget(self.networks if was_comparing else self.findings)

    def _follow_selection(self) -> None:
        self.inspector.setVisible(bool(self.session.focus.genes))

    def _follow_tab(self) -> None:
        page = self.tabs.currentWidget()
        self._details.setVisible(page not in (self.data, self.findings, self.modules, self.heat_maps))
        self.curves.setVisible(page is self.networks)
        self._offer_groups()
        self.inspector.by_group.setChecked(self.tabs.currentWidget() is self.differences)

    def _ask_enough(self) -> None:
        if self.session.results and self.session.active:
            self.enough.ask(self.session.results, self.session.active)

    def _clear_selection(self) -> None:
        if self.session.results:
            self.session.select()


def _splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=4)
    for index, (widget, size) in enumerate(sizes.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, size // 10)
    splitter.setSizes([10 * size for size in sizes.values()])
    return splitter
