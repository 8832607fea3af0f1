"""A copy of unsaved work, which outlives the application only if that dies."""

import json
import uuid
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ggmdesk.disk import make_folder, write_atomically
from ggmdesk.gui import preferences


class RecoveryFile(NamedTuple):
    path: Path
    title: str
    seconds: float  # since 1970
    project: Path | None  # the file that it is a later state of


def _folder() -> Path:
    return preferences.data_folder() / "autosave"


def _lock(path: Path) -> FileLock:
    # The system frees it however its process dies.
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


def recovery_files() -> list[RecoveryFile]:
    """The newest first. Those of windows that are still open are locked."""
    found = []
    for path in _folder().glob("*.ggm"):
        try:
            with _lock(path):
                title, project = json.loads(path.with_suffix(".json").read_bytes())
                found.append(RecoveryFile(path, title, path.stat().st_mtime, project and Path(project)))
        except (OSError, ValueError):
            continue
    return sorted(found, key=lambda recovery_file: -recovery_file.seconds)


def discard(path: Path) -> None:
    for suffix in (".ggm", ".json", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)


class Autosave:
    def __init__(self) -> None:
        self.path = _folder() / f"{uuid.uuid4().hex}.ggm"
        self._lock = _lock(self.path)

    def write(self, title: str, project: Path | None, content: bytes) -> None:
        self._claim(title, project)
        write_atomically(self.path, content)

    def take_over(self, recovery_file: RecoveryFile) -> None:
        self._claim(recovery_file.title, recovery_file.project)
        recovery_file.path.replace(self.path)
        discard(recovery_file.path)

    def clear(self) -> None:
        if self._lock.is_locked:
            self.path.unlink(missing_ok=True)
            self._lock.release(force=True)
            discard(self.path)

    def _claim(self, title: str, project: Path | None) -> None:
        make_folder(self.path.parent)
        self.path.parent.chmod(0o700)
        self._lock.acquire()
        write_atomically(self.path.with_suffix(".json"), json.dumps([title, project and str(project.resolve())]))
