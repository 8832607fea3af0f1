"""The window with a whole transcriptome open: ``python -m benchmarks.transcriptome_window``."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.common import print_table, scratch_folder, shared
from benchmarks.transcriptome import REAL
from benchmarks.window import fresh_window, is_idle, timed
from ggmdesk import Recipe, open_project
from ggmdesk.analysis.composition import WHOLE, Scope
from ggmdesk.gui.shell.workspace import Workspace
from ggmdesk.project import Project, project_bytes


def rows(space: Workspace) -> Iterator[tuple[str, str, str]]:
    session, page, idle = space.session, space.findings, is_idle(space)

    def row(
        title: str, actions: list[Callable[[], object]], is_done: Callable[[], object] = idle
    ) -> tuple[str, str, str]:
        runs = [timed(action, is_done) for action in actions]
        return (
            title,
            f"{1000 * median(run.seconds for run in runs):,.0f}",
            f"{1000 * max(run.stall for run in runs):.0f}",
        )

    yield row("Read and prepare", [partial(session.open, Recipe(file=shared(REAL), top=0), False)])
    until = time.perf_counter() + 8
    timed(session.run, lambda: time.perf_counter() > until)
    yield row("Cancel, until its threads have ended", [session.cancel])
    yield row("Run, until the first look", [session.run], lambda: page.content is not None)
    yield row("And from there to the findings", [lambda: None])
    assert session.results is not None
    hubs = session.results.modules().hub[:9].tolist()
    yield row("Suggest genes", [partial(page.search.textEdited.emit, hub[:4]) for hub in hubs])
    yield row("Find a gene, and draw its neighbours", [partial(page.search.found.emit, hub) for hub in hubs])
    yield row("Open a module", [partial(session.explore, Scope(module=module)) for module in range(9, 0, -1)])
    assert page.content is not None
    assert page.content.scene is not None
    yield row("Select in the largest", [partial(session.select, gene) for gene in page.content.scene.genes[:9]])
    yield row("Pan", [partial(page.picture.canvas.box.translateBy, (0.02, 0))] * 9)
    yield row("Zoom", [partial(page.picture.canvas.box.scaleBy, (0.95, 0.95))] * 9)
    yield row("Back to the map", [partial(session.explore, WHOLE)])
    for index in range(2, space.tabs.count()):
        if space.tabs.bar.isTabVisible(index):
            yield row(f"Go to {space.tabs.bar.tabText(index)}", [partial(space.tabs.setCurrentIndex, index)])
            yield row("  and select there", [partial(session.select_named, hub) for hub in hubs[:5]])
    path, start = scratch_folder() / "all.ggm", time.perf_counter()
    path.write_bytes(project_bytes(Project(session.analysis)))
    yield f"Save, {path.stat().st_size / 1e6:.0f} MB", f"{1000 * (time.perf_counter() - start):,.0f}", ""
    start = time.perf_counter()
    open_project(path)
    yield "Open", f"{1000 * (time.perf_counter() - start):,.0f}", ""


def main() -> None:
    window, space = fresh_window(1280, 720)
    window.open_file(shared(REAL))
    print_table(["Every gene of the CPTAC transcriptome", "Until drawn, ms", "Longest stall, ms"], rows(space))
    window.shut_down()


if __name__ == "__main__":
    main()
