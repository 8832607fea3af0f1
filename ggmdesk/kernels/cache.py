"""Where compiled kernels are kept: a folder for each kernel and each state of its sources."""

import inspect
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, Self

import llvmlite
import numba
import numpy as np
from platformdirs import user_cache_path

_VERSIONS_KEPT = 8  # of each kernel, so that installations side by side do not evict each other


@cache
def cache_root() -> Path | None:
    """The first writable one of ``NUMBA_CACHE_DIR``, the user's cache folder and a private temporary folder."""
    for candidate in (_chosen_folder, _user_folder, _private_temporary_folder):
        with suppress(OSError, RuntimeError):  # the second is what an account without a home raises
            if folder := candidate():
                folder.mkdir(0o700, parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


def _chosen_folder() -> Path | None:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "ggmdesk-kernels").absolute() if chosen else None


def _user_folder() -> Path:
    # Without a home, platformdirs can leave a "~" that would become a folder in the current one.
    return user_cache_path("ggmdesk", appauthor=False).expanduser() / "kernels"


def _private_temporary_folder() -> Path | None:
    """Loading a kernel runs pickled code, so a folder that anyone else could have written to is passed over."""
    if sys.platform == "win32":  # each user has a temporary folder of their own
        return Path(tempfile.gettempdir(), "ggmdesk-kernels")
    folder = Path(tempfile.gettempdir(), f"ggmdesk-kernels-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(0o700)
    status = folder.lstat()
    return folder if status.st_uid == os.getuid() and not status.st_mode & 0o077 and not folder.is_symlink() else None


@cache
def _source_digest(package: Path) -> bytes:
    return sha256(b"".join(path.read_bytes() for path in sorted(package.glob("[!.]*.py")))).digest()


def folder_name(function: Callable) -> str:
    """A name that changes with the compiler, and with any source file in this package or beside the function's.

    numba by itself watches only the function's own file, and would keep old copies of what it inlines from others.
    """
    source = Path(inspect.getfile(function))
    versions = function.__module__, sys.version_info[:2], numba.__version__, llvmlite.__version__, np.__version__
    stamp = sha256(repr(versions).encode() + _source_digest(Path(__file__).parent) + _source_digest(source.parent))
    return f"{source.stem}.{function.__name__}-{stamp.hexdigest()[:16]}"


@dataclass(frozen=True)
class KernelFolder:
    """One kernel's cache files. numba takes it as their locator (see its ``NUMBA_CACHE_LOCATOR_CLASSES``)."""

    path: Path

    _offered: ClassVar[Any] = None
    _offering: ClassVar[threading.Lock] = threading.Lock()

    def dispatcher(self, function: Callable, options: dict[str, Any]) -> Any:
        """A numba dispatcher that loads from this folder and saves to it."""
        # The setting is put back at once, so that the user's own numba code is cached where it always was.
        with self._offering:
            KernelFolder._offered, before = self, numba.config.CACHE_LOCATOR_CLASSES
            numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelFolder.__name__}"
            try:
                return numba.njit(cache=True, **options)(function)
            finally:
                numba.config.CACHE_LOCATOR_CLASSES = before

    def is_intact(self) -> bool:
        """Whether the files are as they were written. numba checks nothing, and damaged machine code would crash."""
        try:
            return (self.path / "checksum").read_bytes() == self._checksum()
        except OSError:
            return False

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lock the folder against other writers, empty it if it is damaged, and record its checksum afterwards."""
        from filelock import FileLock  # slow to import, and only helpers write

        self.ensure_cache_path()
        with FileLock(self.path / "lock"):
            if not self.is_intact():
                for path in self._files():
                    path.unlink()
            yield
            (self.path / "checksum").write_bytes(self._checksum())
        with suppress(OSError):  # another process may be removing the same ones
            versions = self.path.parent.glob(f"{self.path.name.rpartition('-')[0]}-*")
            for old in sorted(versions, key=os.path.getmtime)[:-_VERSIONS_KEPT]:
                shutil.rmtree(old)

    def _files(self) -> list[Path]:
        return sorted(self.path.glob("*.nb[ic]"))

    def _checksum(self) -> bytes:
        return sha256(b"".join(path.read_bytes() for path in self._files())).digest()

    # The rest is numba's locator interface.

    @classmethod
    def from_function(cls, _function: Callable, _source: str) -> Self:
        """Give numba the folder for which `dispatcher` was called."""
        return cls._offered

    def ensure_cache_path(self) -> None:
        """Make the folder."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)  # a cleaner may have removed it
        self.path.mkdir(exist_ok=True)

    def get_cache_path(self) -> str:
        """Return the folder's path."""
        return str(self.path)

    def get_source_stamp(self) -> str:
        """Return what marks the files as current. The folder's name already says that."""
        return self.path.name

    def get_disambiguator(self) -> str:
        """Return a constant, since no other function shares the folder."""
        return "0"
