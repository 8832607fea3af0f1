"""Which of a table's genes a name stands for."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import reduce

import numpy as np
import pandas as pd

from ggmdesk.knowledge.names import Identified, built_in, identify, look_up
from ggmdesk.prepare.annotations import symbol_column, symbols
from ggmdesk.prepare.joining import without_versions
from ggmdesk.problems import Refusal, listed
from ggmdesk.tables.headings import SYMBOL

_ID_HEADING = re.compile(r"id( in the table)?|entrez.*|ensembl.*|.*gene.?id", re.I)
_TELLING = re.compile(r"symbol|name|descr|title|label|identifier|^id$|^genes?$", re.I)


def find_genes(genes: pd.DataFrame, wanted: Sequence[str]) -> dict[str, list[str]]:
    """Find the genes that each wanted name stands for: by name, or else by symbol or id in any letter case.

    Failing that, a human or mouse gene is found by any name that it is known by.
    """
    columns = [_bare_names(genes)]
    columns += [symbols(genes[name]) for name in genes if SYMBOL.fullmatch(name) or _ID_HEADING.fullmatch(name)]
    names = pd.Series(wanted, wanted, dtype="str")
    found = _spelt_as(without_versions(pd.concat(columns)), without_versions(names))
    found |= {name: [name] for name in names[names.isin(genes.index)]}
    if (unmatched := [name for name, matches in found.items() if not matches]) and (known := identify_genes(genes)):
        as_written, in_capitals = (
            look_up(each, known.species).symbol for each in (unmatched, [*map(str.upper, unmatched)])
        )
        current = as_written.mask(as_written == "", in_capitals).set_axis(unmatched)
        of_humans = built_in("human_genes").symbol.reindex(known.genes.homologue).fillna("")
        spellings = pd.concat([each.set_axis(genes.index) for each in (known.genes.symbol, of_humans)])
        found |= _spelt_as(spellings, current.mask(current == "", current.index))
    return found


def _spelt_as(spellings: pd.Series, keys: pd.Series) -> dict[str, list[str]]:
    spellings, keys = spellings.str.casefold(), keys.str.casefold()
    spellings = spellings[spellings.isin(keys) & (spellings != "")]
    genes_by_spelling = spellings.index.groupby(spellings.to_numpy())
    return {name: list(dict.fromkeys(genes_by_spelling.get(key, ()))) for name, key in keys.items()}


def identify_genes(genes: pd.DataFrame) -> Identified | None:
    """What is built in about these genes, by their names or else by their symbols."""
    column = symbol_column(genes)
    return identify(genes.index) or (identify(symbols(genes[column])) if column else None)


class GeneSearch:
    """Finds genes by what the user types: any of their names, or words in their annotations."""

    def __init__(self, genes: pd.DataFrame) -> None:
        self._genes, known = genes, identify_genes(genes)
        about = [genes[name] for name in genes if _TELLING.search(name)]
        about += [known.genes.description.set_axis(genes.index)] if known else []
        self._names = pd.Series(genes.index, genes.index, dtype="str")
        self._texts = reduce(lambda first, second: first + " " + second, about, self._names).str.lower()

    def exact(self, query: str) -> list[str]:
        """Those with this name or, if there are none, this word in their names or annotations."""
        if query in self._genes.index:
            return [query]
        word = rf"(?:^| ){re.escape(query.strip().lower())}(?: |$)"
        return (
            find_genes(self._genes, [query.strip()])[query.strip()]
            or self._names[self._texts.str.contains(word)].tolist()
        )

    def suggestions(self, query: str, most: int = 12, is_exact: bool = False) -> list[str]:
        """Those that have this text in them, the likeliest first, or else unless ``is_exact`` those spelt like it."""
        query = query.strip().lower()
        names = self._names[self._texts.str.contains(query, regex=False)]
        if names.empty and not is_exact:
            lower = self._names.str.lower()
            alike = lower[lower.str.startswith(query[:1]) & ((lower.str.len() - len(query)).abs() <= 2)]
            by_lower = dict(zip(alike, alike.index, strict=True))
            return [by_lower[name] for name in get_close_matches(query, by_lower, most, 0.7)]
        places = names.str.lower().str.find(query).replace(-1, np.inf)
        return names.iloc[np.lexsort((names.str.len(), places))[:most]].tolist()


def find_gene(genes: pd.DataFrame, wanted: str, values: pd.DataFrame) -> str:
    """The column of ``values`` that the user means: of several probes, the highest. A refusal has suggestions."""
    matches = (search := GeneSearch(genes)).exact(wanted)
    if usable := [gene for gene in matches if gene in values]:
        return values[usable].mean().idxmax()
    if matches:
        raise Refusal(f"{wanted} is too low, incomplete or constant to use. Choose another gene.")
    if similar := search.suggestions(wanted, 5):
        raise Refusal(f"{wanted} is not among the genes. Did you mean {listed(similar)}?")
    raise Refusal(f"{wanted} is not among the genes ({listed(values.columns, 3)}). Choose another gene.")


def gene_identities(genes: pd.DataFrame) -> np.ndarray:
    """Give each row a number, which the probes of one gene share."""
    names, column = _bare_names(genes), symbol_column(genes)
    found = symbols(genes[column]) if column else names
    return pd.factorize(found.mask(found == "", names))[0]


def _bare_names(genes: pd.DataFrame) -> pd.Series:
    """Without the number of a repeat, or the id in TCGA's PTEN|5728."""
    return genes.index.to_series().str.replace(r" \(\d+\)$|\|\d+$", "", regex=True)
