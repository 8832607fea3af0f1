"""A file's bytes, unpacked, with the limits on their size."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Self
from zipfile import BadZipFile

from bs4 import UnicodeDammit

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal, explain

MAX_BYTES = 2 * 2**30
MAX_CELLS = 250_000_000
MAX_LINES = 2_000_000
MAX_SPARSE_VALUES = 500_000_000
_CHUNK, _START = 2**20, 2**10
_MIN_BYTES_TO_PROJECT = 64 * 2**20  # unpacked bytes
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextmanager
def _refusing_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, zlib.error, lzma.LZMAError, BadZipFile) as error:
        if isinstance(error, OSError) and error.errno:
            raise Refusal(explain(error)) from None
        raise Refusal(f"{name} is damaged or cut short. Download or save it again.") from None


class _RefusingReader(io.RawIOBase):
    """Turns a stream's errors into refusals at each read, so that errors in the code that uses it stay as they are."""

    def __init__(self, name: str, stream: Any) -> None:
        self._name, self._stream = name, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _refusing_read_errors(self._name):
            return self._stream.readinto(buffer)


@dataclass(frozen=True)
class Source:
    """Stands for bytes that can be read many times. Compression by gzip, bzip2 or xz is detected and undone."""

    name: str  # for messages
    open_raw: Callable[[], IO[bytes]]
    path: Path | None = None  # if it is a file or folder on disk

    @classmethod
    def of_path(cls, path: Path) -> Self:
        """Refer to a file, which is not opened until it is read."""
        return cls(path.name, lambda: path.open("rb"), path)

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        """Wrap text that is already in memory, such as a pasted table."""
        return cls(name, partial(io.BytesIO, text.encode(errors="replace")))

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        with ExitStack() as stack:
            with _refusing_read_errors(self.name):
                raw = stack.enter_context(self.open_raw())
                start = raw.read(8)
                raw.seek(0)
            decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            yield raw, io.BufferedReader(_RefusingReader(self.name, decompress(raw) if decompress else raw))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the decompressed bytes as a stream. An error in reading them becomes a refusal."""
        with self._opened() as (_, content):
            yield content

    def start(self, size: int = _START) -> bytes:
        """Return the first decompressed bytes, which identify the format."""
        with self.open() as content:
            return content.read(size)

    def chunks(self, cancel: CancelToken) -> Iterator[bytes]:
        """Yield the content in chunks, and refuse it once it seems too large."""
        with self._opened() as (raw, content):
            raw_size, total = raw.seek(0, io.SEEK_END), 0
            raw.seek(0)
            while chunk := content.read(_CHUNK):
                cancel.check()
                total += len(chunk)
                # The start of a packed file shows roughly how large the whole will be.
                projected = total * raw_size / raw.tell() / 2 if total > _MIN_BYTES_TO_PROJECT else 0
                check_bytes(self.name, max(raw_size, total, projected))
                yield chunk

    def content(self, cancel: CancelToken) -> bytes:
        """Return all of the decompressed bytes."""
        with self._opened() as (raw, _), _refusing_read_errors(self.name):
            if not raw.read(8).startswith(tuple(_DECOMPRESSORS)):  # in one piece, which spares a copy
                check_bytes(self.name, size := raw.seek(0, io.SEEK_END))
                raw.seek(0)
                return raw.read(size)
        return b"".join(self.chunks(cancel))

    def text(self, cancel: CancelToken) -> str:
        """Return the content as text, with each line ending in a line feed."""
        text = UnicodeDammit(self.content(cancel) or b"\n", user_encodings=_ENCODINGS).unicode_markup or ""
        if "\0" in text:
            raise Refusal(f"{self.name} is not a table in a format that ggmdesk reads. Save it as CSV or xlsx.")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines with their ends, without splitting more of the text than is asked for."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start) + 1 or len(text)
        yield text[start:stop]
        start = stop


def check_bytes(name: str, n_bytes: float) -> None:
    """Refuse a file whose decompressed size is over `MAX_BYTES`."""
    if n_bytes > MAX_BYTES:
        raise Refusal(f"{name} holds more than {MAX_BYTES / 2**30:g} GB once unpacked. Keep fewer genes or samples.")


def check_cells(name: str, n_rows: int, n_columns: int) -> None:
    """Refuse a table of more than `MAX_CELLS` cells. Call it before allocating them."""
    if n_rows * n_columns > MAX_CELLS:
        raise Refusal(
            f"{name} spans {n_rows:,} rows and {n_columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Keep fewer genes or samples."
        )


def check_lines(name: str, n_lines: int) -> None:
    """Refuse a matrix of more than `MAX_LINES` lines."""
    if n_lines > MAX_LINES:
        raise Refusal(f"{name} has more than {MAX_LINES:,} lines. Keep fewer genes or samples.")


def check_sparse(name: str, shape: tuple[int, ...], n_values: int) -> None:
    """Refuse a sparse matrix that is too large, before any of it is held."""
    if n_values > MAX_SPARSE_VALUES or max(shape) > MAX_LINES:
        raise Refusal(
            f"{name} has {n_values:,} values in {shape[0]:,} rows and {shape[1]:,} columns, and the limits are "
            f"{MAX_SPARSE_VALUES:,} values and {MAX_LINES:,} each way. Keep fewer cells, such as the filtered ones."
        )
