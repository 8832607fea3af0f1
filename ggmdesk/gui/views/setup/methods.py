"""Methods: which to fit, with forms made from each method's settings."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from ggmdesk.estimators.method import CORRELATIONS, Method
from ggmdesk.estimators.penalised import PenalisedMethod
from ggmdesk.estimators.registry import METHODS, affordable, default_methods
from ggmdesk.gui.widgets.basic import STRETCH, column, hinted, label, link, row, tip
from ggmdesk.problems import Refusal
from ggmdesk.settings import Option

_ABOUT_CORRELATION = "What every method starts from. The rank-based kinds suit skewed data, and data with outliers."


def _option_box(options: dict[str, Option]) -> QComboBox:
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for index, (value, option) in enumerate(options.items()):
        box.addItem(option.label, value)
        box.setItemData(index, tip(option.explanation), Qt.ItemDataRole.ToolTipRole)
    return box


class MethodForm(QWidget):
    """A tick box, with the settings folded away under it."""

    edited = Signal()

    def __init__(self, method_type: type[Method]) -> None:
        super().__init__()
        self._method_type = method_type
        self._only_if_quick = False
        self.tick = hinted(QCheckBox(method_type.label), method_type.summary)
        self.tick.toggled.connect(self._take_tick)
        self.fields: dict[str, QLineEdit] = {}
        self.boxes: dict[str, QComboBox] = {}
        self._explanations: dict[str, QLabel] = {}
        self._settings = QWidget()
        self._settings.hide()
        self._form = form = QFormLayout(self._settings)
        form.setContentsMargins(20, 2, 0, 4)
        form.setSpacing(4)
        form.addRow(label(method_type.summary, "muted", wrap=True))
        titled = {name: field for name, field in method_type.model_fields.items() if field.title}
        for name in sorted(titled, key=lambda name: (name == "correlation", name not in PenalisedMethod.model_fields)):
            field = titled[name]
            if name in method_type.options:
                self.boxes[name], self._explanations[name] = (
                    _option_box(method_type.options[name]),
                    label("", "muted", True),
                )
                self.boxes[name].currentIndexChanged.connect(self._take_option)
                form.addRow(field.title or name, self.boxes[name])
                form.addRow(self._explanations[name])
            else:
                default = "Automatic" if field.default is None else str(field.default)
                self.fields[name] = edit = hinted(QLineEdit(placeholderText=default), field.description or "")
                edit.textChanged.connect(self.edited)
                form.addRow(field.title or name, edit)
        if "n_edges" in self.fields:
            self.fields["n_edges"].setPlaceholderText("Type a number")
        self.fold = link("Settings", self._toggle_settings)
        note = label("recommended" if method_type.is_recommended else "", "muted")
        column(row(self.tick, note, STRETCH, self.fold), self._settings, parent=self, gap=0)
        self._take_option()

    @property
    def is_wanted(self) -> bool:
        """Whether the method is ticked, or is a default that is unticked only because the table is too large."""
        return self.tick.isChecked() or self._only_if_quick

    def method(self) -> Method:
        """Build the method from the settings that apply, or raise a `Refusal` if one is not valid."""
        typed = {name: edit.text().strip().replace(",", ".") for name, edit in self.fields.items()}
        settings = {name: text for name, text in (typed | self._options()).items() if text and self._applies(name)}
        return self._method_type(**settings, only_if_quick=self._only_if_quick)

    def show_method(self, method: Method | None) -> None:
        """Fill in a method's settings and tick it. None unticks it and resets them."""
        settings = method.model_dump(exclude_defaults=True) if method else {}
        for name, edit in self.fields.items():
            edit.setText(str(settings.get(name, "")))
        for name, box in self.boxes.items():
            box.setCurrentIndex(max(0, box.findData(settings.get(name))))
        self.tick.setChecked(method is not None)
        self._only_if_quick = method is not None and method.only_if_quick

    def adapt_to_size(self, n_genes: int) -> None:
        """Tick a method that is ``only_if_quick`` if it is quick for this many genes, and else untick it."""
        if self._only_if_quick:
            with QSignalBlocker(self.tick):
                self.tick.setChecked(bool(affordable([self._method_type(only_if_quick=True)], n_genes)))

    def _options(self) -> dict[str, Any]:
        return {name: box.currentData() for name, box in self.boxes.items()}

    def _applies(self, setting: str) -> bool:
        # The settings need not be valid yet: the number of edges is typed after its rule is chosen.
        return self._method_type.model_construct(None, **self._options()).applies(setting)

    def _take_tick(self) -> None:
        self._only_if_quick = False
        self.edited.emit()

    def _take_option(self) -> None:
        for name, value in self._options().items():
            self._explanations[name].setText(self._method_type.options[name][value].explanation)
        for name, widget in (*self.fields.items(), *self.boxes.items(), *self._explanations.items()):
            self._form.setRowVisible(widget, self._applies(name))
        self.edited.emit()

    def _toggle_settings(self) -> None:
        self._settings.setVisible(self._settings.isHidden())
        self.fold.setText("Settings" if self._settings.isHidden() else "Hide")


class MethodsSection(QWidget):
    """Holds a form for each method, and the seed. It knows no session, so the study designer uses it too."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.forms = {name: MethodForm(method_type) for name, method_type in METHODS.items()}
        for form in self.forms.values():
            form.edited.connect(self._take_edit)
        self.more = link("More methods", self._show_all)
        self.correlation = hinted(_option_box(CORRELATIONS), _ABOUT_CORRELATION)
        self.correlation.setPlaceholderText("Mixed")
        self.correlation.activated.connect(self._set_correlations)
        self.seed = hinted(
            QSpinBox(maximum=2**31 - 1), "Fixes everything that is random, such as the folds for tuning."
        )
        self.seed.valueChanged.connect(self.edited)
        shared = QFormLayout()
        shared.setSpacing(4)
        shared.addRow("Correlation", self.correlation)
        shared.addRow("Seed", self.seed)
        heading = row(label("Methods", "section"), STRETCH, self.more)
        column(heading, *self.forms.values(), shared, parent=self, gap=3)

    def chosen(self) -> list[Method]:
        """Return the wanted methods, or raise a `Refusal` if none is ticked or a setting is not valid."""
        if not any(form.tick.isChecked() for form in self.forms.values()):
            raise Refusal("Tick at least one method.")
        return [form.method() for form in self.forms.values() if form.is_wanted]

    def show_methods(self, methods: Sequence[Method], seed: int) -> None:
        """Fill in the forms and the seed, without emitting ``edited``."""
        with QSignalBlocker(self):
            by_name, default_names = (
                {method.name: method for method in methods},
                [method.name for method in default_methods()],
            )
            for name, form in self.forms.items():
                form.show_method(by_name.get(name))
                form.setVisible(name in by_name or name in default_names or (self.more.isHidden() and self.isVisible()))
            self.seed.setValue(min(seed, self.seed.maximum()))

    def adapt_to_size(self, n_genes: int) -> None:
        """Tick or untick the methods that run only if they are quick for this many genes."""
        for form in self.forms.values():
            form.adapt_to_size(n_genes)

    def _show_all(self) -> None:
        self.more.hide()
        for form in self.forms.values():
            form.show()

    def _set_correlations(self, index: int) -> None:
        with QSignalBlocker(self):
            for form in self.forms.values():
                form.boxes["correlation"].setCurrentIndex(index)
        self._take_edit()

    def _take_edit(self) -> None:
        ticked = [form for form in self.forms.values() if form.is_wanted and not form.boxes["correlation"].isHidden()]
        if indices := {form.boxes["correlation"].currentIndex() for form in ticked}:
            self.correlation.setCurrentIndex(indices.pop() if len(indices) == 1 else -1)
        self.edited.emit()
