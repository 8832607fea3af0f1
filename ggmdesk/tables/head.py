"""What the first lines of a text show: the separator, the header, the layout and the decimal mark."""

import re
from statistics import mode
from typing import NamedTuple

from ggmdesk.problems import Notice, Refusal
from ggmdesk.tables.cells import MISSING_WORDS
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.headings import ABOUT_GENES, ABOUT_SAMPLES, GENE_NAME, NUMBER_AS_NAME, ROW_NAME
from ggmdesk.tables.layouts import GCT, GEO_SERIES, PERSEUS, Layout, find_layout, matching
from ggmdesk.tables.notation import NUMBER, Notation
from ggmdesk.tables.records import MARKS, count_numbers, find_separator, first_lines, split
from ggmdesk.tables.sections import Section
from ggmdesk.tables.source import lines_of
from ggmdesk.tables.table import Reading

MAX_COLUMNS = 300_000


class Head(NamedTuple):
    """Holds what the start of a text shows about its format. ``above`` has the rows before the header."""

    separator: str
    notation: Notation
    header: list[str]
    body_start: int  # in characters
    first_line: int  # the body's, in the file
    above: list[list[str]]
    body: list[list[str]]  # its first rows
    layout: Layout | None
    name_columns: set[int]  # those whose cells have to be kept as they are written
    notices: list[Notice]
    decisions: list[Notice]

    @property
    def has_numbers(self) -> bool:
        """Whether the first rows have any."""
        return any(NUMBER.fullmatch(cell) for row in self.body if len(row) > 1 for cell in row)


def read_head(name: str, section: Section, reading: Reading, all_text: bool = False) -> Head:
    """Work out what ``reading`` leaves open. ``all_text`` says that the table is of annotations, and not of numbers."""
    lines, notices, decisions = first_lines(name, lines_of(section.text)), list[Notice](), list[Notice]()
    if not re.search(r"[^\s,;|\"]", "".join(lines)):
        raise Refusal(f"{name} is empty. Choose a file with a row of names and then rows of numbers.")
    if (separator := reading.separator) is None:
        separator, why = find_separator(name, lines, all_text)
        decisions.append(why)
    mark = MARKS[separator]
    if max(line.count(mark) for line in lines) > MAX_COLUMNS:
        raise Refusal(f"{name} has more than {MAX_COLUMNS:,} columns. Keep fewer genes or samples.")
    rows = split(lines, mark)
    index, width, layout = _find_header(rows, section, all_text)
    has_header = True
    if reading.header_line is not None:
        has_header = reading.header_line > 0
        index = reading.header_line - 1 - section.n_lines_before if has_header else index
        if not 0 <= index < len(rows):
            raise Refusal(f"Line {reading.header_line} of {name} is not at the top of its table. Choose another.")
    elif not (all_text or layout):
        has_header = _is_a_header(name, rows[index:], section.n_lines_before + index + 1)
    if has_header:
        header = _aligned(rows[index], rows[index + 1 :], width, notices)
        decisions.append(decision("header", f"The headings are on line {section.n_lines_before + index + 1}."))
    else:
        header, index = [f"V{k + 1}" for k in range(width)], index - 1
        notices.append(Notice("no_header", "The first row holds values, not names, so the columns are V1, V2, …"))
    body = rows[index + 1 :]
    numbers = [cell for row in body for cell in (*row[1:50], *row[50:][-20:]) if NUMBER.fullmatch(cell)]
    notation = Notation.of(numbers, reading.decimal)
    if reading.decimal is None and notation.decimal == "," and not all_text:
        text = "Commas in numbers were read as decimal marks."
        if not any("," in cell for cell in numbers):
            text = "Points in numbers were read as marks between thousands. If they are decimal points, set Decimals."
        notices.append(Notice("decimal_comma", text))
    name_columns = set(range(len(header))) if all_text else _name_columns(header, body, layout, reading)
    body_start, first_line = sum(map(len, lines[: index + 1])), section.n_lines_before + index + 2
    above = rows[: max(index, 0)]
    return Head(mark, notation, header, body_start, first_line, above, body, layout, name_columns, notices, decisions)


def _find_header(rows: list[list[str]], section: Section, all_text: bool) -> tuple[int, int, Layout | None]:
    """The header's row index, the table's width and its layout. Titles and comments above it fill too few cells."""
    filled = [sum(map(bool, row)) for row in rows]
    used = [k for k, count in enumerate(filled) if count]
    if not used:
        return 0, 0, None
    if rows[used[0]][0] in ("#1.2", "#1.3") and len(used) > 2:
        return used[2], len(rows[used[2]]), GCT
    if typed := [k for k in used[1:] if rows[k][0].startswith("#!{Type}")]:
        index = max((k for k in used if k < typed[0] and not rows[k][0].startswith("#!")), default=used[0])
        return index, len(rows[index]), PERSEUS
    body = used[len(used) // 2 :]
    width, modal_filled = mode(len(rows[k]) for k in body), mode(filled[k] for k in body)
    if not all_text and (found := find_layout(rows)):
        return found[1], max(width, len(rows[found[1]])), found[0]
    if section.layout is GEO_SERIES or (section.preamble and all_text):
        return used[0], len(rows[used[0]]), section.layout
    wide = [k for k in used if filled[k] > modal_filled / 2 and len(rows[k]) >= width - 1] or used
    # A comment can have as many words as the table has columns. Only the last one can be the header.
    comments = [k for k in wide if rows[k][0].startswith("#")]
    while (
        len(wide) > 1
        and wide[0] in comments
        and (len(comments) > 1 if all_text else not count_numbers([rows[wide[1]]]))
    ):
        wide.pop(0)
    return wide[0] if all_text else _under_any_notes(rows, wide[0], rows[used[-1]], used), width, section.layout


def _under_any_notes(rows: list[list[str]], index: int, last_row: list[str], used: list[int]) -> int:
    """Rows that leave the corner blank describe the columns, and the header is the one that fills it."""
    start = _first_filled(last_row)
    if _first_filled(rows[index]) < start + 2:
        return index
    below = next((k for k in used if k > index and _first_filled(rows[k]) <= start), index)
    return below if 2 * count_numbers([rows[below]]) < min(sum(map(bool, rows[below])), 10) else index


def _first_filled(row: list[str]) -> int:
    return next((k for k, cell in enumerate(row) if cell), len(row))


def _is_a_header(name: str, rows: list[list[str]], line: int) -> bool:
    """Whether the first row holds names. If its numbers could be either, the user is asked."""
    (corner, *cells), body = rows[0] or [""], [row for row in rows[1:] if any(row)]
    cells = list(filter(None, cells))
    if not (corner and cells) or not all(NUMBER.fullmatch(cell) or cell in MISSING_WORDS for cell in cells):
        return True
    if _is_a_corner(corner) and not GENE_NAME.match(corner):
        return True
    n_decimals = sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?", cell)) for cell in (corner, *cells))
    if n_decimals > len(cells) / 2 or all(GENE_NAME.match(row[0]) for row in [rows[0], *body[:2]]):
        return False
    if len(set(cells)) < len(cells) or MISSING_WORDS.intersection(cells):
        return False
    is_rising = all(cell.isdecimal() for cell in cells) and sorted(cells, key=int) == cells and len(cells) > 4
    if is_rising or any(re.search(r"\d[.,]\d", cell) for row in body[:5] for cell in row[1:50]):
        return True
    numbered = [f"V{k + 1}" for k in range(len(rows[0]))]
    raise Refusal(
        f"Line {line} of {name} holds whole numbers, which could be names or values. Say which.",
        choices=[
            choice("They are names", {"header_line": line}, [rows[0], *body]),
            choice("They are values", {"header_line": 0}, [numbered, rows[0], *body]),
        ],
    )


def _is_a_corner(heading: str) -> bool:
    is_about = ABOUT_GENES.search(heading) or ABOUT_SAMPLES.search(heading)
    return bool(ROW_NAME.fullmatch(heading) or NUMBER_AS_NAME.fullmatch(heading) or (is_about and heading[-1] > "9"))


def _aligned(header: list[str], body: list[list[str]], width: int, notices: list[Notice]) -> list[str]:
    """The header, with each heading over its column."""

    def length(row: list[str]) -> int:
        return len(row) - _first_filled(row[::-1])

    is_one_short = length(header) + 1 == max(map(length, body), default=0)
    if is_one_short and len(header) == width - 1:
        header = ["", *header]  # R writes no name above the row names
    elif is_one_short and header[0] and not _is_a_corner(header[0]):
        # A spreadsheet that opens such a file puts the empty cell at the wrong end.
        rows = [row for row in body if length(row) > length(header)]
        if 2 * len(rows) > sum(map(any, body)) and not any(NUMBER.fullmatch(row[0]) for row in rows):
            text = (
                f"The headings were one column too far left, and were moved: {header[0]} is the first after the names."
            )
            notices.append(Notice("shifted_header", text))
            header = ["", *header[:-1]]
    return header + [""] * (width - len(header))


def _name_columns(header: list[str], body: list[list[str]], layout: Layout | None, reading: Reading) -> set[int]:
    found = {k for k, heading in enumerate(header) if k == 0 or NUMBER_AS_NAME.fullmatch(heading)}
    found |= {k for k, heading in enumerate(header) if reading.roles.get(heading) in ("names", "annotation")}
    later = [row for row in body[len(body) // 2 :] if len(row) > 1][-10:]
    found |= {k for row in later[-1:] for k in range(min(len(row), len(header))) if _is_mostly_text(later, k)}
    return found | set(matching(header, layout.names)[:1] if layout else ())


def _is_mostly_text(rows: list[list[str]], column: int) -> bool:
    cells = (row[column] for row in rows if column < len(row) and row[column] not in MISSING_WORDS)
    return not any(map(NUMBER.fullmatch, cells)) and any(
        column < len(row) and row[column] not in MISSING_WORDS for row in rows
    )
