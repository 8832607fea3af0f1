"""Choosing genes: a list, the neighbours of one gene, or those that vary most."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk import defaults
from ggmdesk.knowledge.ontology import members_of
from ggmdesk.prepare.checks import highest, most_variable
from ggmdesk.prepare.dataset import MAX_GENES, check_genes
from ggmdesk.prepare.gene_search import find_gene, find_genes
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as, without_genes
from ggmdesk.prepare.steps.scale import on_log_like_scale
from ggmdesk.problems import Notice, Refusal, Remedy, counted, listed
from ggmdesk.stats.correlation import standardise, varies
from ggmdesk.stats.levels import level_differences

_ENOUGH_SEEN = 200  # samples, however many there are


@dataclass(frozen=True)
class DropConstantGenes(Step):
    """Leave out the genes that have one value in every sample."""

    kind = "drop_constant_genes"

    dropped: tuple[str, ...] = stored_as("dropped_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        is_kept = varies(table.values.to_numpy())
        _check_enough_vary(is_kept.sum())
        return None if is_kept.all() else cls(tuple(table.values.columns[~is_kept].tolist()))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        clause = f"left out {counted(len(self.dropped), log.noun)} that never varied"
        log.notices.append(Notice.of_action("constant_genes", clause, self.dropped))
        return replace(table, values=without_genes(table.values, self.dropped))


@dataclass(frozen=True)
class SelectGenes(Step):
    """Keep the genes that the networks are about."""

    kind = "select_genes"

    genes: tuple[str, ...] = stored_as("genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        _check_enough_vary(table.values.shape[1])
        chosen = _chosen(on_log_like_scale(table), table, settings, log)
        check_genes(len(chosen))
        return cls(tuple(chosen.tolist()))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        genes = pd.Index(self.genes, dtype="str")
        is_present = genes.isin(table.values.columns)
        if len(absent := genes[~is_present]):
            clause = f"left out {counted(len(absent), log.noun)} that this table lacks"
            log.notices.append(Notice.of_action("absent_genes", clause, absent))
        return replace(table, values=table.values[genes[is_present]], all_genes=on_log_like_scale(table))


def _check_enough_vary(n_usable: int) -> None:
    if n_usable < 2:
        raise Refusal("Fewer than two genes vary across these samples. A network needs at least 2 genes that do.")


def _chosen(values: pd.DataFrame, table: WorkingTable, settings: Preparation, log: Log) -> pd.Index:
    top = settings.top
    if settings.exclude:
        values = _without_excluded(values, table.gene_annotations, settings, log)
    if settings.genes:
        values = values[_listed(values.columns, table.gene_annotations, settings, log)]
    if settings.neighbors_of:
        return _around(values, table, settings, log)
    if top is None and (values.shape[1] > defaults.MOST_UNCHOSEN or table.is_shortlisted) and not settings.genes:
        top = defaults.TOP
        text = (
            f"This starts from the {top} most variable of the {values.shape[1]:,} {log.noun}s. You can choose others."
        )
        log.warn("most_variable", text, remedy=Remedy(f"Choose {log.noun}s", asks_for=("top", "genes")))
    if (
        min(top or np.inf, values.shape[1]) > defaults.MOST_UNCHOSEN
        and settings.structure != "none"
        and not settings.genes
    ):
        values = _without_rare(values, log)
    if not top or top >= values.shape[1]:
        return values.columns
    if settings.top_by == "difference" and table.groups.nunique() > 1:
        # Means say nothing about the correlations within groups, so this choice adds no false evidence.
        log.did(
            f"chose the {top:,} of {values.shape[1]:,} {log.noun}s whose levels differ most clearly between the groups"
        )
        p_values = level_differences(values, table.groups.to_numpy()).level_p_value.to_numpy()
        return values.columns[np.sort(highest(-np.log(p_values.clip(1e-300)), values.columns, top))]
    log.did(f"chose the {top:,} of {values.shape[1]:,} {log.noun}s with the widest interquartile range")
    return values.columns[np.sort(most_variable(values, top))]


def _without_excluded(values: pd.DataFrame, genes: pd.DataFrame, settings: Preparation, log: Log) -> pd.DataFrame:
    """A name that is no gene's may be a set's."""
    found = find_genes(genes, settings.exclude)
    for name in [name for name, matches in found.items() if not matches]:
        if (gene_set := members_of(name)) is None:
            text = f"‘{name}’ is neither in the table nor a set of the Gene Ontology, so nothing was left out for it."
            log.warn("unmatched_list", text, [name])
        else:
            members = {gene for matches in find_genes(genes, gene_set[1]).values() for gene in matches}
            log.did(f"left out the {counted(values.columns.isin(members).sum(), log.noun)} of {gene_set[0]}")
            values = without_genes(values, members)
    if named := [gene for matches in found.values() for gene in matches if gene in values]:
        log.did(f"left out {counted(len(named), log.noun)} by choice", named)
    _check_enough_vary((values := without_genes(values, named)).shape[1])
    return values


def _without_rare(values: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Among thousands of genes that are seen in few samples, some are seen in the same few by chance."""
    matrix = values.to_numpy()
    n_seen, least = (matrix > matrix.min(axis=0)).sum(axis=0), min(len(matrix) // 2, _ENOUGH_SEEN)
    if not (is_rare := n_seen < least).any() or (~is_rare).sum() < 2:
        return values
    clause = f"left out {counted(int(is_rare.sum()), log.noun)} detected in fewer than {least:,} samples"
    log.did(clause)
    text = f"Rarely detected genes would be joined by chance, so this has {clause}. To keep one, list your genes."
    log.warn("rarely_detected", text, values.columns[is_rare].tolist())
    return values.loc[:, ~is_rare]


def _listed(usable: pd.Index, genes: pd.DataFrame, settings: Preparation, log: Log) -> pd.Index:
    found, name = find_genes(genes, settings.genes), settings.gene_set or "the list"
    chosen = usable[usable.isin([gene for matches in found.values() for gene in matches])]
    unmatched = [wanted for wanted, matches in found.items() if not matches]
    if len(settings.genes) == 1 and len(chosen) == 1:
        remedy = Remedy(f"Use the genes around {chosen[0]}", {"genes": [], "gene_set": None, "neighbors_of": chosen[0]})
        raise Refusal(f"A network needs at least two genes, and only {chosen[0]} is listed. List more.", remedy)
    if len(chosen) < 2:
        raise Refusal(
            f"Fewer than two genes of {name} ({listed(settings.genes, 3)}) are among the usable ones "
            f"({listed(usable, 3)}). If those are ids, add an annotation table with their symbols, or label the genes "
            "by another column."
        )
    if unmatched:
        log.warn(
            "unmatched_list", f"Not in the table, {len(unmatched):,} of {name}: {listed(unmatched, 30)}.", unmatched
        )
    if filtered := [
        wanted for wanted, matches in found.items() if matches and not any(gene in chosen for gene in matches)
    ]:
        log.warn(
            "filtered_list",
            f"Too low, incomplete or constant to use, {len(filtered):,} of {name}: {listed(filtered, 30)}.",
            filtered,
        )
    log.did(f"chose {counted(len(chosen), log.noun)} from {name}")
    return chosen


def _around(values: pd.DataFrame, table: WorkingTable, settings: Preparation, log: Log) -> pd.Index:
    centre = find_gene(table.gene_annotations, settings.neighbors_of or "", values)
    count = min((defaults.NEIGHBOURHOOD if settings.top is None else settings.top) or MAX_GENES, values.shape[1])
    if table.linked is None:
        return _most_correlated(values, centre, table.groups, count, log)
    if not table.linked:  # these are the genes among which its links will be looked for
        usable = _without_rare(values, log) if values.shape[1] > defaults.MOST_UNCHOSEN else values
        others = usable.columns[most_variable(usable, MAX_GENES - 1)]
        return values.columns[values.columns.isin([centre, *others])]
    near = [gene for gene in table.linked if gene in values][:count]
    filling = [gene for gene in values.columns[most_variable(values, 2 * count)] if gene not in near][
        : count - len(near)
    ]
    log.did(
        f"chose {centre} and the {counted(len(near) - 1, log.noun)} nearest to it in a Bayesian network of them all"
    )
    if filling:
        log.did(f"added the {counted(len(filling), log.noun)} with the widest interquartile range")
        text = f"Direct links lead from {centre} to {counted(len(near) - 1, log.noun)}. The rest vary the most."
        log.warn("few_linked", text, [centre])
    return values.columns[values.columns.isin([*near, *filling])]


def _most_correlated(values: pd.DataFrame, centre: str, groups: pd.Series, count: int, log: Log) -> pd.Index:
    matrix = values.to_numpy().copy()
    for rows in groups.groupby(groups).indices.values():
        part = matrix[rows]
        matrix[rows] = part - np.nansum(part, axis=0) / np.maximum((part == part).sum(axis=0), 1)
    standardised, column = standardise(np.nan_to_num(matrix, copy=False)), values.columns.get_loc(centre)
    closeness = np.abs(standardised[:, column] @ standardised)
    closeness[column] = np.inf
    log.did(f"chose {centre} and the {counted(count - 1, log.noun)} most correlated with it")
    text = (
        f"These genes were picked for their correlation with {centre} in the same samples, so the evidence on their "
        "edges is too optimistic."
    )
    log.warn("picked_by_correlation", text, [centre], Remedy("Pick them by direct links", {"around_by": "links"}))
    return values.columns[np.sort(highest(closeness, values.columns, count))]
