"""The selection up close: an edge's samples, or a gene's neighbours."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QStackedWidget, QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.figures.expression_plots import gene_figure
from ggmdesk.figures.glossary import about
from ggmdesk.figures.pair_plots import pair_figure
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.pair_text import describe_gene, difference_in, evidence_on, strength_of
from ggmdesk.gui.widgets.basic import column, hinted, label, link, row, short_label, tip
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.gui.widgets.tables import SmallTable, strength_text
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.problems import Remedy, counted

_INVITATION = "Click an edge to see the samples behind it,\nor a gene to see its neighbours."
_ABOUT_ADJUSTED = "The same samples, after taking out what other genes explain. A direct link still shows as a slope."


class Inspector(LinkedView):
    """Lists the neighbours of a selected gene, or plots the samples of a selected pair."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self.title, self.reading = short_label("heading"), label(role="muted")
        self._invitation = label(_INVITATION, "muted")
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.scatters, self.captions = [PlotView(), PlotView()], [short_label("muted"), short_label("muted")]
        self.scatters[1].setToolTip(tip(_ABOUT_ADJUSTED))
        self.legend, self.evidence = Legend(), label(wrap=True)
        self.by_group = hinted(QCheckBox("By group"), "Adjust each group by itself, and draw its own trend.")
        self.by_group.toggled.connect(self.refresh)
        self._pair_page = QWidget()
        halves = [column(caption, view, gap=2) for caption, view in zip(self.captions, self.scatters, strict=True)]
        for half in halves:
            half.setStretch(1, 1)
        column(self.evidence, row(*halves), row(self.legend, self.by_group), parent=self._pair_page, gap=1).setStretch(
            1, 1
        )
        self.neighbours = SmallTable()
        self.neighbours.verticalHeader().hide()
        self.neighbours.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.neighbours.cellClicked.connect(self._select_neighbour)
        self.neighbours.cellActivated.connect(self._select_neighbour)
        self.pages = QStackedWidget()
        self.about, self.values, gene_page = short_label("muted"), PlotView(), QWidget()
        beside = row(self.neighbours, self.values, gap=2)
        beside.setStretch(0, 3)
        beside.setStretch(1, 2)
        self.leave_out = link("Leave it out", self._leave_out, "Run again without it.")
        column(row(self.about, self.leave_out), beside, parent=gene_page, gap=2).setStretch(1, 1)
        self.neighbours.setSizePolicy(self.values.sizePolicy())
        for page in (self._invitation, gene_page, self._pair_page):
            self.pages.addWidget(page)
        column(row(self.title, self.reading), self.pages, parent=self, margin=6, gap=2).setStretch(1, 1)

    def refresh(self) -> None:
        results, key, network = self.session.results, self.session.active, self.session.network
        genes = self.session.focus.genes if network else ()
        known = (results.differences, len(results.fits), len(results.stability)) if results else ()
        if self.is_up_to_date(network, genes, self.by_group.isChecked(), known):
            return
        self.pages.setCurrentIndex(len(genes))
        self.title.setText("Inspector")
        self.reading.clear()
        if results and key and network and genes:
            self.title.setText(" – ".join(network.genes[gene] for gene in genes))
            if len(genes) == 1:
                self._show_gene(results, key, genes[0])
            else:
                self._show_pair(results, key, genes)

    def _show_gene(self, results: Results, key: NetworkKey, gene: int) -> None:
        network, palette = results.network(*key), self.theme.palette
        self.about.setText(describe_gene(results, gene))
        self.about.setToolTip(tip(self.about.text()))
        self.leave_out.setVisible(results.recipe.simulation is None)
        self.values.show_plot(gene_figure(results, gene, palette).rows[0][0], palette)
        neighbours, strengths = network.edges_of(gene)
        self.reading.setText(counted(len(neighbours), "neighbour"))
        texts = (
            map(strength_text, strengths) if network.is_signed else map("{:.2f}".format, -np.log1p(-(strengths**2)) / 2)
        )
        pairs = np.column_stack([neighbours, np.full_like(neighbours, gene)])
        evidence = results.evidence(key.group)
        verdicts = np.where(evidence.holds(pairs, results.view.fdr), "yes", "no").tolist()
        if evidence.is_bayesian:
            verdicts = list(map("{}, {:.2f}".format, verdicts, evidence.on(pairs)["probability"], strict=True))
        cells = list(zip([network.genes[k] for k in neighbours], texts, verdicts, strict=True))
        measure = "Strength" if network.is_signed else "Mutual information"
        hints = ["", about("partial_correlation" if network.is_signed else "mutual_information"), about("holds")]
        hints[-1] += " The number is the link's probability." if evidence.is_bayesian else ""
        self.neighbours.fill(["Linked", measure, "Holds"], [""] * len(cells), cells, hints)
        self.neighbours.clearSelection()

    def _show_pair(self, results: Results, key: NetworkKey, pair: tuple[int, ...]) -> None:
        self.reading.setText(strength_of(results, key, pair))
        self.evidence.setText(", ".join(evidence_on(results, key, pair)))
        has_groups = len(results.compared_groups) > 1
        by_group = has_groups and self.by_group.isChecked()
        self.by_group.setVisible(has_groups)
        if by_group and results.differences:
            self.evidence.setText(difference_in(results, pair))
        figure = pair_figure(results, key, pair, self.theme.palette, by_group)
        for view, caption, plot in zip(self.scatters, self.captions, figure.rows[0], strict=True):
            view.show_plot(plot, self.theme.palette)
            caption.setText(f"{plot.title}: {plot.caption}")
        self.legend.show_entries(figure.legend)

    def _leave_out(self) -> None:
        if not self.session.is_running:
            self.session.apply(Remedy("", {"exclude": [*self.session.recipe.exclude, self.title.text()]}))

    def _select_neighbour(self, index: int) -> None:
        network, genes = self.session.network, self.session.focus.genes
        if network and len(genes) == 1:
            self.session.select(genes[0], network.edges_of(genes[0])[0][index])
