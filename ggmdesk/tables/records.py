"""The first lines of a text as rows of cells, and the separator that splits them."""

import csv
import re
from collections.abc import Iterable
from statistics import mode

from ggmdesk.problems import Notice, Refusal
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.notation import NUMBER
from ggmdesk.tables.table import Separator

MAX_LINE_CHARACTERS = 2**25
MARKS: dict[Separator, str] = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_SAMPLE_LINES, _MIN_LINES, _SAMPLE_CHARACTERS = 200, 6, 100_000
_MAX_LINES_IN_A_CELL = 10
_CELLS_SCORED = 50
_CLOSE = 0.8
_OVER_THE_VALUES = re.compile(r'(""|)([\t,;|])\1\2')


def first_lines(name: str, lines: Iterable[str]) -> list[str]:
    """Enough lines to show the header and some of the values."""
    sample, size, n_long = list[str](), 0, 0
    for line in lines:
        if len(line) >= MAX_LINE_CHARACTERS:
            raise Refusal(f"{name} has a line of over {len(line) - 1:,} characters. Save it with a line for each row.")
        sample.append(line)
        if not _OVER_THE_VALUES.match(line):
            size += len(line)
            n_long = sum(len(other) * 8 > len(line) and not _OVER_THE_VALUES.match(other) for other in sample)
        if len(sample) == _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and n_long >= _MIN_LINES):
            break
    return sample


def split(lines: list[str], mark: str) -> list[list[str]]:
    """One row for each line. A row whose quoted cell goes on over several lines stands at the last of them."""
    rows, at = list[list[str]](), 0
    while at < len(lines):
        n_lines = _lines_in_record(lines[at : at + 20 * _MAX_LINES_IN_A_CELL], mark)
        rows += [*([[]] * (n_lines - 1)), _fields("".join(lines[at : at + n_lines]), mark)]
        at += n_lines
    return rows


def _lines_in_record(lines: list[str], mark: str) -> int:
    """A stray quotation mark in a title must not swallow the table, so it has to be closed where a cell ends."""
    if lines[0].count('"') % 2 == 0:
        return 1
    closes, n_inside = re.compile(rf'(?:[^"]|"")*+"(?:{re.escape(mark)}|$)'), 0
    for count, line in enumerate(lines[1:], 2):
        if '"' not in line.replace('""', ""):
            if (n_inside := n_inside + 1) > _MAX_LINES_IN_A_CELL:
                break
        elif not closes.match(line):
            break
        elif line.count('"') % 2:
            return count
    return 1


def _fields(record: str, mark: str) -> list[str]:
    record = " ".join(record.split()) if mark == " " else record
    try:
        cells = next(csv.reader([record], delimiter=mark, skipinitialspace=True))
    except csv.Error:  # a field too long to be a name or a number: the wrong separator
        return [record]
    return [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in cells]


def count_numbers(rows: Iterable[list[str]]) -> int:
    """Count the numbers near the ends of the rows that have several cells."""
    ends = (row if len(row) <= _CELLS_SCORED else row[:25] + row[-25:] for row in rows if len(row) > 1)
    return sum(bool(NUMBER.fullmatch(cell)) for row in ends for cell in row)


def find_separator(name: str, lines: list[str], all_text: bool) -> tuple[Separator, Notice]:
    """The separator that gives even rows of numbers under a header. If two do, the user is asked."""
    some = lines if len(lines) <= 60 else [*lines[:40], *lines[-20:]]
    found = {key: split(some, mark) for key, mark in MARKS.items() if key == "tab" or any(mark in s for s in some)}
    scores = {key: _evenness(rows) if all_text else _score(rows) for key, rows in found.items()}
    # Splitting at blanks also splits at tabs, but loses empty cells, so it has to win by far.
    scores |= {"space": 0.4 * scores.get("space", 0)}
    best, rival = sorted(scores, key=lambda key: -scores[key])[:2]
    # Any other mark turns up inside cells, but a tab does not.
    if scores["tab"] and 2 * sum(len(row) > 1 for row in found["tab"]) > sum(map(any, found["tab"])) + 1:
        best = "tab" if best != "space" else best
    elif not all_text and scores[rival] > _CLOSE * scores[best] and "space" not in (best, rival):
        raise Refusal(
            f"{name} can be split into a table at its {best}s or at its {rival}s. Say which.",
            choices=[choice(f"At {key}s", {"separator": key}, filter(any, found[key])) for key in (best, rival)],
        )
    return best, decision("separator", f"Cells are separated by {best}s.")


def _score(rows: list[list[str]]) -> float:
    widths = [len(row) for row in rows if count_numbers([row])]
    if not widths:
        return 0
    width = mode(widths)
    even = [row for row in rows if len(row) == width]
    # Lists inside cells can split as evenly as the table, but they do not split the header.
    has_header = any(len(row) >= max(2, width - 1) and 2 * count_numbers([row]) < min(len(row), 10) for row in rows)
    is_headed = has_header or len(next(filter(any, rows))) >= width - 1
    return count_numbers(even) * widths.count(width) / len(widths) * (1 if is_headed else 0.02)


def _evenness(rows: list[list[str]]) -> float:
    """For text, in which any separator may also turn up inside a cell. The right one splits the header too."""
    widths = [len(row) for row in rows if len(row) > 1]
    modal_width = mode(widths) if widths else 0
    return sum(width == modal_width for width in widths) + sum(width == modal_width - 1 for width in widths[:1])
