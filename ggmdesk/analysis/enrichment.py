"""Which gene sets gather in which modules."""

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.analysis.references import LEAST_GENES
from ggmdesk.prepare.gene_lists import gene_identities
from ggmdesk.stats.multiplicity import benjamini_hochberg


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
    distinct, inverse = np.unique(sizes, axis=0, return_inverse=True)
    p_values = hypergeom.sf(distinct[:, 0] - 1, n_genes, distinct[:, 1], distinct[:, 2])[inverse.ravel()]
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
