"""The commands and their options."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from ggmdesk import defaults
from ggmdesk.cli import report, simulating
from ggmdesk.cli.options import (
    DEFAULT_FORMATS,
    Assignments,
    Correlation,
    Formats,
    Graphs,
    Jobs,
    MethodNames,
    OutOrPrint,
    Overwrite,
    PageName,
    Seed,
    SupportedOnly,
    Tuning,
    method_settings,
    page_from,
)
from ggmdesk.cli.table_options import with_table_options
from ggmdesk.problems import Notice, Refusal

_ABOUT_PERMUTATIONS = (
    f"[default: {defaults.PERMUTATIONS}, or {defaults.FEWER_PERMUTATIONS} with over "
    f"{defaults.MOST_GENES_PERMUTED_FULLY} genes]"
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ggmdesk {version('ggmdesk')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find which genes depend directly on which. With no command, `ggmdesk [FILE]` opens the window."""


@app.command("open")
def open_window(
    file: Annotated[Path | None, Argument(help="An expression table or a project to open.")] = None,
    example: Annotated[Literal["sachs", "simulated"] | None, Option(help="Open and run an example.")] = None,
) -> None:
    """Open the window."""
    if file and not file.exists():
        raise Refusal(f"There is no file or command called ‘{file}’. See ggmdesk --help.")
    from ggmdesk.gui.shell.system import missing_library

    try:
        from ggmdesk.gui.shell.application import launch
    except ImportError as error:
        if advice := missing_library(error):
            raise Refusal(advice) from error
        raise

    raise typer.Exit(launch(file, example))


@app.command("inspect")
@with_table_options
def inspect(table: dict[str, Any]) -> None:
    """Say how a file is read and prepared, and every notice about it."""
    from ggmdesk.analysis import Outputs, Recipe, load

    stages = [Outputs(Recipe(**table))]
    try:
        loaded = load(stages[0], on_output=stages.append)
    except Refusal as refusal:
        if (joined := stages[-1].joined) is None:
            raise
        report.describe(joined.table)
        not_ready = Notice("not_ready", f"It cannot be fitted like this. {refusal}", remedy=refusal.remedy)
        report.notify([*joined.table.notices, not_ready])
    else:
        assert loaded.table is not None
        assert loaded.data is not None
        report.describe(loaded.table)
        report.describe_preparation(loaded.data)


@app.command("fit")
@with_table_options
def fit(
    table: dict[str, Any],
    method: MethodNames = None,
    correlation: Correlation = None,
    tuning: Tuning = None,
    settings: Assignments = None,
    seed: Seed = defaults.SEED,
    fdr: Annotated[float, Option(help="The false discovery rate at which edges and differences hold.")] = defaults.FDR,
    holds_by: Annotated[
        Literal["probability", "q_value"], Option(help="What the verdict goes by, if the Bayesian method is run.")
    ] = "probability",
    supported_only: SupportedOnly = False,
    min_strength: Annotated[float, Option(help="Leave out weaker edges.")] = defaults.MIN_STRENGTH,
    subsamples: Annotated[
        int, Option(help="Half-samples for each edge's stability, such as 100.")
    ] = defaults.SUBSAMPLES,
    differences: Annotated[
        bool | None,
        Option(help=f"Test whether the groups differ.  [default: with at most {defaults.MOST_GENES_COMPARED} genes]"),
    ] = None,
    compare: Annotated[list[str] | None, Option(metavar="GROUP", help="Test only these groups; repeatable.")] = None,
    paired_by: Annotated[str | None, Option(metavar="COLUMN", help="The annotation that names subjects.")] = None,
    permutations: Annotated[int | None, Option(help=_ABOUT_PERMUTATIONS)] = None,
    prior: Annotated[Path | None, Option(help="Known pairs, with or without scores, for the fits to lean on.")] = None,
    validate: Annotated[Path | None, Option(help="A second cohort, to look for the edges in.")] = None,
    hold_out: Annotated[float, Option(help="Or the share of the samples to set aside for that, such as 0.33.")] = 0,
    reference: Annotated[Path | None, Option(help="A list of known edges to score the networks against.")] = None,
    gene_sets: Annotated[Path | None, Option(help="A GMT file whose sets to look for in the modules.")] = None,
    layout: Annotated[Literal["force", "circle", "modules"], Option(help="How genes are arranged.")] = defaults.LAYOUT,
    colour_by: Annotated[
        str | None, Option("--colour-by", "--color-by", metavar="COLUMN", help="Such as module, or a gene annotation.")
    ] = None,
    size_by: Annotated[str | None, Option(metavar="COLUMN", help="Such as degree or betweenness.")] = None,
    out: OutOrPrint = None,
    formats: Formats = DEFAULT_FORMATS,
    graphs: Graphs = "",
    page: PageName = defaults.PAGE,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Fit networks to a table."""
    from ggmdesk.analysis.user_recipe import Recipe

    methods = method_settings(method, settings, correlation=correlation, tuning=tuning)
    recipe = Recipe(
        **table,
        methods=methods,
        seed=seed,
        fdr=fdr,
        holds_by=holds_by,
        supported_only=supported_only,
        min_strength=min_strength,
        subsamples=subsamples,
        differences=differences,
        compare=compare or (),
        paired_by=paired_by,
        permutations=permutations,
        prior=prior,
        validate=validate,
        hold_out=hold_out,
        reference=reference,
        gene_sets=gene_sets,
        layout=layout,
        colour_by=colour_by,
        size_by=size_by,
    )
    report.run_and_report(recipe, out, formats, overwrite, jobs, graphs, page)


@app.command("run")
def run(
    project: Annotated[Path, Argument(help="A .ggm project, or a recipe.json.")],
    out: OutOrPrint = None,
    formats: Formats = DEFAULT_FORMATS,
    graphs: Graphs = "",
    page: PageName = defaults.PAGE,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Fit a saved project or recipe again."""
    from ggmdesk.analysis.user_recipe import Recipe
    from ggmdesk.project import is_project, open_project

    source = open_project(project) if is_project(project) else Recipe.load(project)
    report.run_and_report(source, out, formats, overwrite, jobs, graphs, page)


@app.command("export")
def export(
    project: Annotated[Path, Argument(help="A .ggm project.")],
    file: Annotated[
        Path, Argument(help="Ending in pdf, svg, eps, png, tiff, csv, graphml, gexf, cx2, sif, xlsx, html or txt.")
    ],
    what: Annotated[str | None, Option(help="Another figure or table, such as tuning, genes or precision.")] = None,
    method: Annotated[str | None, Option(help="Of this method's network alone.")] = None,
    group: Annotated[str | None, Option(help="Of this group's network alone.")] = None,
    page: PageName = defaults.PAGE,
    overwrite: Overwrite = False,
) -> None:
    """Write one file from a project, without fitting again."""
    from ggmdesk.api import save
    from ggmdesk.project import open_project

    report.notify((opened := open_project(project)).notices)
    save(opened, file, what, method=method, group=group, page=page_from(page), overwrite=overwrite)


app.command("simulate")(simulating.simulate)
app.command("study")(simulating.study)
app.command("enough")(with_table_options(simulating.enough))
