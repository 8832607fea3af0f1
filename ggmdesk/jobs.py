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
from typing import Any

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController

_CANCEL_POLL_SECONDS = 0.05
_QUEUED_PER_WORKER = 8


class Cancelled(Exception):
    """The user stopped the job."""


class CancelToken:
    """A request to stop. ``flag`` is an array so that kernels can watch it without the GIL."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def request(self) -> None:
        """Ask the work to stop."""
        self.flag[0] = 1

    @property
    def requested(self) -> bool:
        """Whether that has been asked."""
        return bool(self.flag[0])

    def check(self) -> None:
        """Raise `Cancelled` if it has."""
        if self.requested:
            raise Cancelled


# A job's result depends only on what is bound into it, never on when or where it runs.
type Job[Result] = Callable[[CancelToken], Result]


@dataclass(frozen=True)
class Progress:
    """How far some work has got, from 0 to 1, and how long the rest may take."""

    fraction: float
    seconds_left: float | None
    activity: str = "Fitting"

    def __str__(self) -> str:
        if self.seconds_left is None:
            return f"{self.activity}…"
        return f"{self.activity}, {duration(self.seconds_left)} left"


def duration(seconds: float) -> str:
    """Such as "about 3 min"."""
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"


@dataclass
class JobGroup:
    """The jobs of one piece of work, such as one fit. Jobs of one ``kind`` take similar time."""

    pool: Pool
    kind: str
    expected: int
    done: int = 0
    seconds: float = 0.0
    on_draft: Callable[[Any], None] | None = None  # takes a first look at what the work will give

    def map[Result](self, jobs: Sequence[Job[Result]]) -> list[Result]:
        """Run the jobs on the pool and wait for their results, which come in the jobs' order."""
        results = dict(self.as_finished(jobs))
        return [results[index] for index in range(len(jobs))]

    def as_finished[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result]]:
        """Each job's index and result, as soon as it is there."""
        self.expected = max(self.expected, self.done + len(jobs))
        for index, (result, seconds) in self.pool.run(jobs):
            self.pool.count(self, seconds)
            yield index, result

    def close(self) -> None:
        """Say that no more jobs will come."""
        self.expected = self.done


class Pool:
    """Threads that run jobs. Use it in a ``with`` block.

    ``n_jobs`` is the number of threads: all cores if it is None or −1. With one, jobs run in the
    thread that asks for them. Given an ``executor``, jobs run there, and ``n_jobs`` says how many at a time.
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
        self._groups: list[JobGroup] = []
        self._lock = threading.Lock()
        self._fraction = 0.0
        self._exit = ExitStack()

    def __enter__(self) -> Pool:
        self._exit.enter_context(single_threaded_blas())
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is KeyboardInterrupt:
            self.cancel.request()
        if self._executor:
            # A job deep inside LAPACK or the compiler cannot be stopped, so Cancel does not wait for it.
            self._executor.shutdown(wait=not self.cancel.requested)
        self._exit.close()

    def job_group(self, kind: str = "", expected: int = 0) -> JobGroup:
        """A new group of about ``expected`` jobs, which counts toward the progress."""
        self._groups.append(JobGroup(self, kind, expected))
        return self._groups[-1]

    def run[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, tuple[Result, float]]]:
        """Each job's index, with its result and its seconds, as it finishes."""
        if self._executor is None:
            yield from enumerate(_timed(job, self.cancel) for job in jobs)
            return
        unsent, indices = enumerate(jobs), dict[Future, int]()
        finished = SimpleQueue[Future]()
        try:
            while True:
                for index, job in islice(unsent, _QUEUED_PER_WORKER * self.size - len(indices)):
                    future = self._executor.submit(_timed, job, self.cancel)
                    indices[future] = index
                    future.add_done_callback(finished.put)
                if not indices:
                    return
                self.cancel.check()
                try:
                    future = finished.get(timeout=_CANCEL_POLL_SECONDS)
                except Empty:
                    continue
                yield indices.pop(future), future.result()
        finally:
            for future in indices:
                future.cancel()

    def count(self, group: JobGroup, seconds: float) -> None:
        """Record a finished job, and report the progress."""
        with self._lock:
            group.done += 1
            group.seconds += seconds
            if self._on_progress:
                self._on_progress(self._progress())

    def _progress(self) -> Progress:
        def pace(groups: list[JobGroup]) -> float:
            return sum(s.seconds for s in groups) / max(1, sum(s.done for s in groups))

        left = sum(
            max(0, group.expected - group.done)
            * (pace([group]) or pace([s for s in self._groups if s.kind == group.kind]) or pace(self._groups))
            for group in self._groups
        )
        spent = sum(group.seconds for group in self._groups)
        self._fraction = max(self._fraction, spent / (spent + left) if left else 1.0)
        return Progress(self._fraction, left / self.size)


def _timed[Result](job: Job[Result], cancel: CancelToken) -> tuple[Result, float]:
    cancel.check()
    started = time.perf_counter()
    return job(cancel), time.perf_counter() - started


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def n_workers(n_jobs: int | None) -> int:
    """The threads that ``n_jobs`` stands for."""
    return n_jobs if n_jobs and n_jobs > 0 else usable_cores()


def free_bytes() -> int:
    """The memory to be had. Systems that compress memory report little as available, but make room."""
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
