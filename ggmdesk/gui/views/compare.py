"""The methods side by side: densities, agreement, and the precision matrix."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.estimators.registry import METHODS
from ggmdesk.figures.figure import Plot
from ggmdesk.figures.glossary import about, cell_text, heading
from ggmdesk.figures.matrix_plots import precision_legend, precision_plot
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.known_files import KnownFile
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import card, column, label, row, scrolling, short_label
from ggmdesk.gui.widgets.plots.legend import Legend
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.gui.widgets.tables import SmallTable
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.network.network import Network, jaccard
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES
from ggmdesk.simulation.scores import score_table

_SCORES = ["tp", "fp", "fn", "sensitivity", "false_share", "mcc"]
_MAX_GENES_ON_GUI_THREAD = 100  # genes. Some methods' precision matrices are fitted only when they are asked for.


class Compare(LinkedView):
    """The Compare tab sets the methods' networks against each other, and against any truth or reference."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.densities, self.agreement = SmallTable(), SmallTable()
        self.densities.currentCellChanged.connect(self._activate)
        self.agreement.setSelectionMode(SmallTable.SelectionMode.NoSelection)
        self._agreement_title, self._matrix_title = short_label("heading"), short_label("heading")
        self.matrix, self.legend = PlotView(), Legend()
        self.matrix.pressed.connect(self._select_cell)
        self._is_filling = False
        self._last: Network | None = None
        density_title = short_label("heading")
        density_title.setText("Density")
        self.scores, self.reference, self._scores_title = (
            SmallTable(),
            KnownFile(session, "reference"),
            short_label("heading"),
        )
        self.scores.setSelectionMode(SmallTable.SelectionMode.NoSelection)
        matrix = column(self._matrix_title, self.matrix, self.legend)
        matrix.setStretchFactor(self.matrix, 1)
        self.matrix.setMinimumHeight(260)
        content = QWidget()
        column(
            card(
                row(density_title, label("The share of gene pairs that are joined (and the edges)", "muted")),
                self.densities,
                margin=6,
            ),
            card(
                row(self._agreement_title, label("Edges in both, as a share of edges in either", "muted")),
                self.agreement,
                margin=6,
            ),
            card(row(self._scores_title, self.reference), self.scores, margin=6),
            card(matrix, margin=6),
            parent=content,
            gap=4,
        ).setStretch(3, 1)
        column(scrolling(content), parent=self, margin=2)

    def refresh(self) -> None:
        results, key, network = self.session.results, self.session.active, self.session.network
        self.reference.refresh()
        network = network if network and len(network.genes) <= MAX_MATRIX_GENES else None
        if not (results and key) or self.is_up_to_date(
            results.networks, results.view, results.truth, key, self.session.focus
        ):
            return
        self._fill_scores(results, key.group)
        self._fill_tables(results, key)
        self.matrix.setVisible(network is not None)
        self._matrix_title.setText(f"Precision matrix, {key.title}")
        self.legend.setVisible(network is not None)
        if network:
            palette, is_slow = (
                self.theme.palette,
                len(network.genes) > _MAX_GENES_ON_GUI_THREAD and network is not self._last,
            )
            describe = partial(precision_plot, results, key, palette, self.session.focus)
            self.work_out(describe, partial(self._show_matrix, network), is_slow)

    def _show_matrix(self, network: Network, plot: Plot) -> None:
        self._last = network
        self.matrix.show_plot(plot, self.theme.palette)
        self.legend.show_entries(precision_legend(network, self.theme.palette))

    def _fill_tables(self, results: Results, active: NetworkKey) -> None:
        networks, methods = results.networks, results.methods

        def density(key: NetworkKey) -> str:
            return f"{networks[key].density:.3f} ({networks[key].n_edges:,})" if key in networks else "–"

        def agreement(*pair: str) -> str:
            first, second = (networks.get(NetworkKey(method, active.group)) for method in pair)
            if first is None or second is None or first is second:
                return "–"
            return f"{jaccard(first, second):.0%}" if first.n_edges or second.n_edges else "both empty"

        labels = [METHODS[method].label for method in methods]
        groups = [f"{name} (n = {len(dataset.values):,})" for name, dataset in results.data.datasets.items()]
        self._is_filling = True
        self.densities.fill(
            labels, groups, [[density(NetworkKey(m, group)) for m in methods] for group in results.groups]
        )
        self.densities.setCurrentCell(results.groups.index(active.group), methods.index(active.method))
        self._is_filling = False
        self._agreement_title.setText(f"Agreement · {active.group}")
        self.agreement.fill(labels, labels, [[agreement(a, b) for b in methods] for a in methods])
        for table in (self.densities, self.agreement):
            table.verticalHeader().setFixedWidth(130)
            table.shrink_to_rows()

    def _fill_scores(self, results: Results, group: str) -> None:
        is_simulated, keys = (
            results.recipe.simulation is not None,
            [key for key in results.networks if key.group == group],
        )
        self.reference.setVisible(not is_simulated)
        self.scores.setVisible(bool(results.truth and keys))
        self._scores_title.setText(f"Recovery of {'true' if is_simulated else 'known'} edges · {group}")
        if results.truth and keys:
            table = score_table([results.shown(key) for key in keys], results.truth)[_SCORES]
            cells = [list(map(cell_text, cells)) for cells in table.to_numpy(object, na_value=None)]
            self.scores.fill(
                [*map(heading, _SCORES)], [METHODS[key.method].label for key in keys], cells, [*map(about, _SCORES)]
            )
            self.scores.verticalHeader().setFixedWidth(130)
            self.scores.shrink_to_rows(8)

    def _activate(self, group: int, method: int) -> None:
        results = self.session.results
        if results and not self._is_filling and min(group, method) >= 0:
            self.session.activate(NetworkKey(results.methods[method], results.groups[group]))

    def _select_cell(self, x: float, y: float) -> None:
        network = self.session.network
        if network and 0 <= x < len(network.genes) and 0 <= -y < len(network.genes):
            self.session.select(*{int(x), int(-y)})
