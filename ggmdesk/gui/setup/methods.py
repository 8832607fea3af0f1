"""Methods: which to fit, with forms made from each method's settings."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ggmdesk.estimators import METHODS
from ggmdesk.estimators.method import Method
from ggmdesk.gui.widgets import STRETCH, column, hinted, label, link, row
from ggmdesk.problems import Refusal


class MethodForm(QWidget):
    """A tick box, with the settings folded away under it."""

    edited = Signal()

    def __init__(self, method_type: type[Method]) -> None:
        super().__init__()
        self._method_type = method_type
        self.tick = hinted(QCheckBox(method_type.label), method_type.summary)
        self.tick.toggled.connect(self.edited)
        self.fields: dict[str, QLineEdit] = {}
        self._settings = QWidget()
        self._settings.hide()
        form = QFormLayout(self._settings)
        form.setContentsMargins(20, 2, 0, 4)
        form.setSpacing(4)
        form.addRow(label(method_type.summary, "muted", wrap=True))
        titled = {name: field for name, field in method_type.model_fields.items() if field.title}
        for name in sorted(titled, key=Method.model_fields.__contains__):
            field = titled[name]
            default = "Automatic" if field.default is None else str(field.default)
            self.fields[name] = edit = hinted(QLineEdit(placeholderText=default), field.description or "")
            edit.textChanged.connect(self.edited)
            form.addRow(field.title or name, edit)
        self.fold = link("Settings", self._toggle_settings)
        column(row(self.tick, STRETCH, self.fold), self._settings, parent=self, gap=0)

    def method(self) -> Method:
        typed = {name: edit.text().strip().replace(",", ".") for name, edit in self.fields.items()}
        return self._method_type(**{name: text for name, text in typed.items() if text})

    def show_method(self, method: Method | None) -> None:
        self.tick.setChecked(method is not None)
        settings = method.model_dump(exclude_defaults=True) if method else {}
        for name, edit in self.fields.items():
            edit.setText(str(settings.get(name, "")))

    def _toggle_settings(self) -> None:
        self._settings.setVisible(self._settings.isHidden())
        self.fold.setText("Settings" if self._settings.isHidden() else "Hide")


class MethodsSection(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.forms = {name: MethodForm(method_type) for name, method_type in METHODS.items()}
        for form in self.forms.values():
            form.edited.connect(self.edited)
        self.seed = hinted(
            QSpinBox(maximum=2**31 - 1), "Fixes everything that is random, such as the folds for tuning."
        )
        self.seed.valueChanged.connect(self.edited)
        seed = row(label("Seed"), STRETCH, self.seed)
        column(label("Methods", "section"), *self.forms.values(), seed, parent=self, gap=3)

    def chosen(self) -> list[Method]:
        if not (methods := [form.method() for form in self.forms.values() if form.tick.isChecked()]):
            raise Refusal("Tick at least one method.")
        return methods

    def show_choices(self, methods: Sequence[Method], seed: int) -> None:
        with QSignalBlocker(self):
            by_name = {method.name: method for method in methods}
            for name, form in self.forms.items():
                form.show_method(by_name.get(name))
            self.seed.setValue(min(seed, self.seed.maximum()))
