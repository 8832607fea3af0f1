"""A copy of unsaved work, which outlives the application only if that dies."""

import json
import uuid
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ggmdesk.disk import make_folder, write_atomically
from ggmdesk.gui import preferences


class RecoveryFile(NamedTuple):
    """Describes an autosaved project that a window left behind."""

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
    """Return the recovery files, newest first, leaving out those that an open window has locked."""
    found = []
    for path in _folder().glob("*.ggm"):
        try:
            with _lock(path):
                title, project = json.loads(path.with_suffix(".json").read_bytes())
                found.append(RecoveryFile(path, title, path.stat().st_mtime, project and Path(project)))
        except OSError, ValueError:
            continue
    return sorted(found, key=lambda recovery_file: -recovery_file.seconds)


def discard(path: Path) -> None:
    """Delete a recovery file, with its description and its lock file."""
    for suffix in (".ggm", ".json", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)


class Autosave:
    """Manages one window's recovery file, which it locks so that other windows do not offer it."""

    def __init__(self) -> None:
        self.path = _folder() / f"{uuid.uuid4().hex}.ggm"
        self._lock = _lock(self.path)

    def write(self, title: str, project: Path | None, content: bytes) -> None:
        """Replace the recovery file with a project's bytes. ``project`` is the user's file for it, if any."""
        self._claim(title, project)
        write_atomically(self.path, content)

    def take_over(self, recovery_file: RecoveryFile) -> None:
        """Make a recovered file this window's, so that the work survives a second crash."""
        self._claim(recovery_file.title, recovery_file.project)
        recovery_file.path.replace(self.path)
        discard(recovery_file.path)

    def clear(self) -> None:
        """Delete this window's recovery file, if it has one, and release the lock."""
        if self._lock.is_locked:
            self.path.unlink(missing_ok=True)
            self._lock.release(force=True)
            discard(self.path)

    def _claim(self, title: str, project: Path | None) -> None:
        make_folder(self.path.parent)
        self.path.parent.chmod(0o700)
        self._lock.acquire()
        write_atomically(self.path.with_suffix(".json"), json.dumps([title, project and str(project.resolve())]))
