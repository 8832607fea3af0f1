"""What each column of a file is for."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ggmdesk.problems import Notice, Refusal, listed
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.headings import ABOUT_GENES, NUMBER_AS_NAME, ROW_NAME
from ggmdesk.tables.layouts import Layout, matching
from ggmdesk.tables.measures import measure_in_headings
from ggmdesk.tables.table import Reading

_SAMPLED_ROWS = 2000
_SAMPLE_ID = re.compile(r"(?i)sample[ _.]?(id|name|identification|code)?")


class Columns(NamedTuple):
    """Holds a role for each column, whether the file looks like a protein report, and what to say about the guesses."""

    roles: np.ndarray
    are_proteins: bool
    notices: list[Notice]
    decisions: list[Notice]


def assign_roles(
    cells: Cells, rows: np.ndarray, keys: list[str], reading: Reading, layout: Layout | None, stated: np.ndarray | None
) -> Columns:
    """Guess whether each column holds names, values or an annotation, or is to be ignored.

    ``keys`` are the headings made unique, by which ``reading`` sets roles. ``stated`` marks the columns of values, if
    the file does.
    """
    chosen, notices, decisions = reading.roles, [], []
    check_roles(cells.source, keys, reading)
    sampled_rows = rows[:: max(1, len(rows) // _SAMPLED_ROWS)]
    n_texts, n_numbers = cells.is_text[sampled_rows].sum(axis=0), (~np.isnan(cells.numbers[sampled_rows])).sum(axis=0)
    is_text = (n_texts > n_numbers) | _are_labels(cells, sampled_rows, n_numbers == 0)
    is_unused = (n_texts + n_numbers == 0) & (np.array(cells.header) == "")
    is_unused[is_unused] = (np.isnan(cells.numbers[:, is_unused]) & ~cells.is_text[:, is_unused]).all(axis=0)
    declared_names = matching(cells.header, layout.names) if layout else []
    are_proteins = bool(layout and layout.are_proteins)
    if stated is None and layout:
        stated = _declared_values(
            cells.source, cells.header, layout, (n_texts <= np.maximum(n_numbers, len(sampled_rows) / 5)) & ~is_unused
        )
    if (is_value := stated) is None:
        is_value = ~is_text & ~_are_ids_or_positions(cells, sampled_rows, is_text | is_unused)
        first = int(np.argmin(is_unused))
        is_value[first] &= not _holds_names(cells, sampled_rows, first)
        is_value[declared_names[:1] + matching(cells.header, [layout.annotations] if layout else [])] = False
        is_value &= ~is_unused

        def preview(columns: list[int]) -> list[list[str]]:
            shown = np.array([first, *columns])
            return [[cells.header[k] for k in shown], *(cells.row_text(row, shown) for row in rows[:8].tolist())]

        preferred = layout.measures if layout else ()
        if measure := measure_in_headings(cells.source, cells.header, is_value, preferred, reading.measure, preview):
            is_value, are_proteins = np.isin(np.arange(len(keys)), measure.columns), measure.is_of_proteins
            decisions.append(measure.decision)
        else:
            is_stray = _strays(is_value, is_unused)
            if others := [keys[k] for k in np.flatnonzero(is_stray) if keys[k] not in chosen]:
                notices.append(Notice("other_columns", f"Taken as annotations: {listed(others, 4)}."))
            is_value &= ~is_stray
        are_proteins |= bool(re.search("protein", cells.header[first], re.I) or (layout and layout.are_proteins))
    roles = np.select([is_unused, is_value], ["ignored", "values"], "annotation")
    for key, role in chosen.items():
        roles[keys.index(key)] = role
    if "names" not in roles:
        free = [k for k in np.flatnonzero(roles == "annotation").tolist() if keys[k] not in chosen]
        declared = (
            k for k in declared_names if k in free and _share_distinct(cells, sampled_rows, k, filled=True) > 0.5
        )
        candidates = dict.fromkeys([*declared, *_name_columns(cells, sampled_rows, free, is_text)])
        if best_two := list(candidates)[:2]:
            roles[best_two[0]], rival = "names", keys[best_two[-1]]
            text = f"The rows are named by {keys[best_two[0]]}."
            label = f"Name them by {rival}" if len(best_two) > 1 else ""
            decisions.append(decision("names", text, label, roles={**chosen, rival: "names"}))
    return Columns(roles, are_proteins, notices, decisions)


def check_roles(name: str, keys: list[str], reading: Reading) -> None:
    """Refuse roles for columns that are not there, or two for what only one can hold."""
    if unknown := [key for key in reading.roles if key not in keys]:
        raise Refusal(f"{name} has no column called ‘{unknown[0]}’. It has {listed(keys)}.")
    if list(reading.roles.values()).count("names") > 1:
        raise Refusal(f"Only one column of {name} can hold the names. Make the others annotations.")


def _are_labels(cells: Cells, rows: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Columns without numbers in which words such as “none” and “-” stand against each other, as groups do."""
    found = np.zeros(len(is_candidate), bool)
    for column in np.flatnonzero(is_candidate)[:200].tolist():
        found[column] = len(set(cells.column_text(column, rows[:200])) - {"", "NA"}) > 1
    return found


def _declared_values(name: str, header: list[str], layout: Layout, may_be: np.ndarray) -> np.ndarray | None:
    indices = np.arange(len(header))
    if layout.values:
        return np.isin(indices, matching(header, [layout.values]))
    if last := matching(header, [layout.values_after]):
        if max(matching(header, layout.has), default=0) > last[0]:
            raise Refusal(
                f"{name} is {layout.name}, but its columns are in another order, so its values cannot be told from the "
                "rest. Export it again, or delete the other columns."
            )
        return may_be & (indices > last[0])
    if layout.values_unheaded:
        return may_be & (indices > max(k for k, heading in enumerate(header) if heading))
    return None


def _are_ids_or_positions(cells: Cells, rows: np.ndarray, is_excluded: np.ndarray) -> np.ndarray:
    """Mark such columns by heading, except likely genes: columns of decimals, or capitals among the values."""
    found = np.array([bool(NUMBER_AS_NAME.fullmatch(heading)) for heading in cells.header])
    values = np.flatnonzero(~found & ~is_excluded)
    for column in np.flatnonzero(found).tolist():
        heading, is_among_values = cells.header[column], len(values) and values[0] < column < values[-1]
        has_decimals = _has_fraction(cells.numbers[rows, column]).any() and "length" not in heading.lower()
        found[column] = not (has_decimals or (is_among_values and heading.isupper() and heading.isalpha()))
    return found


def _are_row_numbers(numbers: np.ndarray) -> bool:
    return (
        len(numbers) > 2
        and numbers[0] in (0, 1)
        and len(set(np.diff(numbers))) == 1
        and numbers[1] == np.floor(numbers[1]) > numbers[0]
    )


def _holds_names(cells: Cells, rows: np.ndarray, column: int) -> bool:
    """Whether a first column of numbers is really row names, such as probe ids or row numbers."""
    first, rest = cells.numbers[rows, column], cells.numbers[rows[:50], column + 1 :]
    are_ids = (
        len(set(first)) == len(first) > 5
        and (np.floor(first) == first).all()
        and rest.size > 0
        and _has_fraction(rest).mean() > 0.5
    )
    heading = cells.header[column]
    return _are_row_numbers(first) or bool(
        ROW_NAME.fullmatch(heading) or (are_ids and ABOUT_GENES.search(heading)) or (are_ids and first.min() > 1000)
    )


def _share_distinct(cells: Cells, rows: np.ndarray, column: int, filled: bool = False) -> float:
    """The number of different cells or, if ``filled`` and they are not all the same, of filled ones, for each row."""
    texts = list(filter(None, cells.column_text(column, rows)))
    return (len(texts) if filled and len(set(texts)) > 1 else len(set(texts))) / len(rows)


def _name_columns(cells: Cells, rows: np.ndarray, candidates: list[int], is_text: np.ndarray) -> Iterator[int]:
    """The annotations that mostly tell rows apart, best first. Row numbers and a program's own keys come last."""
    first_used = int((cells.is_text[rows] | ~np.isnan(cells.numbers[rows])).any(axis=0).argmax())
    is_sample_id = {k: bool(_SAMPLE_ID.fullmatch(cells.header[k])) for k in candidates}
    possible = [k for k in candidates if is_text[k] or k == first_used or is_sample_id[k]][:20]
    shares = {k: share for k in possible if (share := _share_distinct(cells, rows, k)) > 0.5}

    def is_meaningless(column: int) -> bool:
        numbers = cells.numbers[rows, column]
        # Rows keep their numbers when others are filtered out.
        are_counted = bool(
            numbers[0] <= 10 and np.all(np.diff(numbers) > 0) and not ABOUT_GENES.search(cells.header[column])
        )
        return are_counted or _are_row_numbers(numbers) or bool(np.all(np.abs(numbers) > 1e12))

    # A subject or a plate can come before the sample's own name.
    repeats = any(shares.get(k) == 1 for k in candidates if is_sample_id[k]) and min(shares.values()) < 1
    yield from sorted(shares, key=lambda k: (is_meaningless(k), repeats and shares[k] < 1))


def _strays(is_value: np.ndarray, is_unused: np.ndarray) -> np.ndarray:
    """A few columns of numbers that text cuts off from the main block."""
    used = np.flatnonzero(~is_unused)
    runs = [list(run) for holds_values, run in groupby(used, is_value.__getitem__) if holds_values]
    longest = max(map(len, runs), default=0)
    return np.isin(
        np.arange(len(is_value)), [k for run in runs if 3 * len(run) <= longest and len(run) <= 6 for k in run]
    )


def _has_fraction(numbers: np.ndarray) -> np.ndarray:
    return np.floor(numbers) < numbers
