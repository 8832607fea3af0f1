"""The commands that work on simulated samples."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from ggmdesk import defaults
from ggmdesk.cli import report
from ggmdesk.cli.options import (
    DEFAULT_FORMATS,
    Assignments,
    Correlation,
    Distribution,
    Formats,
    Genes,
    Graphs,
    Jobs,
    MethodNames,
    OutOrPrint,
    Overwrite,
    PageName,
    Seed,
    Strengths,
    SupportedOnly,
    Tuning,
    format_list,
    given,
    method_settings,
    page_from,
)
from ggmdesk.problems import FAILED, Refusal, counted

_FAMILIES = "Families: NN, BG, RN, hub, band, scale-free."
Sizes = Annotated[str | None, Option("--n", help="Sample sizes, separated by commas.")]
Replicates = Annotated[int | None, Option(help="Draws of samples for each model and sample size.")]
Flaw = Annotated[
    str | None, Option(help="What goes wrong with the samples, such as batches, loading, replicates or series.")
]
Structure = Annotated[Literal["auto", "none"] | None, Option(help="Whether flaws are corrected.  [default: auto]")]


def simulate(
    model: Annotated[str, Option(help=f"The true graph, such as NN:5. {_FAMILIES}")],
    p: Genes = None,
    n: Annotated[int, Option("--n", help="The number of samples.")] = defaults.N_SAMPLES,
    strengths: Strengths = None,
    distribution: Distribution = None,
    flaw: Flaw = None,
    structure: Structure = None,
    replicate: Annotated[int, Option(help="Which draw of samples from this graph.")] = defaults.REPLICATE,
    supported_only: SupportedOnly = False,
    method: MethodNames = None,
    correlation: Correlation = None,
    tuning: Tuning = None,
    settings: Assignments = None,
    seed: Seed = defaults.SEED,
    out: OutOrPrint = None,
    formats: Formats = DEFAULT_FORMATS,
    graphs: Graphs = "",
    page: PageName = defaults.PAGE,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Fit one simulated data set, and score it against its truth."""
    from ggmdesk.analysis.user_recipe import Recipe

    simulation = given(
        model=model, p=p, n=n, strengths=strengths, distribution=distribution, flaw=flaw, seed=seed, replicate=replicate
    )
    recipe = Recipe(
        simulation=simulation,
        methods=method_settings(method, settings, correlation=correlation, tuning=tuning),
        seed=seed,
        supported_only=supported_only,
        structure=structure or defaults.STRUCTURE,
    )
    report.run_and_report(recipe, out, formats, overwrite, jobs, graphs, page)


def study(
    out: Annotated[Path | None, Option(help="The study's folder. Run again, it resumes.")] = None,
    preset: Annotated[Literal["quick", "paper"] | None, Option(help="A design that other options then change.")] = None,
    model: Annotated[list[str] | None, Option(help=f"Such as NN:2,10; repeatable. {_FAMILIES}")] = None,
    p: Genes = None,
    n: Sizes = None,
    method: MethodNames = None,
    correlation: Correlation = None,
    tuning: Tuning = None,
    supported_only: SupportedOnly = False,
    settings: Assignments = None,
    replicates: Replicates = None,
    strengths: Strengths = None,
    distribution: Distribution = None,
    flaw: Flaw = None,
    structure: Structure = None,
    seed: Annotated[
        int | None, Option(help=f"Seed of the graphs, samples and folds.  [default: {defaults.SEED}]")
    ] = None,
    threshold: Annotated[float, Option(help="A cell is informative if τ is at least this.")] = defaults.INFORMATIVE,
    estimate: Annotated[bool, Option("--estimate", help="Only say how long the study would take.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask scheduler.")] = None,
    formats: Formats = DEFAULT_FORMATS,
    page: PageName = defaults.PAGE,
    jobs: Jobs = None,
) -> None:
    """Score the methods over graph models, sample sizes and replicates."""
    from ggmdesk.api import Study
    from ggmdesk.jobs import duration
    from ggmdesk.simulation.journal import DESIGN_FILE, stored_design

    if out is None and not estimate:
        raise Refusal("A study needs a folder. Add --out DIR.")
    start = {}
    if preset:
        start = dict(Study.preset(preset))
    elif not model and out and (out / DESIGN_FILE).exists():
        start = dict(stored_design(out))
    elif not model:
        raise Refusal("model: a study needs --model, such as NN:2,10, or --preset quick.")
    methods = method_settings(method, settings, start.get("methods", ()), correlation=correlation, tuning=tuning)
    changes = given(
        models=model,
        p=p,
        n=n,
        replicates=replicates,
        strengths=strengths,
        distribution=distribution,
        flaw=flaw,
        structure=structure,
        seed=seed,
    )
    design = Study(**start | changes | given(methods=methods, supported_only=supported_only or None))
    if estimate:
        print(f"{counted(design.n_fits, 'fit')}, {duration(design.estimate_seconds(jobs))}.")
        return
    with report.progress_bar() as on_progress:
        results = design.run(
            out,
            threshold=threshold,
            formats=format_list(formats),
            n_jobs=jobs,
            page=page_from(page),
            scheduler=scheduler,
            on_progress=on_progress,
        )
    report.notify(results.notices)
    if len(wide := results.d_min_by_n(threshold)):
        print(
            f"The lowest density at which under {threshold:.0%} of the edges, or of the non-edges, are right (d_min):"
            f"\n{wide.to_string()}"
        )
    print(f"Written to {out}", file=sys.stderr)
    if any(notice.kind == FAILED for notice in results.notices):
        raise typer.Exit(1)


def enough(
    table: dict[str, Any],
    truth: Annotated[
        str | None, Option(help="The method whose network is taken as true, or generic.  [default: the first method]")
    ] = None,
    within: Annotated[str, Option(metavar="NAME", help="The group whose network and sample size to use.")] = "pooled",
    method: MethodNames = None,
    correlation: Correlation = None,
    tuning: Tuning = None,
    settings: Assignments = None,
    n: Sizes = None,
    replicates: Replicates = None,
    seed: Seed = defaults.SEED,
    out: Annotated[Path | None, Option(help="A folder for the study's tables and figures.")] = None,
    formats: Formats = DEFAULT_FORMATS,
    jobs: Jobs = None,
) -> None:
    """Are my samples enough? Simulate from a table's fitted network at several sample sizes."""
    from ggmdesk.analysis.user_recipe import Recipe
    from ggmdesk.api import Study, run
    from ggmdesk.simulation.enough import advice, assumption, power_to_differ, verdicts

    methods = method_settings(method, settings, correlation=correlation, tuning=tuning)
    recipe = Recipe(**table, methods=methods, seed=seed)
    with report.progress_bar() as on_progress:
        fitted = run(recipe, n_jobs=jobs, on_progress=on_progress, on_prepared=report.describe_preparation)
        truth = truth or fitted.methods[0]
        design = Study.around(fitted, truth, within, generic=truth == "generic")
        own_n = len(fitted.data.datasets[within].values)
        design = design.but(**given(n=n, replicates=replicates))
        results = design.but(n=sorted({own_n, *design.n})).run(
            out, formats=format_list(formats), n_jobs=jobs, on_progress=on_progress
        )
    report.notify(results.notices)
    sizes = [len(fitted.data.datasets[group].values) for group in fitted.data.groups or ["pooled"]]
    power, basis = (
        power_to_differ(design.models[0], design.p, sizes),
        assumption(design.models[0], f"{truth}, {within}"),
    )
    print(*verdicts(results, own_n), advice(results), power, basis, sep="\n")
