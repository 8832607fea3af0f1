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


def _give_way_to_the_window() -> None:
    """Windows and macOS do so by themselves. On Linux this holds for one thread, and for those that it starts."""
    if sys.platform == "linux":
        os.nice(5)


def with_message(receiver: Callable[[str], None]) -> Callable[[Notice], None]:
    """A receiver of errors that only shows their message."""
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
        """Also with a job that is cancelled but not over, or whose outcome is still on its way."""
        return bool(self._running)

    def start(
        self, work: Callable[[CancelToken], Any], on_done: Callable[[Any], None], on_error: Callable[[Notice], None]
    ) -> CancelToken:
        """Run ``work`` on a new thread. One of the two receivers is then called on the GUI thread."""
        job = CancelToken()

        def run() -> None:
            _give_way_to_the_window()
            try:
                self.post(job, on_done, work(job))
            except Cancelled:
                pass
            except Exception as error:
                if is_fault(error):
                    _log.exception("A background job failed")
                self.post(job, on_error, Notice.of_error(error))
            self._posted.emit(CancelToken(), partial(self._running.pop, job))

        self._running[job] = threading.Thread(target=run, name="ggmdesk-job")
        self._running[job].start()
        return job

    def post(self, job: CancelToken, receiver: Callable[[Any], None], value: Any) -> None:
        """Have the GUI thread call ``receiver(value)``. Any thread may ask."""
        if not job.requested:
            self._posted.emit(job, partial(receiver, value))

    def throttled(self, job: CancelToken, receiver: Callable[[Any], None]) -> Callable[[Any], None]:
        """A way to post that drops values which come faster than anyone could read them."""
        due = 0.0

        def post(value: Any) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                self.post(job, receiver, value)

        return post

    def stop_all(self) -> None:
        """Cancel every job, and wait for their threads."""
        for job in self._running:
            job.request()
        for thread in self._running.values():
            thread.join()

    def _deliver(self, job: CancelToken, call: Callable[[], None]) -> None:
        if not job.requested:
            call()


class JobSlot:
    """Holds one job at a time. Starting another cancels the one that is there."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._job: CancelToken | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def start(
        self, work: Callable[[CancelToken], Any], on_done: Callable[[Any], None], on_error: Callable[[Notice], None]
    ) -> None:
        self.cancel()
        self._job = self._background.start(work, partial(self._end, on_done), partial(self._end, on_error))

    def cancel(self) -> None:
        if self._job:
            self._job.request()
        self._job = None

    def _end(self, receiver: Callable[[Any], None], outcome: Any) -> None:
        self._job = None
        receiver(outcome)
