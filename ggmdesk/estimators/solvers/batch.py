"""Room for the estimates of several penalties, which a kernel fills in one call."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ggmdesk.network.estimate import Estimate

# Rows of ``Batch.on_edges`` and columns of ``Batch.scalars``.
VALUE, PARTIAL_CORRELATION, FORWARD_COEFFICIENT, BACKWARD_COEFFICIENT = range(4)
N_EDGES, LOG_DETERMINANT, VIOLATION, CONVERGED, WORK = range(5)

_ENTRIES_PER_CALL = 16_000


class Batch(NamedTuple):
    """Each array has a leading axis of penalties."""

    edge_index: np.ndarray
    on_edges: np.ndarray
    diagonals: np.ndarray
    scalars: np.ndarray

    @classmethod
    def empty(
        cls, n_penalties: int, n_genes: int, most_edges: int, least_size: int = 1, with_regressions: bool = False
    ) -> "Batch":
        # On few genes one penalty is over so soon that threads would spend their time passing the GIL around.
        size = max(1, min(n_penalties, max(least_size, _ENTRIES_PER_CALL // n_genes**2)))
        return cls(
            np.empty((size, most_edges + 1, 2), np.int32),
            np.empty((size, 4 if with_regressions else 1, most_edges + 1)),
            np.empty((size, n_genes)),
            np.zeros((size, 5)),
        )

    @property
    def size(self) -> int:
        return len(self.edge_index)

    def estimates(self, count: int) -> Iterator[Estimate]:
        """Copies of the first ``count``, each no larger than its edges need."""
        for k, (n_edges, log_determinant, violation, converged, work) in enumerate(self.scalars[:count].tolist()):
            on_edges = self.on_edges[k, :, : int(n_edges)].copy()
            yield Estimate(
                self.edge_index[k, : int(n_edges)].copy(),
                on_edges[VALUE],
                self.diagonals[k].copy(),
                log_determinant,
                violation,
                bool(converged),
                work,
                *((on_edges[PARTIAL_CORRELATION], on_edges[FORWARD_COEFFICIENT:]) if len(on_edges) > 1 else ()),
            )
