"""Kernel density estimates of every pair of genes, on a grid over their ranks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.stats.ranks import ranks_of

_CELLS = 16
_ENTRIES_AT_A_TIME = 1_000_000
_INDEPENDENT_SHARE = 0.02  # mixed in, so that one stray held-out sample cannot condemn an edge


@dataclass(frozen=True, eq=False)
class PairDensities:
    """The bivariate densities of forest density estimation (Liu et al. 2011), kept as one factor for each gene."""

    weights: np.ndarray  # (p, cells, n): each sample's kernel, summing to 1 over the cells
    cells: np.ndarray  # (p, n): the cell in which each sample itself lies

    @classmethod
    def of(cls, values: np.ndarray, smoothing: float) -> Self:
        """Smooth (n, p) values. The bandwidth is ``smoothing`` times n^(−1/6), on ranks that run from 0 to 1."""
        n = len(values)
        ranks = ((ranks_of(values).T - 0.5) / n).astype(np.float32)
        centres = (np.arange(_CELLS, dtype=np.float32)[:, None] + 0.5) / _CELLS
        bandwidth = np.float32(max(smoothing * n ** (-1 / 6), 0.5 / _CELLS))
        # Tails are cut off before they reach slow subnormal numbers.
        weights = np.exp(-0.5 * np.minimum(((ranks[:, None] - centres) / bandwidth) ** 2, 50))
        return cls(weights / weights.sum(axis=1, keepdims=True), (ranks * _CELLS).astype(int))

    def part(self, samples: np.ndarray) -> PairDensities:
        """Keep only the samples with these indices."""
        return PairDensities(self.weights.take(samples, axis=2), self.cells[:, samples])

    def mutual_information(self, cancel: CancelToken) -> np.ndarray:
        """Return the (p, p) mutual information in nats. Only the upper triangle is sure to be filled."""
        p, _, n = self.weights.shape
        flat, margins = self.weights.reshape(-1, n), self.weights.mean(axis=2)
        entropies = -(margins * np.log(margins)).sum(axis=1)
        information = np.zeros((p, p), np.float32)
        step = max(1, _ENTRIES_AT_A_TIME // (p * _CELLS**2))
        for first in range(0, p, step):
            cancel.check()
            joint = flat[first * _CELLS : (first + step) * _CELLS] / n @ flat[first * _CELLS :].T
            joint *= np.log(joint)
            sums = joint.reshape(-1, _CELLS, p - first, _CELLS).sum(axis=1).sum(axis=2)
            information[first : first + step, first:] = sums + entropies[first : first + step, None] + entropies[first:]
        return information

    def gains(self, edge_index: np.ndarray, held_out: PairDensities) -> np.ndarray:
        """Return the mean log-likelihood that each of the (n_edges, 2) edges adds to held-out samples."""
        first, second = self.weights[edge_index[:, 0]], self.weights[edge_index[:, 1]]
        joint = first @ second.transpose(0, 2, 1) / first.shape[2]
        ratios = joint / (joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True))
        seen = ratios[
            np.arange(len(edge_index))[:, None], held_out.cells[edge_index[:, 0]], held_out.cells[edge_index[:, 1]]
        ]
        return np.log(_INDEPENDENT_SHARE + (1 - _INDEPENDENT_SHARE) * seen).mean(axis=1, dtype=float)
