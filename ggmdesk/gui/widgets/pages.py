"""Tabs whose bar can run wider than their pages."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget


class Pages(QStackedWidget):
    """A stack of pages. Its owner lays out the ``bar``."""

    def __init__(self, pages: dict[str, QWidget]) -> None:
        super().__init__()
        self.setMinimumWidth(480)  # or the widest page would set it, even while hidden
        self.bar = QTabBar(expanding=False, drawBase=False)
        for title, page in pages.items():
            self.addWidget(page)
            self.bar.addTab(title)
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self.bar.setCurrentIndex)

    def offer(self, page: QWidget, is_offered: bool) -> None:
        """Show or hide a page's tab."""
        if self.is_offered(page) != is_offered:
            self.bar.setTabVisible(self.indexOf(page), is_offered)

    def is_offered(self, page: QWidget) -> bool:
        """Whether a page's tab is there."""
        return self.bar.isTabVisible(self.indexOf(page))
