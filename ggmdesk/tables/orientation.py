"""Whether a table's genes are its rows or its columns."""

import re

import numpy as np
import pandas as pd

from ggmdesk.tables.headings import ABOUT_GENES, ABOUT_SAMPLES, GENE_NAME, GENE_PROPERTY, SAMPLE_NAME
from ggmdesk.tables.table import GenesIn
from ggmdesk.tables.tidying import Side

_VARIABLE_STEM = re.compile(r"[GMVX]?|(var|feat|prot|met|peak|mir).*", re.I)
_DESCRIBES_GENES = re.compile(r"chr|strand|biotype|gene|symbol|description|pathway|type|locus", re.I)
_SAMPLED_CELLS = 150  # each way


def find_genes(corner: str, values: np.ndarray, rows: Side, columns: Side) -> GenesIn | None:
    """Guess whether the genes are the rows or the columns of ``values``, or return None if that is unclear.

    ``corner`` is the heading over the row names. It, the names, the levels of the values and the rows' annotations each
    cast a vote. Annotated columns overrule the votes, and the shape decides only if there are none.
    """
    votes = (
        # "gene\\sample" names both, and so neither. A lone "Sample" may also be the title of the header row.
        bool(ABOUT_GENES.search(corner)) - bool(ABOUT_SAMPLES.search(corner)),
        int(np.sign(_look_like_genes(rows.names) - _look_like_genes(columns.names))),
        _rows_differ_in_level(values),
        _notes_describe_genes(rows.notes),
    )
    is_long = (len(values) > max(1000, 10 * values.shape[1])) - (values.shape[1] > max(1000, 10 * len(values)))
    are_described = columns.notes.shape[1] or sum(map(bool, map(GENE_PROPERTY.fullmatch, columns.names[:30]))) > 2
    verdict = 1 if are_described else sum(votes) if any(votes) else is_long
    return "rows" if verdict > 0 else "columns" if verdict < 0 else None


def _look_like_genes(names: np.ndarray) -> int:
    subset = names[:200]
    genes, samples = (np.mean([bool(kind.match(name)) for name in subset]) for kind in (GENE_NAME, SAMPLE_NAME))
    # Samples are often numbered, as in P001, P002, … or WT_1, KO_1, …, or share a name. Real genes seldom do.
    stems = {re.sub(r"\d+$", "", name) for name in subset}
    is_serial = len(stems) == 1 and not _VARIABLE_STEM.fullmatch(min(stems))
    are_replicates = 1 < len(stems) <= len(subset) / 2 and all(re.search(r"[ _.]$", stem) for stem in stems)
    are_repeated = len(set(subset)) <= len(subset) / 2
    return (
        1 if genes > 0.5 else -int(samples > 0.7 or (len(subset) > 3 and (is_serial or are_replicates or are_repeated)))
    )


def _rows_differ_in_level(values: np.ndarray) -> int:
    """Genes differ in their typical level far more than samples do."""
    if min(values.shape) < 4:
        return 0
    row_step, column_step = (max(1, size // _SAMPLED_CELLS) for size in values.shape)
    subset = values[::row_step, ::column_step]
    ranks = pd.DataFrame(pd.Series(subset.ravel()).rank(pct=True).to_numpy().reshape(subset.shape))
    # Chance alone spreads the means of short rows more than those of long ones.
    by_row, by_column = (ranks.mean(axis=axis).var() - 1 / (12 * ranks.shape[axis]) for axis in (1, 0))
    threshold = 0.02  # a quarter of the variance of ranks
    return int(by_row > max(threshold, 4 * by_column)) - int(by_column > max(threshold, 4 * by_row))


def _notes_describe_genes(notes: pd.DataFrame) -> int:
    """Vote 1 if the rows' annotations are those of genes, −1 if they put the rows into groups, and otherwise 0."""
    if any(re.search(r"symbol|gene.?name|entrez|^chr", name, re.I) for name in notes):
        return 1
    return -any(
        2 <= column.nunique() <= len(column) / 3
        and (
            ABOUT_SAMPLES.search(name)
            or not _DESCRIBES_GENES.search(name)
            or name.lower().endswith(("genotype", "phenotype", "subtype"))
        )
        for name, column in zip(notes, (notes[name] for name in notes), strict=True)
    )
