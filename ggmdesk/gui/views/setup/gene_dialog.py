"""Choosing genes."""

from functools import cache
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from ggmdesk import defaults
from ggmdesk.analysis.capacity import rough_cost
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.setup.dialog import RecipeDialog
from ggmdesk.gui.widgets.basic import STRETCH, button, label, row, show_text
from ggmdesk.gui.widgets.dialogs import ask_open_path
from ggmdesk.gui.widgets.gene_box import GeneBox
from ggmdesk.knowledge.ontology import members_of, set_names
from ggmdesk.prepare.dataset import MAX_GENES
from ggmdesk.prepare.gene_lists import read_gene_sets, split_names
from ggmdesk.prepare.gene_search import GeneSearch
from ggmdesk.problems import Refusal

NO_CHOICE: dict[str, Any] = {"top": None, "genes": (), "gene_set": None, "genes_file": None, "neighbors_of": None}
_ABOUT_AROUND = "They are found in a network of every gene, which takes as long as All."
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


def cost_of_all(session: Session) -> str:
    """How long a run on every gene would take, in words."""
    if session.table is None:
        return ""
    (n, p), n_datasets = session.table.values.shape, len(session.data.datasets) if session.data else 1
    return f"up to {p:,}, for {rough_cost(session.recipe.methods, n, min(p, MAX_GENES), n_datasets)}"


class GeneDialog(RecipeDialog):
    """Chooses all genes, the most variable, those around one gene, or a list; and any to leave out."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Choose genes")
        recipe = session.recipe
        self._sets: dict[str, list[str]] = {recipe.gene_set: list(recipe.genes)} if recipe.gene_set else {}
        self._file = recipe.genes_file
        self.all, self.variable = QRadioButton("All"), QRadioButton("The most variable")
        self.around, self.listed = QRadioButton("The genes around"), QRadioButton("These genes")
        self.top, self.n_around = QSpinBox(minimum=2, maximum=MAX_GENES), QSpinBox(minimum=2, maximum=MAX_GENES)
        self.top.setValue((not recipe.neighbors_of and recipe.top) or defaults.TOP)
        self.n_around.setValue((bool(recipe.neighbors_of) and recipe.top) or defaults.NEIGHBOURHOOD)
        self.by_difference = QCheckBox("by the difference between the groups")
        self.by_difference.setChecked(recipe.top_by == "difference")
        self.by_difference.setEnabled(recipe.group is not None)
        self.by_difference.clicked.connect(self.variable.click)
        self.centre = GeneBox(cache(lambda: GeneSearch(session.table.genes) if session.table else None))
        self.centre.setText(recipe.neighbors_of or "")
        self.excluded = QLineEdit("; ".join(recipe.exclude), placeholderText="Genes or sets, between semicolons")
        self.ontology = QLineEdit(placeholderText="Or type a Gene Ontology set, such as “cell cycle”")
        for field in (self.ontology, self.excluded):
            completer = QCompleter(sorted(set_names(), key=len), field, filterMode=Qt.MatchFlag.MatchContains)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            field.setCompleter(completer)
        self.ontology.textChanged.connect(self._take_from_ontology)
        self.names = QPlainTextEdit("\n".join(recipe.genes))
        self.names.setPlaceholderText("Paste symbols or ids: one on each line, or between commas")
        self.sets = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.sets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if of_sets := self.sets.completer():
            of_sets.setFilterMode(Qt.MatchFlag.MatchContains)
            of_sets.setCompletionMode(of_sets.CompletionMode.PopupCompletion)
        self.sets.hide()
        self.sets.currentTextChanged.connect(self._show_set)
        self.open_list = button("From a list or GMT file…", self._open_list)
        self.open_list.setAutoDefault(False)
        self.lay_out(
            label(_ADVICE, "muted"),
            row(self.all, label(cost_of_all(session), "muted"), STRETCH),
            row(self.variable, self.top, self.by_difference, STRETCH),
            row(self.around, self.centre, self.n_around),
            label(_ABOUT_AROUND, "muted"),
            row(self.listed, STRETCH, self.open_list),
            self.sets,
            self.names,
            self.ontology,
            row(label("Leave out"), self.excluded),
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
        typed = filter(None, map(str.strip, self.excluded.text().split(";")))
        # A set's name can have commas and blanks in it, which otherwise separate genes.
        nothing = NO_CHOICE | {
            "exclude": [k for each in typed for k in ([each] if members_of(each) else split_names(each))]
        }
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

    def _take_from_ontology(self, text: str) -> None:
        if found := members_of(text):
            self._sets, self._file = dict([found]), None
            self._show_set(found[0])

    def _show_set(self, name: str) -> None:
        if name in self._sets:
            self.names.setPlainText("\n".join(self._sets[name]))
