"""One HTML page that holds everything it shows."""

from base64 import b64encode

import pandas as pd
from jinja2 import Environment, StrictUndefined

from ggmdesk.analysis import Results
from ggmdesk.analysis.genes import MEASURES
from ggmdesk.estimators.registry import METHODS
from ggmdesk.export.composing import composed_figure
from ggmdesk.export.findings import findings_of
from ggmdesk.export.methods_text import methods_text
from ggmdesk.figures.difference_plots import difference_figure, difference_verdict
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.glossary import TERMS, about, cell_text, heading
from ggmdesk.figures.network_plots import grid_figure
from ggmdesk.figures.page import Page
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.resources import resource

_MAX_EDGES, _MAX_ROWS = 25, 10
_SUMMARY = ["group", "method", "n_samples", "penalty", "edges", "density", "edges_supported", "expected_false"]
_SCORES = ["tp", "fp", "fn", "sensitivity", "mcc"]
_EDGES = [
    "Source",
    "Target",
    "holds",
    "partial_correlation",
    "mutual_information",
    "ci_low",
    "ci_high",
    "q_value",
    "probability",
    "stability",
]


def report_html(results: Results, with_figures: bool = True) -> str:
    """Write the report, with the top rows of each table, the methods paragraph and figures as embedded PNGs."""
    used: dict[str, None] = {}

    def table(frame: pd.DataFrame, columns: list[str] | None = None) -> dict | None:
        frame = frame[[name for name in columns or frame if name in frame]].dropna(axis=1, how="all")
        used.update(dict.fromkeys(frame))
        head = [(heading(name), about(name), frame[name].dtype.kind in "iuf") for name in frame]
        rows = [list(map(cell_text, row)) for row in frame.to_numpy(object, na_value=None).tolist()]
        return {"head": head, "rows": rows} if rows else None

    def picture(figure: Figure) -> str:
        return b64encode(figure_bytes(figure, "png", Page(dpi=220))).decode()

    summary, networks = results.summary(), []
    summary["method"] = [METHODS[name].label for name in summary.method]
    for key in results.networks:
        genes = results.measures(key).sort_values(["degree", "strength"], ascending=False).query("degree > 0")
        sets = results.enrichment(*key) if results.references.gene_sets is not None else None
        networks.append(
            {
                "title": key.title,
                "n_edges": results.shown(key).n_edges,
                "is_open": key == results.main_key,
                "edges": table(results.edges(key).head(_MAX_EDGES), _EDGES),
                "hubs": table(genes.head(_MAX_ROWS).reset_index(), ["gene", *MEASURES]),
                "sets": None if sets is None else table(sets.head(_MAX_ROWS)),
            }
        )
    differences = results.differences and {
        "verdict": difference_verdict(results),
        "figure": with_figures
        and results.differences.n_found(results.view.fdr)
        and picture(difference_figure(results)),
        "pairs": table(results.differences.table().head(_MAX_ROWS).drop(columns=["Interaction", "Type", "Weight"])),
    }
    paragraph, _, _, *references = methods_text(results).splitlines()
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        resource("report.html").read_text("utf-8")
    )
    return template.render(
        title=results.recipe.source_name,
        findings=findings_of(results),
        main_figure=with_figures and picture(composed_figure(results)),
        noun=results.data.noun,
        size=results.data.summary(),
        notices=[notice.message for notice in results.notices],
        figure=with_figures and picture(grid_figure(results)),
        summary=table(summary, _SUMMARY + _SCORES),
        networks=networks,
        differences=differences,
        paragraph=paragraph,
        references=references,
        terms=[term for name, term in TERMS.items() if name in used],
    )
