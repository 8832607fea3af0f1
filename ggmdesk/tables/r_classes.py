"""Where the classes of Bioconductor and Seurat keep their assays, names and annotations."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy import sparse

from ggmdesk.tables.r_values import RMatrix, RValue


class Assay(NamedTuple):
    """A matrix of genes × samples, with what its object says about each, in their order."""

    name: str
    matrix: RMatrix
    samples: pd.DataFrame | None
    genes: pd.DataFrame | None


def assays_of(item: RValue, file: str) -> list[Assay] | None:
    """The assays of an object, the one to use first. None if it is of no known class."""
    slots = item.slots().keys()
    if slots >= {"assays", "colData"}:
        found = _of_summarized_experiment(item, file)
    elif slots >= {"assays", "meta.data"}:
        found = _of_seurat(item, file)
    elif slots >= {"assayData", "phenoData"}:
        frames = item.slot("phenoData", "data").frame(), item.slot("featureData", "data").frame()
        found = (Assay(name, matrix, *frames) for name, matrix in _matrices(item.slot("assayData"), file))
    elif slots >= {"otu_table", "sam_data"}:
        found = _of_phyloseq(item, file)
    else:
        return None
    return sorted(found, key=lambda assay: assay.name.rpartition("$")[2] not in ("counts", "exprs"))


def _matrices(parts: RValue, file: str) -> Iterator[tuple[str, RMatrix]]:
    for name, part in parts.members():
        if matrix := part.matrix(file):
            yield name, matrix
        elif (frame := part.frame()) is not None and frame.size and frame.select_dtypes("number").size == frame.size:
            yield name, RMatrix(frame.to_numpy(float, copy=True), _row_names(frame), frame.columns.tolist())


def _row_names(frame: pd.DataFrame | None) -> list[str]:
    return [] if frame is None or isinstance(frame.index, pd.RangeIndex) else frame.index.tolist()


def _of_summarized_experiment(item: RValue, file: str) -> Iterator[Assay]:
    samples, ranges = item.slot("colData").frame(), item.slot("rowRanges")
    names = item.slot("NAMES"), ranges.slot("ranges", "NAMES"), ranges.slot("partitioning", "NAMES")
    gene_names = next(filter(None, (each.texts() for each in names)), [])
    genes = (ranges if "elementMetadata" in ranges.slots() else item).slot("elementMetadata").frame()
    # Before Bioconductor 3.10, the assays were a field of a reference class.
    fields = dict(item.slot("assays", ".xData").members())
    assays = fields.get(".->data", item.slot("assays", "data")).slot("listData")
    for name, matrix in _matrices(assays, file):
        yield Assay(name, matrix.named(gene_names, _row_names(samples)), samples, genes)


def _of_seurat(item: RValue, file: str) -> Iterator[Assay]:
    cells, active = item.slot("meta.data").frame(), item.slot("active.assay").texts()
    for name, assay in sorted(
        item.slot("assays").members(), key=lambda pair: (pair[0] != "RNA", pair[0] not in active)
    ):
        layers = dict(_matrices(assay.slot("layers"), file)) or {
            layer: matrix for layer in ("counts", "data") if (matrix := assay.slot(layer).matrix(file))
        }
        layers = {layer: _in_layer(matrix, assay, layer) for layer, matrix in layers.items()}
        # Seurat 5 keeps a layer for each sample until they are joined.
        if len(parts := [matrix for layer, matrix in layers.items() if layer.startswith("counts.")]) > 1:
            layers = {"counts": _side_by_side(parts)}
        for layer, matrix in layers.items():
            known = None if cells is None or not cells.index.is_unique else cells.reindex(matrix.columns)
            yield Assay(f"{name}${layer}", matrix, known, assay.slot("meta.features").frame())


def _in_layer(matrix: RMatrix, assay: RValue, layer: str) -> RMatrix:
    """Seurat 5 names a layer's rows and columns in two logical matrices beside it."""

    def names(flags: RValue) -> list[str]:
        every, layers = flags.dimension_names()
        if layer not in layers:
            return []
        own = flags.texts()[layers.index(layer) * len(every) :]
        return [name for name, flag in zip(every, own, strict=False) if flag == "True"]

    return matrix.named(names(assay.slot("features")), names(assay.slot("cells")))


def _side_by_side(parts: list[RMatrix]) -> RMatrix:
    genes = pd.Index(list(dict.fromkeys(gene for part in parts for gene in part.rows)))
    blocks = []
    for part in parts:
        block = sparse.coo_array(part.values)
        rows = genes.get_indexer(part.rows)[block.row]
        blocks.append(sparse.coo_array((block.data, (rows, block.col)), (len(genes), block.shape[1])))
    return RMatrix(sparse.hstack(blocks, format="csc"), genes.tolist(), [c for part in parts for c in part.columns])


def _of_phyloseq(item: RValue, file: str) -> Iterator[Assay]:
    if matrix := item.slot("otu_table").matrix(file):
        if item.slot("otu_table", "taxa_are_rows").texts() != ["True"]:
            matrix = RMatrix(matrix.values.T, matrix.columns, matrix.rows)
        samples = item.slot("sam_data").frame()
        yield Assay("counts", matrix, None if samples is None else samples.reindex(matrix.columns), None)
