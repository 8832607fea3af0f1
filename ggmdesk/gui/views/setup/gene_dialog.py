"""Choosing genes."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QRadioButton, QSpinBox, QWidget

from ggmdesk import defaults
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.setup.dialog import RecipeDialog
from ggmdesk.gui.widgets.basic import STRETCH, button, label, row, show_text
from ggmdesk.gui.widgets.dialogs import ask_open_path
from ggmdesk.prepare.dataset import MAX_GENES
from ggmdesk.prepare.gene_lists import read_gene_sets, split_names
from ggmdesk.problems import Refusal

_ADVICE = "The fewer genes there are for each sample, the more can be found among them."


def _is_narrowed(session: Session) -> bool:
    """Whether only the most variable genes are used, by choice or by default."""
    if session.recipe.top is not None:
        return session.recipe.top > 0
    if session.data:
        return any(notice.kind == "most_variable" for notice in session.data.notices)
    return bool(session.table and len(session.table.genes) > defaults.MOST_UNCHOSEN)


def gene_choice_text(session: Session) -> str:
    """Which genes the recipe uses, in a few words."""
    recipe = session.recipe
    if recipe.neighbors_of:
        return f"Around {recipe.neighbors_of}"
    if recipe.genes:
        return recipe.gene_set or f"A list of {len(recipe.genes):,}"
    how = "most different" if recipe.top_by == "difference" else "most variable"
    return f"{recipe.top or defaults.TOP:,} {how}" if _is_narrowed(session) else "All"


class GeneDialog(RecipeDialog):
    """Chooses all genes, the most variable, those most correlated with one gene, or a list."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Choose genes")
        recipe = session.recipe
        self._sets: dict[str, list[str]] = {recipe.gene_set: list(recipe.genes)} if recipe.gene_set else {}
        self._file = recipe.genes_file
        self.all, self.variable = QRadioButton("All"), QRadioButton("The most variable")
        self.around, self.listed = QRadioButton("The genes most correlated with"), QRadioButton("These genes")
        self.top, self.n_around = QSpinBox(minimum=2, maximum=MAX_GENES), QSpinBox(minimum=2, maximum=MAX_GENES)
        self.top.setValue((not recipe.neighbors_of and recipe.top) or defaults.TOP)
        self.n_around.setValue((bool(recipe.neighbors_of) and recipe.top) or defaults.NEIGHBOURHOOD)
        self.by_difference = QCheckBox("by the difference between the groups")
        self.by_difference.setChecked(recipe.top_by == "difference")
        self.by_difference.setEnabled(recipe.group is not None)
        self.by_difference.clicked.connect(self.variable.click)
        self.centre = QLineEdit(recipe.neighbors_of or "", placeholderText="A gene")
        self.names = QPlainTextEdit("\n".join(recipe.genes))
        self.names.setPlaceholderText("Paste symbols or ids: one on each line, or between commas")
        self.sets = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.sets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if completer := self.sets.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        self.sets.hide()
        self.sets.currentTextChanged.connect(self._show_set)
        self.open_list = button("From a list or GMT file…", self._open_list)
        self.open_list.setAutoDefault(False)
        self.lay_out(
            label(_ADVICE, "muted"),
            self.all,
            row(self.variable, self.top, self.by_difference, STRETCH),
            row(self.around, self.centre, self.n_around),
            row(self.listed, STRETCH, self.open_list),
            self.sets,
            self.names,
        )
        current = (
            self.around
            if recipe.neighbors_of
            else self.listed
            if recipe.genes
            else self.variable
            if _is_narrowed(session)
            else self.all
        )
        current.setChecked(True)
        self.top.valueChanged.connect(self.variable.click)
        self.centre.textEdited.connect(self.around.click)
        self.names.textChanged.connect(self.listed.click)

    def changes(self) -> dict[str, Any]:
        nothing: dict[str, Any] = {"top": None, "genes": (), "gene_set": None, "genes_file": None, "neighbors_of": None}
        nothing["top_by"] = (
            "difference" if self.variable.isChecked() and self.by_difference.isChecked() else "variability"
        )
        if self.listed.isChecked():
            if len(names := split_names(self.names.toPlainText())) < 2:
                raise Refusal("List at least two genes.")
            return nothing | {
                "genes": names,
                "gene_set": next((name for name, members in self._sets.items() if members == names), None),
                "genes_file": self._file,
            }
        if self.around.isChecked():
            if not self.centre.text().strip():
                raise Refusal("Type the name of a gene.")
            return nothing | {"neighbors_of": self.centre.text().strip(), "top": self.n_around.value()}
        return nothing | {"top": self.top.value() if self.variable.isChecked() else 0}

    def _open_list(self) -> None:
        path = ask_open_path(self, "Open a gene list", "Gene lists (*.gmt *.txt *.csv *.gz);;All files (*)")
        if path is None:
            return
        try:
            self._sets, self._file = read_gene_sets(path), path
        except Refusal as refusal:
            show_text(self.problem, str(refusal))
            return
        self.sets.clear()
        self.sets.addItems(list(self._sets))
        self.sets.setVisible(len(self._sets) > 1)

    def _show_set(self, name: str) -> None:
        if name in self._sets:
            self.names.setPlainText("\n".join(self._sets[name]))
