"""Prepare: groups, the transform, the genes, and what few need."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLabel, QMenu, QPushButton, QSpinBox, QWidget

from ggmdesk.figures.labels import shortened
from ggmdesk.gui.model.session import Session
from ggmdesk.gui.views.linked import LinkedView
from ggmdesk.gui.views.setup.attachments import Attachment
from ggmdesk.gui.views.setup.gene_dialog import NO_CHOICE, GeneDialog, cost_of_all, gene_choice_text
from ggmdesk.gui.views.setup.group_dialog import MAX_LISTED, GroupDialog
from ggmdesk.gui.widgets.basic import STRETCH, Picker, button, column, hinted, label, link, menu_text, row, show_text
from ggmdesk.gui.widgets.dialogs import ask_open_path
from ggmdesk.gui.widgets.theme import Theme
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.settings import TRANSFORMS, Variables
from ggmdesk.prepare.steps.covariates import ChooseCovariates
from ggmdesk.problems import listed

_LABEL_WIDTH = 82
_ABOUT_SHEET = "A table with a row for each sample, such as its condition and batch, or a CLS file."
_ABOUT_GROUPS = "Fit a network to each group of samples, and one to all of them pooled."
_ABOUT_CENTRING = (
    "Genes that are all higher in one group would look linked when the groups are pooled. Taking out each "
    "group's mean first prevents that."
)
_ABOUT_ADJUSTING = "A batch, or a trait such as age, joins the genes that it shifts. Adjusting takes that out."
_ABOUT_NORMALISING = "Take out each sample's overall level. Automatic: after a log, with 200 genes or more."
_ABOUT_ZEROS = "In proteomics, 0 means that a protein was not detected. Automatic: missing in protein reports."
_ABOUT_PRIOR = "An edge list, such as STRING's. The fits lean on it as far as your samples bear it out."
_SHARES_FILLED = (0.1, 0.2, 0.3, 0.5)


class PrepareSection(LinkedView):
    """Edits the recipe's preparation, with the rarer settings folded away under More."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session, theme)
        self.sheet = Attachment(session, "samples", _ABOUT_SHEET)
        self.group = Picker("Group by", partial(session.set, "group"), _ABOUT_GROUPS)
        self.sizes = label(role="muted", wrap=True)
        self.edit_groups = link("Edit", self._edit_groups, "Choose, merge and rename the groups.")
        about = "\n".join(f"{option.label}: {option.explanation}" for option in TRANSFORMS.values())
        self.transform = Picker("Transform", partial(session.set, "transform"), about)
        self.genes = button("", self._choose_genes, "field")
        self.adjust, self.covariates = hinted(QPushButton(), _ABOUT_ADJUSTING), QMenu(self)
        self.adjust.setProperty("role", "field")
        self.adjust.setMenu(self.covariates)
        self.covariates.aboutToShow.connect(self.fill_covariates)
        self.prior, priors = hinted(QPushButton(), _ABOUT_PRIOR), QMenu(self)
        self.prior.setProperty("role", "field")
        self.prior.setMenu(priors)
        priors.addAction("Choose a file…", self.choose_prior)
        priors.addAction("None", partial(session.set, "prior", None))
        self.centre = hinted(QCheckBox("Centre groups before pooling"), _ABOUT_CENTRING)
        self.centre.clicked.connect(self._set_centring)
        self.missing = Picker("Missing", self._set_missing, "Gaps are filled in with the gene's median.")
        self.zeros = Picker("Zeros", partial(session.set, "zero_is_missing"), _ABOUT_ZEROS)
        self.normalise = Picker("Normalise", partial(session.set, "normalise"), _ABOUT_NORMALISING)
        self.min_count = hinted(QSpinBox(maximum=100_000), "For counts: what a gene must reach in half of the samples.")
        self.min_count.setKeyboardTracking(False)
        self.min_count.valueChanged.connect(partial(session.set, "min_count"))
        self._more, self.fold = QWidget(), link("More", self._toggle_more)
        self._more.hide()
        self.variables = Picker("They are", partial(session.set, "variables"), "What sentences call the variables.")
        self.every_gene, self._genes_title = link("Use all", self._use_all), label()
        rows = [
            row(label(text), field)
            for text, field in (
                ("Adjust for", self.adjust),
                ("Known pairs", self.prior),
                ("Least count", self.min_count),
            )
        ]
        column(
            *rows[1:], self.centre, self.missing, self.zeros, self.normalise, self.variables, parent=self._more, gap=4
        )
        sizes = row(self.sizes, self.edit_groups)
        sizes.setStretch(0, 1)
        heading = row(label("Prepare", "section"), STRETCH, self.fold)
        genes = row(self._genes_title, self.genes), row(STRETCH, self.every_gene)
        column(heading, self.sheet, self.group, sizes, self.transform, *genes, rows[0], self._more, parent=self, gap=4)
        for title in self.findChildren(QLabel):
            if not title.property("role"):
                title.setFixedWidth(_LABEL_WIDTH)

    def refresh(self) -> None:
        recipe, table, data = self.session.recipe, self.session.table, self.session.data
        columns = [] if table is None else table.samples.columns.tolist()
        self.sheet.refresh()
        if not self.is_up_to_date(table, data, recipe.group):
            candidates = self._grouping_columns()
            ordered = {name: name for name in (*candidates, *columns)}
            self.group.offer({None: "No groups", **ordered}, recipe.group)
            show_text(self.sizes, self._about_groups(candidates))
        self.group.setEnabled(bool(columns))
        self.edit_groups.setVisible(
            bool(table and recipe.group in columns and table.samples[recipe.group].nunique() <= MAX_LISTED)
        )
        transforms = {name: option.label for name, option in TRANSFORMS.items()}
        if data and recipe.transform == "auto":
            transforms["auto"] = f"{transforms[data.transform]} (auto)"
        self.transform.offer(transforms, recipe.transform)
        self.genes.setText(shortened(gene_choice_text(self.session), 18).replace("&", "&&").rstrip("…") + "…")
        noun = self.session.noun
        self._genes_title.setText(f"{noun.capitalize()}s")
        self.every_gene.setText(f"Use all {noun}s")
        self.every_gene.setVisible(gene_choice_text(self.session) != "All" and table is not None)
        self.every_gene.setToolTip(cost_of_all(self.session))
        self.variables.offer(
            {None: "Automatic", **{k: f"{k.capitalize()}s" for k in get_args(Variables)}}, recipe.variables
        )
        steps = (step for step, _ in (data.records if data else ()) if isinstance(step, ChooseCovariates))
        found = [f"{name} (auto)" for step in steps for name in step.names]
        self.adjust.setText(menu_text(shortened(", ".join(recipe.adjust or found) or "Nothing", 18)))
        self.prior.setText(menu_text(shortened(recipe.prior.name if recipe.prior else "None", 18)))
        self.adjust.setEnabled(bool(columns))
        self.centre.setChecked(recipe.centre_within_groups)
        self.centre.setEnabled(recipe.group is not None)
        shares = {share: f"Fill in up to {share:.0%}" for share in sorted({*_SHARES_FILLED, recipe.max_missing} - {0})}
        self.missing.offer({0: "Drop those genes", **shares}, recipe.max_missing if recipe.missing == "impute" else 0)
        self.zeros.offer({None: "Automatic", False: "Are values", True: "Are missing"}, recipe.zero_is_missing)
        self.normalise.offer({None: "Automatic", True: "Yes", False: "No"}, recipe.normalise)
        with QSignalBlocker(self.min_count):
            self.min_count.setValue(round(min(recipe.min_count, self.min_count.maximum())))

    def choose_prior(self) -> None:
        """Ask for a list of known pairs."""
        if path := ask_open_path(self, "Choose a list of known pairs"):
            self.session.set("prior", path)

    def fill_covariates(self) -> None:
        """List the sample annotations in the menu, and tick those that are adjusted for."""
        recipe, table = self.session.recipe, self.session.table
        self.covariates.clear()
        for name in table.samples if table else ():
            action = self.covariates.addAction(name.replace("&", "&&"), partial(self._toggle_covariate, name))
            action.setCheckable(True)
            action.setChecked(name in recipe.adjust)

    def _grouping_columns(self) -> list[str]:
        """Those with two or more groups that are large enough."""
        columns = self.session.table.samples.items() if self.session.table else ()
        return [name for name, labels in columns if (labels[labels != ""].value_counts() >= MIN_SAMPLES).sum() > 1]

    def _about_groups(self, candidates: list[str]) -> str:
        table, data = self.session.table, self.session.data
        if not (table and data):
            return ""
        if self.session.recipe.group:
            return listed([f"{shortened(name, 24)} {len(dataset.values):,}" for name, dataset in data.datasets.items()])
        if candidates:
            return f"If {' or '.join(candidates[:2])} marks different conditions, group by it."
        return "" if table.samples.shape[1] else "To compare conditions, add a sample sheet."

    def _toggle_covariate(self, name: str) -> None:
        chosen = self.session.recipe.adjust
        self.session.edit(adjust=[other for other in chosen if other != name] if name in chosen else [*chosen, name])

    def _set_centring(self) -> None:
        self.session.edit(centre_within_groups=self.centre.isChecked())

    def _set_missing(self, share: float) -> None:
        self.session.edit(**{"missing": "impute", "max_missing": share} if share else {"missing": "drop"})

    def _edit_groups(self) -> None:
        GroupDialog(self.session, self).open()

    def _use_all(self) -> None:
        self.session.edit(**NO_CHOICE | {"top": 0})

    def _choose_genes(self) -> None:
        GeneDialog(self.session, self).open()

    def _toggle_more(self) -> None:
        self._more.setVisible(self._more.isHidden())
        self.fold.setText("More" if self._more.isHidden() else "Less")
