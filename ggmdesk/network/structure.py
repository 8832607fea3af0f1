"""Where genes stand in a network: on its shortest paths, and in its modules."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import kernel


def name_ranks(genes: Sequence[str]) -> np.ndarray:
    """Return each gene's rank in alphabetical order, (p,). Work done in that order does not depend on the table's."""
    return np.argsort(np.argsort(np.array(genes, dtype=object)))


def modules_of(genes: Sequence[str], edge_index: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each gene's Louvain community (Blondel et al. 2008), numbered from 1 by size, or 0 if it has no edges.

    ``edge_index`` is (n_edges, 2), and ``weights`` is (n_edges,) and not negative.
    """
    import networkx  # slow to import

    rank, graph = name_ranks(genes), networkx.Graph()
    # Louvain would magnify rounding noise in the weights.
    edges = zip(*np.sort(rank[edge_index], axis=1).T.tolist(), np.maximum(weights.round(4), 1e-4).tolist(), strict=True)
    graph.add_weighted_edges_from(sorted(edges))
    found = networkx.community.louvain_communities(graph, seed=0) if len(edge_index) else []
    modules = np.zeros(len(genes), int)
    for number, members in enumerate(sorted(found, key=lambda members: (-len(members), min(members))), 1):
        modules[list(members)] = number
    return modules[rank]


def betweenness(n_genes: int, edge_index: np.ndarray, cancel: CancelToken) -> np.ndarray:
    """Return the share of shortest paths between other genes that pass through each, (n_genes,).

    ``edge_index`` is (n_edges, 2). Every edge is one step.
    """
    both = np.concatenate([edge_index, edge_index[:, ::-1]])
    adjacency = sparse.csr_array((np.ones(len(both), bool), both.T), (n_genes, n_genes))
    totals, workspace = np.zeros(n_genes), (np.empty((2, n_genes), np.int32), np.empty((2, n_genes)))
    _count_paths(
        adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32), *workspace, totals, cancel.flag
    )
    cancel.check()
    return totals / max((n_genes - 1) * (n_genes - 2), 1)


@kernel
def _count_paths(
    starts: np.ndarray, neighbours: np.ndarray, integers: np.ndarray, floats: np.ndarray, totals: np.ndarray,
    cancelled: np.ndarray,
) -> None:  # fmt: skip
    """Add each gene's betweenness to ``totals`` (p,), by the algorithm of Brandes (2001) on a graph in CSR form.

    ``integers`` and ``floats`` are (2, p) workspaces. networkx takes half a minute over this at 2,000 genes.
    """
    queue, distance, n_paths, dependency = integers[0], integers[1], floats[0], floats[1]
    for source in range(len(totals)):
        if cancelled[0]:
            return
        for gene in range(len(totals)):
            distance[gene], n_paths[gene] = -1, 0.0
        queue[0], distance[source], n_paths[source] = source, 0, 1.0
        head, tail = 0, 1
        while head < tail:
            gene, head = queue[head], head + 1
            for other in neighbours[starts[gene] : starts[gene + 1]]:
                if distance[other] < 0:
                    distance[other], queue[tail], tail = distance[gene] + 1, other, tail + 1
                n_paths[other] += n_paths[gene] * (distance[other] == distance[gene] + 1)
        for index in range(tail - 1, 0, -1):
            gene, beyond = queue[index], 0.0
            for other in neighbours[starts[gene] : starts[gene + 1]]:
                beyond += dependency[other] if distance[other] == distance[gene] + 1 else 0.0
            totals[gene] += n_paths[gene] * beyond
            dependency[gene] = 1 / n_paths[gene] + beyond
