"""Cells that are not a table of samples and genes, and what to do about each kind."""

import numpy as np

from ggmdesk.problems import Refusal, counted
from ggmdesk.tables.cells import Cells, block
from ggmdesk.tables.headings import ABOUT_SAMPLES, LONG_FORM_GENE, ONE_SAMPLE
from ggmdesk.tables.preamble import Gct

_MAX_MEASURES = 10  # columns of numbers in a table that is not a matrix


def refuse_other_shapes(cells: Cells, rows: np.ndarray, n_value_columns: int) -> None:
    """Refuse a table with few value columns if it holds the measures of one sample, or is in long form."""
    if n_value_columns > _MAX_MEASURES:
        return
    if any(map(ONE_SAMPLE.fullmatch, cells.header)):
        raise Refusal(
            f"{cells.source} holds several measures of one sample. Merge the samples' files into one table, with a "
            "column for each sample, and open that."
        )
    texts = {k: cells.header[k] for k in cells.written if 2 <= len(set(cells.column_text(k, rows))) <= len(rows) / 3}
    genes = [heading for heading in texts.values() if LONG_FORM_GENE.fullmatch(heading)]
    samples = [heading for heading in texts.values() if ABOUT_SAMPLES.search(heading)]
    if genes and samples:
        raise Refusal(
            f"{cells.source} is in long form, with a row for each {samples[0]} and {genes[0]}. Pivot it, so that "
            "each sample is one row or one column, and open that."
        )


def check_size(cells: Cells, gct: Gct, n_rows: int) -> None:
    """Refuse a GCT file whose numbers of genes and samples are not those that it announces."""
    n_samples = sum(map(bool, cells.header[gct.n_leading_columns :]))
    if (n_rows, n_samples) != (gct.n_genes, gct.n_samples):
        raise Refusal(
            f"{cells.source} announces {gct.n_genes:,} rows and {gct.n_samples:,} samples, but holds {n_rows:,} and "
            f"{n_samples:,}. If it was cut short, download it again; if you edited it, correct its second line."
        )


def refuse_text(cells: Cells, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    """Refuse text or an infinity among the values, naming the first such cell.

    ``values`` is the (len(rows), len(columns)) block of ``cells.numbers``.
    """
    is_wrong = block(cells.is_text, rows, columns) | np.isinf(values)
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
