"""Where genes stand in a network: on its shortest paths, and in its modules."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import kernel


def name_ranks(genes: Sequence[str]) -> np.ndarray:
    """Each gene's place in the alphabet. Work done in that order does not depend on the table's."""
    return np.argsort(np.argsort(np.array(genes, dtype=object)))


def modules_of(genes: Sequence[str], edge_index: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Louvain communities, numbered from 1 by size. A gene without edges gets 0."""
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
    """The share of shortest paths between other genes that pass through each. Every edge is one step."""
    both = np.concatenate([edge_index, edge_index[:, ::-1]])
    links = sparse.csr_array((np.ones(len(both), bool), both.T), (n_genes, n_genes))
    totals, whole, real = np.zeros(n_genes), np.empty((2, n_genes), np.int32), np.empty((2, n_genes))
    _count_paths(links.indptr.astype(np.uint32), links.indices.astype(np.uint32), whole, real, totals, cancel.flag)
    cancel.check()
    return totals / max((n_genes - 1) * (n_genes - 2), 1)


@kernel
def _count_paths(
    starts: np.ndarray, neighbours: np.ndarray, whole: np.ndarray, real: np.ndarray, totals: np.ndarray,
    stop: np.ndarray,
) -> None:  # fmt: skip
    """Brandes (2001). networkx takes half a minute over it at 2,000 genes."""
    queue, distance, n_paths, credit = whole[0], whole[1], real[0], real[1]
    for source in range(len(totals)):
        if stop[0]:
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
        for place in range(tail - 1, 0, -1):
            gene, beyond = queue[place], 0.0
            for other in neighbours[starts[gene] : starts[gene + 1]]:
                beyond += credit[other] if distance[other] == distance[gene] + 1 else 0.0
            totals[gene] += n_paths[gene] * beyond
            credit[gene] = 1 / n_paths[gene] + beyond
