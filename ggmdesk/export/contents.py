"""What goes into one file, and into the folder of an analysis or of a study."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.project import Analysis, Project, project_bytes
from ggmdesk.analysis.view import WHOLE_VIEWPORT
from ggmdesk.export.catalogue import FIGURES, TABLES, Item
from ggmdesk.export.files import FIGURE_FORMATS, check_formats, csv_text, file_stems
from ggmdesk.export.folder import Entry, figure_entries
from ggmdesk.export.graphs import GRAPH_FORMATS, Graph, graph_bytes
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.report import report_html
from ggmdesk.export.workbook import workbook_bytes
from ggmdesk.figures.difference_plots import difference_verdict
from ggmdesk.figures.page import DEFAULT_PAGE, Page
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.figures.study_plots import enough_figure, map_figure, score_figure
from ggmdesk.problems import Refusal
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.scores import SCORE_LABELS

PROJECT_FILE = "analysis.ggm"


def key_stems(results: Results) -> dict[NetworkKey, str]:
    # The pooled group comes last, and keeps its plain name whatever the others are called.
    stems = file_stems([results.groups[-1], *results.groups[:-1]])
    return {key: f"{key.method}_{stems[key.group]}" for key in results.planned}


def analysis_entries(
    analysis: Analysis, formats: Sequence[str], graphs: Sequence[str] = (), page: Page = DEFAULT_PAGE
) -> list[Entry]:
    results = analysis.results
    assert results is not None
    check_formats(graphs, GRAPH_FORMATS, "Graphs")
    stems = key_stems(results)

    def planned(items: dict[str, Item]) -> Iterator[tuple[str, Callable, bool]]:
        for name, item in items.items():
            if item.is_in_folder and item.is_planned(results):
                for key in stems if item.is_of_one_network else results.planned[:1]:
                    stem = f"{name}_{stems[key]}" if item.is_of_one_network else name
                    yield stem, partial(item.make, results, key, WHOLE_VIEWPORT), item.is_ready(results, key)

    # The project comes first: with it, everything else can be made again without fitting.
    entries = [
        Entry(PROJECT_FILE, partial(project_bytes, Project(analysis))),
        Entry("recipe.json", results.recipe.to_json),
    ]
    entries += [Entry(f"{stem}.csv", partial(_as_csv, make), is_ready) for stem, make, is_ready in planned(TABLES)]
    if (simulation := results.recipe.simulation) and (truth := results.truth):
        entries.append(Entry("samples.csv", lambda: csv_text(simulation.table().values.reset_index())))
        entries.append(Entry("true_edges.csv", partial(_as_csv, truth.edges)))
    if len(results.groups) > 2:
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


def file_content(
    results: Results, key: NetworkKey, file_format: str, what: str | None, is_of_one: bool, page: Page
) -> bytes | str:
    whole: dict[str, Callable] = {"xlsx": workbook_bytes, "html": report_html, "txt": methods_text}
    check_formats([file_format], (*FIGURE_FORMATS, "csv", *GRAPH_FORMATS, *whole), "Results")
    if (what and file_format in (*whole, *GRAPH_FORMATS)) or (is_of_one and file_format in whole):
        raise Refusal(
            f"A {file_format} file cannot hold just that. Leave out --what, --method and --group, or use csv."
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
    return entries
