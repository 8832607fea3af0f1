"""What goes into one file, and into the folder of an analysis or of a study."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ggmdesk.analysis import Analysis, NetworkKey, Results
from ggmdesk.analysis.viewport import WHOLE_VIEWPORT
from ggmdesk.export.catalogue import FIGURES, TABLES
from ggmdesk.export.files import FIGURE_FORMATS, check_formats, csv_text, file_stems
from ggmdesk.export.folder import Entry, figure_entries
from ggmdesk.export.graphs import GRAPH_FORMATS, Graph, graph_bytes
from ggmdesk.export.items import Item
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.report import report_html
from ggmdesk.export.workbook import workbook_bytes
from ggmdesk.figures.difference_plots import difference_verdict
from ggmdesk.figures.page import DEFAULT_PAGE, Page
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.figures.study_plots import enough_figure, map_figure, sample_size_figure, score_figure
from ggmdesk.prepare import POOLED
from ggmdesk.problems import Refusal
from ggmdesk.project import Project, open_project, project_bytes
from ggmdesk.project.sharing import for_sharing
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.scores import SCORE_LABELS

PROJECT_FILE = "analysis.ggm"
_SECONDS_TO_WRITE = 600


def key_stems(results: Results) -> dict[NetworkKey, str]:
    """Each network's part of a file name, such as "glasso_treated"."""
    # The pooled group keeps its plain name whatever the others are called.
    stems = file_stems([POOLED, *results.data.groups])
    return {key: f"{key.method}_{stems[key.group]}" for key in results.planned}


def analysis_entries(
    results: Results, folder: Path, formats: Sequence[str], graphs: Sequence[str] = (), page: Page = DEFAULT_PAGE
) -> list[Entry]:
    """The files of a results folder. It is made to be passed on, so they hold only what the analysis used."""
    results = for_sharing(results)
    check_formats(graphs, GRAPH_FORMATS, "Graphs")
    stems = key_stems(results)

    def planned(items: dict[str, Item]) -> Iterator[tuple[str, Callable, bool]]:
        for name, item in items.items():
            if item.is_in_folder and item.is_planned(results):
                for key in stems if item.is_of_one_network else results.planned[:1]:
                    stem = f"{name}_{stems[key]}" if item.is_of_one_network else name
                    yield stem, partial(item.make, results, key, WHOLE_VIEWPORT), item.is_ready(results, key)

    entries = [
        Entry(PROJECT_FILE, partial(project_bytes, Project(Analysis.of(results)), folder)),
        Entry("recipe.json", partial(results.recipe.but(stored_in=folder / PROJECT_FILE).to_json, folder)),
    ]
    entries += [Entry(f"{stem}.csv", partial(_as_csv, make), is_ready) for stem, make, is_ready in planned(TABLES)]
    if (simulation := results.recipe.simulation) and (truth := results.truth):
        entries.append(Entry("samples.csv", lambda: csv_text(simulation.table().values.reset_index())))
        entries.append(Entry("true_edges.csv", partial(_as_csv, truth.edges)))
    if len(results.data.groups) > 1:
        entries.append(Entry("differences.txt", lambda: difference_verdict(results) + "\n", bool(results.differences)))
    entries += [
        Entry(f"network_{stem}.{suffix}", partial(_graph_file, results, key, suffix), key in results.fits)
        for key, stem in stems.items()
        for suffix in graphs
    ]
    entries.append(Entry("methods.txt", partial(methods_text, results)))
    entries.append(Entry("results.xlsx", partial(workbook_bytes, results)))
    entries.append(Entry("report.html", partial(report_html, results, bool(formats))))
    for stem, make, is_ready in planned(FIGURES):
        entries += figure_entries(stem, make, formats, page, is_ready)
    return entries


def files_of_its_project(folder: Path) -> list[str]:
    """In a folder that has no manifest, the files written with its project and not touched since."""
    try:
        results, written = open_project(folder / PROJECT_FILE).results, (folder / PROJECT_FILE).stat().st_mtime
    except Refusal:
        return []
    by_suffix: dict[str, list[Entry]] = {}
    for entry in analysis_entries(results, folder, FIGURE_FORMATS, GRAPH_FORMATS):
        if entry.is_ready and Path(entry.name).stem != "figure":  # no such folder has that
            by_suffix.setdefault(Path(entry.name).suffix, []).append(entry)

    def is_untouched(entry: Entry, path: Path) -> bool:
        is_old = path.stat().st_mtime < written + _SECONDS_TO_WRITE
        if path.suffix in (".csv", ".txt"):
            text, made = path.read_text("utf-8", "replace"), str(entry.make())
            return text == made or (is_old and path.suffix == ".csv" and _has_its_columns(made, text))
        # Figures cannot be made again to the byte. A run writes all of them in a format, and soon after the project.
        is_complete = all((folder / other.name).exists() for other in by_suffix[path.suffix])
        return is_complete and is_old

    entries = [entry for same_suffix in by_suffix.values() for entry in same_suffix]
    return [entry.name for entry in entries if (path := folder / entry.name).is_file() and is_untouched(entry, path)]


def _has_its_columns(table: str, earlier: str) -> bool:
    """Whether the two agree but for the columns that the table has gained, and one that has another name."""
    earlier = earlier.replace(",interval", ",ci_kind", 1)
    columns, earlier_columns = ({*zip(*csv.reader(text.splitlines()), strict=False)} for text in (table, earlier))
    return bool(earlier_columns) and earlier_columns <= columns


def file_content(
    results: Results, key: NetworkKey, file_format: str, what: str | None, is_of_one: bool, page: Page
) -> bytes | str:
    """One file: ``what`` figure or table, of the network ``key`` if it ``is_of_one``, and otherwise of them all."""
    whole: dict[str, Callable] = {"xlsx": workbook_bytes, "html": report_html, "txt": methods_text}
    check_formats([file_format], (*FIGURE_FORMATS, "csv", *GRAPH_FORMATS, *whole), "Results")
    if (what and file_format in (*whole, *GRAPH_FORMATS)) or (is_of_one and file_format in whole):
        raise Refusal(
            f"A {file_format} file cannot hold just that. Ask for the whole, without a method or group, or use csv."
        )
    if file_format in whole:
        return whole[file_format](results)
    if file_format in GRAPH_FORMATS:
        return _graph_file(results, key, file_format)
    if file_format == "csv" and what in (None, "edges"):
        return csv_text(results.edges(key if is_of_one else None))
    items = TABLES if file_format == "csv" else FIGURES
    ready = {name: item for name, item in items.items() if item.is_ready(results, key)}
    if (what := (what or ("network" if is_of_one else "networks")).replace("-", "_")) not in ready:
        raise Refusal(f"There is no ‘{what}’ to save as {file_format} here. Choose from {', '.join(ready)}.")
    made = ready[what].make(results, key, WHOLE_VIEWPORT)
    return csv_text(made) if file_format == "csv" else figure_bytes(made, file_format, page)


def _as_csv(make: Callable[[], pd.DataFrame]) -> str:
    return csv_text(make())


def _graph_file(results: Results, key: NetworkKey, suffix: str) -> bytes:
    return graph_bytes(Graph.of(results, key), suffix)


def study_entries(
    results: StudyResults, threshold: float, formats: Sequence[str], page: Page = DEFAULT_PAGE
) -> list[Entry]:
    """Everything but the design and the replicates, which the study itself keeps."""
    entries = [
        Entry("summary.csv", lambda: csv_text(results.summary)),
        Entry("d_min.csv", lambda: csv_text(results.d_min(threshold))),
        *figure_entries("informative", partial(map_figure, results, threshold), formats, page),
    ]
    if len(results.design.models) == 1:
        return entries + figure_entries("sample_size", partial(enough_figure, results), formats, page)
    for score in SCORE_LABELS:
        for lines in ("n", "method"):
            describe = partial(score_figure, results, score, lines, threshold)
            entries += figure_entries(f"{score}_by_{lines}", describe, formats, page)
    return entries + figure_entries(
        "sample_size", partial(sample_size_figure, results, "mcc", threshold), formats, page
    )
