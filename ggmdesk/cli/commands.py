"""The commands and their options."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from ggmdesk.cli import report
from ggmdesk.problems import Refusal

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

TableFile = Annotated[Path, Argument(help="An expression table: CSV or TSV, perhaps gzipped.")]
GenesIn = Annotated[
    Literal["rows", "columns"] | None, Option(help="Where the genes are, if the table does not show it.")
]
Formats = Annotated[str, Option("--figures", help="Figure formats, from png, svg and pdf; or none.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that are already in the folder.")]
Jobs = Annotated[int | None, Option(min=1, help="Threads to use.  [default: one per core]")]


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
    file: Annotated[Path | None, Argument(help="An expression table to open.")] = None,
    example: Annotated[Literal["sachs", "simulated"] | None, Option(help="Open and run an example.")] = None,
) -> None:
    """Open the window."""
    if file and not file.exists():
        raise Refusal(f"There is no file or command called ‘{file}’. See ggmdesk --help.")
    from ggmdesk.gui.application import launch

    raise typer.Exit(launch(file, example))


@app.command("inspect")
def inspect(file: TableFile, genes_in: GenesIn = None) -> None:
    """Say how a file is read, and every notice about it."""
    from ggmdesk.prepare import prepare
    from ggmdesk.tables import read_table

    table = read_table(file, genes_in)
    report.describe(table)
    try:
        notices = prepare(table, None, True).notices
    except Refusal:
        report.notify(table.notices)
        raise
    report.notify(notices)


@app.command("fit")
def fit(
    file: TableFile,
    method: Annotated[str, Option(help="Methods, separated by commas.")] = "glasso,clime,stepgraph",
    group: Annotated[str | None, Option(help="The sample annotation to group by.")] = None,
    centre: Annotated[bool, Option(help="Take out each group's mean before pooling.")] = True,
    genes_in: GenesIn = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="METHOD.SETTING=VALUE", help="Such as glasso.penalty=0.1; repeatable."),
    ] = None,
    seed: Annotated[int, Option(help="Seed of the cross-validation folds.")] = 0,
    out: Annotated[Path | None, Option(help="A folder for tables and figures. Without it, edges are printed.")] = None,
    formats: Formats = "png,pdf",
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Fit networks to a table."""
    from ggmdesk.analysis import Recipe

    methods = method_settings(method, settings or [])
    recipe = Recipe(file=file, genes_in=genes_in, group=group, centre_within_groups=centre, methods=methods, seed=seed)
    report.run_and_report(recipe, out, _format_list(formats), overwrite, jobs)


@app.command("run")
def run(
    recipe: Annotated[Path, Argument(help="The recipe.json of an exported folder.")],
    out: Annotated[Path | None, Option(help="A folder for tables and figures. Without it, edges are printed.")] = None,
    formats: Formats = "png,pdf",
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Replay a saved recipe."""
    from ggmdesk.analysis import Recipe

    report.run_and_report(Recipe.load(recipe), out, _format_list(formats), overwrite, jobs)


def method_settings(names: str, assignments: list[str]) -> list[dict[str, str]]:
    methods = {name.strip().lower(): {"name": name} for name in names.split(",") if name.strip()}
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        name, dot, setting = target.strip().lower().partition(".")
        if not (equals and dot):
            raise Refusal(f"--set {assignment} is not of the form METHOD.SETTING=VALUE, such as glasso.penalty=0.1.")
        if name not in methods:
            raise Refusal(f"--set names {name}, which is not being fitted. Choose from {', '.join(methods)}.")
        methods[name][setting.replace("-", "_")] = value.strip()
    return list(methods.values())


def _format_list(formats: str) -> list[str]:
    return [name for name in formats.lower().replace(" ", "").split(",") if name not in ("", "none")]
