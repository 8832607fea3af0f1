"""What was found in the samples and corrected, with a button to undo each decision."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ggmdesk.figures.check_plots import check_figure
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.setup.notices import NoticeList, notices_of
from ggmdesk.gui.widgets.basic import STRETCH, Picker, column, label, row, scrolling, show_text
from ggmdesk.gui.widgets.plots.figure_view import FigureView
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare.checks import is_check, is_serious
from ggmdesk.prepare.settings import CORRECTIONS
from ggmdesk.problems import Notice, Remedy

_ABOUT_CORRECTING = "Batches, replicates, dilution and failed samples all join genes that have nothing in common."
_ABOUT_SUBJECT = "The annotation that says which samples come from one individual."
_NOTHING_FOUND = "The samples look like independent specimens. Nothing had to be corrected."
_NOT_CHECKED = "The samples are not checked, and are taken as independent specimens."
_ABOUT_FACTORS = "A tight module of genes can look like a hidden factor. If that is what you study, put it back."


class ChecksPage(LinkedView):
    """Every notice as a card, beside plots of the samples before and after their corrections."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.structure = Picker("Correct the samples", partial(session.set, "structure"), _ABOUT_CORRECTING)
        self.subject = Picker("Subject", partial(session.set, "subject"), _ABOUT_SUBJECT)
        self.verdict, self.advice = label(wrap=True), label(role="muted", wrap=True)
        self.corrected, self.undone = NoticeList(session, "Found and corrected"), NoticeList(session, "Left as it is")
        self.serious, self.notes = NoticeList(session, "Needs your attention"), NoticeList(session, "Notes")
        self.figure_view = FigureView(str, 120)
        findings = QWidget()
        lists = self.serious, self.verdict, self.corrected, self.advice, self.undone, self.notes
        column(*lists, STRETCH, parent=findings, margin=4, gap=10)
        body = row(scrolling(findings), self.figure_view, gap=4)
        body.setStretch(0, 5)
        body.setStretch(1, 5)
        column(row(self.structure, self.subject, STRETCH, gap=12), body, parent=self, gap=4).setStretch(1, 1)

    def refresh(self) -> None:
        recipe, table, data = self.session.recipe, self.session.table, self.session.data
        columns = {name: name for name in (table.samples if table else ())}
        self.structure.offer({"auto": "Where needed", "none": "No"}, recipe.structure)
        self.subject.offer(
            {None: "As paired" if recipe.paired_by else "Not given", **columns}, recipe.subject, bool(columns)
        )
        for picker in (self.structure, self.subject):
            picker.setEnabled(not self.session.is_running)
        notices = notices_of(self.session)
        found = list(filter(is_check, notices))
        self.serious.show_notices(list(filter(is_serious, notices)))
        self.notes.show_notices([notice for notice in notices if not (is_check(notice) or is_serious(notice))])
        is_settled = bool(data and not found and not recipe.uncorrected)
        show_text(self.verdict, _NOT_CHECKED if recipe.structure == "none" else _NOTHING_FOUND if is_settled else "")
        show_text(self.advice, _ABOUT_FACTORS if any(notice.kind == "factors" for notice in found) else "")
        self.corrected.show_notices(found)
        undone = recipe.uncorrected if recipe.structure == "auto" else ()
        self.undone.show_notices([_undone(name, undone) for name in undone])
        if data and not self.is_up_to_date(data):
            self.figure_view.show_figure(check_figure(data, self.theme.palette), self.theme.palette)
        self.figure_view.setVisible(data is not None or self.session.is_loading)


def _undone(name: str, uncorrected: tuple[str, ...]) -> Notice:
    kind, _, number = name.partition(":")
    remedy = Remedy("Correct it again", {"uncorrected": [other for other in uncorrected if other != name]})
    return Notice(kind, f"Hidden factor {number}." if number else f"{CORRECTIONS[kind].label}.", remedy=remedy)
