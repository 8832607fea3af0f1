"""The values behind the active network, and its partial correlations as a matrix."""

from functools import partial

from ggmdesk.figures.expression_plots import heat_map, partial_correlation_figure
from ggmdesk.figures.figure import Figure
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import Picker, column, row, short_label
from ggmdesk.gui.widgets.gene_box import GeneBox
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.theme import Theme

_KINDS = {"heat_map": "Values", "partial_correlation": "Partial correlations"}
_MAX_CELLS_ON_GUI_THREAD = 60_000


class HeatMaps(LinkedView):
    """The Heat maps tab. ``kind`` is the name of the figure that it shows."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.kind = "heat_map"
        self.choice, self.about, self.plot = (
            Picker("Show", self._choose),
            short_label("muted"),
            FigureView(self._describe),
        )
        self.choice.box.setMinimumWidth(170)
        self.search = GeneBox(session.gene_search)
        self.search.setFixedWidth(150)
        self.search.found.connect(session.select_named)
        self.plot.picked.connect(self._select)
        column(row(self.choice, self.search, self.about), self.plot, parent=self, margin=2, gap=4).setStretch(1, 1)

    def refresh(self) -> None:
        results, key, focus = self.session.results, self.session.active, self.session.focus
        self.choice.offer(_KINDS, self.kind)
        self.search.call_them(self.session.noun)
        self.plot.setVisible(self.session.network is not None)
        if not (results and key and key in results.fits) or self.is_up_to_date(results.shown(key), focus, self.kind):
            return
        which = "The selection with its neighbours and module" if focus.genes else "The most strongly joined"
        self.about.setText(f"{which}, in {key.title}")
        describe = heat_map if self.kind == "heat_map" else partial_correlation_figure
        is_slow = results.data.values.size > _MAX_CELLS_ON_GUI_THREAD
        self.work_out(partial(describe, results, key, self.theme.palette, focus), self._show, is_slow)

    def _show(self, figure: Figure) -> None:
        self.plot.show_figure(figure, self.theme.palette)

    def _choose(self, kind: str) -> None:
        self.kind = kind
        self.refresh()

    def _describe(self, genes: tuple[int, ...]) -> str:
        return " – ".join(self.session.results.data.genes[gene] for gene in genes) if self.session.results else ""

    def _select(self, genes: tuple[int, ...]) -> None:
        self.session.select(*genes)
