"""Cell Ranger's matrices: matrix.mtx with its features and barcodes, for one sample or several."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmread

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Notice, Refusal, counted
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.matrices import matrix_table
from ggmdesk.tables.per_sample import distinct_parts
from ggmdesk.tables.source import Source, check_sparse
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.tidying import Side

_MATRIX = re.compile(r"(.*?)(matrix|counts)?\.mtx(\.gz)?", re.I)
_GENE_EXPRESSION = "Gene Expression"


class Triple(NamedTuple):
    """The three files of one sample."""

    matrix: Source
    features: Source
    barcodes: Source


def find_triples(files: Mapping[str, Source]) -> dict[str, Triple]:
    """Each matrix with its two lists, by the start that their names share. Filtered cells go before raw droplets."""
    triples = {}
    for found in filter(None, map(_MATRIX.fullmatch, files)):
        lists = [_beside(files, found[1], kinds) for kinds in (("features", "genes"), ("barcodes",))]
        if lists[0] is None or lists[1] is None:
            raise Refusal(f"{found[0]} needs features.tsv and barcodes.tsv beside it. Put the three in one folder.")
        triples[found[1]] = Triple(files[found[0]], lists[0], lists[1])
    return {start: triple for start, triple in triples.items() if "filtered" in start} or triples


def _beside(files: Mapping[str, Source], start: str, kinds: tuple[str, ...]) -> Source | None:
    names = (f"{start}{kind}.tsv{ending}" for kind in kinds for ending in ("", ".gz"))
    return next((files[name] for name in names if name in files), None)


def table_of_triples(name: str, triples: Mapping[str, Triple], reading: Reading, cancel: CancelToken) -> Table:
    """Read the matrices side by side. Where there are several, each cell's name starts with its sample's."""
    features = [_columns(triple.features, cancel) for triple in triples.values()]
    if any(other[0] != features[0][0] for other in features):
        raise Refusal(
            f"The matrices in {name} do not have the same genes. Open one of them, or count them again alike."
        )
    barcodes = [_columns(triple.barcodes, cancel)[0] for triple in triples.values()]
    matrices = [_matrix(triple.matrix, cancel) for triple in triples.values()]
    if len(triples) == 1:
        return cells_table(name, matrices[0], features[0], Side.of(barcodes[0]), reading)
    samples = np.repeat(distinct_parts(list(triples)), list(map(len, barcodes))).tolist()
    names = [f"{sample}_{code}" for sample, code in zip(samples, (c for each in barcodes for c in each), strict=True)]
    cells = Side.of(names, pd.DataFrame({"sample": samples}, dtype="str"))
    return cells_table(name, sparse.hstack(matrices, format="csr"), features[0], cells, reading)


def cells_table(name: str, matrix: Any, features: Sequence[list[str]], cells: Side, reading: Reading) -> Table:
    """A table of (n_features, n_cells) counts. ``features`` has the ids, and perhaps the symbols and the types."""
    notes = pd.DataFrame(
        dict(zip(("symbol", "type"), features[1:], strict=False)), range(len(features[0])), dtype="str"
    )
    genes, notices = Side.of(features[0], notes), []
    is_gene = (notes["type"] == _GENE_EXPRESSION).to_numpy() if "type" in notes else np.ones(len(notes), bool)
    if is_gene.any() and not is_gene.all() and matrix.shape[0] == len(is_gene):
        clause = f"left out {counted((~is_gene).sum(), 'feature')} of other types than gene expression"
        notices.append(Notice.of_action("other_features", clause, notes["type"][~is_gene].unique().tolist()))
        matrix, genes = matrix[np.flatnonzero(is_gene)], genes.only(is_gene)
    holds = "counts" if matrix.dtype.kind in "iu" else None
    decisions = (decision("layout", "It is read as Cell Ranger's counts, with a sample for each cell."),)
    return matrix_table(name, matrix, genes, cells, "rows", reading, notices=notices, decisions=decisions, holds=holds)


def _columns(source: Source, cancel: CancelToken) -> list[list[str]]:
    rows = [line.split("\t") for line in source.text(cancel).splitlines() if line.strip()]
    return list(map(list, zip(*rows, strict=False))) or [[]]


def _matrix(source: Source, cancel: CancelToken) -> Any:
    with source.open() as content:
        size = next((line.split() for line in iter(content.readline, b"") if not line.startswith(b"%")), [])
    if len(size) != 3 or not all(map(bytes.isdigit, size)):
        raise Refusal(f"{source.name} does not state its size, as a sparse Matrix Market file does. Export it again.")
    check_sparse(source.name, (int(size[0]), int(size[1])), int(size[2]))
    with source.open() as content:
        found = mmread(content, spmatrix=False)
    cancel.check()
    found.data = found.data.astype(np.int32 if found.dtype.kind == "i" else np.float32)
    return found.tocsr()
