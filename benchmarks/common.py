"""Inputs, timing and tables."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ggmdesk.jobs import usable_cores

_LONG_SECONDS = 3
SHARED = Path(__file__).parents[2] / "shared"
_COMMAND = """
import atexit, sys
from ggmdesk.cli import main
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
main()
"""


def shared(name: str) -> Path:
    if not (SHARED / name).exists():
        print(f"Skipped: this benchmark needs ../shared/{name}, which is not ours to ship.")
        sys.exit(0)
    return SHARED / name


def best_time[Result](work: Callable[[], Result], budget: float = 1.0) -> tuple[float, Result]:
    """The fastest of as many runs as fit in ``budget`` seconds, and of two at least unless one takes long."""
    times: list[float] = []
    while sum(times) < (budget if len(times) > 1 else _LONG_SECONDS):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)


def print_frame(frame: pd.DataFrame, digits: int) -> None:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return "" if cell != cell else f"{cell:.{digits}f}"
        return ", ".join(filter(None, map(str, cell))) if isinstance(cell, tuple) else str(cell)

    flat = frame.reset_index()
    print_table(list(map(text, flat.columns)), [list(map(text, row)) for row in flat.itertuples(index=False)])


def in_parallel[Result](work: Callable[..., Result], arguments: Iterable[Sequence]) -> list[Result]:
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(lambda call_arguments: work(*call_arguments), arguments))


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


def scratch_folder() -> Path:
    return Path(_scratch().name)


def apart[Result](work: Callable[..., Result], *arguments: object) -> Result:
    """In a new process, whose peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


class Command(NamedTuple):
    seconds: float
    megabytes: float


def run_command(*arguments: object) -> Command:
    started = time.perf_counter()
    ended = subprocess.run([sys.executable, "-c", _COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return Command(time.perf_counter() - started, peak_megabytes(ended.stderr))


def peak_megabytes(status: str | None = None) -> float:
    """``getrusage`` would count the parent's peak too."""
    return int((status or Path("/proc/self/status").read_text()).partition("VmHWM:")[2].split()[0]) / 1000
