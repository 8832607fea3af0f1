"""Using the window as a person does."""

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from ggmdesk.figures.figure import Segments

LEFT = Qt.MouseButton.LeftButton


def click(widget, at=None):
    target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    QTest.mouseClick(target, LEFT, pos=at or target.rect().center())


def drag(view, start, end):
    QTest.mousePress(view.viewport(), LEFT, pos=start)
    QTest.mouseMove(view.viewport(), (start + end) / 2)
    QTest.mouseMove(view.viewport(), end)
    QTest.mouseRelease(view.viewport(), LEFT, pos=end)


def catch_up():
    """Let Qt, and the window system, deal with everything that is pending: layouts, resizing and painting."""
    for _ in range(2):
        QApplication.sync()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def notes(workspace):
    return " ".join(text.text() for text, _ in note_rows(workspace))


def note_rows(workspace):
    """The texts and buttons of the cards on the Checks page, which this goes to."""
    click(workspace.setup.checks)
    checks = workspace.data.checks
    return [row for cards in (checks.serious, checks.corrected, checks.notes) for row in cards.rows if row[0].text()]


def settle(qtbot, window):
    session = window.workspace.session
    qtbot.waitUntil(lambda: not session.is_loading and not session.is_running, timeout=120_000)
    catch_up()


def drawn_edges(panel):
    return sum(len(mark.points) for mark in panel.canvas.plot.marks if isinstance(mark, Segments))


def pick(picker, text):
    assert picker.isVisible()
    assert picker.box.findText(text) >= 0
    picker.box.activated.emit(picker.box.findText(text))


def trigger(menu, text):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()


def dialog_of(qtbot, action):
    assert action.isEnabled()
    action.trigger()
    dialog = QApplication.activeModalWidget()
    qtbot.waitUntil(lambda: not getattr(dialog, "is_drawing", False), timeout=60_000)
    return dialog
