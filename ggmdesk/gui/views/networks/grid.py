"""Methods × groups, on one layout, one width scale and one zoom."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSlider, QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.genes import MEASURES
from ggmdesk.analysis.viewport import Range
from ggmdesk.figures.gene_style import PLAIN_GENES, GeneStyle
from ggmdesk.figures.network_plots import gene_legend, grid_rows
from ggmdesk.figures.network_style import NetworkStyle, fdr_text
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.networks.panel import NetworkPanel
from ggmdesk.gui.views.networks.style_menu import StyleMenu
from ggmdesk.gui.widgets.basic import STRETCH, column, hinted, label, link, row, scrolling, show_text, tip
from ggmdesk.gui.widgets.gene_box import GeneBox
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.theme import Theme

_ONE_VERDICT = "Go by the Bayesian network. Its probabilities decide which edges hold, in every panel."


class NetworkGrid(LinkedView):
    """The Methods tab has a panel for each planned network, and the filters that apply to them all."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.panels: dict[NetworkKey, NetworkPanel] = {}
        self._gene_style, self._styled_from = PLAIN_GENES, tuple[object, ...]()
        self.search = GeneBox(session.gene_search)
        self.search.setFixedWidth(130)
        self.search.found.connect(self._find_gene)
        self.search_note = label(role="warning")
        self.search.textChanged.connect(self.search_note.clear)
        self.neighbourhood = QCheckBox("Only its neighbours")
        self.neighbourhood.setToolTip(tip("Hide everything but the selected gene or edge and what it is joined to."))
        self.neighbourhood.clicked.connect(session.show_neighbourhood_only)
        self.against_truth = QCheckBox("Colour by truth")
        self.against_truth.clicked.connect(session.colour_against_truth)
        self.supported = hinted(QCheckBox(), "Hide the faint edges, which cannot be told from chance.")
        self.supported.clicked.connect(self._set_supported_only)
        self.strength, self._min_strength_label = QSlider(Qt.Orientation.Horizontal), label()
        hinted(self.strength, "Hide the weaker edges. What is left is always part of what was there.")
        self.strength.valueChanged.connect(self._set_min_strength)
        self.reset_zoom = link("Reset zoom", self._unzoom)
        self.reset_zoom.hide()
        self.legend, self.gene_legend = Legend(), Legend()
        self.style_menu, self.style_button = StyleMenu(session, self), QPushButton("Style")
        self.style_button.setMenu(self.style_menu)
        self.strength.setAccessibleName("Least strength")
        cells = QWidget()
        self._grid = QGridLayout(cells)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        tools = row(
            self.search,
            self.neighbourhood,
            self.against_truth,
            self.search_note,
            STRETCH,
            self.reset_zoom,
            self.style_button,
        )
        filters = row(self.supported, STRETCH, self._min_strength_label, self.strength)
        filters.setStretchFactor(self.strength, 4)
        self._area, self.advice = scrolling(cells), label(role="muted", wrap=True)
        self._scrolled_to: object = None
        column(tools, filters, self.advice, self._area, self.legend, self.gene_legend, parent=self, margin=2, gap=4)

    def refresh(self) -> None:
        results = self.session.results
        if results is None:
            return
        if list(self.panels) != results.planned:
            self._lay_out(grid_rows(results))
        if not self.is_up_to_date(results.data):
            self.search.clear()
            self.search.call_them(results.data.noun)
        self._zoom(self.session.zoom)
        self.neighbourhood.setChecked(self.session.focus.neighbourhood_only)
        self.against_truth.setChecked(self.session.focus.against_truth)
        self.against_truth.setText("Colour by truth" if results.recipe.simulation else "Show reference")
        self.against_truth.setVisible(results.truth is not None)
        across = 1 if self.session.is_enlarged else np.sqrt(len(self.panels))
        scale = round(float(np.clip(0.4 + min(self.width(), self.height()) / across / 550, 0.8, 1.5)), 1)
        style = NetworkStyle.of(results, self.session.focus, self.theme.palette, scale, self._styled_genes(results))
        self.gene_legend.show_entries(gene_legend(results, style))
        self.gene_legend.setVisible(bool(self.gene_legend.entries))
        self.legend.show_entries(style.legend())
        self.supported.setText(f"Only edges that hold at {fdr_text(results.view.fdr)}")
        self.supported.setChecked(results.view.supported_only)
        self._min_strength_label.setText(f"Strength ≥ {results.view.min_strength:.2f}")
        with QSignalBlocker(self.strength):
            self.strength.setMaximum(round(100 * max(style.strongest, results.view.min_strength)))
            self.strength.setValue(round(100 * results.view.min_strength))
        for key, panel in self.panels.items():
            panel.setVisible(not self.session.is_enlarged or key == self.session.active)
            panel.enlarge_button.setVisible(len(self.panels) > 1)
            if not panel.isHidden():
                panel.refresh(style, self.session.is_enlarged)
        has_one_judge = bool(results.fits) and results.evidence(results.main_key.group).is_bayesian
        show_text(self.advice, _ONE_VERDICT if has_one_judge and len(results.methods) > 1 else "")
        if (active := self.panels.get(self.session.active)) and self._scrolled_to is not active:  # type: ignore[arg-type]
            self._scrolled_to = active
            QTimer.singleShot(0, active, partial(self._area.ensureWidgetVisible, active, 0, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _styled_genes(self, results: Results) -> GeneStyle:
        """While the gene tables are being worked out, genes keep the look they had."""
        is_alone = self.session.is_enlarged and self.session.active in results.fits
        keys = [key for key in results.networks if key == self.session.active or not is_alone]
        columns = (results.view.colour_by, results.view.size_by)
        if not any(columns):
            return PLAIN_GENES
        inputs = (results.data, columns, self.theme.palette, [results.shown(key) for key in keys])
        if inputs != self._styled_from and (set(MEASURES).isdisjoint(columns) or self.session.has_measures(keys)):
            self._styled_from, self._gene_style = inputs, GeneStyle.of(results, keys, self.theme.palette)
        return self._gene_style if self._styled_from[:1] == inputs[:1] else PLAIN_GENES

    def _lay_out(self, rows: list[list[NetworkKey]]) -> None:
        for panel in self.panels.values():
            self._grid.removeWidget(panel)
            panel.hide()
            panel.deleteLater()
        self.panels = {}
        for r, keys in enumerate(rows):
            for c, key in enumerate(keys):
                self.panels[key] = panel = NetworkPanel(self.session, key)
                panel.enlarge_requested.connect(self.session.toggle_enlarged)
                panel.zoomed.connect(self._zoom)
                self._grid.addWidget(panel, r, c)

    def _set_supported_only(self) -> None:
        self.session.show_with(supported_only=self.supported.isChecked())

    def _set_min_strength(self, hundredths: int) -> None:
        self.session.show_with(min_strength=hundredths / 100)

    def _zoom(self, ranges: tuple[Range, Range] | None) -> None:
        self.session.zoom = ranges
        self.reset_zoom.setVisible(ranges is not None)
        for panel in self.panels.values():
            if panel.canvas.zoom != ranges:
                panel.canvas.zoom = ranges
                panel.canvas.fit_view()

    def _unzoom(self) -> None:
        self._zoom(None)

    def _find_gene(self, gene: str) -> None:
        if gene:
            self._unzoom()
        self.search_note.setText("" if gene else f"No such {self.session.noun}")
        self.session.select_named(gene)
