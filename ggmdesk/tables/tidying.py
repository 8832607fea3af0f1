"""Once genes and samples are told apart: what stands among them without being one, and their names."""

import re
from collections import Counter
from collections.abc import Sequence
from re import Pattern
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, sparray

from ggmdesk.problems import Notice, counted, listed
from ggmdesk.tables.cells import number_text
from ggmdesk.tables.headings import DATE, GENE_PROPERTY, SAMPLE_PROPERTY, SUMMARY, TEST_STATISTIC
from ggmdesk.tables.table import GenesIn, Table, sparse_frame

_MAX_CODED, _MAX_LEADING = 12, 200
_MAX_CELLS_UNPACKED = 20_000_000
_EXCEL_DAYS = range(36_000, 50_000)  # the dates of 1998 to 2036, as Excel counts them


class Side(NamedTuple):
    """The rows of a table, or its columns."""

    names: np.ndarray
    notes: pd.DataFrame
    file_indices: np.ndarray
    is_chosen: np.ndarray  # whether the user has said that it holds values

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        notes: pd.DataFrame | None = None,
        file_indices: np.ndarray | None = None,
        is_chosen: Sequence[bool] = (),
    ) -> Self:
        """Build a side from names and a row of ``notes`` for each. By default they count from 0 and none is chosen."""
        file_indices = np.arange(len(names)) if file_indices is None else file_indices
        notes = pd.DataFrame(index=range(len(names))) if notes is None else notes.reset_index(drop=True)
        return cls(np.array(names, dtype=object), notes, file_indices, np.array(is_chosen or [False] * len(names)))

    def named(self, pattern: Pattern) -> np.ndarray:
        """Mark the names that match the pattern in full, except those that the user has chosen as values."""
        matches = np.fromiter(map(bool, map(pattern.fullmatch, self.names)), bool, len(self.names))
        return matches & ~self.is_chosen

    def only(self, kept: np.ndarray) -> Side:
        """Keep the entries where the mask is true."""
        return Side(
            self.names[kept], self.notes[kept].reset_index(drop=True), self.file_indices[kept], self.is_chosen[kept]
        )


def without_summaries(
    values: np.ndarray, samples: Side, genes: Side, notices: list[Notice]
) -> tuple[np.ndarray, Side, Side]:
    """Drop totals, means and the reads that were not assigned."""
    is_summary = [side.named(SUMMARY) for side in (samples, genes)]
    for _, notes in samples.notes.items():  # as MS-DIAL marks its means and SDs
        if (notes == "Stdev").any():
            is_summary[0] |= notes.isin(("Average", "Stdev")).to_numpy() & ~samples.is_chosen
    if not (summaries := [*samples.names[is_summary[0]], *genes.names[is_summary[1]]]):
        return values, samples, genes
    notices.append(Notice.of_action("summaries", "left out as summaries of the others", summaries))
    return values[np.ix_(~is_summary[0], ~is_summary[1])], samples.only(~is_summary[0]), genes.only(~is_summary[1])


def without_non_genes(
    values: np.ndarray, samples: Side, genes: Side, genes_in: GenesIn, notices: list[Notice]
) -> tuple[np.ndarray, Side, Side]:
    """Drop summaries, and turn numbers that describe the other side, such as an age or a p-value, into its notes."""
    values, samples, genes = without_summaries(values, samples, genes, notices)
    # Among thousands of genes, one in the middle that is called Time or Day is a gene.
    at_an_end = np.minimum(np.arange(len(genes.names)), np.arange(len(genes.names))[::-1]) < _MAX_LEADING
    is_property = at_an_end.copy()
    is_property[at_an_end] = genes.only(at_an_end).named(SAMPLE_PROPERTY)
    # In rows, low-count genes are far more common than coded annotations, so only a few codes count as one.
    is_coded = _coded(values, 5 if genes_in == "rows" else np.inf, 10_000) & ~genes.is_chosen
    values, genes, samples = _moved(values, genes, samples, is_property | is_coded, "sample", notices)
    is_note = samples.named(GENE_PROPERTY)
    is_note |= _group_means(values, samples) | (samples.named(TEST_STATISTIC) & (is_note.sum() > 1))
    if genes_in == "rows" and len(genes.names) >= 20:
        is_note |= _coded(values.T, np.inf, np.inf) & ~samples.is_chosen
    flipped, samples, genes = _moved(values.T, samples, genes, is_note, "gene", notices)
    return flipped.T, samples, genes


def _group_means(values: np.ndarray, samples: Side) -> np.ndarray:
    """One called "ctrl" that lies in the middle of ctrl_1, ctrl_2 and ctrl_3."""
    stems = np.array([re.sub(r"[ _.-]\d+$", "", name) for name in samples.names], dtype=object)
    is_bare, subset = stems == samples.names, values[:, :: max(1, values.shape[1] // 200)]
    found = is_bare & pd.Series(stems).isin(stems[~is_bare]).to_numpy() & ~samples.is_chosen
    for index in np.flatnonzero(found):
        members = subset[~is_bare & (stems == stems[index])]
        found[index] = np.mean(np.abs(subset[index] - members.mean(axis=0)) <= 0.2 * members.std(axis=0)) > 0.7
    return found


def _moved(
    values: np.ndarray, columns: Side, rows: Side, is_note: np.ndarray, kind: str, notices: list[Notice]
) -> tuple[np.ndarray, Side, Side]:
    if not is_note.any() or is_note.all():
        return values, columns, rows
    names = unique([*rows.notes.columns, *columns.names[is_note]], "annotation")[rows.notes.shape[1] :]
    added = {name: list(map(number_text, numbers)) for name, numbers in zip(names, values[:, is_note].T, strict=True)}
    text = f"Taken as {kind} annotations, for their names or for holding only whole numbers: {listed(names)}."
    notices.append(Notice("coded_annotations", text))
    return (
        values[:, ~is_note],
        columns.only(~is_note),
        rows._replace(notes=rows.notes.join(pd.DataFrame(added, dtype="str"))),
    )


def _coded(values: np.ndarray, max_codes: float, largest: float) -> np.ndarray:
    """Among measurements with decimals, the few columns of whole numbers: a coded group, an age or a length."""
    coded, first = np.zeros(values.shape[1], bool), values[:: max(1, len(values) // 30)]
    has_decimals = first != np.round(first)
    whole = np.flatnonzero(~(has_decimals & ~np.isnan(first)).any(axis=0))
    if 0 < len(whole) <= min(_MAX_CODED, values.shape[1] / 3) and np.delete(has_decimals, whole, 1).mean() > 0.7:
        for k in whole:
            codes, counts = np.unique(values[~np.isnan(values[:, k]), k], return_counts=True)
            # A gene that is constant, or seen in one sample only, is still a gene.
            varies = counts.sum() - counts.max(initial=0) > 1
            coded[k] = varies and (codes % 1 == 0).all() and len(codes) <= max_codes and np.abs(codes).max() < largest
    return coded


def finished(
    values: np.ndarray | sparray, samples: Side, genes: Side, genes_in: GenesIn, notices: list[Notice], **more: Any
) -> Table:
    """Build the table from (n_samples, n_genes) values, making names unique and adding to ``notices``.

    A large sparse matrix stays sparse. ``more`` are other fields of the table.
    """
    for kind, side in (("gene", genes), ("sample", samples)):
        if repeated := [name for name, count in Counter(side.names).items() if count > 1 and name]:
            text = f"Repeated {kind} names were kept apart by numbering them ({len(repeated):,}): {listed(repeated)}."
            notices.append(Notice(f"repeated_{kind}s", text, tuple(repeated)))
    notices += date_notices(genes.names)
    sample_names, gene_names = unique(samples.names, "sample"), unique(genes.names, "gene")
    matrix = None
    if isinstance(values, sparray) and values.shape[0] * values.shape[1] > _MAX_CELLS_UNPACKED:
        frame = sparse_frame(matrix := csc_array(values), sample_names, gene_names)
    else:
        dense = values.toarray() if isinstance(values, sparray) else values
        frame = pd.DataFrame(dense.astype(float, copy=False), sample_names, gene_names, copy=False)
    annotations = samples.notes.set_axis(sample_names), genes.notes.set_axis(gene_names)
    return Table(frame, *annotations, genes_in, tuple(notices), tuple(genes.names), sparse=matrix, **more)


def date_notices(names: Sequence[str] | np.ndarray) -> list[Notice]:
    """Warn of gene names that a spreadsheet may have turned into dates, or into Excel's serial numbers of days."""
    numbers = [name for name in names if name.isdecimal()]
    days = (
        [name for name in numbers if len(name) == 5 and int(name) in _EXCEL_DAYS]
        if len(numbers) < len(names) / 2
        else []
    )
    if not (dates := [*filter(DATE.fullmatch, names), *days]):
        return []
    text = (
        f"{counted(len(dates), 'gene name')} may have been turned into dates by a spreadsheet: "
        f"{listed(dict.fromkeys(dates))}. They are kept as they are, since 1-Mar could be MARCH1 or MARC1. "
        "Correct them in the file."
    )
    return [Notice("date_names", text, tuple(dict.fromkeys(dates)))]


def unique(names: Sequence[str] | pd.Index | np.ndarray, kind: str) -> pd.Index:
    """Return the names with blanks filled in, as in “gene 3”, and repeats numbered, as in “TP53 (2)”."""
    given = [name or f"{kind} {k + 1}" for k, name in enumerate(names)]
    taken, seen = set(given), Counter[str]()
    for k, name in enumerate(given if len(taken) < len(given) else ()):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            given[k] = f"{name} ({seen[name]})"
    return pd.Index(given, dtype="str")
