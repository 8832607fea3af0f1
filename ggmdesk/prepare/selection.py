"""Choosing genes: a list, the neighbours of one gene, or those that vary most."""

import numpy as np
import pandas as pd

from ggmdesk.prepare.gene_lists import find_genes
from ggmdesk.prepare.log import Log
from ggmdesk.prepare.settings import Preparation
from ggmdesk.problems import Refusal, counted, listed
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.quantiles import quantiles

DEFAULT_TOP, DEFAULT_NEIGHBOURHOOD = 100, 30
MOST_UNCHOSEN = 1000  # a table of more genes starts from its most variable


def chosen_genes(
    values: pd.DataFrame, genes: pd.DataFrame, groups: pd.Series, choices: Preparation, log: Log
) -> pd.Index:
    """``genes`` has the annotations of every gene, also of those that earlier steps have left out."""
    top = choices.top
    if choices.genes:
        values = values[_listed(values.columns, genes, choices, log)]
    if choices.neighbors_of:
        return _neighbours(
            values, genes, groups, choices.neighbors_of, DEFAULT_NEIGHBOURHOOD if top is None else top, log
        )
    if top is None and values.shape[1] > MOST_UNCHOSEN and not choices.genes:
        top = DEFAULT_TOP
        text = (
            f"This starts from the {top} most variable of the {values.shape[1]:,} genes. Choose others under Genes, "
            "or with --top or --genes."
        )
        log.warn("most_variable", text)
    if not top or top >= values.shape[1]:
        return values.columns
    log.did(f"Chose the {top:,} of {values.shape[1]:,} genes with the widest interquartile range.")
    return values.columns[np.sort(most_variable(values, top))]


def most_variable(values: pd.DataFrame, count: int) -> np.ndarray:
    low, high = quantiles(values.to_numpy(), (0.25, 0.75))
    return _highest(high - low, values.columns, count)


def _highest(scores: np.ndarray, names: pd.Index, count: int) -> np.ndarray:
    """Ties go by name, so that the order of the file does not matter."""
    return np.lexsort((names.to_numpy(str), -scores.round(9)))[:count]


def _listed(usable: pd.Index, genes: pd.DataFrame, choices: Preparation, log: Log) -> pd.Index:
    found, name = find_genes(genes, choices.genes), choices.gene_set or "the list"
    chosen = usable[usable.isin([gene for own in found.values() for gene in own])]
    unmatched = [wanted for wanted, own in found.items() if not own]
    if len(chosen) < 2:
        raise Refusal(
            f"Fewer than two genes of {name} ({listed(choices.genes, 3)}) are among the usable ones "
            f"({listed(usable, 3)}). If those are ids, add an annotation table with their symbols, or label the genes "
            "by another column."
        )
    if unmatched:
        log.warn("unmatched_list", f"Not in the table, {len(unmatched):,} of {name}: {listed(unmatched, 30)}.")
    if filtered := [wanted for wanted, own in found.items() if own and not any(gene in chosen for gene in own)]:
        log.warn(
            "filtered_list",
            f"Too low, incomplete or constant to use, {len(filtered):,} of {name}: {listed(filtered, 30)}.",
        )
    log.did(f"Chose {counted(len(chosen), 'gene')} from {name}.")
    return chosen


def _neighbours(
    values: pd.DataFrame, genes: pd.DataFrame, groups: pd.Series, wanted: str, count: int, log: Log
) -> pd.Index:
    own = find_genes(genes, (wanted,))[wanted]
    if not (usable := [gene for gene in own if gene in values]):
        why = (
            "is too low, incomplete or constant to use"
            if own
            else f"is not among the genes ({listed(values.columns, 3)})"
        )
        raise Refusal(f"{wanted} {why}. Choose another gene.")
    centre, matrix = values[usable].mean().idxmax(), values.to_numpy().copy()
    for rows in groups.groupby(groups).indices.values():
        part = matrix[rows]
        matrix[rows] = part - np.nansum(part, axis=0) / np.maximum((part == part).sum(axis=0), 1)
    standardised, place = standardise(np.nan_to_num(matrix, copy=False)), values.columns.get_loc(centre)
    closeness = np.abs(standardised[:, place] @ standardised)
    closeness[place] = np.inf
    chosen = values.columns[np.sort(_highest(closeness, values.columns, count or len(closeness)))]
    log.did(f"Chose {centre} and the {counted(len(chosen) - 1, 'gene')} most correlated with it.")
    text = (
        f"These genes were picked for their correlation with {centre} in the same samples, so the evidence on their "
        "edges is too optimistic."
    )
    log.warn("picked_by_correlation", text)
    return chosen
