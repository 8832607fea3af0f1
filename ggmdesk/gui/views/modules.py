"""The modules of the active network, and the user's gene sets in them."""

from functools import partial

import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import Scope
from ggmdesk.analysis.enrichment import NAMING_LEVEL
from ggmdesk.figures.scene_plots import module_titles
from ggmdesk.gui.model.background import JobSlot, with_message
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.known_files import KnownFile
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import button, card, column, label, row, short_label
from ggmdesk.gui.widgets.frame_table import FrameTable
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import CancelToken
from ggmdesk.problems import counted

_NO_SETS = (
    "The Gene Ontology is built in for named human and mouse genes. For anything else, choose a GMT file of sets."
)
_MAX_GENES_ON_GUI_THREAD = 300
_SHOWN = ["module", "gene_set", "q_value", "overlap", "set_size", "fold_enrichment", "genes"]


class ModulesView(LinkedView):
    """The Modules tab lists the active network's modules, and tests gene sets for enrichment in them."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self._testing, self._hubs = JobSlot(session.background), list[int]()
        self._describing = JobSlot(session.background)
        self.title, self.modules = short_label("heading"), FrameTable("Modules", longest_text=260)
        self.modules.picked.connect(self._select_hub)
        self.draw = button("Draw by module", self._draw, hint="Colour and arrange the networks by module.")
        self.file, self.verdict, self.sets = (
            KnownFile(session, "gene_sets"),
            label(role="muted", wrap=True),
            FrameTable("Gene sets"),
        )
        self.open = button("Open", self._open, hint="Show the selected module's links on the Findings page.")
        self.modules.doubleClicked.connect(self._open)
        sets_title = short_label("heading")
        sets_title.setText("Gene sets")
        layout = column(
            card(row(self.title, self.open, self.draw), self.modules, margin=6),
            card(row(sets_title, self.file), self.verdict, self.sets, margin=6),
            parent=self,
            margin=2,
            gap=4,
        )
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)

    def refresh(self) -> None:
        results, key = self.session.results, self.session.active
        if not (results and key):
            return
        self.file.refresh()
        is_ready = key in results.fits
        self.title.setText(f"Modules of {key.title}")
        for widget in (self.modules, self.sets, self.draw):
            widget.setEnabled(is_ready)
        if is_ready and not self.is_up_to_date(results.shown(key), results.references, results.view.fdr):
            self._describing.cancel()
            is_slow = results.data.identified is not None or len(results.data.genes) > _MAX_GENES_ON_GUI_THREAD
            self.work_out(partial(results.modules, *key), partial(self._show_modules, results, key), is_slow)
            self._testing.cancel()
            self.sets.show_frame(pd.DataFrame())
            has_sets = results.references.gene_sets is not None
            self.verdict.setText("Testing…" if has_sets or results.data.identified else _NO_SETS)
            if has_sets or results.data.identified:
                test = results.enrichment if has_sets else results.ontology
                self._testing.start(
                    lambda _: (results, test(*key)), self._fill_sets, with_message(self.verdict.setText)
                )
        self.open.setEnabled(is_ready and key == results.main_key and len(self.session.focus.genes) == 1)

    def _show_modules(self, results: Results, key: NetworkKey, table: pd.DataFrame) -> None:
        self._hubs = results.data.values.columns.get_indexer(table.hub).tolist()
        table = table.assign(name=table.module.map(module_titles(table)).astype("str")).drop(columns="hub")
        table = table.rename(columns={"genes": f"{results.data.noun}s, the most strongly joined first"})
        self.modules.show_frame(table)
        self._describing.start(partial(_with_details, results, key, table), self.modules.show_frame, self.session.fail)

    def _fill_sets(self, outcome: tuple[Results, pd.DataFrame]) -> None:
        results, table = outcome
        self.sets.show_frame(table[_SHOWN])
        n_found, fdr = int((table.q_value <= results.view.fdr).sum()), results.view.fdr
        if results.references.gene_sets is None:
            self.verdict.setText(
                "Gene Ontology sets, against the analysed genes as background. Of similar sets, the clearest stands "
                f"for the rest. One with q ≤ {NAMING_LEVEL:g} names its module."
            )
            return
        n_sets, verb = len(results.references.gene_sets or ()), "holds" if n_found < 2 else "hold"
        self.verdict.setText(
            f"{counted(n_sets, 'set')} tested, against the {len(results.data.genes):,} "
            f"analysed genes as background. {n_found or 'None'} of the matches with modules {verb} "
            f"at q ≤ {fdr:g}."
        )

    def _select_hub(self, index: int) -> None:
        self.session.select(self._hubs[index])

    def _open(self) -> None:
        session = self.session
        if self.open.isEnabled() and session.results and session.active:
            session.explore(
                Scope(module=int(session.results.shown(session.active).modules[session.focus.genes[0]]) or None)
            )
            session.findings_wanted.emit()

    def _draw(self) -> None:
        self.session.show_with(colour_by="module")
        self.session.arrange("modules")
        self.session.networks_wanted.emit()


def _with_details(results: Results, key: NetworkKey, table: pd.DataFrame, _: CancelToken) -> pd.DataFrame:
    """With how surely each module's genes belong to it, and the annotations that it goes with."""
    found = results.module_associations(*key).query(f"q_value <= {results.view.fdr}")
    phrases = (
        (found.annotation.astype("str") + ": " + found.how.astype("str"))
        .groupby(found.module)
        .agg(lambda each: "; ".join(each[:2]))
    )
    table = table.set_index("module")
    table.insert(
        table.shape[1] - 1, "module_certainty", results.module_members(*key).groupby("module").module_certainty.mean()
    )
    table.insert(table.shape[1] - 1, "goes with", phrases.reindex(table.index).astype("str"))
    return table.dropna(axis=1, how="all").reset_index()
