"""Output buffers for the estimates at several penalties, which a kernel fills in one call."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ggmdesk.network.estimate import Estimate

# Rows of ``Batch.edge_values`` and columns of ``Batch.scalars``.
VALUE, PARTIAL_CORRELATION, FORWARD_COEFFICIENT, BACKWARD_COEFFICIENT = range(4)
N_EDGES, LOG_DETERMINANT, VIOLATION, CONVERGED, WORK = range(5)

_ENTRIES_PER_CALL = 16_000


class Batch(NamedTuple):
    """The estimates at up to ``size`` penalties, along the first axis of each array."""

    edge_index: np.ndarray  # (size, max_edges + 1, 2)
    edge_values: np.ndarray  # (size, 1 or 4, max_edges + 1)
    diagonals: np.ndarray  # (size, p)
    scalars: np.ndarray  # (size, 5)

    @classmethod
    def empty(
        cls, n_penalties: int, n_genes: int, max_edges: int, min_size: int = 1, with_regressions: bool = False
    ) -> Batch:
        """Allocate a batch for at most ``n_penalties``: many on few genes, and ``min_size`` on many."""
        # On few genes one penalty is over so soon that threads would spend their time passing the GIL around.
        size = max(1, min(n_penalties, max(min_size, _ENTRIES_PER_CALL // n_genes**2)))
        return cls(
            np.empty((size, max_edges + 1, 2), np.int32),
            np.empty((size, 4 if with_regressions else 1, max_edges + 1)),
            np.empty((size, n_genes)),
            np.zeros((size, 5)),
        )

    @property
    def size(self) -> int:
        """The number of penalties that it can hold."""
        return len(self.edge_index)

    def estimates(self, count: int) -> Iterator[Estimate]:
        """Yield copies of the first ``count`` estimates, each no larger than its edges need."""
        for k, (n_edges, log_determinant, violation, converged, work) in enumerate(self.scalars[:count].tolist()):
            edge_values = self.edge_values[k, :, : int(n_edges)].copy()
            yield Estimate(
                self.edge_index[k, : int(n_edges)].copy(),
                edge_values[VALUE],
                self.diagonals[k].copy(),
                log_determinant,
                violation,
                bool(converged),
                work,
                *(
                    (edge_values[PARTIAL_CORRELATION], edge_values[FORWARD_COEFFICIENT:])
                    if len(edge_values) > 1
                    else ()
                ),
            )
