"""The most joined genes of the active group, with how sure that is."""

from functools import partial

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.figures.hub_plots import centrality_figure, hub_verdict
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import card, column, label
from ggmdesk.gui.widgets.frame_table import FrameTable
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.problems import Refusal

_SHOWN = ["expected_degree", "degree_low", "degree_high", "rank_low", "rank_high", "top_ten"]
_MAX_GENES_ON_GUI_THREAD = 500
_GENES_DRAWN = 18


class HubsView(LinkedView):
    """The Hubs tab plots each gene's degree and strength with intervals, above a table of them all."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.verdict, self.plot, self.table = label(wrap=True), FigureView(self._describe), FrameTable("Hubs")
        self._genes: list[int] = []
        self._listed: Posterior | None = None
        self.plot.picked.connect(self._select_target)
        self.table.picked.connect(self._select_row)
        self._table_card = card(self.table, margin=6)
        layout = column(card(self.verdict, margin=6), self.plot, self._table_card, parent=self, margin=2, gap=4)
        layout.setStretch(1, 5)
        layout.setStretch(2, 2)
        layout.addStretch(0)

    def refresh(self) -> None:
        results, key = self.session.results, self.session.active
        if not (results and key):
            return
        posterior = results.evidence(key.group).posterior if key.group in results.tests else None
        is_new = posterior is None or posterior is not self._listed
        if is_new or not self.isEnabled() or self.plot.isHidden():
            is_slow = len(results.data.genes) > _MAX_GENES_ON_GUI_THREAD
            self.work_out(partial(_verdict, results, key.group), partial(self._show, results, key), is_slow)
        else:
            self._draw(results, key)

    def _draw(self, results: Results, key: NetworkKey) -> None:
        focus, palette = self.session.focus, self.theme.palette
        marked = [gene for gene in self._genes[:_GENES_DRAWN] if focus.genes == (gene,)]
        if not self.is_up_to_date(self._listed, marked):
            self.plot.show_figure(centrality_figure(results, key.group, palette, focus, _GENES_DRAWN), palette)

    def _show(self, results: Results, key: NetworkKey, verdict: str | Refusal) -> None:
        if isinstance(verdict, Refusal):
            self.verdict.setText("Fitting…" if self.session.is_running else str(verdict))
            self.plot.hide()
            self._table_card.hide()
            return
        self.verdict.setText(verdict)
        self.plot.show()
        self._table_card.show()
        if (posterior := results.evidence(key.group).posterior) is not self._listed:
            self._listed = posterior
            table = results.hubs(key.group)
            self._genes = results.data.values.columns.get_indexer(table.index).tolist()
            self.table.show_frame(table[_SHOWN].reset_index(names=results.data.noun))
        self._draw(results, key)

    def _describe(self, target: tuple[int]) -> str:
        return self.session.results.data.genes[target[0]] if self.session.results else ""

    def _select_target(self, target: tuple[int]) -> None:
        self.session.select(*target)

    def _select_row(self, row: int) -> None:
        self.session.select(self._genes[row])


def _verdict(results: Results, group: str) -> str | Refusal:
    try:
        return hub_verdict(results, group)
    except Refusal as refusal:
        return refusal
