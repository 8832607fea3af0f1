"""What the user knows already: a reference network, and sets of genes to look for in the modules."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.analysis.recipe import Recipe
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare import Prepared
from ggmdesk.prepare.gene_lists import find_genes, gene_identities, read_gene_sets, read_pairs
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.stats.multiplicity import benjamini_hochberg

LEAST_GENES = 3  # in a module, and analysed ones in a set, for the two to be tested


@dataclass(frozen=True, eq=False)
class Lists:
    """As read from their files."""

    reference: pd.DataFrame | None = None
    gene_sets: dict[str, list[str]] | None = None

    def completed(self, recipe: Recipe, data: Prepared, cancel: CancelToken) -> "Lists":
        """With those that the recipe names and are not here yet."""
        reference, gene_sets = self.reference, self.gene_sets
        if recipe.reference and reference is None:
            reference = read_pairs(recipe.reference, data.gene_annotations, cancel)
        if recipe.gene_sets and gene_sets is None:
            gene_sets = read_gene_sets(recipe.gene_sets)
            if not _members(gene_sets, data.gene_annotations):
                raise Refusal(
                    f"No set of {recipe.gene_sets.name} has {LEAST_GENES} or more of the analysed genes "
                    f"({listed(data.genes, 3)}); it lists names such as {listed(next(iter(gene_sets.values())), 3)}. "
                    "Choose other sets, or add an annotation table with the genes' symbols."
                )
        return Lists(reference, gene_sets)


@dataclass(frozen=True, eq=False)
class Knowledge:
    """The lists as far as they concern the analysed genes."""

    reference: Network | None = None
    gene_sets: dict[str, list[int]] | None = None  # each set's places among the genes
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, recipe: Recipe, lists: Lists, data: Prepared) -> Self:
        gene_sets = None if lists.gene_sets is None else _members(lists.gene_sets, data.gene_annotations)
        if lists.reference is None:
            return cls(recipe.simulation.truth().network if recipe.simulation else None, gene_sets)
        places = _places(pd.unique(lists.reference.to_numpy().ravel()).tolist(), data.gene_annotations)
        is_known = lists.reference.isin(places.keys())
        pairs = {
            (min(pair), max(pair))
            for first, second in lists.reference[is_known.all(axis=1)].to_numpy()
            for pair in product(places[first], places[second])
            if pair[0] != pair[1]
        }
        edge_index, p = np.array(sorted(pairs), np.int32).reshape(-1, 2), len(data.genes)
        network = Network(
            data.genes, p, 0.0, Estimate.of_strengths(edge_index, np.ones(len(edge_index)), p), np.ones(len(edge_index))
        )
        named = {place for own in places.values() for place in own}
        if not (unnamed := [gene for place, gene in enumerate(data.genes) if place not in named]):
            return cls(network, gene_sets)
        text = (
            f"The reference has {counted(len(edge_index), 'edge')} between analysed genes. It does not name "
            f"{counted(len(unnamed), 'gene')} ({listed(unnamed)}), whose edges all count as not in it."
        )
        return cls(network, gene_sets, (Notice("partial_reference", text),))


def over_representation(modules: np.ndarray, gene_sets: dict[str, list[int]], genes: pd.DataFrame) -> pd.DataFrame:
    """Hypergeometric tests of each module against each set, among the analysed genes. Pairs that share none are left
    out of the table, but count in the q-values."""
    from scipy.stats import hypergeom

    # Probes of one gene share their sets and mostly their module, so they count once.
    identities = gene_identities(genes)

    def membership(groups: list) -> sparse.csr_array:
        rows = np.repeat(np.arange(len(groups)), np.array([len(group) for group in groups], int))
        columns = identities[np.concatenate([np.empty(0, int), *groups])]
        return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(groups), len(genes))).astype(int)

    in_modules = [np.flatnonzero(modules == number) for number in range(1, modules.max() + 1)]
    by_module, by_set, names = membership(in_modules), membership(list(gene_sets.values())), list(gene_sets)
    module_sizes, set_sizes, n_genes = by_module.sum(axis=1), by_set.sum(axis=1), identities.max() + 1
    is_tested = (module_sizes >= LEAST_GENES)[:, None] & (set_sizes >= LEAST_GENES)
    shared = (by_module @ by_set.T).toarray()
    module, gene_set = np.nonzero(is_tested & (shared > 0))
    sizes = np.column_stack([shared[module, gene_set], module_sizes[module], set_sizes[gene_set]])
    distinct, place = np.unique(sizes, axis=0, return_inverse=True)
    p_values = hypergeom.sf(distinct[:, 0] - 1, n_genes, distinct[:, 1], distinct[:, 2])[place.ravel()]
    every_name, members = genes.index.tolist(), list(gene_sets.values())
    table = pd.DataFrame(
        {
            "module": module + 1,
            "gene_set": pd.array([names[k] for k in gene_set], dtype="str"),
            "overlap": sizes[:, 0],
            "module_size": sizes[:, 1],
            "set_size": sizes[:, 2],
            "fold_enrichment": sizes[:, 0] * n_genes / (sizes[:, 1] * sizes[:, 2]),
            "p_value": p_values,
            "q_value": benjamini_hochberg(np.append(p_values, np.ones(is_tested.sum() - len(module))))[: len(module)],
            "genes": [
                ", ".join(every_name[gene] for gene in members[k] if modules[gene] == number + 1)
                for number, k in zip(module, gene_set, strict=True)
            ],
        }
    )
    return table.sort_values(["p_value", "module", "gene_set"], ignore_index=True)


def _places(names: list[str], genes: pd.DataFrame) -> dict[str, list[int]]:
    return {name: genes.index.get_indexer(own).tolist() for name, own in find_genes(genes, names).items() if own}


def _members(gene_sets: dict[str, list[str]], genes: pd.DataFrame) -> dict[str, list[int]]:
    places = _places(list({name for names in gene_sets.values() for name in names}), genes)
    members = {
        title: sorted({place for name in names for place in places.get(name, ())}) for title, names in gene_sets.items()
    }
    return {title: own for title, own in members.items() if len(own) >= LEAST_GENES}
