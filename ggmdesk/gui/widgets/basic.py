"""Small pieces that every panel uses. Users' text goes through these, so it is never taken for markup."""

from collections.abc import Callable
from html import escape
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

STRETCH = None


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label of plain text. ``role`` selects its look in the theme's style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:  # a long file name must not widen its panel
        widget.setMinimumWidth(1)
    return widget


class _ShortLabel(QLabel):
    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, rect.width())
        with QPainter(self) as painter:
            painter.drawText(rect, self.alignment(), text)


def short_label(role: str = "") -> QLabel:
    """One line that takes the room left over, and ends in … if that is too little."""
    widget = _ShortLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def retain_size_when_hidden(widget: QWidget) -> None:
    """Keep a widget's space in its layout, so that hiding it moves nothing else."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide it while it has none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def tip(text: str) -> str:
    """A tooltip that wraps and shows its text as it is."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def menu_text(text: str) -> str:
    """Escape each &, which in menus and on buttons would mark a shortcut."""
    return text.replace("&", "&&")


def hinted[Widget: QWidget](widget: Widget, hint: str) -> Widget:
    """Give a widget a tooltip of plain text, and return the widget."""
    widget.setToolTip(tip(hint))
    return widget


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Give a widget a name for screen readers, and return the widget."""
    widget.setAccessibleName(name)
    return widget


def button(text: str, on_click: Callable[[], object], role: str = "", hint: str = "") -> QPushButton:
    """Make a push button. ``role`` selects its look in the style sheet, and ``hint`` is its tooltip."""
    widget = hinted(QPushButton(text), hint)
    widget.setProperty("role", role)
    widget.clicked.connect(on_click)
    return widget


def link(text: str, on_click: Callable[[], object], hint: str = "") -> QToolButton:
    """Make a small, flat button that looks like a link."""
    widget = hinted(QToolButton(), hint)
    widget.setText(text)
    widget.clicked.connect(on_click)
    return widget


class Picker(QWidget):
    """A labelled list to choose from. It shows what it is told to, and reports only what the user picks."""

    def __init__(self, title: str, on_pick: Callable[[Any], None], hint: str = "") -> None:
        super().__init__()
        self._on_pick, self._options = on_pick, dict[Any, str]()
        self.box = hinted(QComboBox(minimumContentsLength=7), hint)
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setAccessibleName(title)
        self.box.setMinimumWidth(135)
        self.box.activated.connect(self._report)
        row(label(title), self.box, parent=self).setStretch(1, 1)

    def offer(self, options: dict[Any, str], current: Any, is_visible: bool = True) -> None:
        """List ``options``, which map values to labels, and select ``current`` without calling ``on_pick``."""
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.box.clear()
            self.box.addItems(list(options.values()))
            self.box.view().setMinimumWidth(min(self.box.view().sizeHintForColumn(0) + 30, 420))
        self.box.setCurrentIndex(list(options).index(current) if current in options else -1)
        self.setVisible(is_visible)

    def _report(self, index: int) -> None:
        self._on_pick(list(self._options)[index])


def row(*parts: QWidget | QLayout | None, parent: QWidget | None = None, margin: int = 0, gap: int = 6) -> QBoxLayout:
    """Lay parts out from left to right. `STRETCH` takes up spare space, and lengths are in pixels."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, parent, margin, gap)


def column(
    *parts: QWidget | QLayout | None, parent: QWidget | None = None, margin: int = 0, gap: int = 6
) -> QBoxLayout:
    """Lay parts out from top to bottom, as `row` does across."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, parent, margin, gap)


def card(*parts: QWidget | QLayout | None, role: str = "card", margin: int = 8) -> QFrame:
    """Stack parts in a frame, which by default has a border and the colour of paper."""
    frame = QFrame()
    frame.setProperty("role", role)
    column(*parts, parent=frame, margin=margin)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    """Wrap a widget in a scroll area, which resizes it to fill the space."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    return area


def _box(direction: QBoxLayout.Direction, parts: tuple, parent: QWidget | None, margin: int, gap: int) -> QBoxLayout:
    box = QBoxLayout(direction, parent)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part, int(isinstance(part, _ShortLabel) and direction == QBoxLayout.Direction.LeftToRight))
    return box
