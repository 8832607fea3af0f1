"""A file's bytes, unpacked, with the limits on their size."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
from charset_normalizer import from_bytes

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal, explain

MAX_BYTES = 2 * 2**30
MAX_CELLS = 250_000_000
MAX_LINES = 2_000_000
_LONE_RETURN = re.compile(rb"\r(?!\0?\n)")
_CHUNK = 2**20
_SHOWS_ITS_RATIO = 64 * 2**20  # unpacked bytes
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


class Survey(NamedTuple):
    n_lines: int  # at most
    encoding: str


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    open_raw: Callable[[], IO[bytes]]

    @classmethod
    def of_path(cls, path: Path) -> Self:
        return cls(path.name, lambda: path.open("rb"))

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        return cls(name, partial(io.BytesIO, text.encode(errors="replace")))

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            with self.open_raw() as raw:
                start = raw.read(8)
                raw.seek(0)
                unpack = next((opener for magic, opener in _UNPACKERS.items() if start.startswith(magic)), None)
                yield raw, unpack(raw) if unpack else raw
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:
                raise Refusal(explain(error)) from None
            raise Refusal(f"{self.name} is damaged or cut short. Download or save it again.") from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._opened() as (_, content):
            yield content

    def start(self) -> bytes:
        with self.open() as content:
            return content.read(8)

    def chunks(self, cancel: CancelToken) -> Iterator[bytes]:
        """The content in pieces that end on a line, unless there is too much of it."""
        with self._opened() as (raw, content):
            packed, total = raw.seek(0, io.SEEK_END), 0
            raw.seek(0)
            while chunk := content.read(_CHUNK) + content.readline(_CHUNK):
                cancel.check()
                total += len(chunk)
                # The start of a packed file shows roughly how large the whole will be.
                foreseen = total * packed / raw.tell() / 2 if total > _SHOWS_ITS_RATIO else 0
                check_bytes(self.name, max(packed, total, foreseen))
                yield chunk

    def survey(self, cancel: CancelToken) -> Survey:
        """One pass that holds next to nothing in memory."""
        n_lines = 1
        telling: list[bytes] = []  # all that tells one encoding from another
        for place, chunk in enumerate(self.chunks(cancel)):
            n_lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            if b"\r" in chunk:
                n_lines += len(_LONE_RETURN.findall(chunk))
            if n_lines > MAX_LINES:
                raise Refusal(f"{self.name} has more than {MAX_LINES:,} lines. Keep fewer genes or samples.")
            if place == 0 and b"\0" in chunk:
                telling = [chunk[:4096]] * 10_000
            elif len(telling) < 10_000 and not chunk.isascii():
                telling += re.findall(rb"[\x80-\xff]+", chunk)
        is_wide = bool(telling) and b"\0" in telling[0]
        encodings = ["utf_16"] * is_wide + ["utf_8", "cp1252", "latin_1"]
        decoded = from_bytes(
            telling[0] if is_wide else b" ".join(telling), cp_isolation=encodings, threshold=1.0
        ).best()
        if decoded is None or "\0" in str(decoded):
            raise Refusal(f"{self.name} is not a table in a format that ggmdesk reads. Save it as CSV or xlsx.")
        return Survey(n_lines, "utf_8_sig" if decoded.encoding == "utf_8" else decoded.encoding)

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        with self.open() as content:
            yield io.TextIOWrapper(content, encoding, errors="replace")


def check_bytes(name: str, n_bytes: float) -> None:
    if n_bytes > MAX_BYTES:
        raise Refusal(f"{name} holds more than {MAX_BYTES / 2**30:g} GB once unpacked. Keep fewer genes or samples.")


def check_cells(name: str, n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise Refusal(
            f"{name} spans {n_rows:,} rows and {n_columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Keep fewer genes or samples."
        )
