"""From launch to a window, beside a bare one; and the first run ever, with nothing compiled."""

import json
import os
import subprocess
import sys
import tempfile
import time

from benchmarks.common import print_table, run_command, scratch_folder

_BARE = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication
application, window = QApplication([]), pyqtgraph.PlotWidget()
window.show()
application.processEvents()
print(flush=True)
os._exit(0)
"""
_OURS = """
import json, sys, time
from PySide6.QtCore import QTimer
from ggmdesk.cli import main
from ggmdesk.gui.shell.window import MainWindow

def show(window):
    super(MainWindow, window).show()
    ticks, timer = [], QTimer(window, interval=4)
    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 1:
            print(flush=True)
        session = window.workspace and window.workspace.session
        if session and session.results and session.results.fits:
            marks.setdefault("first", time.time())
            if not session.is_running:
                stall = max(b - a for a, b in zip(ticks, ticks[1:]))
                print(json.dumps(marks | {"all": time.time(), "stall": stall}), flush=True)
                timer.stop()
                window.shut_down()
    timer.timeout.connect(tick)
    timer.start()

marks, MainWindow.show = {}, show
main(["--example", "simulated"])
"""


def launch(script: str, **more: str) -> tuple[float, dict[str, float]]:
    """Seconds until there is a window, and the other moments that the script reports."""
    platform = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
    environment, started = os.environ | platform | {"XDG_DATA_HOME": str(scratch_folder())} | more, time.time()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout is not None
        process.stdout.readline()
        shown, marks = time.time() - started, json.loads(process.stdout.read() or "{}")
    return shown, {name: value if name == "stall" else value - started for name, value in marks.items()}


def main() -> None:
    bare = min(launch(_BARE)[0] for _ in range(5))
    with tempfile.TemporaryDirectory() as empty:
        runs = {
            "Kernels cached": min((launch(_OURS) for _ in range(4)), key=lambda run: run[0]),
            "First run ever": launch(_OURS, NUMBA_CACHE_DIR=empty),
        }
    rows = [
        (
            title,
            f"{shown:.2f}",
            f"{shown / bare:.2f}×",
            f"{marks['first']:.1f}",
            f"{marks['all']:.1f}",
            f"{1000 * marks['stall']:.0f}",
        )
        for title, (shown, marks) in runs.items()
    ]
    print_table(
        ["The example", "Window, s", "÷ a bare one", "First network, s", "All twelve, s", "Longest stall, ms"], rows
    )
    print(f"`ggmdesk --help` takes {min(run_command('--help').seconds for _ in range(3)):.2f} s.\n")


if __name__ == "__main__":
    main()
