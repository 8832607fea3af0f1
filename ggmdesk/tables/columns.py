"""What each column of a file is for."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ggmdesk.problems import Notice, Refusal, listed
from ggmdesk.tables.cells import Cells
from ggmdesk.tables.headings import ABOUT_GENES, NUMBER_AS_NAME, ROW_NAME
from ggmdesk.tables.measures import best_measure
from ggmdesk.tables.table import Role

_SAMPLED_ROWS = 2000


class Columns(NamedTuple):
    """Holds a role for each column, whether the file looks like a protein report, and notices about the guesses."""

    roles: np.ndarray
    are_proteins: bool
    notices: list[Notice]


def assign_roles(
    cells: Cells, rows: np.ndarray, keys: list[str], n_leading: int | None, chosen: Mapping[str, Role]
) -> Columns:
    """Guess whether each column holds names, values or an annotation, or is to be ignored.

    ``keys`` are the headings made unique, and ``chosen`` maps some of them to roles that the user has set.
    ``n_leading`` is the number of columns before the values, if the file states it.
    """
    if unknown := [key for key in chosen if key not in keys]:
        raise Refusal(f"{cells.source} has no column called ‘{unknown[0]}’. It has {listed(keys)}.")
    sampled_rows = rows[:: max(1, len(rows) // _SAMPLED_ROWS)]
    n_texts, n_numbers = cells.is_text[sampled_rows].sum(axis=0), (~np.isnan(cells.numbers[sampled_rows])).sum(axis=0)
    is_text = n_texts > n_numbers
    is_unused = (n_texts + n_numbers == 0) & (np.array(cells.header) == "")
    is_unused[is_unused] = (np.isnan(cells.numbers[:, is_unused]) & ~cells.is_text[:, is_unused]).all(axis=0)
    are_proteins, notices = False, []
    if n_leading is not None:
        is_value = np.arange(len(keys)) >= n_leading
    else:
        is_value = ~is_text & ~_are_ids_or_positions(cells, sampled_rows, is_text | is_unused)
        first = int(np.argmin(is_unused))
        is_value[first] &= not _holds_names(cells, sampled_rows, first)
        is_value &= ~is_unused
        is_measure, are_proteins = best_measure(cells.header, is_value)
        is_kept = is_value & ~_strays(is_value, is_unused) if is_measure is None else is_measure
        are_proteins |= bool(re.search("protein", cells.header[first], re.I))
        if others := [keys[k] for k in np.flatnonzero(is_value & ~is_kept) if keys[k] not in chosen]:
            kept = (
                ""
                if is_measure is None
                else f"The values are {listed([keys[k] for k in np.flatnonzero(is_kept)], 2)}. "
            )
            notices.append(Notice("other_columns", f"{kept}Taken as annotations: {listed(others, 4)}."))
        is_value = is_kept
    roles = np.select([is_unused, is_value], ["ignored", "values"], "annotation")
    for key, role in chosen.items():
        roles[keys.index(key)] = role
    if (roles == "names").sum() > 1:
        raise Refusal(f"Only one column of {cells.source} can hold the names. Make the others annotations.")
    candidates = [k for k in np.flatnonzero(roles == "annotation").tolist() if keys[k] not in chosen]
    if "names" not in roles and (name_column := _name_column(cells, sampled_rows, candidates, is_text)) is not None:
        roles[name_column] = "names"
    return Columns(roles, are_proteins, notices)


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


def _name_column(cells: Cells, rows: np.ndarray, candidates: list[int], is_text: np.ndarray) -> int | None:
    """The first annotation that mostly tells rows apart. Row numbers are the last resort."""
    first_used = int((cells.is_text[rows] | ~np.isnan(cells.numbers[rows])).any(axis=0).argmax())
    distinctive = (
        k
        for k in candidates
        if (is_text[k] or k == first_used) and 2 * len(set(cells.column_text(k, rows))) > len(rows)
    )
    first = next(distinctive, None)
    return next(distinctive, first) if first is not None and _are_row_numbers(cells.numbers[rows, first]) else first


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
