"""All the tables of an analysis as one Excel workbook."""

import io
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from ggmdesk.analysis import Results
from ggmdesk.export.findings import findings_of
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.tables import enrichment_table, gene_table, hub_table, module_validation_table
from ggmdesk.figures.glossary import TERMS

_MAX_ROWS = 1_048_575  # Excel's limit, under the header
_NUMBER_FORMATS = {"text": "@", "f": "0.000", "i": "0", "b": "General"}


def workbook_bytes(results: Results) -> bytes:
    """Write an .xlsx file with a sheet for each table. One that is too long for Excel continues on further sheets."""
    edges, findings = results.edges(), pd.DataFrame(findings_of(results), columns=["Topic", "Finding"])
    links = edges[edges.holds & (edges.method == results.main_key.method)]
    if results.evidence(results.main_key.group).is_bayesian:  # the tests had no say, and would seem to contradict it
        links = links.drop(columns=["p_value", "q_value"], errors="ignore")
    tables = {"Findings": findings, "Direct links": links, "Summary": results.summary(), "Edges": edges}
    tables |= {"Genes": gene_table(results), "Modules": results.modules()}
    if results.data.identified:
        tables["Gene Ontology"] = results.ontology()
    if results.differences:
        tables["Differences"] = results.differences.table()
    if results.differences and results.differences.rewiring:
        tables |= {"Rewired genes": results.differences.genes(), "Rewired modules": results.differences.modules()}
    if len(hubs := hub_table(results)):
        tables["Hubs"] = hubs
    if results.outputs.validation:
        tables |= {"Replication": results.validation(), "Replication of modules": module_validation_table(results)}
    if results.references.gene_sets is not None:
        tables["Gene sets"] = enrichment_table(results)
    used = {column for table in tables.values() for column in table}
    meanings = [(column, term.explanation) for column, term in TERMS.items() if column in used]
    tables["Columns"] = pd.DataFrame(meanings, columns=["Column", "Meaning"])
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        for title, table in tables.items():
            for part, first in enumerate(range(0, max(len(table), 1), _MAX_ROWS), 1):
                _add_table(book, title if part == 1 else f"{title} {part}", table.iloc[first : first + _MAX_ROWS])
        sheet, wrapping = book.add_worksheet("Methods"), book.add_format({"text_wrap": True, "valign": "top"})
        sheet.set_column(0, 0, 130)
        for row, paragraph in enumerate(methods_text(results).splitlines()):
            sheet.set_row(row, min(409, 15 * (1 + len(paragraph) // 130)))
            sheet.write_string(row, 0, paragraph, wrapping)
    return content.getvalue()


def _add_table(book: Any, title: str, table: pd.DataFrame) -> None:
    """Text is written as text and formatted as such, so that no name becomes a formula, a link or a date."""
    sheet, writers = book.add_worksheet(title), []
    for index, (name, column) in enumerate(table.items()):
        kind = column.dtype.kind if column.dtype.kind in "bif" else "text"
        alignment = {"align": "left", "indent": int(index > 0)} if kind == "text" else {"align": "right", "indent": 2}
        alignment |= {"text_wrap": True, "valign": "top"} if title == "Findings" else {}
        number_format = "[<0.001]0.0E+00;0.000" if name.endswith(("p_value", "q_value")) else _NUMBER_FORMATS[kind]
        longest = max(map(len, [name, *(column.head(2000).dropna() if kind == "text" else ["−0.000"])]))
        sheet.set_column(
            index, index, min(longest + 5, 110), book.add_format(alignment | {"num_format": number_format})
        )
        sheet.write_string(0, index, name, book.add_format(alignment | {"bold": True}))
        writers.append({"text": sheet.write_string, "b": sheet.write_boolean}.get(kind, sheet.write_number))
    for row, cells in enumerate(table.to_numpy(object, na_value=None).tolist(), 1):
        for index, (write, cell) in enumerate(zip(writers, cells, strict=True)):
            if cell is not None:
                write(row, index, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
