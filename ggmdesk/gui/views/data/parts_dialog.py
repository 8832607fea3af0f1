"""Making an annotation from part of each sample's name."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.setup.dialog import RecipeDialog
from ggmdesk.gui.widgets.basic import Picker, label, named, row
from ggmdesk.prepare.name_parts import Rule, useful_rules
from ggmdesk.problems import Refusal, counted, listed

_SAMPLES_LOOKED_AT = 1000


class PartsDialog(RecipeDialog):
    """Lists each way of cutting the names that puts the samples into sets, with what it gives."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Make an annotation from names")
        assert session.table is not None
        self._known = session.table.samples.iloc[:: max(1, len(session.table.samples) // _SAMPLES_LOOKED_AT)]
        self._rules: list[Rule] = []
        self.source, self.example = Picker("Take it from", self._list_rules), label(role="muted", wrap=True)
        self.parts = named(QListWidget(), "Parts of the names")
        self.name = named(QLineEdit(placeholderText="such as patient"), "Name of the annotation")
        self.lay_out(self.source, self.example, self.parts, row(label("Call it"), self.name))
        self.resize(560, 380)
        self._list_rules("")

    def _list_rules(self, source: str) -> None:
        self.source.offer({"": "The samples' names", **{name: name for name in self._known}}, source)
        names = self._known[source] if source else self._known.index.to_series()
        found = list(useful_rules(names, source))
        self._rules = [rule for rule, _ in found]
        what = "Choose the part to keep." if found else "No part of these puts the samples into sets."
        self.example.setText(f"These are {listed(names.tolist(), 3)}. {what}")
        self.parts.clear()
        distinct = [made[made != ""].unique() for _, made in found]
        self.parts.addItems([f"{counted(len(values), 'value')}: {listed(values, 5)}" for values in distinct])
        self.parts.setCurrentRow(next((k for k, values in enumerate(distinct) if len(values) > 1), 0))

    def changes(self) -> dict[str, Any]:
        if self.parts.currentRow() < 0:
            raise Refusal("No part is chosen. Take it from another annotation, or type the values into a new column.")
        if not (name := self.name.text().strip()) or name in self._known:
            raise Refusal("The annotation needs a name that no other has. Type one.")
        return {"derive": {**self.session.recipe.derive, name: str(self._rules[self.parts.currentRow()])}}
