"""The task that prepares a second cohort, or the held-out samples, as the first was prepared."""

import numpy as np

from ggmdesk.analysis.recipe import Recipe
from ggmdesk.evidence.validation import Cohort, Validation
from ggmdesk.jobs import CancelToken
from ggmdesk.prepare import Preparation, Prepared, prepare
from ggmdesk.prepare.annotations import known_values, symbol_column, symbols
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.settings import without_groups
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables import Table

_SAME_SAMPLES = 0.2
# What does not depend on the names in one file.
_CARRIED = ("structure", "current_symbols", "missing", "max_missing", "min_count", "centre_within_groups", "adjust_as")


def validation_of(recipe: Recipe, data: Prepared, table: Table, name: str, cancel: CancelToken) -> Validation:
    """Prepare ``table``, the analysis's own if samples were held out, and match its genes to the analysed ones."""
    notices, wanted = list[Notice](), _names_to_look_for(data, table)
    if len(set(wanted) - {""}) < 2:
        raise Refusal(
            f"{name} has fewer than two of the analysed genes ({listed(data.genes, 3)}). It has such as "
            f"{listed(table.values.columns, 3)}. Choose a table that names its genes in the same way."
        )
    if recipe.validate is None:
        others = table.values.index.difference(list(data.held_out))
        settings = recipe.part(Preparation).but(hold_out=0, leave_out=others.tolist(), keep_groups=(), paired_by=None)
    else:
        settings = _settings_for(recipe, data, table, notices)
    settings = settings.but(genes=list(filter(None, wanted)), top=None, neighbors_of=None, gene_set=None)
    try:
        second = prepare(table, settings, cancel)
    except Refusal as refusal:
        raise Refusal(f"{name} cannot be used to validate. {refusal}") from None
    numbers, matches = np.full(len(second.genes), -1), find_genes(second.gene_annotations, list(set(wanted) - {""}))
    for number, gene in enumerate(wanted):
        if found := matches.get(gene):
            numbers[second.genes.index(second.values[found].mean().idxmax())] = number
    if absent := [gene for number, gene in enumerate(data.genes) if number not in numbers]:
        text = (
            f"{counted(len(absent), 'gene')} cannot be checked in {name}, being absent or unusable: {listed(absent)}."
        )
        notices.append(Notice("not_validated", text, tuple(absent)))
    cohorts = {group: Cohort.of(each, numbers) for group, each in second.datasets.items() if group in data.datasets}
    return Validation(name, len(second.values), cohorts, tuple(notices))


def _names_to_look_for(data: Prepared, table: Table) -> list[str]:
    """For each analysed gene its name or else its symbol, whichever the table knows, or ""."""
    column = symbol_column(data.gene_annotations)
    others = symbols(data.gene_annotations[column]).tolist() if column else list(data.genes)
    known = find_genes(table.genes, list({*data.genes, *others} - {""}))
    # Relabelled genes keep their first name as an annotation.
    ids = data.gene_annotations.get("id", data.gene_annotations.index.to_series())
    return [
        gene if known[gene] or own in table.values else other if known.get(other) else ""
        for gene, other, own in zip(data.genes, others, ids, strict=True)
    ]


def _settings_for(recipe: Recipe, data: Prepared, table: Table, notices: list[Notice]) -> Preparation:
    """The same settings, as far as the table has the annotations they name. Its own values choose its transform."""
    present = {name.casefold() for name in table.samples}

    def if_present(name: str | None) -> str | None:
        is_there = name and name.casefold() in present and (known_values(table.samples, name) != "").any()
        return name if is_there else None

    settings = Preparation(**{name: getattr(recipe, name) for name in _CARRIED}).but(
        **without_groups() | {"group": if_present(recipe.group)},
        adjust=list(filter(if_present, recipe.adjust)),
        subject=if_present(recipe.subject or recipe.paired_by),
        transform="normal-scores" if recipe.transform == "normal-scores" else "auto",
        uncorrected=[name for name in recipe.uncorrected if ":" not in name],
    )
    if lacking := [name for name in recipe.sample_annotations if not if_present(name)]:
        text = f"The second cohort has no {listed(lacking)}, so it is prepared without that."
        notices.append(Notice("validation_annotations", text, tuple(lacking)))
    if data.values.index.isin(table.values.index).mean() > _SAME_SAMPLES:
        text = "The second cohort has samples of the same names as the first. If they are the same, it proves nothing."
        notices.append(Notice("same_samples", text))
    return settings
