"""The pairs that screened chains visit. All the chains of a fit have the same ones."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ggmdesk.estimators.solvers.bayes.screened import ScreenedChain
from ggmdesk.estimators.solvers.bayes.slab import PROBABILITY
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.pairs import among_best, triangle_edge_index, triangle_entries
from ggmdesk.stats.closest import closest_pairs

_FIRST, _NEW = 20, 6  # for each gene
_KEPT_FOR_EACH, _KEPT_FROM = 10, 0.002
_AFFORDED, _N_PROBES = 45_000, 10_000  # pairs, however few the genes. The first is for all the groups.
# A triangle must be closed before its other sides are gone again, or no clique can grow. Many genes make that dear.
_RATE_IF_OPEN, _GENES_AT_FULL_RATE = 0.5, 300


class Candidates:
    """At first each gene's closest by correlation. Later the likely ones stay, and are joined by the closest by
    residuals, so that a link that other genes hide is still found, and by pairs with neighbours in common."""

    def __init__(self, p: int, known: np.ndarray, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._p, self._known, self.edge_index = p, known, np.empty((0, 2), np.int32)

    def renew(self, runs: Sequence[Sequence[ScreenedChain]], searches: bool, jobs: JobGroup) -> None:
        """Choose them afresh, from each run's chain for each group, and hand them to the chains."""
        chains = [chain for run in runs for chain in run]
        afforded = _AFFORDED // len(runs[0])
        found = [self._known, *(chain.edges() for chain in chains)]
        if is_renewal := len(self.edge_index) > 0:
            chances = np.max([chain.means(PROBABILITY) for chain in chains], axis=0)
            order = np.argsort(-chances, kind="stable")
            is_kept = among_best(self.edge_index[order], _KEPT_FOR_EACH) | (chances[order] > _KEPT_FROM)
            is_kept[:afforded] = True
            found += [self.edge_index[order[is_kept]], *(chain.open_pairs(afforded) for chain in chains)]
        if searches:
            searched = [[chain] for chain in (chains if is_renewal else runs[0])]
            searched += [list(runs[0])] if len(runs[0]) > 1 else []
            count = _NEW if is_renewal else max(_FIRST, 2 * afforded // self._p)
            found += jobs.map([partial(_closest, each, count) for each in searched])
        chosen, n_in_all = np.unique(triangle_entries(np.concatenate(found), self._p)), self._p * (self._p - 1) // 2
        # Random pairs stand for all the rest, whose slight chances add up to many weak edges.
        probes = np.setdiff1d(self._rng.integers(n_in_all, size=_N_PROBES), chosen)
        entries = np.union1d(chosen, probes)
        self.edge_index = triangle_edge_index(entries, self._p)
        stands_for = np.where(np.isin(entries, probes), (n_in_all - len(chosen)) / max(len(probes), 1), 1)
        open_rate = _RATE_IF_OPEN * min(1, _GENES_AT_FULL_RATE / (self._p * len(runs[0])))
        for chain in chains:
            chain.visit(self.edge_index, stands_for, open_rate)


def _closest(chains: Sequence[ScreenedChain], count: int, cancel: CancelToken) -> np.ndarray:
    return closest_pairs(np.hstack([chain.residuals() for chain in chains]), count, cancel, least=-1)
