"""Light and dark looks."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from ggmdesk.gui import preferences
from ggmdesk.palette import DARK, LIGHT, Palette

_STYLE_SHEET = """
QWidget {{ font-size: 12px; }}
QToolTip {{ color: {ink}; background: {paper}; border: 1px solid {border}; padding: 4px; }}
QLabel[role="title"] {{ font-size: 32px; font-weight: 600; }}
QLabel[role="lead"] {{ font-size: 15px; color: {muted}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="section"] {{ font-size: 13px; font-weight: 600; color: {accent}; }}
QLabel[role="muted"] {{ color: {muted}; font-size: 11px; }}
QLabel[role="panel title"] {{ font-size: 11px; font-weight: 600; }}
QLabel[role="caption"] {{ color: {muted}; font-size: 10px; }}
QLabel[role="warning"] {{ color: {warning}; font-size: 11px; }}
QLabel[role="problem"] {{ color: {warning}; border: 1px solid {warning}; border-radius: 4px; padding: 5px; }}
QFrame[role="card"] {{ background: {paper}; border: 1px solid {border}; border-radius: 5px; }}
QFrame[role="card"][active="true"] {{ border-color: {accent}; }}
QFrame[role="drop"] {{ background: {paper}; border: 2px dashed {border}; border-radius: 12px; }}
QPushButton {{ background: {paper}; border: 1px solid {border}; border-radius: 4px; padding: 5px 10px; }}
QPushButton[role="field"] {{ padding: 4px 16px 4px 5px; text-align: left; min-width: 112px; }}
QPushButton[role="small"] {{ padding: 2px 8px; font-size: 11px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:checked, QPushButton[role="primary"] {{ background: {accent}; border-color: {accent}; color: white; }}
QPushButton[role="primary"] {{ font-weight: 600; padding: 7px 16px; }}
QPushButton[role="primary"]:focus {{ border-color: {ink}; }}
QPushButton:disabled {{ background: {window}; border-color: {border}; color: {muted}; }}
QPushButton:checked:disabled {{ background: {border}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 3px; color: {accent}; padding: 0 2px; font-size: 11px; }}
QToolButton:hover, QToolButton:focus {{ border-color: {accent}; }}
QToolButton:disabled {{ color: {muted}; }}
QLineEdit {{ background: {paper}; border: 1px solid {border}; border-radius: 4px; padding: 3px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QProgressBar {{ background: {border}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QTabWidget::pane, QScrollArea, QTableView {{ border: none; }}
QTabBar::tab {{ padding: 6px 8px; color: {muted}; border-bottom: 2px solid transparent; font-weight: 600; }}
QTabBar[role="modes"]::tab {{ padding: 3px 14px; }}
QTabBar::tab:disabled {{ color: {muted}; font-weight: 400; }}
QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent}; }}
QHeaderView {{ background: {paper}; }}
QHeaderView::section {{
    background: {paper}; color: {muted}; border: none; border-bottom: 1px solid {border}; padding: 3px; font-size: 11px;
}}
QHeaderView::up-arrow, QHeaderView::down-arrow {{ subcontrol-position: top center; width: 8px; height: 6px; }}
QTableCornerButton::section {{ background: {paper}; border: none; }}
QCheckBox::indicator:unchecked {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 2px;
}}
QRadioButton::indicator:unchecked {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 7px;
}}
QMenu {{ border: 1px solid {muted}; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal:enabled {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 12px; margin: -5px 0; background: {paper}; border: 1px solid {muted}; border-radius: 7px;
}}
QSlider::handle:horizontal:focus {{ background: {accent}; }}
QSplitter::handle {{ background: transparent; }}
"""


class Theme(QObject):
    """Holds the palette in use, which follows the system's until the user chooses one."""

    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        QApplication.setStyle("Fusion")
        is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.set_dark(bool(preferences.settings().value("dark", is_dark, bool)))

    def set_dark(self, dark: bool) -> None:
        """Restyle the application and emit ``changed``. This does not store the choice."""
        self.palette: Palette = DARK if dark else LIGHT
        QApplication.setPalette(_qt_palette(self.palette))
        self._window.setStyleSheet(_STYLE_SHEET.format_map(vars(self.palette)))
        self.changed.emit()


def _qt_palette(colours: Palette) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.paper), QColor(colours.window))
    for roles, colour in (
        ((role.Base,), colours.paper),
        ((role.AlternateBase,), colours.window),
        ((role.WindowText, role.Text, role.ButtonText), colours.ink),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Accent, role.Link), colours.accent),
        ((role.HighlightedText,), "white"),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.muted))
    return palette
