"""Replacing one run's files in a folder by another's, so that the folder never holds a mixture.

The new files are first written in full to a hidden folder. If nothing speaks against it, that then takes the folder's
place in one step. Otherwise the old files are deleted and the new ones moved in. Whoever next claims the folder
finishes, or clears away, what a killed process has left.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ggmdesk.disk import make_folder, write_durably
from ggmdesk.problems import Refusal

MANIFEST = "ggmdesk-files.json"  # the files of the run that the folder holds, each with its SHA-256
_WORKSPACE = ".ggmdesk-writing"
_MAX_OTHER_FILES = 50  # a folder with more of the user's is one of their own, and stays where it is


def read_manifest(folder: Path) -> dict[str, str]:
    """The files that ggmdesk last wrote into a folder, with their digests; none if it has no readable list."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def is_as_written(path: Path, digest: str) -> bool:
    """Whether a file still has the content that the manifest records."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder, which is made if need be. Refuses one that is in use or cannot be written."""
    folder = folder.resolve()
    # The lock lies elsewhere, since the folder may be swapped. The system frees it however its process dies.
    name = hashlib.sha256(os.fsencode(f"{getattr(os, 'getuid', int)()} {os.path.normcase(folder)}")).hexdigest()[:24]
    try:
        lock = FileLock(Path(tempfile.gettempdir(), f"ggmdesk-{name}.lock"), blocking=False).acquire()
    except Timeout:
        raise Refusal(f"ggmdesk is already running in {folder}. Wait for it, or choose another folder.") from None
    with lock:
        with _explained(folder):
            for workspace in filter(Path.is_dir, _workspaces(folder)):
                _finish(workspace, folder)
            make_folder(folder)
            tempfile.TemporaryFile(dir=folder).close()
        yield


def check_replaceable(path: Path) -> None:
    """Refuse a file that is read-only, or that another program holds open on Windows."""
    with _explained(path):
        path.open("r+b").close()


def replace_files(folder: Path, files: Mapping[str, bytes], outdated: Collection[str]) -> None:
    """Put these files into a folder that is `claimed`, and delete the ``outdated`` ones. All others stay."""
    folder = folder.resolve()
    manifest = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    going = {*files, *outdated, MANIFEST}
    staying = [path for path in folder.iterdir() if path.name not in going]
    beside, inside = _workspaces(folder)
    workspace = beside if _can_swap(folder, staying) else inside
    with _explained(folder):
        workspace.mkdir()
        try:
            (new := workspace / "new").mkdir()
            shutil.copymode(folder, new)
            for name, content in {**files, MANIFEST: json.dumps(manifest, indent=2).encode()}.items():
                write_durably(new / name, content, like=folder / name)
            write_durably(workspace / "going.json", json.dumps(sorted(going)).encode())
            new.rename(workspace / "ready")
        except BaseException:
            shutil.rmtree(workspace, ignore_errors=True)
            raise
        if workspace is beside:
            with suppress(OSError):  # `_finish` then moves the files one by one
                for path in staying:
                    (workspace / "ready" / path.name).hardlink_to(path)
                folder.rename(workspace / "old")
                (workspace / "ready").rename(folder)
        _finish(workspace, folder)


def _workspaces(folder: Path) -> tuple[Path, Path]:
    return (
        folder.parent / f".{folder.name[:50]}-{hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:8]}{_WORKSPACE}",
        folder / _WORKSPACE,
    )


def _can_swap(folder: Path, staying: list[Path]) -> bool:
    """Whether a new folder could stand in for this one without anyone being the worse for it."""
    status, parent = folder.stat(), folder.parent.stat()
    return (
        len(staying) <= _MAX_OTHER_FILES
        and all(path.is_file() and not path.is_symlink() for path in staying)
        and os.access(folder.parent, os.W_OK)
        and (status.st_dev, status.st_uid, status.st_gid) == (parent.st_dev, parent.st_uid, parent.st_gid)
        # A shell or notebook that is working in it would be left in a deleted folder.
        and all(process.info["cwd"] != str(folder) for process in psutil.process_iter(["cwd"]))
    )


def _finish(workspace: Path, folder: Path) -> None:
    """Complete the replacement from wherever it has got to. If the new files are not all there, forget them."""
    ready, old = workspace / "ready", workspace / "old"
    if old.is_dir() and not folder.exists():
        old.rename(folder)
    if ready.is_dir() or old.is_dir():
        going = set(json.loads((workspace / "going.json").read_bytes()))
        if (ready / MANIFEST).exists():
            for path in [path for path in folder.iterdir() if path.name in going]:
                path.unlink()
            shutil.move(ready / MANIFEST, folder / MANIFEST)
        for path in list(ready.iterdir()) if ready.is_dir() else ():
            if path.name in going:
                shutil.move(path, folder / path.name)
        # The user may have saved something just as the folders were swapped.
        for path in list(old.iterdir()) if old.is_dir() else ():
            if path.name not in going and not (folder / path.name).exists():
                shutil.move(path, folder / path.name)
        for done in (ready, old):
            if done.is_dir():
                shutil.rmtree(done)
    shutil.rmtree(workspace)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror or error}. Choose another place.") from None
