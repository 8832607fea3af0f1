"""A folder, zip or tar: Cell Ranger's matrices, one file for each sample, or tables to choose from."""

import io
import os
import re
import tarfile
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal, counted
from ggmdesk.tables.container import Container
from ggmdesk.tables.per_sample import distinct_parts, sample_file, table_of_files
from ggmdesk.tables.sections import Section, table_section
from ggmdesk.tables.source import Source, check_bytes
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.tenx import find_triples, table_of_triples

MAX_FILES = 20_000
_MAX_DEPTH = 5
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX|~\$)")
_TABLE = re.compile(r"(?i).*\.(csv|tsv|txt|tab|gct|xlsx?|ods|rds|rda(ta)?|h5(ad)?|parquet|adat|soft)(\.(gz|bz2|xz))?")
_NOT_TEXT = re.compile(r"(?i).*\.(bam|bai|f(ast)?q|bin|h5|json|log|out|summary|png|pdf|html|cel|xlsx?)(\.gz)?")
_BY_GENE = re.compile(r"genes\.(results|sf)|ReadsPerGene")
_START = 2**14
CELLS, SAMPLES = "cells", "samples"
Open = Callable[[Source, CancelToken], Container]


class Folder(Container):
    """Stands for many files. ``open_file`` opens one of them, if it is a table by itself."""

    part = "file"
    way_out = "Download or pack it again."

    def __init__(self, source: Source, cancel: CancelToken, open_file: Open) -> None:
        super().__init__(source, cancel)
        self._open_file = open_file
        with self.unless_damaged("an archive"):
            found = {}
            for name, opener, size in _members(source, cancel):
                found[name] = Source(name, opener), size
                if len(found) > MAX_FILES:
                    raise Refusal(
                        f"{source.name} holds over {MAX_FILES:,} files. Open the folder of the samples alone."
                    )
        shown = sorted((name for name in found if not _HIDDEN.search(name)), key=_naturally)
        self._files = {name: found[name][0] for name in shown}
        self._sizes = {name: found[name][1] for name in shown}
        self._triples = find_triples(self._files)

    @cached_property
    def _sample_files(self) -> list[str]:
        """The largest set of files of one kind that each hold one sample. Those of genes go before transcripts."""
        kinds: dict[tuple, list[str]] = {}
        for name, source in self._files.items():
            self.cancel.check()
            start = b"" if _NOT_TEXT.fullmatch(name) else source.start(_START)
            if start and b"\0" not in start and (file := sample_file(name, _first_section(name, start))):
                ending = re.sub(r"\.(gz|bz2|xz)$", "", name).rpartition(".")[2]
                kinds.setdefault((file.producer, ending, bool(_BY_GENE.search(name))), []).append(name)

        def preference(kind: tuple) -> tuple:
            return len(kinds[kind]) > 1, "like" not in kind[0], kind[2], len(kinds[kind])

        best = kinds[max(kinds, key=preference)] if kinds else []
        return best if len(best) > 1 else []

    def names(self) -> list[str]:
        """The one table that the files make together, or else the files that could be tables."""
        if self._triples or self._sample_files:
            return [CELLS if self._triples else SAMPLES]
        return list(filter(_TABLE.fullmatch, self._files)) or (list(self._files) if len(self._files) == 1 else [])

    def weight(self, name: str) -> float:
        return self._sizes[name]

    def files(self) -> list[Source]:
        if not (self.source.path and _is_loose(self.source.path)):
            return [self.source]
        if self._triples:
            return [file for triple in self._triples.values() for file in triple]
        return [self._files[name] for name in self._sample_files or self.names()]

    def table(self, name: str, reading: Reading) -> Table:
        with self.unless_damaged("a set of tables"):
            if self._triples:
                return table_of_triples(self.source.name, self._triples, reading, self.cancel)
        if paths := self._sample_files:
            texts = {
                sample: partial(self._files[path].text, self.cancel)
                for sample, path in zip(distinct_parts(paths), paths, strict=True)
            }
            return table_of_files(self.source.name, texts, reading, self.cancel)
        return self._open_file(self._files[name], self.cancel).read(reading.but(sheet=None))

    def annotations(self, name: str) -> pd.DataFrame:
        if name not in self._files:
            raise Refusal(
                f"{self.source.name} holds the values of {counted(len(self._files), 'file')}. Choose a sheet."
            )
        inner = self._open_file(self._files[name], self.cancel)
        return inner.annotations(inner.find(None))


def _is_loose(path: Path) -> bool:
    return path.is_dir() or ".mtx" in path.name.lower()


def _first_section(name: str, start: bytes) -> Section:
    text = Source(name, partial(io.BytesIO, start)).text(CancelToken())
    text = text.rpartition("\n")[0] if len(start) == _START else text
    try:
        return table_section(name, text + ("\n</Code_Summary>" if "<Code_Summary>" in text else ""))
    except Refusal:
        return Section("")


def _naturally(name: str) -> list[tuple[int, str]]:
    """So that sample 2 comes before sample 10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", name)]


def _members(source: Source, cancel: CancelToken) -> Iterator[tuple[str, Callable[[], IO[bytes]], int]]:
    """Each file's path inside, a way to open it, and its size."""
    if source.path and source.path.is_dir():
        for folder, folders, names in os.walk(source.path):
            cancel.check()
            inside = Path(folder).relative_to(source.path)
            folders[:] = [name for name in folders if len(inside.parts) < _MAX_DEPTH and not name.startswith(".")]
            for path in filter(Path.is_file, (Path(folder, name) for name in names)):
                yield (inside / path.name).as_posix(), partial(_opened, path), path.stat().st_size
    elif source.path and _is_loose(source.path):  # one matrix, with the lists beside it
        start = re.split(r"(?i)(matrix|counts)?\.mtx", source.path.name)[0]
        for path in source.path.parent.iterdir():
            if path == source.path or (path.name.startswith(start) and ".tsv" in path.name):
                yield path.name, partial(_opened, path), path.stat().st_size
    elif source.start().startswith(b"PK"):
        archive = ZipFile(io.BytesIO(source.content(cancel)))
        check_bytes(source.name, sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise Refusal(f"{source.name} has a password. Unpack it, and open the folder.")
        for member in (member for member in archive.infolist() if not member.is_dir()):
            yield member.filename, partial(archive.open, member), member.file_size
    else:
        with tarfile.open(fileobj=io.BytesIO(source.content(cancel)), mode="r:") as tar:
            for entry in tar:
                if entry.isfile() and not entry.issparse() and (content := tar.extractfile(entry)):
                    yield entry.name.removeprefix("./"), partial(io.BytesIO, content.read()), entry.size


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")
