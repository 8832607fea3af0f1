"""What the window needs of the system. Qt aborts without it, and names the wrong cause."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WITHOUT_A_WINDOW = "Commands such as `ggmdesk fit` need no window."


def missing_library(error: BaseException) -> str | None:
    """The advice for a failure to load, if a system library is the cause."""
    found = re.search(r"((lib[\w.+-]+?)\.so\.(\d+)): cannot open shared object", str(error))
    if found is None:
        return None
    file, name, number = found.groups()
    # Debian's rule for naming a library's package.
    name = name.lower().replace("libglib-", "libglib").replace("libgthread-", "libglib")
    package = f"{name}-{number}" if name[-1].isdigit() else name + number
    return (
        f"The window needs the system library {file}. On Debian or Ubuntu, run `sudo apt-get install {package}`; "
        f"on Fedora, `sudo dnf install '{file}()(64bit)'`. {_WITHOUT_A_WINDOW}"
    )


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Within this block, a fatal error of Qt's prints its likely cause and exits with status 2."""
    from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler

    def handle(kind: QtMsgType, _: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
            print(f"ggmdesk: {_cause(plugins, text)}", file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(handle)
    try:
        yield
    finally:
        qInstallMessageHandler(None)


def _cause(plugins: Path, qt_message: str) -> str:
    display, platform = (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"),
        os.environ.get("QT_QPA_PLATFORM"),
    )
    if platform and not platform.startswith(("xcb", "wayland")):
        return f"Qt cannot use the platform ‘{platform}’. Unset QT_QPA_PLATFORM."
    if sys.platform != "linux":
        return qt_message
    if not display:
        return (
            "There is no display to open the window on. Start ggmdesk from a desktop, log in with `ssh -X`, or "
            f"install xvfb and use `xvfb-run`. {_WITHOUT_A_WINDOW}"
        )
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        # PyInstaller wraps the loader's message in one of its own.
        return missing_library(error.__cause__ or error) or str(error)
    return f"The display {display} does not answer. Start ggmdesk from a desktop, or check DISPLAY. {_WITHOUT_A_WINDOW}"
