"""Options that several commands share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from ggmdesk import defaults
from ggmdesk.estimators import METHOD_NAMES
from ggmdesk.problems import Refusal

DEFAULT_FORMATS = ",".join(defaults.FIGURE_FORMATS)

Formats = Annotated[str, Option("--figures", help="Figure formats, from pdf, svg, eps, png and tiff; or none.")]
Graphs = Annotated[str, Option(help="Formats for each network besides CSV, from graphml, gexf, cx2 and sif.")]
PageName = Annotated[
    str,
    Option(
        "--page",
        help="Figure size: own, nature-1, nature-2, cell-1, cell-2, plos-column, plos-full or slide; "
        "or mm, as 120 or 120x90.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results that are already there.")]
Jobs = Annotated[int | None, Option(min=1, help="Threads to use.  [default: one per core]")]
MethodNames = Annotated[
    list[str] | None,
    Option(
        "--method", help=f"Separated by commas: {', '.join(METHOD_NAMES)}.  [default: {','.join(defaults.METHODS)}]"
    ),
]
Correlation = Annotated[
    Literal["pearson", "normal-scores", "spearman", "kendall"] | None,
    Option(help="For every method. All but pearson use ranks only."),
]
Tuning = Annotated[
    Literal["cv", "1se", "ebic", "stars"] | None,
    Option(help="For every penalised method. For a number of edges, use --set glasso.n_edges=50."),
]
SupportedOnly = Annotated[bool, Option("--supported-only", help="Leave out the edges that do not hold at the FDR.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="METHOD.SETTING=VALUE", help="Such as glasso.penalty=0.1; repeatable.")
]
Seed = Annotated[int, Option(help="Seed of everything that is random.")]
OutOrPrint = Annotated[Path | None, Option(help="A folder for tables and figures. Without it, edges are printed.")]
Genes = Annotated[int | None, Option("--p", help=f"The number of genes.  [default: {defaults.N_GENES}]")]
Strengths = Annotated[
    Literal["standard", "equal", "varied"] | None,
    Option(help="Edge weights: the family's own, equal, or widely varied."),
]
Distribution = Annotated[Literal["gaussian", "skewed", "heavy-tailed"] | None, Option(help="The samples' shape.")]


def method_settings(
    names: list[str] | None, assignments: list[str] | None, presets: Sequence[Any] = (), **shared: str | None
) -> list[dict[str, Any]]:
    """Each method's settings: any that it has in ``presets``, then the ``shared`` ones, then the assignments."""
    from ggmdesk.estimators.registry import default_methods, method_from

    known = {method.name: dict(method) for method in presets}
    if names is None:
        methods = known or {method.name: dict(method) for method in default_methods()}
    else:
        methods = {name: known.get(name, {"name": name}) for name in ",".join(names).lower().replace(",", " ").split()}
    for name, settings in methods.items():
        own = type(method_from(name)).model_fields
        settings |= {setting: value for setting, value in given(**shared).items() if setting in own}
    for assignment in assignments or ():
        target, equals, value = assignment.partition("=")
        name, dot, setting = target.strip().lower().partition(".")
        if not (equals and dot):
            raise Refusal(f"--set {assignment} is not of the form METHOD.SETTING=VALUE, such as glasso.penalty=0.1.")
        if name not in methods:
            raise Refusal(f"--set names {name}, which is not being fitted. Choose from {', '.join(methods)}.")
        methods[name][setting.replace("-", "_")] = value.strip()
    return list(methods.values())


def format_list(formats: str) -> list[str]:
    """The formats in text such as "png, PDF" or "none"."""
    return [name for name in formats.lower().replace(" ", "").split(",") if name not in ("", "none")]


def page_from(text: str) -> Any:
    """The `Page` that a preset's name or a size stands for."""
    from ggmdesk.figures.page import Page

    if size := re.fullmatch(r"([\d.]+)\s*(?:[x×]\s*([\d.]+))?\s*(?:mm)?", text.strip().lower().replace(",", ".")):
        return Page(width=size[1], height=size[2])
    return Page.preset(text)


def given(**options: object) -> dict[str, object]:
    """The options that are not None."""
    return {name: value for name, value in options.items() if value is not None}
