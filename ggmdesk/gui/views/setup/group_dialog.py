"""Choosing, merging and renaming groups."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.setup.dialog import RecipeDialog
from ggmdesk.gui.widgets.basic import label, scrolling
from ggmdesk.prepare.annotations import known_values
from ggmdesk.problems import Refusal, counted

MAX_LISTED = 200
_ADVICE = "Untick a group to leave its samples out. Give groups the same name to merge them."


class GroupDialog(RecipeDialog):
    """Lists the groups to keep, merge or rename. The recipe must already have a ``group``."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Groups")
        recipe, content = session.recipe, QWidget()
        assert session.table is not None
        assert recipe.group is not None
        sizes = known_values(session.table.samples, recipe.group).value_counts(sort=False).drop("", errors="ignore")
        self.rows: dict[str, tuple[QCheckBox, QLineEdit]] = {}
        grid = QGridLayout(content)
        for row_index, (old, size) in enumerate(sizes.items()):
            new = recipe.rename_groups.get(old, old)
            self.rows[old] = tick, name = QCheckBox(shortened(old, 40).replace("&", "&&")), QLineEdit(new)
            tick.setChecked(not recipe.keep_groups or new in recipe.keep_groups)
            for column_index, widget in enumerate((tick, label(counted(size, "sample"), "muted"), name)):
                grid.addWidget(widget, row_index, column_index)
        grid.setRowStretch(len(sizes), 1)
        self.lay_out(label(_ADVICE, "muted"), scrolling(content))
        self.resize(640, min(140 + 32 * len(sizes), 520))

    def changes(self) -> dict[str, Any]:
        names = {old: name.text().strip() or old for old, (_, name) in self.rows.items()}
        kept = [names[old] for old, (tick, _) in self.rows.items() if tick.isChecked()]
        if not kept:
            raise Refusal("Tick at least one group.")
        if clashes := [old for old, (tick, _) in self.rows.items() if not tick.isChecked() and names[old] in kept]:
            raise Refusal(f"{clashes[0]} is left out, but has the name of a group that is kept. Tick it or rename it.")
        return {
            "rename_groups": {old: new for old, new in names.items() if new != old},
            "keep_groups": list(dict.fromkeys(kept)) if len(kept) < len(names) else (),
        }
