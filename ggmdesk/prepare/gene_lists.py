"""The user's own lists of genes and of pairs."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.problems import Refusal, listed
from ggmdesk.tables import Source, open_source
from ggmdesk.tables.single import Text
from ggmdesk.tables.source import lines_of

_MAX_COLUMNS = 12  # of an edge list, among which its two ends are looked for
_EDGE_OR_NOT = re.compile(r"(is.?)?(edge|link|present|true|truth|gold.*|label|class|value|weight|interacts?|[vx]?[23])")
_NO, _YES = {"0", "0.0", "false"}, {"1", "1.0", "-1", "true"}


def split_names(text: str) -> list[str]:
    """Split a typed or pasted list, dropping repeats. Blanks separate names only where nothing else does."""
    names = re.split(r"[,;\t\r\n]" if re.search(r"[,;\t\r\n]", text.strip()) else r"\s", text)
    return list(dict.fromkeys(filter(None, (name.strip(" \"'") for name in names))))


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Read the sets of a GMT file. Any other text file is one list."""
    text = Source.of_path(path).text(CancelToken())
    if not re.search(r"\.gmt(\.gz|\.txt)?$", path.name, re.I):
        sets = {path.name: split_names(text)}
    else:
        rows = [[cell.strip() for cell in line.split("\t")] for line in lines_of(text)]
        sets = {row[0]: list(dict.fromkeys(filter(None, row[2:]))) for row in rows}
    if not (sets := {name: genes for name, genes in sets.items() if genes}):
        raise Refusal(
            f"{path.name} lists no genes. A GMT file has a set's name, a description and its genes, between tabs."
        )
    return sets


def read_pairs(path: Path, genes: pd.DataFrame, cancel: CancelToken, with_scores: bool = False) -> pd.DataFrame:
    """Read an edge list's two columns of names, and perhaps its scores, which are NaN if it has none.

    Of a workbook's sheets, the one with the most edges counts.
    """
    found = [_pairs_in(_cells(rows), genes) for rows in _sheets(path, cancel)]
    n_edges, pairs = max(found, key=lambda candidate: candidate[0], default=(0, pd.DataFrame()))
    if not n_edges:
        raise Refusal(
            f"{path.name} is not a list of edges between the analysed genes ({listed(genes.index, 3)}). It needs a row "
            "for each edge, with its two genes in two columns and no third."
        )
    return pairs if with_scores else pairs.drop(columns="score").drop_duplicates(ignore_index=True)


def _pairs_in(cells: pd.DataFrame, genes: pd.DataFrame) -> tuple[int, pd.DataFrame]:
    """From the first two columns that name about as many of these genes as any does."""
    known = {
        name: matches[0] for name, matches in find_genes(genes, pd.unique(cells.to_numpy().ravel())).items() if matches
    }
    is_known = cells.isin(known.keys())
    n_named = is_known.sum(axis=1)
    hits = is_known[n_named > 1]
    columns = hits.columns[hits.sum() > hits.sum().max() / 2][:2]
    if len(columns) < 2:
        return 0, cells
    # Gene sets, lists of neighbours and the header of a matrix would all pass for edges.
    n_genes = np.array(
        [len({known.get(name) for name in row} - {None}) for row in cells[n_named > 1].head(1000).to_numpy()]
    )
    is_matrix = len(hits) == 1 and pd.to_numeric(cells[1][n_named == 1], errors="coerce").count() > 1
    if is_matrix or (n_genes > 2).mean() > 0.1:
        return 0, cells
    # DREAM's gold standards list every pair, with a 1 or a 0 after it.
    if (flags := cells.get(columns[1] + 1)) is not None:
        flags = flags.str.casefold()
        seen, heading = set(flags[hits.index]), flags.iloc[0]
        if seen & _YES and seen <= _NO | _YES and (heading in _NO | _YES or _EDGE_OR_NOT.fullmatch(heading)):
            cells = cells[~flags.isin(_NO)]
    return len(hits), cells[columns].set_axis(["first", "second"], axis=1).assign(score=_scores(cells, columns[1]))


def _scores(cells: pd.DataFrame, last_name: int) -> pd.Series | float:
    """The last column that is headed as a score, as STRING's combined one is; or else the only one of numbers."""
    later = {
        k: pd.to_numeric(cells[k].str.replace(",", "."), errors="coerce").abs()
        for k in cells.columns[cells.columns > last_name]
    }
    numeric = [k for k, numbers in later.items() if numbers.notna().mean() > 0.5]
    headed = [k for k in numeric if re.search(r"(?i)score|weight|confidence|probability", cells[k].iloc[0])]
    is_unheaded = len(numeric) == 1 and pd.notna(later[numeric[0]].iloc[0])
    return later[headed[-1]] if headed else later[numeric[0]] if is_unheaded else np.nan


def _sheets(path: Path, cancel: CancelToken) -> Iterator[list[list[str]]]:
    source, is_sif = Source.of_path(path), path.suffix.lower() == ".sif"
    if not isinstance(opened := open_source(source, cancel), Text):
        for name in opened.names() or [""]:
            with suppress(Refusal):  # an empty sheet, or one of notes
                sheet = opened.annotations(name)
                yield [sheet.columns.tolist(), *sheet.to_numpy().tolist()]
        return
    lines = lines_of(source.text(cancel))
    top = list(islice(filter(str.strip, lines), 200))
    min_lines = 1 if is_sif else len(top) / 2
    marks = [mark for mark in ("\t" if is_sif else "\t;,") if sum(mark in line for line in top) >= min_lines]
    try:
        rows = list(csv.reader(chain(top, lines), delimiter=marks[0]) if marks else map(str.split, chain(top, lines)))
    except csv.Error:
        raise Refusal(f"{path.name} has a quotation mark that is never closed. Remove it.") from None
    yield [[row[0], target] for row in rows for target in row[2:]] if is_sif else rows


def _cells(rows: list[list[str]]) -> pd.DataFrame:
    columns = islice(zip_longest(*rows, fillvalue=""), _MAX_COLUMNS)
    return pd.DataFrame({k: [cell.strip(" \"';") for cell in column] for k, column in enumerate(columns)}, dtype="str")
