"""Each gene's closest others, among more genes than a matrix of all pairs could hold."""

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import inlined, kernel

_BLOCK = 512  # genes, so that their products stay in the CPU's cache


def closest_pairs(rows: np.ndarray, count: int, cancel: CancelToken, least: float = 0.0) -> np.ndarray:
    """(n_pairs, 2): each row with the ``count`` others whose products with it are largest, and over ``least``."""
    rows, count = np.ascontiguousarray(rows, np.float32), max(1, min(count, len(rows) - 1))
    sizes, partners = np.full((len(rows), count), least, np.float32), np.full((len(rows), count), -1, np.int32)
    floors = sizes[:, 0].copy()
    for first in range(0, len(rows), _BLOCK):
        cancel.check()
        for second in range(first, len(rows), _BLOCK):
            products = rows[first : first + _BLOCK] @ rows[second : second + _BLOCK].T
            _keep_largest(products, first, second, sizes, partners, floors)
    return np.column_stack([np.nonzero(partners >= 0)[0], partners[partners >= 0]])


@inlined
def _offer(sizes: np.ndarray, partners: np.ndarray, floors: np.ndarray, gene: int, other: int, size: float) -> None:
    """Each gene's row is kept in rising order."""
    if size > floors[gene]:
        place = 0
        while place + 1 < sizes.shape[1] and sizes[gene, place + 1] < size:
            sizes[gene, place], partners[gene, place] = sizes[gene, place + 1], partners[gene, place + 1]
            place += 1
        sizes[gene, place], partners[gene, place] = size, other
        floors[gene] = sizes[gene, 0]


@kernel
def _keep_largest(
    products: np.ndarray, first: int, second: int, sizes: np.ndarray, partners: np.ndarray, floors: np.ndarray
) -> None:
    for a in range(len(products)):
        row, theirs, own = products[a], floors[second:], floors[first + a]
        for b in range(a + 1 if first == second else 0, len(row)):
            size = abs(row[np.uint32(b)])
            if size > min(own, theirs[np.uint32(b)]):
                _offer(sizes, partners, floors, first + a, second + b, size)
                _offer(sizes, partners, floors, second + b, first + a, size)
                own = floors[first + a]
