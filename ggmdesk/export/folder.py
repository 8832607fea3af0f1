"""Folders of tables and figures, each holding one whole run."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ggmdesk.disk import is_input, protect_input
from ggmdesk.export.files import check_formats
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.page import Page
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.folders import MANIFEST, check_replaceable, is_as_written, read_manifest, replace_files
from ggmdesk.jobs import Cancelled, CancelToken, Pool
from ggmdesk.problems import Refusal, Remedy, explain, is_fault, listed

OVERWRITE = Remedy("Replace what is there", {"overwrite": True})


@dataclass(frozen=True)
class Entry:
    """A file to write. Its name is known before there is anything to put in it."""

    name: str
    make: Callable[[], bytes | str]
    is_ready: bool = True


def figure_entries(
    stem: str, describe: Callable[[], Figure], formats: Sequence[str], page: Page, is_ready: bool = True
) -> list[Entry]:
    """One figure in each of the formats."""
    check_formats(formats)

    def make(suffix: str) -> bytes:
        return figure_bytes(describe(), suffix, page)

    return [Entry(f"{stem}.{suffix}", partial(make, suffix), is_ready) for suffix in formats]


@dataclass(frozen=True)
class Destination:
    """A folder to write into. Check it and write it while it is `ggmdesk.folders.claimed`."""

    folder: Path
    inputs: Collection[Path] = ()  # never replaced or deleted
    may_replace: bool = False
    # The files of an earlier run that left no manifest.
    unlisted: Callable[[Path], Collection[str]] = field(default=lambda folder: ())

    def in_the_way(self, entries: Sequence[Entry]) -> list[str]:
        """The files that writing these would replace or delete."""
        written, present = read_manifest(self.folder), {path.name for path in self.folder.glob("*")}
        # A file of the last run that the user has worked on, or reads from, is theirs now.
        outdated = [
            name
            for name in written or self.unlisted(self.folder)
            if name in present
            and (path := self.folder / name).is_file()
            and not self._is_input(path, written)
            and (name not in written or is_as_written(path, written[name]))
        ]
        return list(
            dict.fromkeys([*(entry.name for entry in entries if (self.folder / entry.name).exists()), *outdated])
        )

    def check(self, entries: Sequence[Entry]) -> list[str]:
        """Refuse now whatever would keep these files from being written. Returns those that are `in_the_way`."""
        going, written = self.in_the_way(entries), read_manifest(self.folder)
        for name in going:
            if self._is_input(self.folder / name, written):
                protect_input(self.folder / name, self.inputs)
        if going and not self.may_replace:
            raise Refusal(
                f"{self.folder} already holds {listed(going, 3)}. Choose another folder, or overwrite.", OVERWRITE
            )
        for path in (self.folder / name for name in (*going, MANIFEST)):
            if path.exists():
                check_replaceable(path)
        return going

    def write(self, entries: Sequence[Entry], n_jobs: int | None, on_progress: Callable[[float], None]) -> None:
        """Make every file, and only then put them all in the place of the earlier run's.

        If some cannot be made, the rest are still written before that is refused, so that the fit is not lost.
        """
        ready, files, errors = (
            [entry for entry in entries if entry.is_ready],
            dict[str, bytes](),
            dict[str, Exception](),
        )
        with Pool(n_jobs) as pool:
            jobs = pool.job_group()
            for index, content in jobs.as_finished([partial(_content, entry) for entry in ready]):
                if isinstance(content, Exception):
                    errors[ready[index].name] = content
                else:
                    files[ready[index].name] = content
                on_progress(jobs.done / len(ready))
        # With its first file, the project, the rest can be made again without fitting.
        if ready[0].name in errors:
            raise errors[ready[0].name]
        replace_files(self.folder, dict(sorted(files.items())), self.check(entries))
        for error in errors.values():
            if is_fault(error):
                raise error
            raise Refusal(f"{explain(error)} Everything was written but {listed(sorted(errors), 3)}.")

    def _is_input(self, path: Path, written: Collection[str]) -> bool:
        # A file that ggmdesk wrote is not an input that has gone missing, whatever its name.
        return is_input(path, [source for source in self.inputs if path.name not in written or source.exists()])


def _content(entry: Entry, _: CancelToken) -> bytes | Exception:
    try:
        content = entry.make()
    except Cancelled:
        raise
    except Exception as error:
        return error
    return content.encode() if isinstance(content, str) else content
