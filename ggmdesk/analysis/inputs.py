"""The tasks that turn a recipe's files into a table."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ggmdesk.analysis.recipe import Recipe
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.prepare.joining import Annotations, match_annotations, names_in_another_sheet
from ggmdesk.problems import Refusal
from ggmdesk.tables import Reading, Source, Table, open_source
from ggmdesk.tables.container import Container
from ggmdesk.tables.single import Text
from ggmdesk.tables.source import check_bytes

_HASHED_AT_A_TIME = 1 << 22  # bytes


class InputFile(NamedTuple):
    """What a file was when it was first opened."""

    sha256: str  # "" if that is not known
    sheets: tuple[str, ...]


class SourceTable(NamedTuple):
    """A table as it was read or simulated."""

    table: Table
    true_network: Network | None = None


class JoinedTable(NamedTuple):
    """The same with the sample sheet and the gene annotation."""

    table: Table
    added: Annotations


def digest_of(files: Sequence[Source], cancel: CancelToken) -> str:
    """The SHA-256 of a file's content, or of several files' names and contents, in hexadecimal."""
    digest = hashlib.sha256()
    for source in files:
        if len(files) > 1:
            digest.update(ascii(source.name).encode())
        with source.open_raw() as file:
            while block := file.read(_HASHED_AT_A_TIME):
                cancel.check()
                digest.update(block)
    return digest.hexdigest()


class Reader:
    """Reads the files of one run. Opening R data or a workbook is slow, so each is opened only once."""

    def __init__(self, cancel: CancelToken) -> None:
        self._cancel = cancel
        self._opened: dict[Path, tuple[Container, InputFile]] = {}

    def inspect(self, path: Path) -> InputFile:
        """The file as it is now."""
        return self._open(path)[1]

    def read(self, recipe: Recipe, first_seen: InputFile | None = None) -> SourceTable:
        """The recipe's table. Its file must be as it was ``first_seen``, or new values would slip in unnoticed."""
        if recipe.simulation:
            return SourceTable(recipe.simulation.table(), recipe.simulation.truth().network)
        if recipe.file is None:
            if not recipe.pasted:
                raise Refusal("There is no pasted text to read. Copy the table, and paste it again.")
            return SourceTable(
                open_source(Source.of_text("The pasted table", recipe.pasted), self._cancel).read(recipe.part(Reading))
            )
        opened, now = self._open(recipe.file)
        if first_seen and first_seen.sha256 not in ("", now.sha256):
            raise Refusal(f"{recipe.source_name} has changed since it was read. To use it as it is now, open it anew.")
        return SourceTable(opened.read(recipe.part(Reading)))

    def join(self, recipe: Recipe, source: SourceTable) -> JoinedTable:
        """Add the recipe's sample sheet and gene annotation."""
        added = match_annotations(source.table, recipe, recipe.file, self._cancel)
        is_workbook = recipe.file and recipe.file.suffix.lower().startswith((".xls", ".ods"))
        if recipe.file and is_workbook and not (recipe.annotation or recipe.annotation_sheet):
            with suppress(Refusal):  # a project's file may be gone
                offer = names_in_another_sheet(source.table, self._open(recipe.file)[0])
                added = replace(added, notices=(*added.notices, *offer))
        return JoinedTable(added.added_to(source.table), added)

    def _open(self, path: Path) -> tuple[Container, InputFile]:
        if path not in self._opened:
            opened = open_source(Source.of_path(path), self._cancel)
            if isinstance(opened, Text):
                check_bytes(path.name, path.stat().st_size)  # before a huge file is hashed
            self._opened[path] = opened, InputFile(digest_of(opened.files(), self._cancel), tuple(opened.names()))
        return self._opened[path]
