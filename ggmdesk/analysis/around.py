"""The genes around one gene, by the direct links that the Bayesian method finds among all of them."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ggmdesk import defaults
from ggmdesk.estimators.fitting import fit_network
from ggmdesk.estimators.methods.bayes import BayesMethod
from ggmdesk.jobs import CancelToken, Pool
from ggmdesk.prepare import POOLED, Preparation, prepare
from ggmdesk.prepare.gene_search import find_gene
from ggmdesk.tables import Table


def linked_genes(table: Table, settings: Preparation, cancel: CancelToken) -> tuple[str, ...]:
    """The gene that ``neighbors_of`` names, then its neighbours, then theirs; strong links first within each."""
    assert settings.neighbors_of is not None
    data = prepare(table, settings, cancel, linked=())
    centre = data.genes.index(find_gene(data.gene_annotations, settings.neighbors_of, data.values))
    with Pool(None, cancel) as pool:
        network = fit_network(BayesMethod(), data.datasets[POOLED], defaults.SEED, pool.job_group())
    lengths = 1 + (1 - np.abs(network.strengths)) / 10
    graph = sparse.csr_array((lengths, network.edge_index.T), (len(data.genes),) * 2)
    distances = dijkstra(graph, directed=False, indices=centre)
    return tuple(data.genes[k] for k in np.argsort(distances, kind="stable")[: np.isfinite(distances).sum()])
