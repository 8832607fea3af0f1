"""Take the manual's screenshots: ``xvfb-run -s "-screen 0 1920x1200x24" python -m scripts.make_screenshots``."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from benchmarks.window import fresh_window, is_idle, timed
from ggmdesk.analysis import NetworkKey
from ggmdesk.gui.views.exports.figure_dialog import FigureDialog
from ggmdesk.resources import EXAMPLES

FOLDER = Path(__file__).parent.parent / "docs" / "images"


def main() -> None:
    window, workspace = fresh_window(1500, 900)

    def take(name: str, widget: QWidget = window) -> None:
        timed(lambda: None, is_idle(workspace))
        widget.grab().save(str(FOLDER / f"{name}.png"))

    timed(lambda: window.open_example(EXAMPLES["simulated"]), is_idle(workspace))
    session = workspace.session
    assert session.data is not None
    session.select(*map(session.data.genes.index, ("simA4", "simA5")), key=NetworkKey("glasso", "control"))
    take("window")

    window.resize(1280, 720)
    session.select(key=NetworkKey("bayes", "pooled"))
    for name, tab in (
        ("data", workspace.data),
        ("evidence", workspace.evidence),
        ("differences", workspace.differences),
    ):
        workspace.tabs.setCurrentWidget(tab)
        take(f"tutorial-{name}")

    workspace.tabs.setCurrentWidget(workspace.networks)
    session.toggle_enlarged(NetworkKey("bayes", "pooled"))
    workspace.exporter.figure.trigger()
    dialog = window.findChild(FigureDialog)
    assert dialog is not None
    timed(lambda: None, lambda: not dialog.is_drawing)
    take("tutorial-export", dialog)
    window.shut_down()


if __name__ == "__main__":
    main()
