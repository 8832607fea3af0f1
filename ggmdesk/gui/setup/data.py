"""Data and Prepare: how the file is read, and how its samples are grouped."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox

from ggmdesk.gui.linked import LinkedView
from ggmdesk.gui.session import Session
from ggmdesk.gui.theme import Theme
from ggmdesk.gui.widgets import STRETCH, button, column, hinted, label, link, row, short_label, show_text, tip
from ggmdesk.problems import listed

_ABOUT_CENTRING = (
    "Genes that are all higher in one group would look linked when the groups are pooled. Taking out each "
    "group's mean first prevents that."
)


class DataSection(LinkedView):
    open_requested = Signal()

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.file, self.summary = short_label("heading"), label(wrap=True)
        self.genes, self.samples = short_label("muted"), short_label("muted")
        self.orientation = {
            "rows": button("Rows", self._genes_in_rows),
            "columns": button("Columns", self._genes_in_columns),
        }
        for choice in self.orientation.values():
            choice.setCheckable(True)
        self.back = button("Back to your table", session.go_back)
        heading = row(label("Data", "section"), STRETCH, link("Open another…", self.open_requested.emit))
        orientation = row(label("Genes are in"), STRETCH, *self.orientation.values(), gap=3)
        column(heading, self.file, self.summary, orientation, self.genes, self.samples, self.back, parent=self, gap=4)

    def refresh(self) -> None:
        session, table = self.session, self.session.table
        self.file.setText(session.recipe.source_name)
        self.back.setVisible(session.set_aside is not None)
        read = session.data or table
        show_text(self.summary, read.summary() if read else "Reading…" if session.is_loading else "")
        show_text(self.genes, f"Genes: {listed(table.values.columns)}" if table else "")
        show_text(self.samples, f"Samples: {listed(table.values.index)}" if table else "")
        for genes_in, choice in self.orientation.items():
            choice.setEnabled(session.recipe.file is not None)
            choice.setChecked(genes_in == (table.genes_in if table else session.recipe.genes_in))

    def _genes_in_rows(self) -> None:
        self.session.edit(genes_in="rows")

    def _genes_in_columns(self) -> None:
        self.session.edit(genes_in="columns")


class PrepareSection(LinkedView):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.group = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.group.setToolTip(tip("Fit a network to each group of samples, and one to all of them pooled."))
        self.group.activated.connect(self._regroup)
        self.sizes = label(role="muted", wrap=True)
        self.centre = hinted(QCheckBox("Centre groups before pooling"), _ABOUT_CENTRING)
        self.centre.clicked.connect(self._set_centring)
        grouping = row(label("Group by"), self.group)
        grouping.setStretch(1, 1)
        column(label("Prepare", "section"), grouping, self.sizes, self.centre, parent=self, gap=4)

    def refresh(self) -> None:
        recipe, table, data = self.session.recipe, self.session.table, self.session.data
        columns = [] if table is None else table.samples.columns.tolist()
        if not self.is_up_to_date(columns):
            self.group.clear()
            self.group.addItem("No groups", None)
            for name in columns:
                self.group.addItem(name, name)
        self.group.setCurrentIndex(max(0, self.group.findData(recipe.group)))
        self.group.setEnabled(bool(columns))
        self.centre.setChecked(recipe.centre_within_groups)
        self.centre.setVisible(recipe.group is not None)
        if data and recipe.group:
            text = listed([f"{name} {len(dataset.values):,}" for name, dataset in data.datasets.items()])
        elif data and columns:
            text = f"If {listed(columns, 2)} marks different conditions, group by it."
        else:
            text = "The table has no text column to group by." if data else ""
        show_text(self.sizes, text)

    def _regroup(self) -> None:
        self.session.edit(group=self.group.currentData())

    def _set_centring(self) -> None:
        self.session.edit(centre_within_groups=self.centre.isChecked())
