"""Which gene sets gather in which modules, and the names that this gives them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.analysis.references import LEAST_GENES
from ggmdesk.knowledge.ontology import sets_among
from ggmdesk.network import Network
from ggmdesk.prepare import Prepared
from ggmdesk.prepare.gene_search import gene_identities
from ggmdesk.stats.multiplicity import benjamini_hochberg

NAMING_LEVEL = 0.05  # the q-value that a set needs to name a module
_LISTED_BELOW, _MOST_LISTED, _ALIKE = 0.01, 10, 0.5  # a p-value; sets for each module; a Jaccard index
_modules: WeakKeyDictionary[Network, pd.DataFrame] = WeakKeyDictionary()
_found: WeakKeyDictionary[Network, pd.DataFrame] = WeakKeyDictionary()


def over_representation(modules: np.ndarray, gene_sets: dict[str, list[int]], genes: pd.DataFrame) -> pd.DataFrame:
    """Hypergeometric tests of each module against each set, among the analysed genes. Pairs that share none are left
    out of the table, but count in the q-values."""
    by_set = _membership(list(gene_sets.values()), len(genes))
    table = _tests(modules, by_set, gene_identities(genes), 1)
    return _named(table, list(gene_sets), _shared_genes(table, modules, by_set), genes.index)


def in_ontology(network: Network, data: Prepared) -> pd.DataFrame:
    """The same for the Gene Ontology, among the analysed genes that it annotates.

    Only the clearer sets are listed, and of those that have much the same genes of a module, the best stands for all.
    """
    if network not in _found:
        homologues = data.identified.genes.homologue.to_numpy() if data.identified else np.full(len(data.genes), -1)
        terms, by_set = sets_among(homologues)
        # Of sets with the same analysed genes, the narrowest is tested.
        signatures = by_set @ np.random.default_rng(0).integers(2**40, size=by_set.shape[1])
        distinct = np.sort(np.unique(signatures, return_index=True)[1])
        terms, by_set = terms.iloc[distinct], by_set[distinct]
        identities = np.where(by_set.sum(axis=0) > 0, pd.factorize(homologues)[0], -1)
        table = _tests(network.modules, by_set, identities, LEAST_GENES).query(f"p_value <= {_LISTED_BELOW}")
        shared = _shared_genes(table, network.modules, by_set)
        n_alike = _merged(table.module.tolist(), shared)
        table = table.assign(go_id=terms.go_id.to_numpy()[table.gene_set], similar_sets=n_alike)
        table = _named(table, terms.name.tolist(), shared, data.gene_annotations.index)
        _found[network] = table[table.similar_sets >= 0].reset_index(drop=True)
    return _found[network].copy(deep=False)


def module_table(network: Network, data: Prepared) -> pd.DataFrame:
    """A row for each module, with its genes from the most strongly joined down. One that no set names has ""."""
    if network not in _modules:
        _modules[network] = _module_table(network, data)
    return _modules[network].copy(deep=False)


def _module_table(network: Network, data: Prepared) -> pd.DataFrame:
    genes = pd.DataFrame({"module": network.modules, "gene": network.genes, "strength": network.total_strengths})
    members = genes[genes.module > 0].sort_values(["strength", "gene"], ascending=[False, True]).groupby("module").gene
    table = pd.DataFrame({"name": "", "size": members.size(), "hub": members.first(), "genes": members.agg(", ".join)})
    if data.identified:
        best = in_ontology(network, data).query(f"q_value <= {NAMING_LEVEL}").groupby("module").gene_set.first()
        table["name"] = best.reindex(table.index, fill_value="").astype("str")
    return table.reset_index()


def _membership(groups: Sequence[Sequence[int]], n_genes: int) -> sparse.csr_array:
    starts, genes = np.r_[0, np.cumsum([len(group) for group in groups], dtype=int)], [k for g in groups for k in g]
    return sparse.csr_array((np.ones(len(genes), bool), np.array(genes, int), starts), (len(groups), n_genes))


def _tests(modules: np.ndarray, by_set: sparse.csr_array, identities: np.ndarray, least_shared: int) -> pd.DataFrame:
    """Probes of one gene share an identity, and count once. A gene of −1 is no part of the background."""
    from scipy.stats import hypergeom

    used = np.flatnonzero(identities >= 0)
    units, n_genes = pd.factorize(identities[used])[0], len(set(identities[used]))
    merging = sparse.csr_array((np.ones(len(used), bool), (used, units)), (len(modules), n_genes))
    by_module = sparse.csr_array((np.ones(len(modules), bool), (modules, np.arange(len(modules)))))[1:]
    by_module, by_set = ((each @ merging).astype(int) for each in (by_module, by_set))
    module_sizes, set_sizes, shared = by_module.sum(axis=1), by_set.sum(axis=1), (by_module @ by_set.T).tocoo()
    sizes = np.column_stack([shared.data, module_sizes[shared.row], set_sizes[shared.col]])
    is_listed = (sizes >= (least_shared, LEAST_GENES, LEAST_GENES)).all(axis=1)
    sizes, n_tests = sizes[is_listed], (module_sizes >= LEAST_GENES).sum() * (set_sizes >= LEAST_GENES).sum()
    distinct, inverse = np.unique(sizes, axis=0, return_inverse=True)
    p_values = hypergeom.sf(distinct[:, 0] - 1, n_genes, distinct[:, 1], distinct[:, 2])[inverse.ravel()]
    table = pd.DataFrame(
        {
            "module": shared.row[is_listed].astype(int) + 1,
            "gene_set": shared.col[is_listed],
            "overlap": sizes[:, 0],
            "module_size": sizes[:, 1],
            "set_size": sizes[:, 2],
            "fold_enrichment": sizes[:, 0] * n_genes / (sizes[:, 1] * sizes[:, 2]),
            "p_value": p_values,
            # The pairs that are not listed count as p = 1.
            "q_value": np.minimum(benjamini_hochberg(p_values) * n_tests / max(len(p_values), 1), 1),
        }
    )
    return table.sort_values(["p_value", "module", "gene_set"], ignore_index=True)


def _shared_genes(table: pd.DataFrame, modules: np.ndarray, by_set: sparse.csr_array) -> list[np.ndarray]:
    members = (by_set.indices[by_set.indptr[k] : by_set.indptr[k + 1]] for k in table.gene_set)
    return [np.sort(genes[modules[genes] == module]) for genes, module in zip(members, table.module, strict=True)]


def _named(table: pd.DataFrame, set_names: list[str], shared: list[np.ndarray], genes: pd.Index) -> pd.DataFrame:
    names = genes.to_numpy(object)
    return table.assign(
        gene_set=pd.array([set_names[k] for k in table.gene_set], dtype="str"),
        genes=pd.array([", ".join(names[each]) for each in shared], dtype="str"),
    )


def _merged(modules: list[int], shared: list[np.ndarray]) -> np.ndarray:
    """For each row, best first, how many later ones it stands for; or −1 if it is not to be listed."""
    counts, kept = np.full(len(modules), -1), dict[int, dict[int, set[int]]]()
    for row, (module, genes) in enumerate(zip(modules, (set(each.tolist()) for each in shared), strict=True)):
        others = kept.setdefault(module, {})
        alike = (
            k for k, other in others.items() if genes <= other or len(genes & other) >= _ALIKE * len(genes | other)
        )
        if (first := next(alike, None)) is not None:
            counts[first] += 1
        elif len(others) < _MOST_LISTED:
            others[row], counts[row] = genes, 0
    return counts
