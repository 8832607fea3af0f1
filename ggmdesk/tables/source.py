"""A file's bytes, unpacked, with the limits on their size."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
_MIN_BYTES_TO_PROJECT = 64 * 2**20  # unpacked bytes
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Survey(NamedTuple):
    """Holds an upper bound on a text's number of lines, and the name of its codec."""

    n_lines: int  # at most
    encoding: str


@contextmanager
def _refusing_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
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

    @classmethod
    def of_path(cls, path: Path) -> Self:
        """Refer to a file, which is not opened until it is read."""
        return cls(path.name, lambda: path.open("rb"))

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

    def start(self) -> bytes:
        """Return the first eight decompressed bytes, which identify most formats."""
        with self.open() as content:
            return content.read(8)

    def chunks(self, cancel: CancelToken) -> Iterator[bytes]:
        """Yield the content in chunks that end on a line where they can, and refuse it once it seems too large."""
        with self._opened() as (raw, content):
            raw_size, total = raw.seek(0, io.SEEK_END), 0
            raw.seek(0)
            while chunk := content.read(_CHUNK) + content.readline(_CHUNK):
                cancel.check()
                total += len(chunk)
                # The start of a packed file shows roughly how large the whole will be.
                projected = total * raw_size / raw.tell() / 2 if total > _MIN_BYTES_TO_PROJECT else 0
                check_bytes(self.name, max(raw_size, total, projected))
                yield chunk

    def survey(self, cancel: CancelToken) -> Survey:
        """Count the lines and detect the encoding, in one pass that holds next to nothing in memory."""
        n_lines = 1
        evidence: list[bytes] = []  # the bytes that tell one encoding from another
        for index, chunk in enumerate(self.chunks(cancel)):
            n_lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            if b"\r" in chunk:
                n_lines += len(_LONE_RETURN.findall(chunk))
            if n_lines > MAX_LINES:
                raise Refusal(f"{self.name} has more than {MAX_LINES:,} lines. Keep fewer genes or samples.")
            if index == 0 and b"\0" in chunk:
                evidence = [chunk[:4096]] * 10_000
            elif len(evidence) < 10_000 and not chunk.isascii():
                evidence += re.findall(rb"[\x80-\xff]+", chunk)
        is_wide = bool(evidence) and b"\0" in evidence[0]
        encodings = ["utf_8", "cp1252", "latin_1"]
        if is_wide:
            encodings.insert(0, "utf_16")
        decoded = from_bytes(
            evidence[0] if is_wide else b" ".join(evidence), cp_isolation=encodings, threshold=1.0
        ).best()
        if decoded is None or "\0" in str(decoded):
            raise Refusal(f"{self.name} is not a table in a format that ggmdesk reads. Save it as CSV or xlsx.")
        return Survey(n_lines, "utf_8_sig" if decoded.encoding == "utf_8" else decoded.encoding)

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        """Yield the content as text, with universal newlines and undecodable bytes replaced."""
        with self.open() as content:
            yield io.TextIOWrapper(content, encoding, errors="replace")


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
