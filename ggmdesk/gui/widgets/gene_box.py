"""A field in which to type a gene."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit

from ggmdesk.prepare.gene_search import GeneSearch


class GeneBox(QLineEdit):
    """Suggests genes as the user types. Enter gives the best one to ``found``, or "" if there is none."""

    found = Signal(str)

    def __init__(self, get_search: Callable[[], GeneSearch | None]) -> None:
        super().__init__(placeholderText="Find a gene", clearButtonEnabled=True)
        self.setAccessibleName("Find a gene")
        self._get_search, self.suggestions = get_search, QStringListModel(self)
        completer = QCompleter(
            self.suggestions, self, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion
        )
        self.setCompleter(completer)
        completer.activated.connect(self._find)
        self.textEdited.connect(self._suggest)
        self.returnPressed.connect(self._find)

    def call_them(self, noun: str) -> None:
        """Use this word for a gene."""
        self.setPlaceholderText(f"Find a {noun}")

    def _suggest(self, text: str) -> None:
        search = self._get_search() if text.strip() else None
        self.suggestions.setStringList(search.suggestions(text) if search else [])

    def _find(self) -> None:
        if (query := self.text().strip()) and (search := self._get_search()):
            self.found.emit(next(iter(search.exact(query) or search.suggestions(query, is_exact=True)), ""))
