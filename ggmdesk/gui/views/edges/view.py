"""The edge table of the active group, with its filters."""

from heapq import nlargest

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QHeaderView, QLineEdit, QTableView

from ggmdesk.analysis import NetworkKey
from ggmdesk.estimators.registry import METHODS
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.edges.columns import EdgeColumns, edge_columns
from ggmdesk.gui.views.edges.model import EdgeModel
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import column, hinted, named, row, short_label
from ggmdesk.gui.widgets.tables import style_table
from ggmdesk.gui.widgets.theme import Theme

_MAX_EDGES_ON_GUI_THREAD = 50_000  # edges


class EdgeTable(LinkedView):
    """Lists the active group's edges with a column for each method, and shares its selection with the session."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self._is_syncing = False
        self.title = hinted(short_label("heading"), "Every pair that some method joins in this group.")
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.setFixedWidth(100)
        self.filter.textChanged.connect(self._apply_filter)
        self.agreement = hinted(QComboBox(), "Edges that several methods find deserve more trust.")
        for text, min_methods in (("All edges", 0), ("Two or more", 2), ("All methods", len(METHODS))):
            self.agreement.addItem(text, min_methods)
        self.agreement.currentIndexChanged.connect(self._apply_filter)
        self.model = EdgeModel(self)
        self.table = named(QTableView(), "Edges")
        self.table.setModel(self.model)
        style_table(self.table)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._follow_session)
        self.table.selectionModel().selectionChanged.connect(self._select_row)
        column(row(self.title, self.filter, self.agreement), self.table, parent=self, gap=2)

    def filtered_pairs(self, key: NetworkKey) -> np.ndarray | None:
        """The pairs of a network's group that pass the filters, if any is set."""
        results, query, min_methods = self.session.results, self.filter.text(), self.agreement.currentData()
        if not (results and (query.strip() or min_methods)):
            return None
        content = edge_columns(results, key)
        return content.pairs[content.passing(query, min_methods)]

    def refresh(self) -> None:
        results, active = self.session.results, self.session.active
        if results is None or active is None:
            return
        view, networks = (
            results.view,
            [network for key, network in results.networks.items() if key.group == active.group],
        )
        stability = results.stability.get(active)
        if not self.is_up_to_date(
            networks, stability, results.truth, view.min_strength, view.supported_only, view.fdr, view.holds_by
        ):
            arrangement, is_slow = (
                self.model.arrangement,
                sum(network.n_edges for network in networks) > _MAX_EDGES_ON_GUI_THREAD,
            )
            self.work_out(lambda: (made := edge_columns(results, active), arrangement.rows(made)), self._show, is_slow)
        self._follow_session()

    def _show(self, prepared: tuple[EdgeColumns, np.ndarray]) -> None:
        self.model.palette, self.model.noun = self.theme.palette, self.session.noun
        self.model.show(*prepared)
        self._size_columns(self.model.content.genes)
        self._follow_session()

    def _size_columns(self, genes: tuple[str, ...]) -> None:
        """With many columns the table scrolls sideways, rather than cut the gene names short."""
        header, measure = self.table.horizontalHeader(), self.table.fontMetrics().horizontalAdvance
        widths = [min(max(map(measure, nlargest(9, genes, len))) + 10, 120)] * 2
        widths += [
            max(measure(numbers.widest), header.fontMetrics().horizontalAdvance(numbers.header) - 4)
            for numbers in self.model.columns
        ]
        for section, width in enumerate(widths):
            header.resizeSection(section, max(width + 10, 40))

    def _apply_filter(self) -> None:
        self.model.arrange(query=self.filter.text(), min_methods=self.agreement.currentData())
        self._follow_session()

    def _follow_session(self) -> None:
        shown, total, active = self.model.rowCount(), len(self.model.content.pairs), self.session.active
        count = f"{shown:,}" if shown == total else f"{shown:,} of {total:,}"
        noun = "pairs" if self.model.content.strengths.shape[1] > 1 else "edges"
        self.title.setText(f"{count} {noun} · {active.group}" if active else "Edges")
        selected_row = self.model.row_of(self.session.focus.genes)
        self._is_syncing = True
        if selected_row is None:
            self.table.clearSelection()
        else:
            scroll_x = self.table.horizontalScrollBar().value()
            self.table.selectRow(selected_row)
            self.table.scrollTo(self.model.index(selected_row, 0))
            self.table.horizontalScrollBar().setValue(scroll_x)
        self._is_syncing = False

    def _select_row(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        if rows and not self._is_syncing:
            self.session.select(*self.model.genes_in_row(rows[0].row()))
