"""Delimited text → Cells. It is parsed in chunks, so that memory holds little but the numbers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import IO

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Refusal
from ggmdesk.tables.cells import MISSING_WORDS, Cells
from ggmdesk.tables.head import MAX_LINE_CHARACTERS, Head, grouped_number, read_head
from ggmdesk.tables.scanner import COLUMN, ROW, START, scan
from ggmdesk.tables.source import Source, check_cells

_CHARACTERS_AT_A_TIME = 2**22


def read_delimited(source: Source, cancel: CancelToken, decimal: str | None = None, all_text: bool = False) -> Cells:
    """Parse delimited text, detecting its encoding, separator, header and, unless given, decimal mark.

    ``all_text`` is for tables of annotations: it keeps every cell as written, and does not require any numbers.
    """
    name, (n_lines, encoding) = source.name, source.survey(cancel)
    with source.open_text(encoding) as text:
        head = read_head(name, iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), decimal, all_text)
    if not (all_text or head.has_numbers or head.above):
        raise no_numbers(name)
    width, first_line = len(head.header), head.n_lines_over_body + 1
    check_cells(name, n_lines - first_line, width)
    capacity = n_lines + 1
    numbers, is_text = np.empty((capacity, width)), np.zeros((capacity, width), bool)
    widths = np.zeros(capacity, np.int64)
    cells = Cells(name, head.header, first_line, numbers, is_text, {}, head.above, head.notices)
    with source.open_text(encoding) as text:
        for _ in range(head.n_lines_over_body):
            text.readline()
        n_rows, remainder = _fill(cells, widths, head, text, cancel)
    _check_widths(cells, widths[:n_rows], head)
    if remainder:
        raise Refusal(f"Line {first_line + n_rows} of {name} has a quotation mark that is never closed. Remove it.")
    return replace(cells, numbers=numbers[:n_rows], is_text=is_text[:n_rows])


def _fill(cells: Cells, widths: np.ndarray, head: Head, text: IO[str], cancel: CancelToken) -> tuple[int, bytes]:
    """Return the number of rows and the unparsed bytes. Each chunk is scanned while the last one's text is stored."""
    marks = ord(head.separator), ord(head.decimal)
    is_name = np.isin(np.arange(len(head.header)), list(head.name_columns))
    n_rows, remainder, chunk, store_previous = 0, b"", _next_chunk(text), None
    with ThreadPoolExecutor(1, "ggmdesk-scan") as scanner:
        while chunk and len(remainder) < MAX_LINE_CHARACTERS:
            cancel.check()
            content, rest = remainder + chunk, slice(n_rows, None)
            spans, as_bytes = np.empty((len(content) // 2 + 1, 4), np.int32), np.frombuffer(content, np.uint8)
            scanning = scanner.submit(scan, as_bytes, *marks, is_name, cells.numbers[rest], widths[rest], spans)
            if store_previous:
                store_previous()
            chunk = _next_chunk(text)
            n_found, n_spans, n_consumed = scanning.result()
            store_previous = partial(_store_spans, content, spans[:n_spans], n_rows, cells, head, is_name)
            n_rows, remainder = n_rows + n_found, content[n_consumed:]
    if store_previous:
        store_previous()
    return n_rows, remainder


def _next_chunk(text: IO[str]) -> bytes:
    chunk = text.read(_CHARACTERS_AT_A_TIME) + text.readline()
    return (chunk + "\n" if chunk and not chunk.endswith("\n") else chunk).encode()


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
    rows, columns = spans[:, ROW] + first_row, spans[:, COLUMN]
    codes, distinct = pd.factorize(np.array([content[start:stop] for start, stop in spans[:, START:].tolist()], object))
    texts = np.array([_unquoted(cell.decode().strip()) for cell in distinct], object)
    is_missing = np.array([text in MISSING_WORDS for text in texts], bool)
    may_be_number = np.array([text[:1] in "0123456789+-−.,iI" for text in texts], bool) & ~is_missing
    plain, parsed = pd.Series(texts[may_be_number], dtype="str").str.replace("−", "-"), np.full(len(texts), np.nan)
    is_grouped = plain.str.fullmatch(grouped_number(head.thousands, head.decimal))
    plain = plain.mask(is_grouped, plain.str.replace(f"[{head.thousands}]", "", regex=True))
    if head.decimal == ",":
        plain = plain.str.replace(".", "not a decimal mark here").str.replace(",", ".")
    parsed[may_be_number] = pd.to_numeric(plain, errors="coerce")
    cells.numbers[rows, columns] = parsed[codes]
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
