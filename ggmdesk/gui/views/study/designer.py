"""The form that makes a study's design."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ggmdesk.gui.model.study_session import StudySession
from ggmdesk.gui.views.setup.methods import MethodsSection
from ggmdesk.gui.widgets.basic import STRETCH, column, hinted, label, link, row
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES
from ggmdesk.problems import Refusal
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.families import FAMILIES
from ggmdesk.simulation.flaws import FLAWS
from ggmdesk.simulation.models import FITTED, GraphModel

_ABOUT_NUMBERS = "Each number makes a graph. Hover for its meaning."
_STRENGTHS = {"Usual for the family": "standard", "All equal": "equal", "Widely varied": "varied"}
_DISTRIBUTIONS = {"Gaussian": "gaussian", "Skewed": "skewed", "Heavy-tailed": "heavy-tailed"}
_FLAWS = {"None": ""} | {name.replace("-", " ").capitalize(): name for name in FLAWS}


def _numbers(values: list[float] | tuple[float, ...]) -> str:
    return ", ".join(f"{value:.12g}" for value in values)


def _choice(options: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for text, value in options.items():
        box.addItem(text, value)
    return box


def _form(rows: list[tuple[Any, QWidget]]) -> QFormLayout:
    form = QFormLayout()
    form.setSpacing(4)
    for name, field in rows:
        form.addRow(name, field)
        form.labelForField(field).setMinimumHeight(field.sizeHint().height())
    return form


class Designer(QWidget):
    """Gives the session a new design at every edit, or the reason why there is none."""

    folder_requested = Signal()

    def __init__(self, session: StudySession) -> None:
        super().__init__()
        self._session, self._is_filling = session, False
        self._fitted_model: GraphModel | None = None
        self.presets = {
            "quick": link("Quick", self._show_quick, "A small study that ends in under a minute."),
            "paper": link("Published", self._show_paper, "The study of Maldonado and Ruiz (2022), for every method."),
        }
        self.ticks = {
            name: hinted(QCheckBox(family.label), f"Called {name} in tables.") for name, family in FAMILIES.items()
        }
        self.values = {
            name: hinted(QLineEdit(), f"{family.parameter}. Each value makes one model.")
            for name, family in FAMILIES.items()
        }
        self.fitted = hinted(
            QCheckBox("Your fitted network"), "Fit a table, press “Are my samples enough?”, and open that study here."
        )
        self.p, self.replicates = QSpinBox(minimum=2, maximum=MAX_MATRIX_GENES), QSpinBox(minimum=1, maximum=10_000)
        self.n = hinted(QLineEdit(), "Numbers of samples, separated by commas.")
        self.strengths, self.distribution = _choice(_STRENGTHS), _choice(_DISTRIBUTIONS)
        self.flaw = hinted(_choice(_FLAWS), "Something that goes wrong with real samples, to see what it costs.")
        self.corrected = hinted(
            QCheckBox("Correct the flaw"), "As ggmdesk does with your own table, unless told not to."
        )
        self.methods = MethodsSection()
        self.supported = hinted(
            QCheckBox("Only edges that hold at 10% FDR"), "Score each network without its faint edges."
        )
        for tick in (*self.ticks.values(), self.fitted, self.supported, self.corrected):
            tick.toggled.connect(self._apply)
        for edit in (*self.values.values(), self.n):
            edit.textChanged.connect(self._apply)
        for number in (self.p, self.replicates):
            number.valueChanged.connect(self._apply)
        for box in (self.strengths, self.distribution, self.flaw):
            box.currentIndexChanged.connect(self._apply)
        self.methods.edited.connect(self._apply)
        self.fitted.clicked.connect(self._match_fitted_size)
        session.opened.connect(self.show_design)

        start = row(
            label("Start from"), *self.presets.values(), link("A folder…", self.folder_requested.emit), STRETCH, gap=2
        )
        about = label(_ABOUT_NUMBERS, "muted", wrap=True)
        families = _form([(self.ticks[name], self.values[name]) for name in FAMILIES])
        graphs = _form([("Genes", self.p), ("Strengths", self.strengths)])
        samples = _form(
            [("Sizes", self.n), ("Shape", self.distribution), ("Replicates", self.replicates), ("Flaw", self.flaw)]
        )
        column(
            start,
            column(label("True graphs", "section"), about, families, self.fitted, graphs, gap=4),
            column(label("Samples", "section"), samples, self.corrected, gap=4),
            self.methods,
            self.supported,
            STRETCH,
            parent=self,
            margin=6,
            gap=8,
        )

    def show_design(self, design: Design) -> None:
        """Fill in the form, and then give the session the design that the form makes."""
        self._is_filling = True
        for name, family in FAMILIES.items():
            parameters = [model.parameter for model in design.models if model.family == name]
            self.ticks[name].setChecked(bool(parameters))
            self.values[name].setText(_numbers(parameters or family.usual_values))
            self.values[name].setCursorPosition(0)
        fitted = next((model for model in design.models if model.family == FITTED), None)
        self._fitted_model = fitted or self._fitted_model
        self.fitted.setEnabled(self._fitted_model is not None)
        if fitted:
            self.fitted.setText(f"Your fitted network ({len(fitted.genes):,} genes, {len(fitted.edges):,} edges)")
        self.fitted.setChecked(fitted is not None)
        self.supported.setChecked(design.supported_only)
        self.p.setValue(design.p)
        self.n.setText(_numbers(design.n))
        self.replicates.setValue(design.replicates)
        self.strengths.setCurrentIndex(self.strengths.findData(design.strengths))
        self.distribution.setCurrentIndex(self.distribution.findData(design.distribution))
        self.flaw.setCurrentIndex(self.flaw.findData(design.flaw or ""))
        self.corrected.setChecked(design.structure == "auto")
        self.methods.show_methods(design.methods, design.seed)
        self._is_filling = False
        self._apply()

    def _match_fitted_size(self) -> None:
        if self._fitted_model and self.fitted.isChecked():
            self.p.setValue(len(self._fitted_model.genes))

    def _show_quick(self) -> None:
        self.show_design(Design.preset("quick"))

    def _show_paper(self) -> None:
        self.show_design(Design.preset("paper"))

    def _apply(self) -> None:
        self.corrected.setVisible(bool(self.flaw.currentData()))
        if self._is_filling:
            return
        for name, tick in self.ticks.items():
            self.values[name].setEnabled(tick.isChecked())
        models: list[Any] = [
            f"{name}:{self.values[name].text()}" for name, tick in self.ticks.items() if tick.isChecked()
        ]
        if self.fitted.isChecked():
            models.append(self._fitted_model)
        try:
            design = Design(
                models=models,
                p=self.p.value(),
                n=self.n.text(),
                replicates=self.replicates.value(),
                strengths=self.strengths.currentData(),
                distribution=self.distribution.currentData(),
                flaw=self.flaw.currentData() or None,
                structure="auto" if self.corrected.isChecked() else "none",
                methods=self.methods.chosen(),
                supported_only=self.supported.isChecked(),
                seed=self.methods.seed.value(),
            )
        except Refusal as refusal:
            self._session.set_design(None, str(refusal))
        else:
            self._session.set_design(design)
