"""The part of some networks that is in view, with a layout of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ggmdesk.analysis.composition import WHOLE, Scope
from ggmdesk.analysis.networks import ShownNetworks
from ggmdesk.analysis.plan import NetworkKey
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.layout import summed_edges
from ggmdesk.network.packing import packed_layout

MOST_IN_VIEW = 600  # genes. Of more, those with the strongest links are taken.


@dataclass(frozen=True, eq=False)
class Scene:
    """Networks on just the ``genes`` in view, which are numbers in the analysis, in the order of their names."""

    genes: np.ndarray
    positions: np.ndarray
    networks: dict[NetworkKey, Network]
    holds: dict[NetworkKey, np.ndarray]
    n_left_out: int = 0
    n_weaker: dict[NetworkKey, int] = field(default_factory=dict)  # links left out by a limit on their number

    @property
    def names(self) -> tuple[str, ...]:
        """The genes' names."""
        return next(iter(self.networks.values())).genes

    def places_of(self, genes: Sequence[int]) -> tuple[int, ...]:
        """Where these of the analysis's genes are in the scene, or nothing unless they all are."""
        places = [np.flatnonzero(self.genes == gene) for gene in genes]
        return tuple(int(place[0]) for place in places) if all(map(len, places)) else ()


def n_linked(results: ShownNetworks, keys: Sequence[NetworkKey]) -> int:
    """The number of genes with an edge that holds in any of these networks."""
    return len(np.unique(np.concatenate([_edges(results, key, True)[0].ravel() for key in keys])))


def scene_of(
    results: ShownNetworks, keys: Sequence[NetworkKey], scope: Scope = WHOLE, only_holding: bool = True,
    hide_unlinked: bool = True, most_links: int | None = None,
) -> Scene:  # fmt: skip
    """A module is the main network's, so that it is the same genes in every group.

    Of a whole network, only the ``most_links`` strongest are taken.
    """
    names, most = results.data.values.columns, most_links if scope == WHOLE else None
    edges = {key: _edges(results, key, only_holding, most) for key in keys}
    n_weaker = {key: len(_edges(results, key, only_holding)[0]) - len(edges[key][0]) if most else 0 for key in keys}
    edge_index, strengths = (np.concatenate([each[k] for each in edges.values()]) for k in (0, 1))
    importance = np.bincount(edge_index.ravel(), np.repeat(np.abs(strengths), 2), len(names)).astype(float)
    is_in = importance > 0 if hide_unlinked else np.ones(len(names), bool)
    if scope.module:
        is_in = results.shown(results.main_key).modules == scope.module
    elif scope.around in results.data.genes:
        is_in = np.array(names == scope.around)
        for _ in range(scope.depth):
            importance += 1e3 * is_in
            is_in[edge_index[is_in[edge_index].any(axis=1)]] = True
    genes = np.flatnonzero(is_in)[np.argsort(-importance[is_in], kind="stable")[:MOST_IN_VIEW]]
    genes = genes[names[genes].argsort()]
    places = np.full(len(names), -1, np.int32)
    places[genes] = np.arange(len(genes))
    networks, holds = {}, {}
    for key, (_, _, is_drawn) in edges.items():
        whole = results.network(*key)
        is_drawn = is_drawn & (places[whole.edge_index] >= 0).all(axis=1)
        estimate = whole.estimate.subset(is_drawn)._replace(
            edge_index=places[whole.edge_index[is_drawn]], diagonal=whole.estimate.diagonal[genes]
        )
        networks[key] = Network(tuple(names[genes]), len(genes), whole.penalty, estimate, whole.correlations[is_drawn])
        holds[key] = results.evidence(key.group).holds(whole.edge_index[is_drawn], results.view.fdr)
    positions = positions_for(list(networks.values()))
    for place, name in enumerate(names[genes] if scope == WHOLE else ()):
        positions[place] = results.view.figure.moved.get(name, positions[place])
    return Scene(genes, positions, networks, holds, int(is_in.sum()) - len(genes), n_weaker)


def positions_for(networks: Sequence[Network]) -> np.ndarray:
    """One layout for small networks on the same genes. The last few are remembered."""
    pairs, weights = summed_edges(networks, np.arange(p := len(networks[0].genes)))
    return _laid_out(p, pairs.astype(np.int64).tobytes(), weights.astype(float).tobytes()).copy()


def _edges(
    results: ShownNetworks, key: NetworkKey, only_holding: bool, most: int | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    network, is_drawn = results.network(*key), results.is_shown(key) & (results.holds(key) if only_holding else True)
    if most:
        is_drawn[np.lexsort((-np.abs(network.strengths), ~is_drawn))[most:]] = False
    return network.edge_index[is_drawn], network.strengths[is_drawn], is_drawn


@lru_cache(16)
def _laid_out(p: int, pairs: bytes, weights: bytes) -> np.ndarray:
    edge_index = np.frombuffer(pairs, np.int64).reshape(-1, 2).copy()
    return packed_layout(p, edge_index, np.frombuffer(weights).copy(), CancelToken())
