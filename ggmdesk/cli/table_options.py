"""The options for reading and preparing a table, which several commands take."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ggmdesk import defaults
from ggmdesk.cli.options import given
from ggmdesk.problems import Refusal

Text = str | None
Texts = list[str] | None
_ABOUT_TOP = f"The most variable genes; 0 for all.  [default: {defaults.TOP} of over {defaults.MOST_UNCHOSEN:,}]"


def table_options(
    file: Annotated[Path, Argument(help="An expression table in any format, or a folder or archive of them.")],
    genes_in: Annotated[
        Literal["rows", "columns"] | None, Option(help="Where the genes are, if it is not clear.")
    ] = None,
    sheet: Annotated[Text, Option(help="The sheet, R object or layer.")] = None,
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None,
    separator: Annotated[Literal["tab", "comma", "semicolon", "bar", "space"] | None, Option()] = None,
    header_line: Annotated[int | None, Option(help="The line of the headings; 0 if there are none.")] = None,
    measure: Annotated[Text, Option(help="Which to take where each sample has several, such as TPM.")] = None,
    role: Annotated[
        Texts,
        Option(metavar="COLUMN=ROLE", help="names, values, annotation, ignored or, in long form, samples; repeatable."),
    ] = None,
    samples: Annotated[Path | None, Option(help="A sample sheet or CLS file.")] = None,
    samples_sheet: Annotated[Text, Option(help="Its sheet; by itself, a sheet of FILE.")] = None,
    samples_key: Annotated[Text, Option(metavar="COLUMN", help="Its column of the samples' names.")] = None,
    derive: Annotated[
        Texts, Option(metavar="NEW=PARTS", help="An annotation from parts of names, as in patient=1..-2; repeatable.")
    ] = None,
    annotation: Annotated[Path | None, Option(help="A table about the genes, such as a GEO platform.")] = None,
    annotation_sheet: Annotated[Text, Option(help="Its sheet; by itself, a sheet of FILE.")] = None,
    label_by: Annotated[Text, Option(metavar="COLUMN", help="The gene annotation to take names from.")] = None,
    current_symbols: Annotated[bool, Option(help="Turn human and mouse ids and old symbols into symbols.")] = True,
    variables: Annotated[
        Literal["gene", "protein", "metabolite", "probe", "feature"] | None, Option(help="What to call them.")
    ] = None,
    repeats: Annotated[
        Literal["keep", "highest", "mean", "sum"] | None, Option(help="For genes with one name.")
    ] = None,
    leave_out: Annotated[Texts, Option(metavar="SAMPLE", help="Repeatable.")] = None,
    group: Annotated[Text, Option(metavar="COLUMN", help="The sample annotation to group by.")] = None,
    rename_group: Annotated[Texts, Option(metavar="OLD=NEW", help="One new name merges groups; repeatable.")] = None,
    keep_group: Annotated[Texts, Option(metavar="GROUP", help="Use only these groups; repeatable.")] = None,
    centre: Annotated[bool, Option(help="Take out each group's mean before pooling.")] = defaults.CENTRE_WITHIN_GROUPS,
    adjust: Annotated[
        Texts, Option(metavar="COLUMNS", help="Sample annotations to regress out, such as batch,age.")
    ] = None,
    adjust_as: Annotated[Texts, Option(metavar="COLUMN=trend|labels", help="What its numbers are.")] = None,
    subject: Annotated[Text, Option(metavar="COLUMN", help="Says which samples are one individual's.")] = None,
    structure: Annotated[
        Literal["auto", "none"], Option(help="Correct for batches, replicates, dilution and failed samples.")
    ] = defaults.STRUCTURE,
    uncorrected: Annotated[
        Texts, Option(metavar="NAME", help="A correction to leave out, as its note names it; repeatable.")
    ] = None,
    transform: Annotated[Literal["auto", "none", "log", "log-cpm", "normal-scores"], Option()] = defaults.TRANSFORM,
    normalise: Annotated[bool | None, Option(help="Take out each sample's level.  [default: where needed]")] = None,
    min_count: Annotated[
        float, Option(help="The count that a gene must reach in half of the samples.")
    ] = defaults.MIN_COUNT,
    zero_is_missing: Annotated[bool | None, Option(help="[default: in protein reports]")] = None,
    missing: Annotated[Literal["impute", "drop"], Option(help="Fill in gaps, or drop their genes.")] = defaults.MISSING,
    max_missing: Annotated[
        float, Option(help="The share of a gene's values that may be filled in.")
    ] = defaults.MAX_MISSING,
    genes: Annotated[Text, Option(help="Genes separated by commas, a file that lists them, or a GMT file.")] = None,
    gene_set: Annotated[Text, Option(help="A Gene Ontology set, or the set to take from the GMT file.")] = None,
    exclude: Annotated[Texts, Option(metavar="GENE|SET", help="Do not use this gene or set; repeatable.")] = None,
    neighbors_of: Annotated[Text, Option(metavar="GENE", help="Use it and the genes around it.")] = None,
    around_by: Annotated[
        Literal["links", "correlation"], Option(help="Find those in a network of every gene, or by correlation.")
    ] = "links",
    top: Annotated[int | None, Option(help=_ABOUT_TOP)] = None,
    top_by: Annotated[
        Literal["variability", "difference"], Option(help="Or take the genes that differ most between the groups.")
    ] = "variability",
) -> dict[str, Any]:
    """The options as fields of a recipe."""
    fields = dict(locals())
    fields |= {
        "roles": _assignments("--role", fields.pop("role")),
        "derive": _assignments("--derive", derive),
        "adjust_as": _assignments("--adjust-as", adjust_as),
        "rename_groups": _assignments("--rename-group", fields.pop("rename_group")),
        "keep_groups": fields.pop("keep_group"),
        "centre_within_groups": fields.pop("centre"),
        "adjust": [name.strip() for names in adjust or () for name in names.split(",") if name.strip()],
    }
    return given(**fields | _gene_list(genes, gene_set))


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put those options in the place of a command's first parameter, which gets them as fields of a recipe."""
    shared = inspect.signature(table_options).parameters
    parameters = [*shared.values(), *list(inspect.signature(command).parameters.values())[1:]]

    @wraps(command)
    def spliced(**values: Any) -> None:
        command(table_options(**{name: values.pop(name) for name in shared}), **values)

    spliced.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spliced.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spliced


def _assignments(option: str, texts: Texts) -> dict[str, str]:
    if wrong := [text for text in texts or () if "=" not in text]:
        raise Refusal(f"{option} {wrong[0]} needs an = between the name and its value.")
    return dict(text.rsplit("=", 1) for text in texts or ())


def _gene_list(genes: Text, gene_set: Text) -> dict[str, Any]:
    if genes is None:
        return {}
    from ggmdesk.prepare.gene_lists import read_gene_sets, split_names
    from ggmdesk.prepare.matching import find_name

    names, is_like_a_file = split_names(genes), bool(gene_set or re.search(r"(?i)[/\\]|\.(txt|gmt|csv|tsv|gz)$", genes))
    if (len(names) > 1 or not is_like_a_file) and not (len(genes) < 250 and Path(genes).is_file()):
        return {"genes": names}
    sets = read_gene_sets(Path(genes))
    if gene_set is None and len(sets) > 1:
        raise Refusal(f"{genes} holds {len(sets):,} sets, such as {next(iter(sets))}. Choose one with --gene-set.")
    name = find_name(sets, gene_set or next(iter(sets)), "gene set")
    return {"genes": sets[name], "gene_set": name, "genes_file": Path(genes)}
