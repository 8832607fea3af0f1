"""One file for each sample, as HTSeq, STAR, salmon, kallisto, RSEM, featureCounts and NanoString write them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables.cells import MISSING_WORDS
from ggmdesk.tables.delimited import read_columns
from ggmdesk.tables.guesses import decision
from ggmdesk.tables.head import Head, read_head
from ggmdesk.tables.layouts import matching
from ggmdesk.tables.notation import NUMBER
from ggmdesk.tables.sections import Section, table_section
from ggmdesk.tables.source import check_cells
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.tidying import Side, finished, without_summaries

_STAR = ("unstranded", "forward", "reverse")
_STRANDED = 0.8  # of the reads, on one strand
_LEAST_SHARED = 0.5


class Kind(NamedTuple):
    """A producer's files: the heading of their ids, and those of their measures, best first."""

    name: str
    ids: str
    measures: tuple[str, ...]
    annotations: str = "gene_name|gene_type|CodeClass|Accession"


_KINDS = (
    Kind("salmon", "Name", ("NumReads", "TPM")),
    Kind("kallisto", "target_id", ("est_counts", "tpm")),
    Kind("RSEM", "gene_id|transcript_id", ("expected_count", "TPM", "FPKM")),
    Kind("STAR", "gene_id", ("unstranded", "stranded_first", "stranded_second", r"\w+_unstranded")),
    Kind("NanoString", "Name", ("Count",)),
    Kind("Cufflinks or StringTie", "tracking_id|Gene ID", ("TPM", "FPKM")),
    Kind("MetaPhlAn", "#?clade_name", ("relative_abundance",)),
    Kind("GEO", "ID_REF", ("VALUE",)),
)


class SampleFile(NamedTuple):
    """Where one sample's file has its ids, its annotations and each of its measures."""

    producer: str
    head: Head
    ids: int
    measures: dict[str, int]
    annotations: list[int]


def sample_file(name: str, section: Section) -> SampleFile | None:
    """What a text has where, or None unless it holds the values of one sample."""
    try:
        head = read_head(name, section, Reading(), all_text=True)
    except Refusal:
        return None
    header, body = head.header, [row for row in head.body if any(row)]
    for kind in _KINDS:
        if (ids := matching(header, [kind.ids])) and matching(header, kind.measures[:1]):
            measures = {header[k]: k for k in matching(header, kind.measures)}
            return SampleFile(kind.name, head, min(ids), measures, matching(header, [kind.annotations]))
    if not body or len(header) < 2 or len(body[-1]) < len(header) or not NUMBER.fullmatch(body[-1][len(header) - 1]):
        return None
    if header[0] == "Geneid" and len(header) == 7:
        return SampleFile("featureCounts", head, 0, {"counts": 6}, [])
    if NUMBER.fullmatch(header[-1]) or header[-1] in MISSING_WORDS - {""}:
        head = read_head(name, section, Reading(header_line=0), all_text=True)
    if header[0] == "N_unmapped" and len(header) == 4:
        return SampleFile("STAR", head, 0, {strand: k for k, strand in enumerate(_STAR, 1)}, [])
    if not any(NUMBER.fullmatch(cell) for cell in body[-1][1 : len(header) - 1]) and len(header) <= 3:
        return SampleFile("HTSeq or its like", head, 0, {"values": len(header) - 1}, [])
    return None


def table_of_files(name: str, texts: Mapping[str, Callable[[], str]], reading: Reading, cancel: CancelToken) -> Table:
    """Put the samples' files side by side. ``texts`` gives each sample's text by its name."""
    columns: dict[str, pd.Series] = {}
    notes, measure, others, producer = pd.DataFrame(), reading.measure, list[str](), ""
    for sample, read in texts.items():
        cancel.check()
        section = table_section(sample, read())
        if (file := sample_file(sample, section)) is None:
            raise Refusal(f"The file of {sample} in {name} has no values. Take it out of the folder, or make it again.")
        is_first = not columns
        if is_first:
            frame = read_columns(
                sample, section.text, file.head, [file.ids, *file.measures.values(), *file.annotations]
            )
            check_cells(name, len(frame), len(texts))
            measure, producer = measure or _best_measure(file, frame), file.producer
            others = [other for other in file.measures if other.casefold() != measure.casefold()]
            notes = frame.set_index(file.ids)[file.annotations].rename(columns=file.head.header.__getitem__)
        assert measure is not None
        column = next((k for each, k in file.measures.items() if each.casefold() == measure.casefold()), None)
        if column is None:
            raise Refusal(f"{sample} in {name} has no measure called ‘{measure}’. Choose from {listed(file.measures)}.")
        frame = frame if is_first else read_columns(sample, section.text, file.head, [file.ids, column])
        columns[sample] = _values(f"{sample} in {name}", frame[frame[file.ids] != ""], file, column)
    text = (
        f"It is read as {counted(len(columns), 'file')} from {producer}, one for each sample, taking their {measure}."
    )
    why = decision("layout", text, f"Use {others[0]}", measure=others[0]) if others else decision("layout", text)
    return _merged(name, columns, notes, why, lists_all=producer != "MetaPhlAn")


def _values(name: str, frame: pd.DataFrame, file: SampleFile, column: int) -> pd.Series:
    numbers = file.head.notation.parse(frame[column])
    if len(wrong := frame[column][np.isnan(numbers) & ~frame[column].isin(MISSING_WORDS)]):
        raise Refusal(f"{name} has “{wrong.iloc[0][:40]}” where a number should be. Make that file again.")
    return pd.Series(numbers, pd.Index(frame[file.ids]))


def _best_measure(file: SampleFile, frame: pd.DataFrame) -> str:
    """STAR counts for each kind of library, and the reads show which this one is."""
    names = list(file.measures)
    if file.producer != "STAR" or len(names) < len(_STAR):
        return names[0]
    genes = frame[~frame[file.ids].str.startswith("N_")]
    forward, reverse = (np.nansum(file.head.notation.parse(genes[file.measures[name]])) for name in names[1:3])
    share = forward / max(forward + reverse, 1)
    return names[1] if share > _STRANDED else names[2] if forward + reverse > 0 and share < 1 - _STRANDED else names[0]


def _merged(name: str, columns: dict[str, pd.Series], notes: pd.DataFrame, why: Notice, lists_all: bool) -> Table:
    """Unless a file ``lists_all`` the genes, one that it lacks was not seen."""
    first, notices = next(iter(columns.values())).index, list[Notice]()
    if not all(column.index.equals(first) for column in columns.values()):
        # Repeated ids are matched in their order.
        columns = {key: c.set_axis([c.index, c.groupby(level=0).cumcount()]) for key, c in columns.items()}
    frame = pd.concat(columns, axis=1, sort=False)
    if n_absent := sum(len(frame) - len(column) for column in columns.values()):
        usual = frame.index[frame.notna().mean(axis=1) > 0.5]
        if not lists_all:
            frame = frame.fillna(0)
        elif len(
            odd := [
                key
                for key, column in columns.items()
                if column.index.isin(usual).mean() < _LEAST_SHARED or len(column) < _LEAST_SHARED * len(usual)
            ]
        ):
            raise Refusal(
                f"The files in {name} do not list the same genes, least of all {listed(odd, 3)}. Keep those that were "
                "counted against one reference."
            )
        else:
            text = f"The files do not all list the same genes, so {counted(n_absent, 'value')} are missing."
            notices.append(Notice("uneven_files", text))
    ids = frame.index.get_level_values(0)
    genes = Side.of(ids.tolist(), notes[~notes.index.duplicated()].reindex(ids, fill_value=""))
    values, samples, genes = without_summaries(frame.to_numpy().T, Side.of(list(columns)), genes, notices)
    return finished(values, samples, genes, "rows", notices, decisions=(why,))


def distinct_parts(paths: Sequence[str]) -> list[str]:
    """Each path without the whole words that all of them start or end with."""
    words = [re.findall(r"[^\W_]+|[\W_]", re.sub(r"\.(gz|bz2|xz)$", "", path)) for path in paths]
    shared_start = os.path.commonprefix([path.split("/")[:-1] for path in paths])  # noqa: RUF071
    n_end = len(os.path.commonprefix([each[::-1] for each in words]))  # noqa: RUF071
    skipped = sum(len(folder) + 1 for folder in shared_start)
    names = ["".join(each[: len(each) - n_end])[skipped:].strip("/._- ") for each in words]
    return names if all(names) and len(set(names)) == len(names) else list(paths)
