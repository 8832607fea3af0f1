"""The findings in words, each with the way to its evidence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ggmdesk.export.findings import Finding, Topic
from ggmdesk.gui.widgets.basic import STRETCH, card, column, label, link, row

_LEADS: dict[Topic, str] = {
    "Direct links": "Each link's evidence",
    "Hubs": "With intervals",
    "Modules": "All modules",
    "Groups": "The differences",
    "Replication": "Link by link",
    "Corrections": "The checks",
}


class Sentences(QWidget):
    """A card for each topic. ``lead`` is given the topic whose evidence the user asks for."""

    def __init__(self, lead: Callable[[Topic], None]) -> None:
        super().__init__()
        self.texts = {topic: label(wrap=True) for topic in get_args(Topic)}
        self.links = {topic: link(f"{_LEADS[topic]} ▸", partial(lead, topic)) for topic in self.texts}
        self._cards = {}
        for topic, text in self.texts.items():
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            content = column(row(label(topic, "heading"), STRETCH, self.links[topic]), text, gap=2)
            self._cards[topic] = card(content, margin=7)
        column(*self._cards.values(), STRETCH, parent=self, gap=4)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        """Show just these."""
        texts = dict(findings)
        for topic, frame in self._cards.items():
            self.texts[topic].setText(texts.get(topic, ""))
            frame.setVisible(topic in texts)
