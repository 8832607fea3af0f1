"""What the first lines of a text show: the separator, the header and the decimal mark."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from statistics import mode
from typing import NamedTuple

from ggmdesk.problems import Notice, Refusal
from ggmdesk.tables.cells import MISSING_WORDS
from ggmdesk.tables.headings import GENE_NAME, NUMBER_AS_NAME

MAX_COLUMNS = 300_000
MAX_LINE_CHARACTERS = 2**25
_BLANKS = " \u00a0\u202f'’"  # any of which may stand between thousands
_SAMPLE_LINES, _MIN_LINES, _SAMPLE_CHARACTERS = 200, 6, 100_000
# Splitting at blanks also splits at tabs, but loses empty cells, so it has to win by far.
_SEPARATORS = {"\t": 1, ";": 1, ",": 1, "|": 1, " ": 0.4}
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+|\d{1,3}(" + f"[{_BLANKS}]" + r"\d{3})+([.,]\d+)?)([eE][-+]?\d+)?")


class Head(NamedTuple):
    """Holds what the start of a text shows about its format. ``above`` has the rows before the header."""

    separator: str
    decimal: str
    thousands: str  # the marks that may stand between thousands
    header: list[str]
    n_lines_over_body: int
    above: list[list[str]]
    name_columns: set[int]  # those whose cells have to be kept as they are written
    has_numbers: bool
    notices: list[Notice]


def grouped_number(marks: str, decimal: str) -> str:
    """Return a regular expression for a number such as 1,234.5, with any of ``marks`` between its thousands."""
    return rf"[-+]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+(?:[{decimal}]\d*)?"


def read_head(name: str, lines: Iterator[str], decimal: str | None, all_text: bool) -> Head:
    """Detect the format from the first lines, after any GEO metadata.

    ``name`` is for messages. A given ``decimal`` mark is not second-guessed, and ``all_text`` says that the table holds
    annotations and may have no numbers.
    """
    n_metadata, metadata, sample = _first_lines(name, lines)
    if not re.search(r"[^\s,;|\"]", "".join(sample)):
        raise Refusal(f"{name} is empty. Choose a file with a row of names and then rows of numbers.")
    score = _count_even_rows if all_text else _count_numbers
    separator = max(
        _SEPARATORS, key=lambda mark: _SEPARATORS[mark] * score(_split([line[:1500] for line in sample], mark))
    )
    if max(line.count(separator) for line in sample) > MAX_COLUMNS:
        raise Refusal(f"{name} has more than {MAX_COLUMNS:,} columns. Keep fewer genes or samples.")
    rows, notices = _split(sample, separator), []
    header_index, width = (0, len(rows[0])) if n_metadata else _find_header(rows, all_text)
    header, body = rows[header_index], rows[header_index + 1 :]
    if not all_text and _holds_values(header, body):
        header, header_index, body = [f"V{k + 1}" for k in range(width)], header_index - 1, [header, *body]
        notices.append(Notice("no_header", "The first row holds values, not names, so the columns are V1, V2, …"))
    elif len(header) == width - 1 and any(len(row) == width and row[-1] for row in body):
        header = ["", *header]  # R writes no name above the row names
    header = header + [""] * (width - len(header))
    numbers = [cell for row in body for cell in row[1:50] if _NUMBER.fullmatch(cell)]
    if decimal is None and (decimal := _decimal_mark(numbers)) == "," and not all_text:
        text = "Commas in numbers were read as decimal marks."
        if not any("," in cell for cell in numbers):
            text = "Points in numbers were read as marks between thousands. If they are decimal points, set Decimals."
        notices.append(Notice("decimal_comma", text))
    other = "," if decimal == "." else "."
    # Elsewhere, one number with the other mark is more likely a slip than a thousand times larger.
    has_hundreds = any(re.match(r"[-+]?\d{3}(?!\d)", cell) for cell in numbers)
    thousands = _BLANKS
    if has_hundreds or all(re.fullmatch(grouped_number(other, decimal or "."), cell) for cell in numbers):
        thousands += other
    later = [row for row in body[len(body) // 2 :] if len(row) > 1][-10:]
    name_columns = {k for k, heading in enumerate(header) if all_text or k == 0 or NUMBER_AS_NAME.fullmatch(heading)}
    name_columns |= {k for row in later[-1:] for k in range(min(len(row), width)) if _is_mostly_text(later, k)}
    above = _split(metadata, separator) + rows[: max(header_index, 0)]
    has_numbers = width > 1 and _count_numbers([row[-25:] + row[:25] for row in body if len(row) > 1]) > 0
    return Head(
        separator,
        decimal or ".",
        thousands,
        header,
        n_metadata + header_index + 1,
        above,
        name_columns,
        has_numbers,
        notices,
    )


def _first_lines(name: str, lines: Iterator[str]) -> tuple[int, list[str], list[str]]:
    """How many lines GEO's metadata take, those about the samples, and a sample of the lines after them."""
    first, n_metadata, metadata, sample, size = next(lines, ""), 0, [], list[str](), 0
    if re.match(r'"?(![A-Z][a-z]+_|\^[A-Z][A-Za-z]+ ?=?)', first):
        for line in chain([first], lines):
            n_metadata += 1
            if re.match(r'"?!Sample_', line):
                metadata.append(line)
            if re.match(r'"?!\w+_table_begin', line, re.I):
                break
        else:
            raise Refusal(f"{name} holds GEO's description but no table. Download the series matrix file instead.")
        first = next(lines, "")
    for line in chain([first], lines):
        if len(line) >= MAX_LINE_CHARACTERS:
            raise Refusal(f"{name} has a line of over {len(line) - 1:,} characters. Save it with a line for each row.")
        sample.append(line)
        size += len(line)
        if len(sample) == _SAMPLE_LINES or (
            size > _SAMPLE_CHARACTERS and sum(len(s) * 8 > len(line) for s in sample) >= _MIN_LINES
        ):
            break
    return n_metadata, metadata, sample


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


def _count_even_rows(rows: list[list[str]]) -> int:
    """For text, in which any separator may also turn up inside a cell. The right one splits the header too."""
    widths = [len(row) for row in rows if len(row) > 1]
    modal_width = mode(widths) if widths else 0
    return sum(width == modal_width for width in widths) + sum(width == modal_width - 1 for width in widths[:1])


def _is_mostly_text(rows: list[list[str]], column: int) -> bool:
    cells = (row[column] for row in rows if column < len(row) and row[column] not in MISSING_WORDS)
    return not any(map(_NUMBER.fullmatch, cells)) and any(
        column < len(row) and row[column] not in MISSING_WORDS for row in rows
    )


def _holds_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether a first row is data. Whole numbers may be names, such as times, unless a gene's id starts the row."""
    if not all(_NUMBER.fullmatch(name) for name in row[1:]):
        return False
    n_decimals = sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?", cell)) for cell in row)
    return n_decimals > len(row) / 2 or all(GENE_NAME.match(each[0]) for each in [row, *body[:2]] if each)


def _find_header(rows: list[list[str]], all_text: bool) -> tuple[int, int]:
    """Return the header's row index and the table's width. Titles and comments above it fill too few cells."""
    filled = [sum(map(bool, row)) for row in rows]
    used = [k for k, count in enumerate(filled) if count]
    if not used:
        return 0, 0
    body = used[len(used) // 2 :]
    width, modal_filled = mode(len(rows[k]) for k in body), mode(filled[k] for k in body)
    if rows[used[0]][0] in ("#1.2", "#1.3") and len(used) > 2:
        return used[2], len(rows[used[2]])
    wide = [k for k in used if filled[k] > modal_filled / 2 and len(rows[k]) >= width - 1] or used
    # A comment can have as many words as the table has columns. Only the last one can be the header.
    comments = [k for k in wide if rows[k][0].startswith("#")]
    while (
        len(wide) > 1
        and wide[0] in comments
        and (len(comments) > 1 if all_text else not _count_numbers([rows[wide[1]]]))
    ):
        wide.pop(0)
    return wide[0], width


def _decimal_mark(numbers: list[str]) -> str:
    """The commoner mark, unless it only ever stands before three digits and whole hundreds show those for thousands."""
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    commoner, other = (",", ".") if len(marked[","]) > len(marked["."]) else (".", ",")
    could_be_thousands = all(re.fullmatch(grouped_number(commoner, other), cell) for cell in marked[commoner])
    n_hundreds = sum(bool(re.fullmatch(r"[-+]?\d{3}", cell)) for cell in numbers)
    # Counts that were estimated to three decimals look much the same, so a point takes more to convince.
    is_convincing = n_hundreds > 0
    if commoner == ".":
        has_long_integers = any(re.fullmatch(r"[-+]?\d{4,}", cell) for cell in numbers)
        is_convincing = len(marked["."]) >= 5 and 20 * n_hundreds >= len(marked["."]) and not has_long_integers
        is_convincing &= sum(cell.endswith("0") for cell in marked["."]) > 0
    return other if could_be_thousands and is_convincing else commoner
