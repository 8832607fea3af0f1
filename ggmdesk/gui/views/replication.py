"""What is found again in a second cohort, or in samples that were held out."""

from functools import partial

import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.plan import VALIDATE
from ggmdesk.analysis.replication import replication_sentence
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, button, card, column, label, link, row
from ggmdesk.gui.widgets.dialogs import ask_open_path
from ggmdesk.gui.widgets.frame_table import FrameTable
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.problems import Refusal

_INVITATION = (
    "The best evidence for an edge is to find it again in other samples. Choose a second table of the same genes, or "
    "hold a third of your samples out."
)
_ABOUT_HOLDING_OUT = "The networks are fitted again without those samples, so they will have fewer edges."
_SHOWN = ["Source", "Target", "holds", "replicates", "partial_correlation", "validation_strength", "validation_p_value"]
_HELD_OUT = 0.33


class ReplicationView(LinkedView):
    """The Replication tab chooses the other samples, and lists how the active network's edges and modules fare."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.verdict, self._pairs = label(wrap=True), pd.DataFrame()
        self.choose = button("Choose a second cohort…", self._choose)
        self.hold_out = button("Hold samples out", self._hold_out, hint=_ABOUT_HOLDING_OUT)
        self.remove = link("Remove", partial(session.extend, validate=None, hold_out=0))
        self.edges, self.modules = FrameTable("Edges"), FrameTable("Modules")
        self.edges.picked.connect(self._select)
        self._tables = [
            card(label(name, "heading"), table, margin=6)
            for name, table in (("Edges", self.edges), ("Modules", self.modules))
        ]
        tools = row(self.choose, self.hold_out, STRETCH, self.remove)
        layout = column(card(self.verdict, tools, margin=6), *self._tables, parent=self, margin=2, gap=4)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        layout.addStretch(0)

    def refresh(self) -> None:
        session, results, key = self.session, self.session.results, self.session.active
        if not (results and key):
            return
        is_busy = session.is_running or session.is_loading
        for widget in (self.choose, self.hold_out, self.remove):
            widget.setEnabled(not is_busy)
        self.remove.setVisible(bool(session.recipe.validate or session.recipe.hold_out))
        if results.outputs.validation is None or key not in results.fits:
            failure, is_planned = results.outputs.failed.get(VALIDATE), VALIDATE in results.outputs.plan.tasks
            self._show((failure.message if failure else "Checking…" if is_busy and is_planned else _INVITATION, []))
            self.is_up_to_date()
        elif not self.is_up_to_date(
            results.outputs.validation, results.shown(key), results.view.fdr, results.holds(key).sum()
        ):
            self.work_out(partial(_content, results, key), self._show, is_slow=True)

    def _show(self, content: tuple[str, list[pd.DataFrame]]) -> None:
        text, frames = content
        self.verdict.setText(text)
        for frame in self._tables:
            frame.setVisible(bool(frames))
        if frames:
            self._pairs = frames[0]
            self.edges.show_frame(frames[0][[name for name in _SHOWN if name in frames[0]]])
            self.modules.show_frame(frames[1])

    def _select(self, row: int) -> None:
        if results := self.session.results:
            self.session.select(*map(results.data.genes.index, self._pairs.iloc[row, :2]))

    def _choose(self) -> None:
        if path := ask_open_path(self, "Choose a second cohort"):
            self.session.extend(validate=path, hold_out=0)

    def _hold_out(self) -> None:
        self.session.extend(validate=None, hold_out=_HELD_OUT)


def _content(results: Results, key: NetworkKey) -> tuple[str, list[pd.DataFrame]]:
    try:
        edges = results.validation(*key).sort_values("replicates", key=pd.isna, kind="stable", ignore_index=True)
        return replication_sentence(results, key), [edges, results.module_validation(*key)]
    except Refusal as refusal:
        return str(refusal), []
