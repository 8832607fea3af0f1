"""Work off the GUI thread, with its outcome brought back onto it."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ggmdesk.jobs import Cancelled, CancelToken
from ggmdesk.problems import Notice, is_fault

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_UPDATES = 0.1


def _lower_thread_priority() -> None:
    """Windows and macOS do so by themselves. On Linux this holds for one thread, and for those that it starts."""
    if sys.platform == "linux":
        os.nice(5)


def with_message(receiver: Callable[[str], None]) -> Callable[[Notice], None]:
    """Adapt a receiver of text so that it can be an ``on_error``, which is given a `Notice`."""
    return lambda notice: receiver(notice.message)


class Background(QObject):
    """The one object that relays from threads. Once a job is cancelled, nothing more of it arrives."""

    _posted = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[CancelToken, threading.Thread] = {}
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        """Whether any job is left, even one that is cancelled but not over, or whose outcome is still on its way."""
        return bool(self._running)

    def start(
        self, work: Callable[[CancelToken], Any], on_done: Callable[[Any], None], on_error: Callable[[Notice], None]
    ) -> CancelToken:
        """Run ``work`` on a new thread. One of the two receivers is then called on the GUI thread."""
        token = CancelToken()

        def run() -> None:
            _lower_thread_priority()
            try:
                self.post(token, on_done, work(token))
            except Cancelled:
                pass
            except Exception as error:
                if is_fault(error):
                    _log.exception("A background job failed")
                self.post(token, on_error, Notice.of_error(error))
            self._posted.emit(CancelToken(), partial(self._running.pop, token))

        self._running[token] = threading.Thread(target=run, name="ggmdesk-job")
        self._running[token].start()
        return token

    def post(self, token: CancelToken, receiver: Callable[[Any], None], value: Any) -> None:
        """Have the GUI thread call ``receiver(value)``. Any thread may ask."""
        if not token.requested:
            self._posted.emit(token, partial(receiver, value))

    def throttled(self, token: CancelToken, receiver: Callable[[Any], None]) -> Callable[[Any], None]:
        """Return a function that posts at most ten values a second, and drops the rest."""
        due = 0.0

        def post(value: Any) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                self.post(token, receiver, value)

        return post

    def stop_all(self) -> None:
        """Cancel every job, and wait for their threads."""
        for token in self._running:
            token.request()
        for thread in self._running.values():
            thread.join()

    def _deliver(self, token: CancelToken, call: Callable[[], None]) -> None:
        if not token.requested:
            call()


class JobSlot:
    """Holds one job at a time. Starting another cancels the one that is there."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._token: CancelToken | None = None

    @property
    def is_busy(self) -> bool:
        """Whether a job has started, and has neither delivered its outcome nor been cancelled."""
        return self._token is not None

    def start(
        self, work: Callable[[CancelToken], Any], on_done: Callable[[Any], None], on_error: Callable[[Notice], None]
    ) -> None:
        """Cancel the current job, and start this one as `Background.start` does."""
        self.cancel()
        self._token = self._background.start(work, partial(self._end, on_done), partial(self._end, on_error))

    def cancel(self) -> None:
        """Ask the job to stop, without waiting for it. Neither of its receivers will be called."""
        if self._token:
            self._token.request()
        self._token = None

    def _end(self, receiver: Callable[[Any], None], outcome: Any) -> None:
        self._token = None
        receiver(outcome)
