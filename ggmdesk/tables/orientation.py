"""Whether a table's genes are its rows or its columns."""

import re

import numpy as np
import pandas as pd

from ggmdesk.tables.table import GenesIn

_GENE_HEADING = re.compile(r"gene|probe|symbol|ensembl|entrez|transcript|protein|feature|metabolite|id_ref", re.I)
_SAMPLE_HEADING = re.compile(r"sample|patient|subject|donor|individual|mouse|animal|barcode|cell|array", re.I)
_GENE_NAME = re.compile(r"ENS[A-Z]*[GTP]\d+|FBgn\d+|ILMN_\d+|N[MR]_\d+|AT\dG\d+|.*_at$|(gene|probe)\W?_?\d+", re.I)
_SAMPLE_NAME = re.compile(
    r"GSM\d+|[SED]RR\d+|TCGA-|.*\.(bam|cel)$|S_?\d+$|(sample|patient|subject|donor|control|ctrl|treated)",
    re.I,
)
_VARIABLE_STEM = re.compile(r"[GMVX]?|(var|feat|prot|met|peak|mir).*", re.I)
_GENE_PROPERTY = re.compile(r"chr|strand|biotype|gene|symbol|description|pathway", re.I)


def find_genes(corner: str, values: pd.DataFrame, row_notes: pd.DataFrame, has_text_rows: bool) -> GenesIn | None:
    """The verdict of the surest clues, or None if there are none or they contradict each other."""
    votes = (
        # "gene\\sample" names both, and so neither. A lone "Sample" may also be the title of the header row.
        bool(_GENE_HEADING.search(corner)) - bool(_SAMPLE_HEADING.search(corner)),
        int(np.sign(_look_like_genes(values.index) - _look_like_genes(values.columns))),
        _rows_differ_in_level(values.to_numpy()),
        -_rows_fall_into_groups(row_notes),
    )
    is_long = (len(values) > max(1000, 10 * values.shape[1])) - (values.shape[1] > max(1000, 10 * len(values)))
    verdict = 1 if has_text_rows else sum(votes) if any(votes) else is_long
    return "rows" if verdict > 0 else "columns" if verdict < 0 else None


def _look_like_genes(names: pd.Index) -> int:
    some = names[:200]
    genes, samples = (np.mean([bool(kind.match(name)) for name in some]) for kind in (_GENE_NAME, _SAMPLE_NAME))
    # Samples are often numbered, as in P001, P002, …, and real genes seldom are.
    stems = {re.sub(r"\d+$", "", name) for name in some}
    is_serial = len(some) > 3 and len(stems) == 1 and not _VARIABLE_STEM.fullmatch(min(stems))
    return 1 if genes > 0.5 else -int(samples > 0.7 or is_serial)


def _rows_differ_in_level(values: np.ndarray) -> int:
    """Genes differ in their typical level far more than samples do."""
    if min(values.shape) < 4:
        return 0
    some = pd.DataFrame(values[:2000, :2000]).replace([np.inf, -np.inf], np.nan)
    ranks = pd.DataFrame(some.stack().rank(pct=True).unstack())
    # Chance alone spreads the means of short rows more than those of long ones.
    by_row, by_column = (ranks.mean(axis=axis).var() - 1 / (12 * ranks.shape[axis]) for axis in (1, 0))
    clear = 0.02  # a quarter of the variance of ranks
    return int(by_row > max(clear, 4 * by_column)) - int(by_column > max(clear, 4 * by_row))


def _rows_fall_into_groups(row_notes: pd.DataFrame) -> bool:
    return any(
        2 <= column.nunique() <= len(column) / 3 and not _GENE_PROPERTY.search(str(name))
        for name, column in row_notes.items()
    )
