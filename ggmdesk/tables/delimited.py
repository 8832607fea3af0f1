"""Delimited text → Cells: the separator, the decimal mark and the header line."""

import csv
import gzip
import io
import re
import zlib
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from ggmdesk.problems import Notice, Refusal, explain
from ggmdesk.tables.cells import MISSING_WORDS, Cells

MAX_BYTES = 2**30
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2_000_000
# Splitting at blanks also splits at tabs, but loses empty cells, so it has to win by far.
_SEPARATORS = {"\t": 1, ";": 1, ",": 1, "|": 1, " ": 0.4}
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"


def read_delimited(path: Path) -> Cells:
    text = _read_text(path)
    sample = _sample_lines(text)
    separator = max(_SEPARATORS, key=lambda mark: _SEPARATORS[mark] * _count_numbers(_split(sample, mark)))
    rows = _split(sample, separator)
    if not re.search(r"[^\s,;|\"]", text):
        raise Refusal(f"{path.name} is empty. Choose a file with a row of names and then rows of numbers.")
    header_at, width = _find_header(rows)
    header = rows[header_at]
    if width < 2 or not _count_numbers(rows[header_at + 1 :]):
        raise Refusal(
            f"{path.name} holds no table of numbers. It needs a row of names and then rows of values, "
            "separated by commas, tabs or semicolons."
        )
    notices = []
    if all(_NUMBER.fullmatch(name) for name in header[1:]) and _count_decimals(header) > len(header) / 2:
        header, header_at = [f"V{k + 1}" for k in range(width)], header_at - 1
        notices.append(Notice("no_header", "The first row holds values, not names, so the columns are V1, V2, …"))
    elif len(header) == width - 1 and any(len(row) == width and row[-1] for row in rows):
        header = ["", *header]  # R writes no name above the row names
    width = max(width, len(header))
    decimal = _decimal_mark(rows[header_at + 1 :])
    if decimal == ",":
        notices.append(Notice("decimal_comma", "Commas in numbers were read as decimal marks."))
    body = _parse(path, text, separator, decimal, header_at + 1, width)
    if separator == " " and len(short := np.flatnonzero(body.iloc[:, -1].isna() & body.iloc[:, 1].notna())):
        raise Refusal(
            f"Line {short[0] + header_at + 2} of {path.name} is short of cells, and spaces cannot show which are "
            "missing. Write NA in their places, or save the table with tabs or commas."
        )
    numbers, texts = _numbers_and_texts(body, decimal)
    header += [""] * (width - len(header))
    return Cells(path.name, header, np.arange(len(body)) + header_at + 2, numbers, texts, notices)


def _read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refusal(f"{path.name} is damaged or is not a gzip file. Download or save it again.") from None
    except OSError as error:
        raise Refusal(explain(error)) from None
    if len(content) > MAX_BYTES:
        raise Refusal(f"{path.name} holds more than {MAX_BYTES >> 30} GB of text. Keep fewer genes or samples.")
    decoded = from_bytes(content, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if decoded is None or "\0" in str(decoded):
        raise Refusal(f"{path.name} is not a text file. If it is a workbook, save it as CSV and open that.")
    return str(decoded)


def _sample_lines(text: str) -> list[str]:
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None), _SAMPLE_LINES))
    return lines[:-1] if len(text) > _SAMPLE_CHARACTERS and len(lines) > 2 else lines


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """One row for each line, so that a stray quote in a title cannot swallow the table."""

    def fields(line: str) -> list[str]:
        line = " ".join(line.split()) if separator == " " else line
        try:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        except csv.Error:  # a field too long to be a name or a number: the wrong separator
            return [line]

    return [fields(line) for line in lines]


def _count_numbers(rows: list[list[str]]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for row in rows if len(row) > 1 for cell in row[:50])


def _count_decimals(row: list[str]) -> int:
    return sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?", cell)) for cell in row)


def _find_header(rows: list[list[str]]) -> tuple[int, int]:
    """The header's place and the table's width. Titles and comments above it fill too few cells."""
    filled = [sum(map(bool, row)) for row in rows]
    used = [k for k, count in enumerate(filled) if count]
    body = used[len(used) // 2 :]
    width, usual = mode(len(rows[k]) for k in body), mode(filled[k] for k in body)
    wide = [k for k in used if filled[k] > usual / 2 and len(rows[k]) >= width - 1] or used
    # A comment can have as many words as the table has columns. Only the last one can be the header.
    while len(wide) > 1 and rows[wide[0]][0].startswith("#") and not _count_numbers([rows[wide[1]]]):
        wide.pop(0)
    return wide[0], width


def _decimal_mark(rows: list[list[str]]) -> str:
    numbers = [cell for row in rows for cell in row[:50] if _NUMBER.fullmatch(cell)]
    with_comma = [cell for cell in numbers if "," in cell]
    if len(with_comma) <= sum("." in cell for cell in numbers):
        return "."
    # "6,471" could be either. Beside whole numbers in the hundreds, it is thousands.
    could_be_thousands = all(re.fullmatch(_THOUSANDS, cell) for cell in with_comma)
    has_hundreds = any(re.fullmatch(r"[-+]?\d{3}", cell) for row in rows for cell in row[1:50])
    return "." if could_be_thousands and has_hundreds else ","


def _parse(path: Path, text: str, separator: str, decimal: str, skip: int, width: int) -> pd.DataFrame:
    stream = io.StringIO(text, newline=None)
    for _ in range(skip):
        stream.readline()
    try:
        body = pd.read_csv(
            stream,
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal,
            header=None,
            names=range(width + 1),  # the spare column catches rows that are too long
            dtype={0: str},
            keep_default_na=False,
            na_values={column: [""] for column in range(1, width + 1)},
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+)", str(error))
        if not found:
            raise Refusal(f"{path.name} has a quotation mark that is never closed. Remove it.") from None
        too_long = [int(found[1]) - 1]
    else:
        shifted = not isinstance(body.index, pd.RangeIndex)  # pandas makes an index of a first row's excess
        too_long = [0] if shifted else np.flatnonzero(body.pop(width).notna()).tolist()
    if too_long:
        raise Refusal(
            f"Line {too_long[0] + skip + 1} of {path.name} has more cells than the other lines. Remove the extra "
            "ones, or put quotation marks around a name that holds the separator."
        )
    return body


def _numbers_and_texts(body: pd.DataFrame, decimal: str) -> tuple[np.ndarray, dict[int, pd.Series]]:
    is_number = np.array([dtype.kind in "iuf" for dtype in body.dtypes])
    numbers = np.empty(body.shape)
    numbers[:, is_number] = body.loc[:, is_number].to_numpy(float)
    texts = {}
    for column in np.flatnonzero(~is_number).tolist():
        texts[column] = text = body[column].astype("str").fillna("").str.strip()
        plain = text.str.replace("−", "-")
        if decimal == ",":
            plain = plain.str.replace(".", "not a decimal mark here").str.replace(",", ".")
        else:
            plain = plain.mask(plain.str.fullmatch(_THOUSANDS), plain.str.replace(",", ""))
        numbers[:, column] = pd.to_numeric(plain.mask(text.isin(MISSING_WORDS)), errors="coerce")
    return numbers, texts
