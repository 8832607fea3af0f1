"""Files in which the table is one section among others, and what those others say about its samples."""

import re
from typing import NamedTuple

import pandas as pd

from ggmdesk.problems import Refusal
from ggmdesk.tables.layouts import GEO_SERIES, MWTAB, Layout
from ggmdesk.tables.records import split

_GEO_START = re.compile(r'\s*"?(![A-Z][a-z]+_|\^(DATABASE|SERIES|PLATFORM|SAMPLE|DATASET|Annotation)\b)')
_GEO_FIELDS = re.compile(r"!Sample_(title|source_name|characteristics|description)(?:_ch(\d))?")
_TITLE_LENGTH = 2000


class Section(NamedTuple):
    """The table's own text, and what stands before it."""

    text: str
    preamble: str = ""
    layout: Layout | None = None

    @property
    def n_lines_before(self) -> int:
        """For messages that name a line of the file."""
        return self.preamble.count("\n")


def table_section(name: str, text: str) -> Section:
    """Cut the table out of a GEO, ADAT, mwTab, RCC or qPCR file. Any other text is all table."""
    start = text[:_TITLE_LENGTH]
    if re.search(r'^"?\^HEADER\b', start, re.M):
        return _between(name, text, r"\^TABLE_BEGIN", None)
    if re.search(r'^"?#METABOLOMICS WORKBENCH', start, re.M):
        return _between(name, text, r"\w+_DATA_START", r"\w+_DATA_END")._replace(layout=MWTAB)
    if re.search(r'^"?<Header>', start, re.M):
        return _between(name, text, "<Code_Summary>", "</Code_Summary>")
    if _GEO_START.match(start) or re.search(r'^"?!Series_title', start, re.M):
        if not re.search(r'^"?!\w+_table_begin', text, re.M | re.I):
            raise Refusal(f"{name} holds GEO's description but no table. Download the series matrix file instead.")
        section = _between(name, text, r"!\w+_table_begin", None)
        return section._replace(layout=GEO_SERIES if "!Sample_" in section.preamble else None)
    if re.search(r'^"?[*#] ', start, re.M) and re.search(r'^"?\[Results\]', text, re.M):
        section = _between(name, text, r"\[Results\]", None)
        return section._replace(text=re.split(r'\n"?\[[\w ]+\]', section.text, maxsplit=1)[0])
    return Section(text)


def _between(name: str, text: str, first: str, last: str | None) -> Section:
    start = re.search(rf'^"?{first}.*\n', text, re.M | re.I)
    stop = start and last and re.compile(rf'^"?{last}', re.M).search(text, start.end())
    if not start or (last and not stop):
        raise Refusal(f"{name} describes its samples, but has no whole table of values. Download it again.")
    return Section(text[start.end() : stop.start() if stop else None], text[: start.end()])


def sample_notes(section: Section, mark: str, header: list[str]) -> pd.DataFrame:
    """What the preamble says about the samples, with a row for each heading of the table."""
    notes: dict[str, list[str]] = {}

    def note(column: int, key: str, value: str) -> None:
        if value.strip() and key.strip():
            entries = notes.setdefault(key.strip(), [""] * len(header))
            entries[column] = "; ".join(filter(None, (entries[column], value.strip())))

    def rows(start: str) -> list[list[str]]:
        return list(filter(None, split(re.findall(rf'^"?{start}.*\n', section.preamble, re.M), mark)))

    for row in rows("!Sample_"):
        for column, cell in enumerate(row[1 : len(header)], 1):
            note(column, *geo_field(row[0], cell))
    column_of = {heading: column for column, heading in enumerate(header)}
    for subset in re.split(r'(?m)^"?\^SUBSET', section.preamble)[1:]:
        fields = {key: value.strip('"\t,; ') for key, value in re.findall(r"!subset_(\w+) = (.*)", subset)}
        for sample in set(re.findall(r"GSM\d+", fields.get("sample_id", ""))) & column_of.keys():
            note(column_of[sample], fields.get("type", "subset"), fields.get("description", ""))
    for _, subject, sample, factors, extra, *_ in (row + [""] * 4 for row in rows("SUBJECT_SAMPLE_FACTORS")):
        if sample in column_of:
            for key, _, value in (factor.partition(":") for factor in factors.split("|")):
                note(column_of[sample], key, value)
            for key, _, value in (factor.partition("=") for factor in extra.split(";")):
                note(column_of[sample], key, value)
            note(column_of[sample], "subject", subject.strip("-"))
    return pd.DataFrame(notes, range(len(header)), dtype="str")


def geo_field(heading: str, text: str) -> tuple[str, str]:
    """The name and value of a sample's annotation, or no name. Characteristics are written “key: value”."""
    if not (field := _GEO_FIELDS.fullmatch(heading)):
        return "", ""
    channel = "" if field[2] in (None, "1") else f" (channel {field[2]})"
    key, colon, value = text.partition(":")
    if not (colon and field[1] == "characteristics"):
        key, value = field[1].replace("_", " "), text
    return key.strip() + channel, value
