"""What was found: one large network beside a few sentences, and the way into a network that is too large to draw."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import WHOLE, Scope
from ggmdesk.export.findings import Finding, Topic, findings_of
from ggmdesk.gui.model.background import JobSlot
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.findings.picture import Content, Picture
from ggmdesk.gui.views.findings.sentences import Sentences
from ggmdesk.gui.views.inspector import Inspector
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.widgets.basic import STRETCH, button, card, column, label, link, row, scrolling, short_label
from ggmdesk.gui.widgets.gene_box import GeneBox
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.jobs import CancelToken
from ggmdesk.prepare import POOLED

_DRAFT = Finding("Direct links", "This is a first look, which is still being refined.")
_ABOUT_NARROWING = "Fit every method to just the genes in view. You can come back to the whole network."


class FindingsView(LinkedView):
    """The Findings tab. It only asks for other pages and for the figure, which the workspace opens."""

    evidence_wanted = Signal(str)
    methods_wanted = Signal()
    figure_wanted = Signal()

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self._working = JobSlot(session.background)
        self._genes = tuple[str, ...]()
        self.content: Content | None = None
        self._said: tuple[tuple, list[Finding]] = (), []  # the sentences, which stay while the user explores
        self.search, self.note = GeneBox(session.gene_search), label(role="warning")
        self.search.setFixedWidth(150)
        self.search.found.connect(self._find)
        self.search.textChanged.connect(self.note.clear)
        self.back = link("◂ Back to the overview", partial(session.explore, WHOLE))
        self.further = link("Add their neighbours", self._go_further)
        self.title, self.picture = short_label("heading"), Picture(session)
        self.sentences, self.inspector = Sentences(self._lead), Inspector(session, theme)
        self.inspector.setFixedHeight(270)
        self.methods = button("Compare the methods", self._compare, hint="Glasso, CLIME and StepGraph side by side.")
        self.figure = button("Make a figure…", self.figure_wanted.emit)
        tools = row(self.search, self.note, self.back, self.further, STRETCH)
        drawing = column(tools, self.title, self.picture, self.picture.legends, gap=4)
        drawing.setStretch(2, 1)
        side = QWidget()
        side.setFixedWidth(350)
        column(scrolling(self.sentences), self.inspector, row(self.methods, self.figure), parent=side, gap=4)
        row(card(drawing, margin=6), side, parent=self, margin=2, gap=4).setStretch(0, 1)

    @property
    def is_working(self) -> bool:
        """Whether what is shown is about to be replaced."""
        return self._working.is_busy

    def refresh(self) -> None:
        session, palette = self.session, self.theme.palette
        if (results := session.results) is None:
            return
        self.search.call_them(session.noun)
        self.back.setVisible(session.scope != WHOLE)
        self.further.setVisible(bool(session.scope.around) and session.scope.depth < 5)
        self.methods.setText("Compare methods on these" if session.scope != WHOLE else "Compare the methods")
        self.methods.setToolTip(_ABOUT_NARROWING if session.scope != WHOLE else "")
        self.methods.setEnabled(session.scope == WHOLE or not session.is_running)
        self.figure.setEnabled(not session.is_running and bool(results.fits))
        source, key = self._source(results)
        self.inspector.setVisible(bool(session.focus.genes) and session.active == key and source is results)
        if source is None:
            self._wait(
                results.failures[key].message
                if key in results.failures
                else "Fitting…"
                if session.is_running
                else "Not fitted."
            )
            return
        if self._genes != results.data.genes:  # the old picture's genes have other numbers
            self._genes = results.data.genes
            self._wait("")
        view, outputs = results.view, source.outputs
        done = (
            [source.shown(each) for each in source.fits if each.method == key.method],
            outputs.differences,
            outputs.validation,
        )
        basis = done, key, view.fdr, view.holds_by
        if not self.is_up_to_date(basis, session.scope, view.figure.colour, view.figure.moved):
            said = self._said[1] if self._said[0] == basis else None
            work = partial(_work_out, source, key, session.scope, self.theme, said if source is results else [_DRAFT])
            self._working.start(work, partial(self._take, basis), session.fail)
        if self.content:
            self.picture.draw(self.content, palette)

    def _source(self, results: Results) -> tuple[Results | None, NetworkKey]:
        """While the recommended method is at work, its draft stands in for it, and no other method does."""
        session, methods = self.session, results.outputs.plan.methods
        group = session.active.group if session.active else POOLED
        key = NetworkKey(max(methods, key=lambda method: method.is_recommended).name, group)
        if not session.is_running and results.fits:
            key = key._replace(method=results.main_key.method)
        draft = session.draft and Results(session.draft, results.view)
        return next((each for each in (results, draft) if each and key in each.fits), None), key

    def _wait(self, message: str) -> None:
        self._working.cancel()
        self.content, self._drawn_from = None, ()
        self.title.clear()
        self.sentences.show_findings(())
        self.picture.say(message, self.theme.palette)

    def _take(self, basis: tuple, outcome: tuple[Content, list[Finding]]) -> None:
        self.content, findings = outcome
        self._said = basis, findings
        self.title.setText(self.content.title)
        self.sentences.show_findings(findings)
        self.picture.draw(self.content, self.theme.palette)

    def _find(self, gene: str) -> None:
        results = self.session.results
        if not (gene and results):
            self.note.setText("Not among the analysed ones")
            return
        self.session.explore(Scope(around=gene))
        self.session.select(results.data.genes.index(gene), key=self._source(results)[1])

    def _go_further(self) -> None:
        self.session.explore(self.session.scope.but(depth=self.session.scope.depth + 1))

    def _lead(self, topic: Topic) -> None:
        if self.content:
            self.session.activate(self.content.key)
        self.evidence_wanted.emit(topic)

    def _compare(self) -> None:
        session, scene = self.session, self.content and self.content.scene
        if session.scope != WHOLE and scene and session.results:
            if len(scene.genes) < 3:
                self.note.setText("Too few to compare on")
                return
            part = (
                f"module {session.scope.module}"
                if session.scope.module
                else f"the neighbourhood of {session.scope.around}"
            )
            session.narrow_to(scene.names, f"{part} in a network of {len(session.results.data.genes):,}")
        self.methods_wanted.emit()


def _work_out(
    results: Results, key: NetworkKey, scope: Scope, theme: Theme, said: list[Finding] | None, _: CancelToken
) -> tuple[Content, list[Finding]]:
    return Content.of(results, key, scope, theme.palette), said or findings_of(results, key)
