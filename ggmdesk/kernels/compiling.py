"""Kernels are compiled in helper processes, and reach this one through numba's disk cache.

numba compiles one function at a time in a process, and holds the GIL for much of it. Here that would freeze the window
and leave the other cores idle.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from importlib import import_module
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core import event

from ggmdesk.kernels.cache import KernelFolder, cache_root, folder_name
from ggmdesk.processes import in_helper


class _CacheMiss(Exception):
    """numba did not find a signature on disk, and was about to compile it."""


# The others are what numba raises if its files are damaged after their checksum was compared.
_NOT_LOADED = (_CacheMiss, EOFError, UnpicklingError, OSError)


class _LoadOnly(event.Listener):
    """Stops these dispatchers from compiling. numba sends the event only after it has searched its cache."""

    def __init__(self) -> None:
        self.dispatchers: set[Any] = set()

    def on_start(self, compiling: Any) -> None:
        """Unwind out of numba, which frees its compiler lock while a helper does the work."""
        if compiling.data["dispatcher"] in self.dispatchers:
            raise _CacheMiss

    def on_end(self, compiling: Any) -> None:
        pass


_load_only = _LoadOnly()
event.register("numba:compile", _load_only)


class Kernel:
    """A module-level function that is compiled once for each combination of argument types, given by position.

    ``dispatcher`` is numba's own object, or None before the first call.
    """

    def __init__(self, function: Callable, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function, self._options, self._lock = function, options, threading.Lock()
        self._folder_name = folder_name(function)  # now, while the sources are still those that were imported
        self.dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self.dispatcher is not None:
            try:
                return self.dispatcher(*arguments)
            except _NOT_LOADED:
                pass
        with self._lock:
            self._prepare(tuple(map(numba.typeof, arguments)))
        return self.dispatcher(*arguments)

    def _folder(self) -> KernelFolder | None:
        root = cache_root()
        return KernelFolder(root / self._folder_name) if root else None

    def _prepare(self, signature: tuple) -> None:
        if folder := self._folder():
            if folder.is_intact() and self._load(folder, signature):
                return
            # The disk may be full, or unable to lock a file.
            with suppress(OSError, NotImplementedError):
                in_helper(_compile_into_cache, self._function.__module__, self._function.__name__, signature)
                if self._load(folder, signature):
                    return
        # Nothing can be handed over on disk, so this process compiles for itself from now on.
        if self.dispatcher is None or self.dispatcher in _load_only.dispatchers:
            self.dispatcher = numba.njit(**self._options)(self._function)

    def _load(self, folder: KernelFolder, signature: tuple) -> bool:
        dispatcher = self.dispatcher
        if dispatcher is None:
            dispatcher = folder.dispatcher(self._function, self._options)
            _load_only.dispatchers.add(dispatcher)
        try:
            dispatcher.compile(signature)
        except _NOT_LOADED:
            return False
        self.dispatcher = dispatcher
        return True


def _compile_into_cache(module: str, name: str, signature: tuple) -> None:
    kernel = getattr(import_module(module), name)
    if folder := kernel._folder():
        # Whoever waited for the lock finds the signature there, and only loads it.
        with folder.writing():
            folder.dispatcher(kernel._function, kernel._options).compile(signature)
