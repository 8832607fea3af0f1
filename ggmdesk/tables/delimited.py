"""Delimited text → Cells, or a frame of some of its columns."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import MISSING_WORDS, UNMEASURED, Cells
from ggmdesk.tables.head import Head
from ggmdesk.tables.records import MAX_LINE_CHARACTERS
from ggmdesk.tables.scanner import COLUMN, ROW, START, scan
from ggmdesk.tables.source import check_cells, check_lines

_CHARACTERS_AT_A_TIME = 2**21
_MAX_WORDS = 255


def read_cells(name: str, text: str, head: Head, cancel: CancelToken) -> Cells:
    """Parse the text under the header into one matrix."""
    width, capacity = len(head.header), text.count("\n", head.body_start) + 2
    check_lines(name, capacity)
    check_cells(name, capacity - 2, width)
    numbers, is_text = np.empty((capacity, width)), np.zeros((capacity, width), bool)
    widths, codes = np.zeros(capacity, np.int64), np.zeros((capacity, width), np.uint8)
    cells = Cells(name, head.header, head.first_line, numbers, is_text, {}, head.above, head.notices, codes)
    n_rows, remainder = _fill(cells, widths, head, _chunks(text, head.body_start), cancel)
    _check_widths(cells, widths[:n_rows], head)
    if remainder:
        raise Refusal(
            f"Line {head.first_line + n_rows} of {name} has a quotation mark that is never closed. Remove it."
        )
    return replace(cells, numbers=numbers[:n_rows], is_text=is_text[:n_rows], word_codes=codes[:n_rows])


def read_columns(name: str, text: str, head: Head, columns: Sequence[int]) -> pd.DataFrame:
    """Some columns as text, labelled by their indices. It suits tables that are long, and mostly not numbers."""
    try:
        frame = pd.read_csv(
            io.BytesIO(text[head.body_start :].encode()),
            sep=r"\s+" if head.separator == " " else head.separator,
            names=range(len(head.header)),
            usecols=sorted(set(columns)),
            index_col=False,
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise Refusal(f"{name} has uneven rows ({str(error).strip()[-80:]}). Export it again.") from None
    return frame.fillna("").apply(lambda column: column.str.strip())


def _chunks(text: str, start: int) -> Iterator[bytes]:
    while start < len(text):
        stop = text.find("\n", start + _CHARACTERS_AT_A_TIME) + 1 or len(text)
        chunk, start = text[start:stop], stop
        yield (chunk if chunk.endswith("\n") else chunk + "\n").encode()


def _fill(
    cells: Cells, widths: np.ndarray, head: Head, chunks: Iterator[bytes], cancel: CancelToken
) -> tuple[int, bytes]:
    """Return the number of rows and the unparsed bytes. Each chunk is scanned while the last one's text is stored."""
    marks = ord(head.separator), ord(head.notation.decimal)
    is_name = np.isin(np.arange(len(head.header)), list(head.name_columns))
    n_rows, remainder, chunk, store_previous = 0, b"", next(chunks, b""), None
    with ThreadPoolExecutor(1, "ggmdesk-scan") as scanner:
        while chunk and len(remainder) < MAX_LINE_CHARACTERS:
            cancel.check()
            content, rest = remainder + chunk, slice(n_rows, None)
            spans, as_bytes = np.empty((len(content) // 2 + 1, 4), np.int32), np.frombuffer(content, np.uint8)
            scanning = scanner.submit(scan, as_bytes, *marks, is_name, cells.numbers[rest], widths[rest], spans)
            if store_previous:
                store_previous()
            chunk = next(chunks, b"")
            n_found, n_spans, n_consumed = scanning.result()
            store_previous = partial(_store_spans, content, spans[:n_spans], n_rows, cells, head, is_name)
            n_rows, remainder = n_rows + n_found, content[n_consumed:]
    if store_previous:
        store_previous()
    return n_rows, remainder


def no_numbers(name: str) -> Refusal:
    """Build the refusal for a file without a table of numbers, for the caller to raise."""
    return Refusal(
        f"{name} holds no table of numbers. It needs a row of names and then rows of values, "
        "separated by commas, tabs or semicolons."
    )


def _store_spans(
    content: bytes, spans: np.ndarray, first_row: int, cells: Cells, head: Head, is_name: np.ndarray
) -> None:
    """Cells that are not plain numbers: text, words for a missing value, and numbers such as −1,234."""
    assert cells.word_codes is not None
    rows, columns = spans[:, ROW] + first_row, spans[:, COLUMN]
    codes, distinct = pd.factorize(np.array([content[start:stop] for start, stop in spans[:, START:].tolist()], object))
    texts = np.array([_unquoted(cell.decode().strip()) for cell in distinct], object)
    is_missing = np.array([text in MISSING_WORDS or UNMEASURED.fullmatch(text) is not None for text in texts], bool)
    may_be_number = np.array([text[:1] in "0123456789+-−.," for text in texts], bool) & ~is_missing
    parsed, word_codes = np.full(len(texts), np.nan), np.zeros(len(texts), np.uint8)
    if may_be_number.any():
        parsed[may_be_number] = head.notation.parse(pd.Series(texts[may_be_number], dtype="str"))
    for k in np.flatnonzero(is_missing).tolist():
        if texts[k] not in cells.words and len(cells.words) < _MAX_WORDS:
            cells.words.append(texts[k])
        word_codes[k] = cells.words.index(texts[k]) + 1 if texts[k] in cells.words else _MAX_WORDS
    cells.numbers[rows, columns] = parsed[codes]
    is_word = is_missing[codes]
    cells.word_codes[rows[is_word], columns[is_word]] = word_codes[codes[is_word]]
    cells.is_text[rows, columns] = is_text = (np.isnan(parsed) & ~is_missing)[codes]
    kept = is_text | is_name[columns]
    for row, column, text in zip(rows[kept].tolist(), columns[kept].tolist(), texts[codes[kept]], strict=True):
        cells.written.setdefault(column, {})[row] = text


def _unquoted(cell: str) -> str:
    if not cell.startswith('"'):
        return cell
    inside, _, after = cell[1:].rpartition('"')
    return (inside.replace('""', '"') + after).strip()


def _check_widths(cells: Cells, widths: np.ndarray, head: Head) -> None:
    if len(long := np.flatnonzero(widths > len(head.header))):
        raise Refusal(
            f"Line {cells.first_line + long[0]} of {cells.source} has more cells than the other lines. Remove the "
            "extra ones, or put quotation marks around a name that holds the separator."
        )
    if head.separator == " " and len(short := np.flatnonzero((widths > 1) & (widths < len(head.header)))):
        raise Refusal(
            f"Line {cells.first_line + short[0]} of {cells.source} is short of cells, and spaces cannot show which "
            "are missing. Write NA in their places, or save the table with tabs or commas."
        )
