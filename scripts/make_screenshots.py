"""Take the manual's screenshots: ``xvfb-run -s "-screen 0 1920x1200x24" python -m scripts.make_screenshots``."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from benchmarks.common import shared
from benchmarks.window import fresh_window, is_idle, timed
from ggmdesk import Recipe
from ggmdesk.gui.views.exports.composer import Composer

FOLDER = Path(__file__).parent.parent / "docs" / "images"


def main() -> None:
    window, workspace = fresh_window(1280, 720)
    session, idle = workspace.session, is_idle(workspace)

    def take(name: str, widget: QWidget = window) -> None:
        for _ in range(2):  # drawing can start more work
            timed(lambda: None, idle)
        widget.grab().save(str(FOLDER / f"{name}.png"))

    timed(lambda: window.open_file(shared("data/files/GastricCancer_NMR.xlsx")), idle)
    timed(lambda: session.edit(group="Class"), idle)
    workspace.setup.checks.click()
    take("tutorial-checks")
    timed(lambda: session.edit(annotation_sheet="Peak"), idle)
    timed(session.run, idle)
    take("tutorial-findings")
    workspace.tabs.setCurrentWidget(workspace.evidence)
    take("tutorial-evidence")
    workspace.exporter.compose()
    composer = window.findChild(Composer)
    assert composer is not None
    timed(lambda: None, lambda: not composer.is_drawing)
    take("tutorial-figure", composer)
    composer.reject()

    window.resize(1440, 860)
    timed(lambda: session.open(Recipe(file=shared("data/real/cptac_ucec_protein.csv.gz"), top=200), True), idle)
    workspace.tabs.setCurrentWidget(workspace.findings)
    take("window")
    window.shut_down()


if __name__ == "__main__":
    main()
