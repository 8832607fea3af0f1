"""Tables with a row for each sample and gene, which are pivoted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables.arranging import PREVIEW_ROWS, layout_decisions
from ggmdesk.tables.cells import MISSING_WORDS, UNMEASURED
from ggmdesk.tables.columns import check_roles
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.headings import GENE_MEASURES, PROTEIN_MEASURES
from ggmdesk.tables.layouts import Layout, matching
from ggmdesk.tables.notation import NUMBER, Notation
from ggmdesk.tables.orientation import find_genes
from ggmdesk.tables.source import check_cells
from ggmdesk.tables.table import Preview, Reading, Role, Table
from ggmdesk.tables.tidying import Side, finished, unique

_SAMPLES = (
    r"\.?sample([ _.]?(id|name))?|run|bioreplicate|file[ _.]?name|replicate name",
    r"(patient|subject|donor|mouse|animal|individual|cell|barcode|library|specimen)([ _.]?(id|name))?",
)
_GENES = (
    r"\.?(gene|assay|target|probe|protein|feature|analyte|metabolite|compound|molecule|marker|taxon|otu|asv|transcript|"
    r"lipid|cytokine|detector)([ _.]?(id|name|symbol))?|symbol",
)
_VALUES = (
    *(pattern.replace(" ", "[ _.]?") for pattern in (*GENE_MEASURES, *PROTEIN_MEASURES)),
    r"values?|expr(ession)?|level|conc(entration)?|c[tq]|npx|log.*",
)
_REPEAT = re.compile(r"(?i)well|pos(ition)?\b|rep|plate|precursor|peptide|^column \d+$|index|^id$")
_MAX_COLUMNS, _MAX_NUMERIC, _MAX_NOTES = 150, 3, 60
_LEAST_FILLED = 0.2


class LongTable(NamedTuple):
    """A table that may be in long form. ``read`` takes the indices of columns, and gives those as text."""

    name: str
    header: list[str]
    first_rows: list[list[str]]
    read: Callable[[Sequence[int]], pd.DataFrame]
    notation: Notation = Notation()


def pivoted(source: LongTable, reading: Reading, layout: Layout | None, decided: Sequence[Notice] = ()) -> Table | None:
    """The table with a row for each sample, or None if it is not in long form."""
    keys, roles = unique(source.header, "column").tolist(), reading.roles
    is_declared = bool(layout and layout.samples) or "samples" in roles.values()
    if not is_declared and (layout or len(keys) > _MAX_COLUMNS):
        return None
    check_roles(source.name, keys, reading)

    def candidates(role: Role, declared: Sequence[str], usual: Sequence[str]) -> list[int]:
        found = [k for k in matching(keys, declared or usual) if keys[k] not in roles]
        return [keys.index(key) for key in roles if roles[key] == role] or list(dict.fromkeys(found))

    numeric = [k for k in range(len(keys)) if _is_numeric(source.first_rows, k)]
    samples = candidates("samples", layout.samples if layout else (), _SAMPLES)
    genes = candidates("names", layout.names if layout else (), _GENES)
    values = candidates("values", layout.measures if layout else (), _VALUES)
    if not layout and "values" not in roles.values():
        values = [k for k in values if k in numeric]
    is_narrow = len(numeric) <= _MAX_NUMERIC and len(keys) - len(numeric) >= 2
    if not (is_declared or is_narrow or (samples and genes)):
        return None
    usable = [k for k, key in enumerate(keys) if roles.get(key) != "ignored"]
    notes = matching(keys, [layout.annotations]) if layout and layout.annotations else usable[:_MAX_NOTES]
    frame = source.read([*samples, *genes, *values, *(k for k in notes if k in usable), *([] if layout else numeric)])
    frame = frame[(frame != "").sum(axis=1) > 1]
    samples, genes = ([k for k in found if (frame[k] != "").any()] for found in (samples, genes))
    texts = [k for k in frame if k not in numeric and keys[k] not in roles]
    if is_declared and (samples and (genes := genes or [k for k in texts if k not in samples])):
        sample, gene = samples[0], genes[0]
    elif pair := _crossed(frame, samples or texts, genes or texts, is_named=bool(samples and genes)):
        sample, gene = pair
    else:
        return None
    if not (
        values := values or [k for k in numeric if k not in (sample, gene) and not _is_note(frame, k, sample, gene)]
    ):
        raise Refusal(f"{source.name} is in long form, but has no column of values. Export it again with one.")
    frame = frame[(frame[sample] != "") & (frame[gene] != "")]
    value = _value_column(source.name, frame, keys, (sample, gene), values, reading)
    table = _pivot(source, frame, keys, (sample, gene, value), bool(samples or genes), reading)
    text = f"It is in long form, with samples in {keys[sample]}, genes in {keys[gene]} and values in {keys[value]}."
    rival = keys[next((k for k in values if k != value), value)]
    why = decision("long_form", text, f"Use {rival}" if rival != keys[value] else "", roles={rival: "values"})
    shown: dict[int, Role] = {sample: "samples", gene: "names", value: "values"}
    first_rows = [row[: len(keys)] for row in source.first_rows if any(row)][:PREVIEW_ROWS]
    preview = Preview(
        keys,
        [shown.get(k, roles.get(key, "annotation")) for k, key in enumerate(keys)],
        np.full((len(first_rows), len(keys)), np.nan),
        {(row, column): cell for row, cells in enumerate(first_rows) for column, cell in enumerate(cells)},
    )
    decisions = (*layout_decisions(layout), *decided, why, *table.decisions)
    holds, are_proteins = (layout.holds, layout.are_proteins) if layout else (None, False)
    return replace(table, preview=preview, decisions=decisions, holds=holds, are_proteins=are_proteins)


def _is_numeric(rows: list[list[str]], column: int) -> bool:
    cells = [row[column] for row in rows if len(row) > max(column, 1) and row[column] not in MISSING_WORDS]
    return 2 * sum(bool(NUMBER.fullmatch(cell) or UNMEASURED.fullmatch(cell)) for cell in cells) > len(cells)


def _crossed(frame: pd.DataFrame, samples: list[int], genes: list[int], is_named: bool) -> tuple[int, int] | None:
    """Two columns whose values each come with most of the other's, and which together tell the rows apart."""
    counts = {k: frame[k].nunique() for k in {*samples, *genes}}
    # With one gene and many samples, it is still in long form.
    repeating = [k for k, count in counts.items() if (1 if is_named else 2) <= count <= len(frame) / 2]
    best, most = None, 0.0
    for sample, gene in ((a, b) for a in samples for b in genes if a != b and a in repeating and b in repeating):
        n_pairs = len(frame[[sample, gene]].drop_duplicates())
        is_crossed = n_pairs >= max(
            1.5 * max(counts[sample], counts[gene]), _LEAST_FILLED * counts[sample] * counts[gene]
        )
        if is_crossed and n_pairs > most and n_pairs >= len(frame) * (1 / 12 if is_named else 0.9):
            best, most = (sample, gene), n_pairs
    return best


def _is_note(frame: pd.DataFrame, column: int, *sides: int) -> bool:
    """Whether a column has one value for each sample, or for each gene."""
    return any(len(frame[[side, column]].drop_duplicates()) == frame[side].nunique() for side in sides)


def _value_column(
    name: str, frame: pd.DataFrame, keys: list[str], sides: tuple[int, int], values: list[int], reading: Reading
) -> int:
    if reading.measure is not None:
        if not (found := [k for k in frame if keys[k].casefold() == reading.measure.casefold()]):
            raise Refusal(
                f"{name} has no measure called ‘{reading.measure}’. Choose from {listed([keys[k] for k in values])}."
            )
        return found[0]
    if len(values := [k for k in values if not _REPEAT.search(keys[k])] or values) == 1:
        return values[0]
    if matching([keys[values[0]]], (*_VALUES, r"PG\..*")):
        return values[0]
    choices = [
        choice(keys[k], {"measure": keys[k]}, [[keys[c] for c in (*sides, k)], *frame[[*sides, k]][:8].to_numpy()])
        for k in values[:4]
    ]
    raise Refusal(
        f"{name} is in long form, and its values could be {listed([keys[k] for k in values])}. Choose one.",
        choices=choices,
    )


def _pivot(
    source: LongTable, frame: pd.DataFrame, keys: list[str], columns: tuple[int, int, int], is_named: bool,
    reading: Reading,
) -> Table:  # fmt: skip
    (sample, gene, value), notices = columns, list[Notice]()
    numbers = _numbers(source, frame[value], keys[value], notices)
    part = _part_of_names(frame, keys, columns)
    names = frame[sample] if part is None else frame[sample] + " " + frame[part]
    if part is not None:
        text = f"Each {keys[sample]} has a sample for each {keys[part]}, so samples are named by both."
        notices.append(Notice("sample_names", text))
    (rows, sample_names), (at, gene_names) = pd.factorize(names), pd.factorize(frame[gene])
    if len(sample_names) < 2:
        raise Refusal(
            f"{source.name} is in long form, and holds only one sample ({listed(sample_names)}). A network needs many. "
            "Export all the runs in one report."
        )
    check_cells(source.name, len(sample_names), len(gene_names))
    by_cell = pd.Series(numbers).groupby(rows * len(gene_names) + at)
    lowest, highest = by_cell.min(), by_cell.max()
    matrix = np.full((len(sample_names), len(gene_names)), np.nan)
    matrix.ravel()[lowest.index] = lowest.where(lowest == highest, by_cell.mean())
    if n_averaged := int((lowest < highest).sum()):
        clause = f"averaged the repeated values of {counted(n_averaged, 'pair')} of sample and gene"
        notices.append(Notice.of_action("repeated_values", clause))
    others = frame.drop(columns=[gene, value, *([sample] if part is None else [])])
    samples, genes = (
        Side.of(labels.tolist(), _notes(others, codes).rename(columns=keys.__getitem__))
        for labels, codes in ((sample_names, rows), (gene_names, at))
    )
    genes = genes._replace(notes=genes.notes.drop(columns=samples.notes.columns, errors="ignore"))
    if is_named:
        return finished(matrix, samples, genes, "rows", notices)
    # Nothing says which of the two columns holds the genes.
    genes_in = reading.genes_in or find_genes(source.name, "", matrix, samples, genes)[0]
    sides = (matrix.T, genes, samples) if genes_in == "rows" else (matrix, samples, genes)
    return finished(*sides, genes_in, notices)


def _numbers(source: LongTable, texts: pd.Series, heading: str, notices: list[Notice]) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    parsed = source.notation.parse(pd.Series(distinct, dtype="str"))
    words = [word for word in distinct[~np.isfinite(parsed)] if word not in MISSING_WORDS]
    if wrong := [word for word in words if not UNMEASURED.fullmatch(word)]:
        raise Refusal(
            f"{source.name} has “{wrong[0][:40]}” in column {heading}, where a number should be. Correct it, or empty "
            "the cell if the value is missing."
        )
    if words:
        clause = f"counted as missing {counted(texts.isin(words).sum(), 'cell')} with no finite number"
        notices.append(Notice.of_action("unmeasured", clause, words))
    return parsed[codes]


def _part_of_names(frame: pd.DataFrame, keys: list[str], columns: tuple[int, int, int]) -> int | None:
    """Where a subject has several values of a gene, the column that tells those apart, such as the time."""
    sample, gene, _ = columns
    distinct = frame.drop_duplicates(list(columns))
    if distinct.duplicated([sample, gene]).mean() < 0.2:
        return None
    most = max(frame[sample].nunique(), 20)
    few = (k for k in frame if k not in columns and not _REPEAT.search(keys[k]) and frame[k].nunique() <= most)
    return next((k for k in few if distinct.duplicated([sample, gene, k]).mean() < 0.02), None)


def _notes(frame: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """The columns that have one value for each code, and are not empty."""
    found = {}
    for k, column in frame.items():
        cells, distinct = pd.factorize(column)
        # Another spelling, or a cell left empty, is no other value.
        plain = pd.factorize(
            np.array([" ".join(normalize("NFKC", text).casefold().split()).rstrip(".") for text in distinct])
        )[0]
        rows = np.flatnonzero((distinct != "")[cells])
        first_rows = np.full(codes.max() + 1, -1)
        first_rows[codes[rows[::-1]]] = rows[::-1]
        if len(rows) and (plain[cells[rows]] == plain[cells[first_rows[codes[rows]]]]).all():
            found[k] = np.where(first_rows < 0, "", distinct.to_numpy(object)[cells[first_rows]])
    return pd.DataFrame(found, range(codes.max() + 1), dtype="str")
