"""What the commands print. Results go to standard output; notices and progress to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ggmdesk.cli.options import format_list, page_from
from ggmdesk.cli.remedies import as_options
from ggmdesk.problems import FAILED, Notice, listed

if TYPE_CHECKING:
    from ggmdesk.analysis import Results
    from ggmdesk.analysis.user_recipe import Recipe
    from ggmdesk.jobs import Progress
    from ggmdesk.prepare import Prepared
    from ggmdesk.project import Project
    from ggmdesk.tables import Table


_UNPRINTED = ["penalty_chosen_by", "holds_by", "converged", "edges_shown", "tp", "fp", "fn", "tn"]


def worded(notice: Notice) -> str:
    """A notice's message, with the options that would mend it."""
    remedies = [notice.remedy] if notice.remedy else [choice.remedy for choice in notice.choices]
    return f"{notice.message} ({' or '.join(map(as_options, remedies))})" if remedies else notice.message


def notify(notices: Iterable[Notice]) -> None:
    """Print notices to standard error."""
    for notice in notices:
        print(f"{'Failed' if notice.kind == FAILED else 'Note'}: {worded(notice)}", file=sys.stderr)


def describe(table: Table) -> None:
    """Print how a table was read."""
    print(f"{table.summary()}, with genes in {table.genes_in}")
    if table.sheet:
        print(f"Sheet: {table.sheet}")
    for decision in table.decisions:
        print(f"Read: {worded(decision)}")
    print(f"Samples: {listed(table.values.index)}")
    print(f"Genes: {listed(table.values.columns)}")
    for name, column in table.samples.items():
        counts = [f"{label or 'blank'} ({count})" for label, count in column.value_counts().items()]
        print(f"Sample annotation {name}: {listed(counts, 5)}")
    for name, column in table.genes.items():
        print(f"Gene annotation {name}: {listed([text[:40] for text in column[:3]])}")


def describe_preparation(data: Prepared) -> None:
    """Print each step and notice to standard error."""
    for decision in data.decisions:
        print(f"Read: {decision.message}", file=sys.stderr)
    for step in data.steps:
        print(f"Step: {step}", file=sys.stderr)
    notify(data.notices)
    print(f"Ready: {data.summary()}", file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal. In a log file, only its last state."""
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TextColumn("{task.description}"))
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("Preparing…", total=1)
        try:
            yield lambda state: bar.update(task, completed=state.fraction, description=str(state))
        except BaseException:
            bar.update(task, visible=False)
            raise
        bar.update(task, completed=1, description="Done")


def _compare_with_saved(results: Results, saved: Results) -> None:
    now = results.networks
    other = [
        key.title for key, old in saved.networks.items() if key not in now or set(old.pairs) != set(now[key].pairs)
    ]
    if other:
        version = saved.outputs.versions.get("ggmdesk", "")
        text = f"The edges of {listed(other)} differ from those that ggmdesk {version} saved."
        notify([Notice("other_edges", f"{text} For those, use ggmdesk export.")])
    else:
        print("The edges are the same as those saved.", file=sys.stderr)


def run_and_report(
    source: Recipe | Project, out: Path | None, formats: str, overwrite: bool, jobs: int | None, graphs: str, page: str
) -> None:
    """Run an analysis, and print its edges or write its folder. The exit status is 1 if part of it failed."""
    from ggmdesk.api import run
    from ggmdesk.export.files import csv_text
    from ggmdesk.export.findings import findings_of
    from ggmdesk.project import Project

    if isinstance(source, Project):
        notify(source.notices)
    with progress_bar() as on_progress:
        results = run(
            source,
            out,
            formats=format_list(formats),
            graphs=format_list(graphs),
            page=page_from(page),
            overwrite=overwrite,
            n_jobs=jobs,
            on_progress=on_progress,
            on_prepared=describe_preparation,
        )
    notify(results.fit_notices())
    if isinstance(source, Project) and source.own and (saved := source.own.results) and saved.fits:
        _compare_with_saved(results, saved)
    for finding in findings_of(results):
        print(f"{finding.topic}: {finding.text}", file=sys.stderr)
    if out is None:
        sys.stdout.buffer.write(csv_text(results.edges()).encode())
    else:
        print(
            results.summary()
            .drop(columns=_UNPRINTED, errors="ignore")
            .dropna(axis=1, how="all")
            .to_string(index=False, float_format="{:.3g}".format)
        )
        print(f"Written to {out}", file=sys.stderr)
    if results.has_failures:
        raise typer.Exit(1)
