"""The manual, from the pages that come with the application."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QSizePolicy, QTextBrowser, QWidget

from ggmdesk.gui.widgets.basic import column, named, row
from ggmdesk.resources import resource

_FIRST = (
    "tutorial",
    "direct-links",
    "troubleshooting",
    "window",
    "files",
    "preparation",
    "checks",
    "names",
    "evidence",
    "genes",
    "groups",
    "every-gene",
    "exports",
    "projects",
    "methods",
    "accuracy",
    "simulation",
    "scripting",
)


class Manual(QDialog):
    """Shows the bundled Markdown pages, with a search that goes through all of them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("ggmdesk manual")
        self.resize(1040, 660)
        paths = sorted(resource("docs").glob("*.md"), key=lambda path: ((*_FIRST, path.stem).index(path.stem), path))
        self._texts = {path: path.read_text("utf-8") for path in paths}
        self.contents = named(QListWidget(), "Pages")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.contents.currentRowChanged.connect(self._show_page)
        self.search = QLineEdit(placeholderText="Search, then press Enter", clearButtonEnabled=True)
        self.search.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.contents.setFixedWidth(210)
        self.page = QTextBrowser()
        self.page.document().setDocumentMargin(18)
        self.page.sourceChanged.connect(self._follow_page)
        row(column(self.search, self.contents), self.page, parent=self, margin=8).setStretch(1, 1)
        self.contents.setCurrentRow(0)

    def _show_page(self, index: int) -> None:
        url = QUrl.fromLocalFile(list(self._texts)[index])
        if self.page.source().fileName() != url.fileName():
            self.page.setSource(url, QTextDocument.ResourceType.MarkdownResource)

    def _follow_page(self, url: QUrl) -> None:
        names, document = [path.name for path in self._texts], self.page.document()
        if url.fileName() in names:
            self.contents.setCurrentRow(names.index(url.fileName()))
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_format = table.format()
                table_format.setCellPadding(4)
                table_format.setBorder(1)
                table_format.setBorderStyle(table_format.BorderStyle.BorderStyle_Solid)
                table_format.setBorderCollapse(True)
                table_format.setBorderBrush(self.palette().mid())
                table.setFormat(table_format)
        cursor = QTextCursor(document)
        while not (cursor := document.find("\ufffc", cursor)).isNull():
            picture = cursor.charFormat().toImageFormat()
            picture.setWidth(720)
            cursor.setCharFormat(picture)

    def _find_next(self) -> None:
        """On this page, and then on the following ones."""
        query, texts, start = self.search.text().strip(), list(self._texts.values()), self.contents.currentRow()
        if not query or self.page.find(query):
            return
        for index in ((start + step) % len(texts) for step in range(1, len(texts) + 1)):
            if query.casefold() in texts[index].casefold():
                self.contents.setCurrentRow(index)
                self.page.moveCursor(QTextCursor.MoveOperation.Start)
                if self.page.find(query):
                    return
