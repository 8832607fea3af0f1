"""The worker pool, progress and cancelling."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_CANCEL_POLL_SECONDS = 0.05
_QUEUED_PER_WORKER = 8


class Cancelled(Exception):
    """The user stopped the job."""


class CancelToken:
    """A request to stop. ``flag`` is an array so that kernels can watch it without the GIL."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def request(self) -> None:
        self.flag[0] = 1

    @property
    def requested(self) -> bool:
        return bool(self.flag[0])

    def check(self) -> None:
        if self.requested:
            raise Cancelled


# A task's result depends only on what is bound into it, never on when or where it runs.
Job = Callable[[CancelToken], Result]


@dataclass(frozen=True)
class Progress:
    fraction: float
    seconds_left: float | None
    activity: str = "Fitting"

    def __str__(self) -> str:
        if self.seconds_left is None:
            return f"{self.activity}…"
        return f"{self.activity}, {duration(self.seconds_left)} left"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"


@dataclass
class JobGroup:
    """The tasks of one piece of work, such as one fit. Tasks of one ``kind`` take similar time."""

    pool: "Pool"
    kind: str
    expected: int
    done: int = 0
    seconds: float = 0.0

    def map(self, tasks: Sequence[Job[Result]]) -> list[Result]:
        """Run the tasks on the pool and wait for their results, which come in the tasks' order."""
        results = dict(self.as_finished(tasks))
        return [results[place] for place in range(len(tasks))]

    def as_finished(self, tasks: Sequence[Job[Result]]) -> Iterator[tuple[int, Result]]:
        """Each task's place and result, as soon as it is there."""
        self.expected = max(self.expected, self.done + len(tasks))
        for place, (result, seconds) in self.pool.run(tasks):
            self.pool.count(self, seconds)
            yield place, result

    def close(self) -> None:
        self.expected = self.done


class Pool:
    """Threads that run tasks. Use it in a ``with`` block.

    ``n_jobs`` is the number of threads: all cores if it is None or −1. With one, tasks run in the
    thread that asks for them. Given an ``executor``, tasks run there, and ``n_jobs`` says how many at a time.
    """

    def __init__(
        self,
        n_jobs: int | None = None,
        cancel: CancelToken | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.size = n_workers(n_jobs)
        self.cancel = cancel or CancelToken()
        self._on_progress = on_progress
        self._executor = executor or (ThreadPoolExecutor(self.size, "ggmdesk-worker") if self.size > 1 else None)
        self._streams: list[JobGroup] = []
        self._lock = threading.Lock()
        self._fraction = 0.0
        self._exit = ExitStack()

    def __enter__(self) -> "Pool":
        self._exit.enter_context(single_threaded_blas())
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is KeyboardInterrupt:
            self.cancel.request()
        if self._executor:
            # A task deep inside LAPACK or the compiler cannot be stopped, so Cancel does not wait for it.
            self._executor.shutdown(wait=not self.cancel.requested)
        self._exit.close()

    def job_group(self, kind: str = "", expected: int = 0) -> JobGroup:
        self._streams.append(JobGroup(self, kind, expected))
        return self._streams[-1]

    def run(self, tasks: Sequence[Job[Result]]) -> Iterator[tuple[int, tuple[Result, float]]]:
        if self._executor is None:
            yield from enumerate(_timed(task, self.cancel) for task in tasks)
            return
        unsent, places = enumerate(tasks), dict[Future, int]()
        finished = SimpleQueue[Future]()
        try:
            while True:
                for place, task in islice(unsent, _QUEUED_PER_WORKER * self.size - len(places)):
                    future = self._executor.submit(_timed, task, self.cancel)
                    places[future] = place
                    future.add_done_callback(finished.put)
                if not places:
                    return
                self.cancel.check()
                try:
                    future = finished.get(timeout=_CANCEL_POLL_SECONDS)
                except Empty:
                    continue
                yield places.pop(future), future.result()
        finally:
            for future in places:
                future.cancel()

    def count(self, jobs: JobGroup, seconds: float) -> None:
        with self._lock:
            jobs.done += 1
            jobs.seconds += seconds
            if self._on_progress:
                self._on_progress(self._progress())

    def _progress(self) -> Progress:
        def pace(streams: list[JobGroup]) -> float:
            return sum(s.seconds for s in streams) / max(1, sum(s.done for s in streams))

        left = sum(
            max(0, jobs.expected - jobs.done)
            * (pace([jobs]) or pace([s for s in self._streams if s.kind == jobs.kind]) or pace(self._streams))
            for jobs in self._streams
        )
        spent = sum(jobs.seconds for jobs in self._streams)
        self._fraction = max(self._fraction, spent / (spent + left) if left else 1.0)
        return Progress(self._fraction, left / self.size)


def _timed(task: Job[Result], cancel: CancelToken) -> tuple[Result, float]:
    cancel.check()
    started = time.perf_counter()
    return task(cancel), time.perf_counter() - started


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def n_workers(n_jobs: int | None) -> int:
    return n_jobs if n_jobs and n_jobs > 0 else usable_cores()


def free_bytes() -> int:
    """Systems that compress memory report little as available, and make room when it is asked for."""
    memory = psutil.virtual_memory()
    return min(memory.total, memory.available + psutil.swap_memory().free)


@cache
def _blas_libraries() -> ThreadpoolController:
    return ThreadpoolController()


_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit = ExitStack()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from adding threads of its own, which would also change results in the last digit.

    The limit is process-wide, so the first user in sets it and the last one out gives the caller's back.
    """
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas_libraries().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()
