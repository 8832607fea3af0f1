"""What the window shows before a table is open."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QToolButton, QWidget

from ggmdesk.gui import preferences
from ggmdesk.gui.model import autosave
from ggmdesk.gui.widgets.basic import STRETCH, button, card, column, label, link, menu_text, row, scrolling, short_label
from ggmdesk.gui.widgets.dialogs import agrees
from ggmdesk.resources import EXAMPLES, resource


def recovery_text(recovery_file: autosave.RecoveryFile) -> str:
    """Return the line that offers a recovery file, with the local time at which it was written."""
    return f"Unsaved work on {recovery_file.title}, from {datetime.fromtimestamp(recovery_file.seconds):%d %b, %H:%M}"


class StartPage(QWidget):
    """Offers files, examples and work to recover. It only emits requests, which the window carries out."""

    open_requested = Signal()
    folder_requested = Signal()
    paste_requested = Signal()
    simulation_requested = Signal()
    example_requested = Signal(object)
    file_requested = Signal(object)
    recovery_requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        icon = QLabel()
        icon.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(68))
        name = column(label("ggmdesk", "title"), label("Find which genes depend directly on which.", "lead"), gap=0)
        self.open_button = button("Open…", self.open_requested.emit, "primary")
        self.folder_button = button(
            "Open a folder…", self.folder_requested.emit, hint="With a file for each sample, or from Cell Ranger."
        )
        self.paste_button = button(
            "Paste a table", self.paste_requested.emit, hint="Copy cells in a spreadsheet first."
        )
        self.paste_button.setShortcut(QKeySequence.StandardKey.Paste)
        invitation = label("Drop an expression table or a project here", "lead")
        formats = label(
            "Counts, intensities or logged values: text, Excel, GEO, R data, single cells or an instrument's export",
            "muted",
        )
        self.status = label(role="muted")
        for centred in (invitation, formats, self.status):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop = card(
            STRETCH,
            invitation,
            formats,
            row(STRETCH, self.open_button, self.folder_button, self.paste_button, STRETCH, margin=10),
            STRETCH,
            role="drop",
        )
        drop.setMinimumHeight(140)
        self._earlier = column(gap=8)
        self.recent_links: list[QToolButton] = []
        self.recover_buttons: list[QPushButton] = []

        self.example_buttons = {
            key: button("Open and run", partial(self.example_requested.emit, example))
            for key, example in EXAMPLES.items()
        }
        examples = [
            card(
                label(example.title, "heading"),
                label(example.description, "muted", wrap=True),
                row(self.example_buttons[key], STRETCH),
                margin=14,
            )
            for key, example in EXAMPLES.items()
        ]
        self.simulation_button = button("New simulation", self.simulation_requested.emit)
        question = label("See how well each method recovers a known network, and how many samples it takes.", "muted")
        simulation = card(row(question, STRETCH, self.simulation_button), margin=14)
        content = QWidget()
        content.setFixedWidth(700)
        heading = row(icon, name, STRETCH, gap=16)
        column(
            heading,
            drop,
            self._earlier,
            label("Or try an example", "heading"),
            row(*examples, gap=14),
            simulation,
            self.status,
            parent=content,
            gap=12,
        )
        page = QWidget()
        column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, parent=page)
        column(scrolling(page), parent=self)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_earlier_work()

    def _list_earlier_work(self) -> None:
        while (item := self._earlier.takeAt(0)) and (old := item.widget()):
            old.deleteLater()
        self.recover_buttons = []
        for recovery_file in autosave.recovery_files()[:3]:
            text = short_label("heading")
            text.setText(recovery_text(recovery_file))
            self.recover_buttons.append(
                button("Recover", partial(self.recovery_requested.emit, recovery_file), "primary")
            )
            self._earlier.addWidget(
                card(row(text, button("Discard…", partial(self._discard, recovery_file)), self.recover_buttons[-1]))
            )
        self.recent_links = [
            link(
                menu_text(self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 150)),
                partial(self.file_requested.emit, path),
                str(path),
            )
            for path in preferences.recent_files()[:4]
        ]
        if self.recent_links:
            self._earlier.addWidget(
                card(row(label("Recent", "heading"), *self.recent_links, STRETCH, gap=10), role="", margin=0)
            )

    def _discard(self, recovery_file: autosave.RecoveryFile) -> None:
        if agrees(self, f"{recovery_text(recovery_file)}: delete it for good?"):
            autosave.discard(recovery_file.path)
            self._list_earlier_work()
