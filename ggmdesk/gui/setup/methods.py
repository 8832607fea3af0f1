"""Methods: which to fit, with forms made from each method's settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ggmdesk.estimators import METHODS
from ggmdesk.estimators.method import Method
from ggmdesk.gui.session import Session
from ggmdesk.gui.widgets import STRETCH, column, hinted, label, link, row, show_text
from ggmdesk.problems import Refusal


class MethodForm(QWidget):
    """A tick box, with the settings folded away under it."""

    edited = Signal()

    def __init__(self, method_type: type[Method], ticked: bool) -> None:
        super().__init__()
        self._method_type = method_type
        self.tick = hinted(QCheckBox(method_type.label), method_type.summary)
        self.tick.setChecked(ticked)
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

    def _toggle_settings(self) -> None:
        self._settings.setVisible(self._settings.isHidden())
        self.fold.setText("Settings" if self._settings.isHidden() else "Hide")


class MethodsSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        chosen = {method.name for method in session.recipe.methods}
        self.forms = {name: MethodForm(method_type, name in chosen) for name, method_type in METHODS.items()}
        for form in self.forms.values():
            form.edited.connect(self._apply)
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()
        self.seed = hinted(QSpinBox(maximum=999_999), "Sets how samples are split for tuning. It should hardly matter.")
        self.seed.valueChanged.connect(self._apply)
        seed = row(label("Seed"), STRETCH, self.seed)
        column(label("Methods", "section"), *self.forms.values(), seed, self.problem, parent=self, gap=3)

    def _apply(self) -> None:
        # While a setting is not valid the recipe has no methods, so nothing can run on older values.
        try:
            methods = [form.method() for form in self.forms.values() if form.tick.isChecked()]
            show_text(self.problem, "" if methods else "Tick at least one method.")
        except Refusal as refusal:
            methods = []
            show_text(self.problem, str(refusal))
        self._session.edit(methods=methods, seed=self.seed.value())
