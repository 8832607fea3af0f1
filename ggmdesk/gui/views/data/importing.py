"""How the file was read, with the means to read it otherwise."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.data.grid import Grid
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.setup.attachments import Attachment
from ggmdesk.gui.widgets.basic import STRETCH, Picker, column, label, link, menu_text, row, short_label, show_text
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare.settings import REPEATS
from ggmdesk.prepare.steps.labels import OWN_NAMES, label_column, repeats_rule
from ggmdesk.problems import Notice, Refusal, listed
from ggmdesk.tables import Table
from ggmdesk.tables.table import Role

_ABOUT_ROLES = "The top of the file. Click a heading to change what its column is taken for."
_ABOUT_ANNOTATION = "A table that gives each probe or id its symbol, such as the platform table from GEO."


def role_names(table: Table, noun: str) -> dict[Role, str]:
    """Return what each role of a column is called, which depends on whether genes are in rows."""
    if table.preview and "samples" in table.preview.roles:
        return {
            "samples": "sample names",
            "names": f"{noun} names",
            "values": "values",
            "annotation": "other",
            "ignored": "ignored",
        }
    down, across = (noun, "sample") if table.genes_in == "rows" else ("sample", noun)
    return {
        "names": f"{down} names",
        "values": across,
        "annotation": f"about {down}s",
        "ignored": "ignored",
        "samples": "sample names, in long form",
    }


class DecisionList(QWidget):
    """Says what was decided about the file, with a menu of the next most likely readings."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.text, self.menu = session, label(role="muted", wrap=True), QMenu(self)
        self.otherwise = QPushButton("Read otherwise")
        self.otherwise.setProperty("role", "field")
        self.otherwise.setMenu(self.menu)
        row(self.text, self.otherwise, parent=self).setStretch(0, 1)

    def show_decisions(self, decisions: Sequence[Notice]) -> None:
        """Show just these."""
        self.text.setText(" ".join(decision.message for decision in decisions))
        self.menu.clear()
        for remedy in filter(None, (decision.remedy for decision in decisions)):
            self.menu.addAction(menu_text(remedy.label), partial(self._session.edit, **remedy.changes))
        self.otherwise.setVisible(not self.menu.isEmpty())
        self.setVisible(bool(decisions))


class ImportPage(LinkedView):
    """Previews the top of the file, and lets the user correct how it is read."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme, "card")
        self.summary = label(role="lead", wrap=True)
        self.genes, self.samples, self.annotations = short_label(), short_label(), short_label()
        self.decisions = DecisionList(session)
        self.sheet = Picker("Sheet", partial(session.set, "sheet"))
        self.decimal = Picker("Decimals", partial(session.set, "decimal"))
        self.label_by = Picker("Label genes by", partial(session.set, "label_by"))
        self.repeats = Picker("Repeated names", partial(session.set, "repeats"))
        self.annotation = Attachment(session, "annotation", _ABOUT_ANNOTATION)
        self.hint, self.reset = (
            label(_ABOUT_ROLES, "muted"),
            link("Undo changed roles", partial(session.set, "roles", {})),
        )
        self.preview, self.menu = Grid(), QMenu(self)
        self.preview.verticalHeader().hide()
        self.preview.horizontalHeader().sectionClicked.connect(self._offer_roles)
        layout = column(
            self.summary,
            column(self.genes, self.samples, self.annotations, gap=2),
            self.decisions,
            row(self.sheet, self.decimal, self.label_by, self.repeats, STRETCH, gap=14),
            row(self.annotation, STRETCH),
            row(self.hint, self.reset, STRETCH),
            self.preview,
            parent=self,
            margin=10,
            gap=8,
        )
        layout.setStretchFactor(self.preview, 1)
        layout.addStretch(0)

    def refresh(self) -> None:
        session, recipe, table = self.session, self.session.recipe, self.session.table
        sheets, noun = session.loaded.sheets("file"), session.noun
        waiting = "Reading the table…" if session.is_loading else "The table has not been read."
        self.summary.setText(f"{table.summary(noun)}, with {noun}s in {table.genes_in}" if table else waiting)
        show_text(self.genes, f"{noun.capitalize()}s: {listed(table.values.columns, 12)}" if table else "")
        show_text(self.samples, f"Samples: {listed(table.values.index, 12)}" if table else "")
        known = table.samples.columns if table else ()
        show_text(self.annotations, f"Known about the samples: {listed(known, 12)}" if len(known) else "")
        self.decisions.show_decisions(
            [*(table.decisions if table else ()), *(session.data.decisions if session.data else ())]
        )
        self.sheet.offer(
            {name: name for name in sheets},
            table.sheet if table else recipe.sheet,
            len(sheets) > 1,
        )
        is_text = not (sheets or recipe.simulation)
        self.decimal.offer({None: "Automatic", ".": "1.5", ",": "1,5"}, recipe.decimal, is_text)
        columns = {name: name for name in (table.genes if table else ())}
        self.label_by.offer({OWN_NAMES: "Own names", **columns}, self._label_column(), bool(columns))
        is_relabelled = self._label_column() != OWN_NAMES
        has_repeats = is_relabelled or bool(table and len(set(table.written_genes)) < len(table.written_genes))
        rule = repeats_rule(recipe, is_relabelled)
        self.repeats.offer({name: option.label for name, option in REPEATS.items()}, rule, has_repeats)
        self.annotation.refresh()
        self.reset.setVisible(bool(recipe.roles))
        preview = table.preview if table else None
        self.hint.setVisible(preview is not None)
        self.preview.setVisible(preview is not None)
        if table and preview and not self.is_up_to_date(id(preview), noun):
            names, palette = role_names(table, noun), self.theme.palette
            colours = {
                "names": palette.accent,
                "samples": palette.accent,
                "values": palette.ink,
                "annotation": palette.found,
                "ignored": palette.muted,
            }
            headings = [
                f"{heading}\n{names[role]} ▾" for heading, role in zip(preview.headings, preview.roles, strict=True)
            ]
            self.preview.fill(
                headings, [""] * len(preview.numbers), preview.text, [colours[role] for role in preview.roles]
            )

    def _label_column(self) -> str:
        try:
            return (self.session.table and label_column(self.session.table, self.session.recipe)) or OWN_NAMES
        except Refusal:  # preparation says so too
            return OWN_NAMES

    def _offer_roles(self, section: int) -> None:
        table, header = self.session.table, self.preview.horizontalHeader()
        if not (table and table.preview):
            return
        self.menu.clear()
        for role, name in role_names(table, self.session.noun).items():
            action = self.menu.addAction(
                name.capitalize(), partial(self._set_role, table.preview.headings[section], role)
            )
            action.setCheckable(True)
            action.setChecked(role == table.preview.roles[section])
        self.menu.popup(header.mapToGlobal(QPoint(header.sectionViewportPosition(section), header.height())))

    def _set_role(self, heading: str, role: Role) -> None:
        is_long = bool(
            self.session.table and self.session.table.preview and "samples" in self.session.table.preview.roles
        )
        single = ("names", "samples", "values") if is_long else ("names", "samples")
        others = {
            key: assigned
            for key, assigned in self.session.recipe.roles.items()
            if assigned != role or role not in single
        }
        # The orientation has been seen and accepted, so a changed role must not flip it.
        genes_in = self.session.table.genes_in if self.session.table else None
        self.session.edit(roles=others | {heading: role}, genes_in=genes_in)
