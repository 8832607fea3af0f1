"""What the user knows already: a reference network, and sets of genes to look for in the modules."""

from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare import Prepared
from ggmdesk.prepare.gene_lists import read_gene_sets, read_pairs
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.known_pairs import pairs_on
from ggmdesk.problems import Notice, Refusal, counted, listed

LEAST_GENES = 3  # in a module, and analysed ones in a set, for the two to be tested


@dataclass(frozen=True, eq=False)
class MatchedReferences:
    """The lists as far as they concern the analysed genes."""

    network: Network | None = None
    gene_sets: dict[str, list[int]] | None = None  # each set's gene numbers
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class ReferenceData:
    """The lists as they were read from their files."""

    pairs: pd.DataFrame | None = None  # two columns of names
    gene_sets: dict[str, list[str]] | None = None
    _matched: WeakKeyDictionary[Prepared, MatchedReferences] = field(default_factory=WeakKeyDictionary, init=False)

    def __reduce__(self) -> tuple:
        return type(self), (self.pairs, self.gene_sets)

    def for_files(
        self, reference: Path | None, gene_sets: Path | None, data: Prepared, cancel: CancelToken
    ) -> ReferenceData:
        """The lists of just these files. Those that are here already are not read again."""
        pairs, sets = self.pairs if reference else None, self.gene_sets if gene_sets else None
        if reference and pairs is None:
            pairs = read_pairs(reference, data.gene_annotations, cancel)
        if gene_sets and sets is None:
            sets = read_gene_sets(gene_sets)
            if not _members(sets, data.gene_annotations):
                raise Refusal(
                    f"No set of {gene_sets.name} has {LEAST_GENES} or more of the analysed genes "
                    f"({listed(data.genes, 3)}); it lists names such as {listed(next(iter(sets.values())), 3)}. "
                    "Choose other sets, or add an annotation table with the genes' symbols."
                )
        return self if pairs is self.pairs and sets is self.gene_sets else ReferenceData(pairs, sets)

    def matched(self, data: Prepared) -> MatchedReferences:
        """The lists on these data's genes. That takes a second for large ones, so it is remembered."""
        if data not in self._matched:
            gene_sets = None if self.gene_sets is None else _members(self.gene_sets, data.gene_annotations)
            network, notices = (None, ()) if self.pairs is None else _as_network(self.pairs, data)
            self._matched[data] = MatchedReferences(network, gene_sets, notices)
        return self._matched[data]


def _as_network(pairs: pd.DataFrame, data: Prepared) -> tuple[Network, tuple[Notice, ...]]:
    edges, named = pairs_on(pairs, data.gene_annotations)
    edge_index, p, ones = np.array(sorted(edges), np.int32).reshape(-1, 2), len(data.genes), np.ones(len(edges))
    network = Network(data.genes, p, 0.0, Estimate.of_strengths(edge_index, ones, p), ones)
    if not (unnamed := tuple(gene for number, gene in enumerate(data.genes) if number not in named)):
        return network, ()
    text = (
        f"The reference has {counted(len(edges), 'edge')} between analysed genes. It does not name "
        f"{counted(len(unnamed), 'gene')} ({listed(unnamed)}), whose edges all count as not in it."
    )
    return network, (Notice("partial_reference", text, unnamed),)


def _gene_numbers(names: list[str], genes: pd.DataFrame) -> dict[str, list[int]]:
    return {name: genes.index.get_indexer(found).tolist() for name, found in find_genes(genes, names).items() if found}


def _members(gene_sets: dict[str, list[str]], genes: pd.DataFrame) -> dict[str, list[int]]:
    numbers = _gene_numbers(list({name for names in gene_sets.values() for name in names}), genes)
    members = {
        title: sorted({number for name in names for number in numbers.get(name, ())})
        for title, names in gene_sets.items()
    }
    return {title: found for title, found in members.items() if len(found) >= LEAST_GENES}
