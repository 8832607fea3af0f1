"""Folders of tables and figures."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from ggmdesk.disk import make_folder, protect_input, write_atomically
from ggmdesk.export.files import check_formats
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.page import Page
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.jobs import CancelToken, Pool
from ggmdesk.problems import Refusal, listed

DEFAULT_FORMATS = ("png", "pdf")


@dataclass(frozen=True)
class Entry:
    """A file to write. Its name is known before there is anything to put in it."""

    name: str
    make: Callable[[], bytes | str]
    is_ready: bool = True


def figure_entries(
    stem: str, describe: Callable[[], Figure], formats: Sequence[str], page: Page, is_ready: bool = True
) -> list[Entry]:
    check_formats(formats)

    def make(suffix: str) -> bytes:
        return figure_bytes(describe(), suffix, page)

    return [Entry(f"{stem}.{suffix}", partial(make, suffix), is_ready) for suffix in formats]


def existing_files(entries: Sequence[Entry], folder: Path) -> list[str]:
    return [entry.name for entry in entries if (folder / entry.name).exists()]


def check_folder(entries: Sequence[Entry], folder: Path, inputs: Collection[Path], remedy: str | None) -> None:
    """Refuse to replace the input. With a ``remedy`` to suggest, refuse to replace anything."""
    existing = existing_files(entries, folder)
    for name in existing:
        protect_input(folder / name, inputs)
    if existing and remedy:
        raise Refusal(f"{folder} already holds {listed(existing, 3)}. {remedy}")
    make_folder(folder)


def write_folder(entries: Sequence[Entry], folder: Path, n_jobs: int | None = None) -> Iterator[float]:
    """Write the files, the first one first, and yield the share done after each."""
    tasks = [partial(_write, entry, folder) for entry in entries]
    with Pool(n_jobs) as pool:
        jobs = pool.job_group()
        for _ in chain(jobs.as_finished(tasks[:1]), jobs.as_finished(tasks[1:])):
            yield jobs.done / len(entries)


def _write(entry: Entry, folder: Path, _: CancelToken) -> None:
    if entry.is_ready:
        write_atomically(folder / entry.name, entry.make())
    else:
        (folder / entry.name).unlink(missing_ok=True)  # an earlier run's file would pass for this one's
