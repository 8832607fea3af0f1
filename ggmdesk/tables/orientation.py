"""Whether a table's genes are its rows or its columns."""

import re

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, Remedy, listed
from ggmdesk.tables.cells import number_text
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.headings import (
    ABOUT_COLUMNS_OF_GENES,
    ABOUT_GENES,
    ABOUT_SAMPLES,
    GENE_NAME,
    GENE_PROPERTY,
    OF_A_PEAK,
    SAMPLE_NAME,
    UNIT,
)
from ggmdesk.tables.table import GenesIn
from ggmdesk.tables.tidying import Side

_VARIABLE_STEM = re.compile(r"[GMVX]?|(var|feat|prot|met|peak|mir).*", re.I)
_DESCRIBES_GENES = re.compile(r"chr|strand|biotype|gene|symbol|description|pathway|type|locus|class|family", re.I)
_SAMPLED_CELLS = 150  # each way
_MARGIN = 2  # times the rival's votes


def find_genes(name: str, corner: str | None, values: np.ndarray, rows: Side, columns: Side) -> tuple[GenesIn, Notice]:
    """Say whether the genes are the rows or the columns of ``values``, and why. If that is unclear, ask.

    ``corner`` is the heading over the row names, or None if there are none. A positive vote is for the rows.
    """
    is_property = np.array([bool(GENE_PROPERTY.fullmatch(each)) for each in columns.names[:30]])
    of_rows = 0 if corner is None else _look_like_genes(rows.names)
    names_vote = int(np.sign(of_rows - _look_like_genes(columns.names)))
    # "gene\\sample" names both, and so neither. A lone "Sample" may also be the title of the header row.
    corner_vote = bool(ABOUT_GENES.search(corner or "")) - bool(ABOUT_SAMPLES.search(corner or ""))
    votes = {
        "the first heading": corner_vote,
        "the names": names_vote * (3 if _are_accessions(rows.names) or _are_accessions(columns.names) else 1),
        "the levels of the values": 2
        * _rows_differ_in_level(values[:, 1 + max(np.flatnonzero(is_property), default=-1) :]),
        "the columns of text": _notes_describe_genes(rows.notes),
        "the rows of text": _notes_describe_samples(columns.notes),
        "the statistics among the columns": 4
        * (is_property.sum() > 2 or any(map(OF_A_PEAK.fullmatch, columns.names[:30]))),
    }
    if corner is None and names_vote < 1:
        votes["the lack of row names"] = -4  # nothing could name such genes
    if not any(votes.values()):
        n_rows, n_columns = values.shape
        votes["the shape"] = (n_rows > max(1000, 10 * n_columns)) - (n_columns > max(1000, 10 * n_rows))
    for_rows, for_columns = (sum(max(sign * vote, 0) for vote in votes.values()) for sign in (1, -1))
    if max(for_rows, for_columns) < max(1, _MARGIN * min(for_rows, for_columns)):
        raise Refusal(
            f"{name} does not show whether its genes are the rows ({listed(rows.names, 3)}) or the columns "
            f"({listed(columns.names, 3)}). Say which.",
            Remedy("Say where the genes are", asks_for=("genes_in",)),
            [
                choice("Genes are in rows", {"genes_in": "rows"}, _corner(values, rows, columns)),
                choice("Genes are in columns", {"genes_in": "columns"}, _corner(values.T, columns, rows)),
            ],
        )
    genes_in, other = ("rows", "columns") if for_rows > for_columns else ("columns", "rows")
    reasons = [reason for reason, vote in votes.items() if vote * (for_rows - for_columns) > 0]
    text = f"Genes are in {genes_in}, going by {' and '.join(reasons)}."
    return "rows" if for_rows > for_columns else "columns", decision(
        "orientation", text, f"Genes are in {other}", genes_in=other
    )


def _corner(values: np.ndarray, genes: Side, samples: Side) -> list[list[str]]:
    rows = [[f"Gene {gene}", *map(number_text, row[:8])] for gene, row in zip(genes.names[:8], values, strict=False)]
    return [["", *(f"Sample {sample}" for sample in samples.names[:8])], *rows]


def _are_accessions(names: np.ndarray) -> bool:
    """A database's ids, which leave no doubt."""
    accession = re.compile(r"GSM\d+|[SED]RR\d+|TCGA-|GTEX-|ENS[A-Z]*[GT]\d+|.*\d_at$|[kd]__\w")
    return bool(np.mean([bool(accession.match(name)) for name in names[:200]]) > 0.7)


def _notes_describe_samples(notes: pd.DataFrame) -> int:
    """Rows of text usually put the columns into groups, unless they give the units or classes of genes."""
    for name, cells in notes.items():
        if ABOUT_COLUMNS_OF_GENES.fullmatch(str(name)) or np.mean([bool(UNIT.fullmatch(c)) for c in cells[:50]]) > 0.5:
            return -3
    # “Class” can be of samples or of lipids.
    return max((1 if re.fullmatch(r"(?i)class|category|type|annotation \d+", name) else 2 for name in notes), default=0)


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
    if 0.35 < np.mean(subset < 0) / max(np.isfinite(subset).mean(), 1e-9) < 0.65 and abs(np.nanmedian(subset)) < 0.25:
        return 0  # centred values have lost their levels, and correlated genes give each sample one
    ranks = pd.DataFrame(pd.Series(subset.ravel()).rank(pct=True).to_numpy().reshape(subset.shape))
    # Chance alone spreads the means of short rows more than those of long ones.
    by_row, by_column = (ranks.mean(axis=axis).var() - 1 / (12 * ranks.shape[axis]) for axis in (1, 0))
    threshold = 0.02  # a quarter of the variance of ranks
    return int(by_row > max(threshold, 4 * by_column)) - int(by_column > max(threshold, 4 * by_row))


def _notes_describe_genes(notes: pd.DataFrame) -> int:
    """Vote 1 if the rows' annotations are those of genes, −1 if they put the rows into groups, and otherwise 0."""
    if any(re.search(r"symbol|gene.?name|entrez|^chr|adduct|formula|hmdb|kegg|taxonomy", name, re.I) for name in notes):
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
