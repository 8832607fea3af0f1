"""Cells that are not a table of samples and genes, and what to do about each kind."""

import numpy as np

from ggmdesk.problems import Notice, Refusal, counted
from ggmdesk.tables.cells import UNMEASURED, Cells, block
from ggmdesk.tables.headings import ONE_SAMPLE

_MAX_MEASURES = 10  # columns of numbers in a table that is not a matrix


def refuse_one_sample(name: str, header: list[str], n_value_columns: int) -> None:
    """Refuse a table with few value columns if it holds the measures of one sample."""
    if n_value_columns <= _MAX_MEASURES and any(map(ONE_SAMPLE.fullmatch, header)):
        raise Refusal(f"{name} holds several measures of one sample. Open the folder that has all the samples' files.")


def unmeasured_notices(cells: Cells, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> list[Notice]:
    """Count an infinity among the values as missing, and tell of that and of cells such as #DIV/0! and <LOD."""
    codes = [code for code, word in enumerate(cells.words, 1) if UNMEASURED.fullmatch(word)]
    counts = {}
    if codes and cells.word_codes is not None:
        found = np.bincount(block(cells.word_codes, rows, columns).ravel(), minlength=len(cells.words) + 1)
        counts = {cells.words[code - 1]: found[code] for code in codes if found[code]}
    if (is_infinite := np.isinf(values)).any():
        values[is_infinite], counts["an infinity"] = np.nan, is_infinite.sum()
    clause = f"counted as missing {counted(sum(counts.values()), 'cell')} with no finite number"
    return [Notice.of_action("unmeasured", clause, list(counts))] if counts else []


def refuse_text(cells: Cells, rows: np.ndarray, columns: np.ndarray) -> None:
    """Refuse text among the values, naming the first such cell."""
    is_wrong = block(cells.is_text, rows, columns)
    if n_wrong := int(np.count_nonzero(is_wrong)):
        block_row, block_column = np.unravel_index(is_wrong.argmax(), is_wrong.shape)
        row, column = int(rows[block_row]), int(columns[block_column])
        others = f" ({counted(n_wrong, 'cell')} like this in all)" if n_wrong > 1 else ""
        raise Refusal(
            f"Line {cells.first_line + row} of {cells.source} has “{cells.text(row, column)[:40]}” in column "
            f"{cells.header[column] or column + 1}, where a number should be{others}. Correct it, or empty the "
            "cell if the value is missing."
        )


def refuse_symmetry(name: str, values: np.ndarray) -> None:
    """Refuse what looks like a correlation, covariance or distance matrix, going by its first 100 rows."""
    if len(values) != values.shape[1] or len(values) < 3:
        return
    corner = values[:100, :100]
    is_symmetric = np.isclose(corner, corner.T, rtol=1e-3, atol=0)
    n_known = np.count_nonzero(np.triu(is_symmetric, 1))
    if (is_symmetric | np.isnan(corner + corner.T)).all() and n_known >= 3 and len(np.unique(corner)) > 2:
        kind = "a correlation" if np.allclose(corner.diagonal(), 1) else "a covariance or distance"
        raise Refusal(
            f"{name} is symmetric, so it looks like {kind} matrix. Tuning and tests need the samples themselves. "
            "Open the table that it was computed from."
        )
