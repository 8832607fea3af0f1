"""Every feature through the API, the command line and the window, with the window's longest stall."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import ggmdesk
from benchmarks import inputs
from benchmarks.common import best_time, print_table, run_command, scratch_folder, shared
from benchmarks.window import Timed, fresh_window, is_idle, timed
from ggmdesk import defaults, open_project
from ggmdesk.analysis import load
from ggmdesk.analysis.running import arranged
from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.tuning.rules import RULES
from ggmdesk.export.contents import analysis_entries, file_content
from ggmdesk.export.files import FIGURE_FORMATS
from ggmdesk.export.graphs import GRAPH_FORMATS
from ggmdesk.figures.page import DEFAULT_PAGE
from ggmdesk.gui.shell.workspace import Workspace
from ggmdesk.gui.views.exports import saver
from ggmdesk.jobs import CancelToken
from ggmdesk.network.layout import LAYOUTS

INPUT = "Golub 100"
_FILES = (
    "files/GSE14520-GPL571_series_matrix.txt.gz", "files/all_aml_test.gct", "files/nci60_write_csv_genes.csv",
    "files/cbioportal_data_expression_median.txt", "files/GastricCancer_NMR.xlsx", "benchmarks/cancer.rdata",
)  # fmt: skip
Row = tuple[str, Callable[[], object], list, Timed]


def fits(space: Workspace) -> Iterator[Row]:
    fixed = [{"name": "glasso", "penalty": 0.4}]
    changes: dict[str, dict[str, Any]] = {
        **{method.label: {"methods": [name]} for name, method in METHODS.items() if name != "consensus"},
        "Consensus of three": {"methods": ["glasso", "stepgraph", "tests", "consensus"]},
        **{
            f"Glasso, {rule.option.label}": {
                "methods": [{"name": "glasso", "tuning": name, "n_edges": 100 if name == "edges" else None}]
            }
            for name, rule in RULES.items()
            if name != "cv"
        },
        "Glasso on Kendall's τ": {"methods": [{"name": "glasso", "correlation": "kendall"}]},
        "One penalty, with q-values": {"methods": fixed},
        "Its stability": {"methods": fixed, "subsamples": 100},
        "Its differences": {"methods": fixed, "group": "half"},
        "Defaults, two groups": {"group": "half"},
    }
    for title, own in changes.items():
        recipe = ggmdesk.Recipe(file=inputs.as_file(INPUT), **own)
        (path := scratch_folder() / "recipe.json").write_text(recipe.to_json())
        yield (
            title,
            partial(ggmdesk.run, recipe),
            ["run", path],
            timed(partial(space.session.open, recipe, True), is_idle(space)),
        )


def exports(space: Workspace) -> Iterator[Row]:
    """Of the last analysis."""
    results, folder = space.session.results, scratch_folder()
    assert results is not None
    project, key = folder / "project.ggm", results.main_key
    for name in LAYOUTS:
        laid_out = results.shown_with(layout=name)
        yield (
            f"Layout, {name}",
            partial(arranged, laid_out, key, CancelToken()),
            [],
            timed(partial(space.session.arrange, name), is_idle(space)),
        )
    timed(partial(space.session.arrange, "force"), is_idle(space))
    saver.ask_folder = lambda *_: folder / "window"
    entries = partial(analysis_entries, results, formats=defaults.FIGURE_FORMATS)
    in_window = timed(partial(space.saver.save_folder, entries), is_idle(space))
    project.write_bytes((folder / "window/analysis.ggm").read_bytes())
    run_all = partial(ggmdesk.run, results.recipe, folder / "api", overwrite=True)
    yield (
        "The whole folder (API and command: with the fits)",
        run_all,
        ["run", project, "--out", folder / "command"],
        in_window,
    )
    for suffix in (*FIGURE_FORMATS, "csv", *GRAPH_FORMATS, "xlsx", "html", "txt"):
        saver.ask_save_path = lambda *_, path=folder / f"window.{suffix}": path
        make = partial(file_content, results, key, what=None, is_of_one=False, page=DEFAULT_PAGE)
        yield (
            f"Export, {suffix}",
            partial(ggmdesk.save, results, folder / f"api.{suffix}", overwrite=True),
            ["export", project, folder / f"command.{suffix}"],
            timed(partial(space.saver.save, "", [suffix], make), is_idle(space)),
        )
    window: Any = space.window()
    yield (
        "Open the project",
        partial(open_project, project),
        [],
        timed(partial(window.projects.open, project), is_idle(space)),
    )


def readers(space: Workspace) -> Iterator[Row]:
    for name in _FILES:
        path = shared(f"data/{name}")
        in_window = timed(partial(space.session.open_table, file=path), is_idle(space))
        yield f"Read and prepare {path.name}", partial(load, ggmdesk.Recipe(file=path)), ["inspect", path], in_window


def rows(space: Workspace) -> Iterator[tuple[str, ...]]:
    for title, call, arguments, in_window in chain(fits(space), exports(space), readers(space)):
        assert not space.session.problem, space.session.problem
        command = run_command(*arguments) if arguments else None
        in_command = (f"{command.seconds:.2f}", f"{command.megabytes:.0f}") if command else ("", "")
        in_api = f"{best_time(call, 0.5)[0]:.2f}"
        yield title, in_api, *in_command, f"{in_window.seconds:.2f}", f"{1000 * in_window.stall:.0f}"


def main() -> None:
    window, space = fresh_window()
    window.open_file(inputs.as_file(INPUT))
    print_table([f"On {INPUT}", "API, s", "Command, s", "Its peak, MB", "Window, s", "Longest stall, ms"], rows(space))
    window.shut_down()


if __name__ == "__main__":
    main()
