"""Differences between groups: the verdict, the difference network, and the pairs."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QTabWidget

from ggmdesk.analysis import Results
from ggmdesk.analysis.leaning import sharing_sentence
from ggmdesk.analysis.plan import COMPARE
from ggmdesk.figures.difference_plots import difference_figure, difference_scene, difference_verdict
from ggmdesk.figures.glossary import about
from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.networks.scene_canvas import SceneCanvas
from ggmdesk.gui.views.pair_text import pair_name
from ggmdesk.gui.widgets.basic import STRETCH, button, card, column, hinted, label, menu_text, row, show_text
from ggmdesk.gui.widgets.frame_table import FrameTable
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.tables import SmallTable, probability_text, strength_text
from ggmdesk.gui.widgets.theme import Theme

_MAX_ROWS = 200
_ABOUT_PAIRING = "If each subject has one sample in every group, choose the column that names the subjects."
_ABOUT_COLUMN = "the partial correlation that the test compares. It is its own estimate, and not a method's strength."
_NO_GROUPS = "To compare networks, choose a column with two or more groups under Group by, and press Run."
_NOT_TESTED = "Networks can look different by chance alone. Press Test to find out whether these do."


class DifferenceCanvas(SceneCanvas):
    """Shows the network of the pairs that differ between groups, rather than a fitted one."""

    def describe_edge(self, results: Results, pair: tuple[int, ...]) -> str:
        assert results.differences is not None
        return f"{pair_name(results, pair)}\nq {probability_text(results.differences.q_values.at(np.array([pair]))[0])}"


class DifferencesView(LinkedView):
    """The Differences tab starts the test between groups, and shows its outcome."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.verdict = label(wrap=True)
        self.groups, self._group_menu = hinted(QPushButton("Groups"), "The groups to compare."), QMenu(self)
        self.groups.setMenu(self._group_menu)
        self.pairing = hinted(QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents), _ABOUT_PAIRING)
        self.pairing.setMaximumWidth(200)
        self.test = button("Test", self._test)
        self._options = card(row(label("Paired by"), self.pairing, self.groups, STRETCH, self.test), role="", margin=0)
        self.canvas, self.legend = DifferenceCanvas(session), Legend()
        self.pairs = SmallTable()
        self.pairs.setSelectionBehavior(SmallTable.SelectionBehavior.SelectRows)
        self.pairs.itemSelectionChanged.connect(self._select_row)
        self.genes, self.modules, self.lists = (
            FrameTable("Rewired genes"),
            FrameTable("Rewired modules", 2000),
            QTabWidget(),
        )
        self.lists.tabBar().setProperty("role", "modes")
        self.lists.setMinimumHeight(190)
        for name, table in {"Genes": self.genes, "Modules": self.modules, "Pairs": self.pairs}.items():
            self.lists.addTab(table, name)
        self.genes.picked.connect(self._select_gene)
        self.modules.picked.connect(self._select_module)
        self.sharing = label(role="muted", wrap=True)
        content = column(self.canvas, self.legend, self.lists, gap=4)
        content.setStretch(0, 100)
        content.setStretch(2, 1)
        self._outcome = card(content, margin=6)
        layout = column(
            card(self.verdict, self.sharing, self._options, margin=6), self._outcome, parent=self, margin=2, gap=4
        )
        layout.setStretch(1, 1)
        layout.addStretch(0)

    def refresh(self) -> None:
        session, results = self.session, self.session.results
        if results is None:
            return
        self._options.setVisible(len(results.data.groups) > 1)
        self._options.setEnabled(not (session.is_running or session.is_loading))
        self._outcome.setVisible(results.differences is not None)
        show_text(self.sharing, sharing_sentence(results))
        main = results.shown(results.main_key) if results.fits else None
        if not self.is_up_to_date(results.data, results.outputs.differences, results.view.fdr, main):
            self._fill_options(results)
            self._fill_pairs(results)
        if results.differences is None:
            waiting = "Testing…" if session.is_running and results.compares else _NOT_TESTED
            failure = results.outputs.failed.get(COMPARE)
            self.verdict.setText(
                failure.message if failure else waiting if len(results.data.groups) > 1 else _NO_GROUPS
            )
            return
        self.verdict.setText(difference_verdict(results))
        figure = difference_figure(results, self.theme.palette, session.focus)
        self.canvas.take(difference_scene(results)[0], None)
        self.canvas.show_plot(figure.rows[0][0], self.theme.palette)
        self.legend.show_entries(figure.legend)
        for part in (self.canvas, self.legend):
            part.setVisible(bool(figure.legend))
        chosen = np.isin(results.differences.edge_index[:_MAX_ROWS], session.focus.genes).all(axis=1)
        with QSignalBlocker(self.pairs):
            self.pairs.clearSelection()
            for index in np.flatnonzero(chosen).tolist():
                self.pairs.selectRow(index)

    def _fill_options(self, results: Results) -> None:
        self.pairing.clear()
        self.pairing.addItem("Not paired", None)
        for name in self.session.table.samples.columns if self.session.table else ():
            if name != results.recipe.group:
                self.pairing.addItem(name, name)
        self.pairing.setCurrentIndex(max(0, self.pairing.findData(results.recipe.paired_by)))
        self._group_menu.clear()
        for name in results.data.groups:
            action = self._group_menu.addAction(menu_text(name))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name in results.compared_groups)
        self.groups.setVisible(len(results.data.groups) > 2)

    def _fill_pairs(self, results: Results) -> None:
        if (found := results.differences) is None:
            return
        edge_index = found.edge_index[:_MAX_ROWS]
        tested = zip(found.strengths, found.p_values.at(edge_index), found.q_values.at(edge_index), strict=False)
        cells = [
            [*map(strength_text, strengths), probability_text(p), probability_text(q)] for strengths, p, q in tested
        ]
        hints = [f"{group}: {_ABOUT_COLUMN}" for group in found.groups] + [about("p_value"), about("q_value")]
        with QSignalBlocker(self.pairs):
            self.pairs.fill([*found.groups, "p", "q"], [pair_name(results, pair) for pair in edge_index], cells, hints)
        self.pairs.verticalHeader().setMaximumWidth(220)
        noun = results.data.noun
        genes = found.genes().drop(columns="level_p_value") if found.rewiring else pd.DataFrame()
        names: dict[str, str] = {"gene": noun}
        if len(found.groups) == 2:
            names["level_difference"] = "level: {1} − {0}".format(*(shortened(group, 16) for group in found.groups))
        self.genes.show_frame(genes.rename(columns=names))
        self.lists.setTabText(0, f"{noun.capitalize()}s")
        self.modules.show_frame(found.modules() if found.rewiring else pd.DataFrame())

    def _select_gene(self, row: int) -> None:
        if results := self.session.results:
            self.session.select(results.data.genes.index(self.genes.content.frame.iloc[row, 0]))

    def _select_module(self, row: int) -> None:
        """Its most clearly rewired gene stands for it."""
        results = self.session.results
        if results and results.differences and (labels := results.differences.module_labels) is not None:
            numbers = results.data.values.columns.get_indexer(self.genes.content.frame.iloc[:, 0])
            self.session.select(numbers[labels[numbers] == self.modules.content.frame.module[row]][0])

    def _select_row(self) -> None:
        results, rows = self.session.results, self.pairs.selectionModel().selectedRows()
        if results and results.differences and rows:
            self.session.select(*results.differences.edge_index[rows[0].row()])

    def _test(self) -> None:
        ticked = [action.data() for action in self._group_menu.actions() if action.isChecked()]
        if len(ticked) < 2:
            self.verdict.setText("Tick at least two groups to compare.")
            return
        compare = ticked if len(ticked) < len(self._group_menu.actions()) else ()
        self.session.extend(differences=True, paired_by=self.pairing.currentData(), compare=compare)
