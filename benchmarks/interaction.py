"""How the window answers with 2,000 genes and 20,000 edges on screen, with a million-row edge table, and to Cancel."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ggmdesk
from benchmarks import inputs
from benchmarks.common import print_table
from benchmarks.window import fresh_window, is_idle, timed
from ggmdesk.gui.shell.workspace import Workspace

LEFT = Qt.MouseButton.LeftButton
Rows = list[tuple[str, str, str]]


def repeated(title: str, workspace: Workspace, act: Callable[[int], object], count: int = 20) -> tuple[str, str, str]:
    """Each action up to its drawing; and the longest stall, also while the window catches up afterwards."""
    seconds = [timed(partial(act, k)).seconds for k in range(count)]
    until = time.perf_counter() + 0.4
    after = timed(lambda: None, lambda: time.perf_counter() > until and is_idle(workspace)())
    return title, f"{1000 * median(seconds):.0f}", f"{1000 * max(*seconds, after.stall):.0f}"


def fitted(title: str, workspace: Workspace, name: str, method: dict) -> tuple[str, str, str]:
    recipe = ggmdesk.Recipe(file=inputs.as_file(name), top=0, methods=[method])
    run = timed(partial(workspace.session.open, recipe, True), is_idle(workspace))
    drawn = timed(partial(workspace.tabs.setCurrentWidget, workspace.networks), is_idle(workspace))
    assert workspace.session.network is not None, workspace.session.problem
    return (
        f"{title}: {workspace.session.network.n_edges:,} edges",
        f"{1000 * run.seconds:.0f}",
        f"{1000 * max(run.stall, drawn.stall):.0f}",
    )


def on_screen(workspace: Workspace) -> Rows:
    rows, session = (
        [fitted("Fit 2,000 genes", workspace, "NN:5 2000 200", {"name": "glasso", "n_edges": 20_000})],
        workspace.session,
    )
    network = session.network
    assert session.results
    assert session.active
    assert network
    canvas, step = workspace.networks.panels[session.active].canvas, session.results.step(session.active)
    viewport, middle = canvas.viewport(), canvas.rect().center()

    def dragged(title: str, start: QPoint) -> None:
        QTest.mousePress(viewport, LEFT, pos=start)
        # pyqtgraph drops moves that come within 10 ms of the last.
        rows.append(
            repeated(title, workspace, lambda k: QTest.mouseMove(viewport, start + QPoint(12 + 3 * k, 2 * k), 0))
        )
        QTest.mouseRelease(viewport, LEFT, pos=start)

    def zoom(k: int) -> None:
        turn, plain = QPoint(0, 120 if k < 10 else -120), Qt.KeyboardModifier.NoModifier
        at = QPointF(middle)
        QApplication.sendEvent(
            viewport,
            QWheelEvent(
                at,
                viewport.mapToGlobal(at),
                QPoint(),
                turn,
                Qt.MouseButton.NoButton,
                plain,
                Qt.ScrollPhase.NoScrollPhase,
                False,
            ),
        )

    dragged("Drag a gene", canvas.to_pixel(*session.results.positions[network.degrees.argmax()]))
    rows.append(repeated("Zoom", workspace, zoom))
    dragged("Pan", QPoint(3, 3))
    assert session.zoom is not None
    assert session.view.arrangement.is_by_hand
    workspace.networks.reset_zoom.click()
    rows.append(repeated("Select a gene", workspace, lambda k: session.select(k)))
    rows.append(repeated("Select an edge", workspace, lambda k: session.select(*network.edge_index[k])))
    rows.append(repeated("Hover", workspace, lambda k: QTest.mouseMove(viewport, middle + QPoint(5 * k, k))))
    session.select()
    rows.append(repeated("Slide the penalty", workspace, lambda k: session.slide(step - (k + 1) % 2)))
    return rows


def edge_table(workspace: Workspace) -> Rows:
    rows = [fitted("Test 1,500 genes leniently", workspace, "NN:5 1500 3000", {"name": "tests", "fdr": 0.99999})]
    table, down = workspace.edges.table, Qt.SortOrder.DescendingOrder
    assert workspace.edges.model.rowCount() >= 1_000_000
    rows.append(
        repeated("Sort them", workspace, lambda k: table.sortByColumn(k, down), workspace.edges.model.columnCount())
    )
    rows.append(
        repeated("Filter them", workspace, lambda k: workspace.edges.filter.setText(("G", "G1", "G12", "")[k]), 4)
    )
    return rows


def cancelling(workspace: Workspace) -> Rows:
    rows = []
    for name, method in (
        ("NN:5 500 200", "bayes"),
        *(("NN:5 5000 200", method_name) for method_name in ("glasso", "clime", "stepgraph", "forest")),
    ):
        session = workspace.session
        timed(
            partial(session.open, ggmdesk.Recipe(file=inputs.as_file(name), top=0, methods=[method]), False),
            is_idle(workspace),
        )
        waits, stalls = [], []
        for seconds in (0.5, 2, 4):
            until = time.perf_counter() + seconds
            stalls.append(timed(session.run, lambda until=until: time.perf_counter() > until).stall)  # type: ignore[misc]
            if session.is_running:
                waits.append(timed(session.cancel, is_idle(workspace)).seconds)
        rows.append(
            (
                f"Cancel {method} on {name}, until its threads end (slowest of {len(waits)})",
                f"{1000 * max(waits):.0f}",
                f"{1000 * max(stalls):.0f}",
            )
        )
    return rows


def main() -> None:
    window, workspace = fresh_window()
    window.open_file(inputs.as_file("NN:5 100 50"))
    rows = (row for part in (on_screen, edge_table, cancelling) for row in part(workspace))
    print_table(["Action", "Median, ms", "Longest stall, ms"], rows)
    window.shut_down()


if __name__ == "__main__":
    main()
