"""The selection up close: an edge's samples, or a gene's neighbours."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from ggmdesk.analysis import Key, Results
from ggmdesk.export.pair_plots import group_legend, pair_plots
from ggmdesk.gui.linked import LinkedView
from ggmdesk.gui.plots.legend import Legend
from ggmdesk.gui.plots.view import PlotView
from ggmdesk.gui.session import Session
from ggmdesk.gui.tables import SmallTable, strength_text
from ggmdesk.gui.theme import Theme
from ggmdesk.gui.widgets import column, label, row, short_label, tip
from ggmdesk.network import Network
from ggmdesk.problems import counted

_INVITATION = "Click an edge to see the samples behind it,\nor a gene to see its neighbours."
_ABOUT_ADJUSTED = "The same samples, after taking out what other genes explain. A direct link still shows as a slope."


class Inspector(LinkedView):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self.title, self.reading = short_label("heading"), label(role="muted")
        self._invitation = label(_INVITATION, "muted")
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.scatters, self.captions = [PlotView(), PlotView()], [short_label("muted"), short_label("muted")]
        self.scatters[1].setToolTip(tip(_ABOUT_ADJUSTED))
        self.legend = Legend()
        self._pair_page = QWidget()
        halves = [column(caption, view, gap=2) for caption, view in zip(self.captions, self.scatters, strict=True)]
        for half in halves:
            half.setStretch(1, 1)
        column(row(*halves), self.legend, parent=self._pair_page, gap=0).setStretch(0, 1)
        self.neighbours = SmallTable()
        self.neighbours.verticalHeader().hide()
        self.neighbours.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.neighbours.cellClicked.connect(self._select_neighbour)
        self.neighbours.cellActivated.connect(self._select_neighbour)
        self.pages = QStackedWidget()
        for page in (self._invitation, self.neighbours, self._pair_page):
            self.pages.addWidget(page)
        column(row(self.title, self.reading), self.pages, parent=self, margin=6, gap=2).setStretch(1, 1)

    def refresh(self) -> None:
        results, key, network = self.session.results, self.session.active, self.session.network
        genes = self.session.focus.genes if network else ()
        if self.is_up_to_date(network, genes):
            return
        self.pages.setCurrentIndex(len(genes))
        self.title.setText("Inspector")
        self.reading.clear()
        if results and key and network and genes:
            self.title.setText(" – ".join(network.genes[gene] for gene in genes))
            if len(genes) == 1:
                self._show_gene(network, genes[0])
            else:
                self._show_pair(results, key, genes)

    def _show_gene(self, network: Network, gene: int) -> None:
        neighbours, strengths = network.edges_of(gene)
        self.reading.setText(counted(len(neighbours), "neighbour"))
        cells = [
            (network.genes[other], strength_text(value)) for other, value in zip(neighbours, strengths, strict=True)
        ]
        self.neighbours.fill(["Neighbour", "Strength"], [""] * len(cells), cells)
        self.neighbours.clearSelection()

    def _show_pair(self, results: Results, key: Key, pair: tuple[int, ...]) -> None:
        neighbours, strengths = results.network(*key).edges_of(pair[0])
        found = np.flatnonzero(neighbours == pair[1])
        self.reading.setText(
            f"Strength {strength_text(strengths[found[0]])}" if len(found) else "No edge in this network"
        )
        plots = pair_plots(results, key, pair, self.theme.palette)
        for view, caption, plot in zip(self.scatters, self.captions, plots, strict=True):
            view.show_plot(plot, self.theme.palette)
            caption.setText(f"{plot.title}: {plot.caption}")
        entries = group_legend(results.data.datasets[key.group], self.theme.palette)
        self.legend.show_entries(entries)
        self.legend.setVisible(bool(entries))

    def _select_neighbour(self, place: int) -> None:
        network, genes = self.session.network, self.session.focus.genes
        if network and len(genes) == 1:
            self.session.select(genes[0], network.edges_of(genes[0])[0][place])
