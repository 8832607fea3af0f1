"""The lassos of sixteen genes at once, one in each lane of a vector.

One gene's coordinate descent waits on each step for the one before. Side by side, the work is a matrix product
instead, which wins wherever a good share of the coefficients are not zero.
"""

from typing import Any

import numpy as np

from ggmdesk.kernels import inlined
from ggmdesk.kernels.rows import padded
from ggmdesk.kernels.simd import (
    VECTOR_BYTES,
    difference,
    largest,
    load,
    magnitude,
    maximum,
    minimum,
    multiply_add,
    spread,
    store,
)

LANES = VECTOR_BYTES // 4
ROWS = 8  # worked out together, in registers. Reads run this far past the end of a Gram matrix's row.
TARGET, BETA, FIT, PENALTY = range(4)


def block_room(p: int) -> np.ndarray:
    """For each of the four quantities, a vector for each gene."""
    return padded(4 * (p + ROWS), LANES, np.float32).reshape(4, -1, LANES)


@inlined
def _entries(gram: np.ndarray, row: int, column: int) -> Any:
    """``ROWS`` entries from gram[row, column] on. They are read by flat index, as they can run on into the next row."""
    flat, at = gram.flat, row * gram.shape[1] + column
    return flat[at], flat[at + 1], flat[at + 2], flat[at + 3], flat[at + 4], flat[at + 5], flat[at + 6], flat[at + 7]


@inlined
def _fits(gram: np.ndarray, beta: np.ndarray, low: int, size: int, first: int) -> Any:
    """Rows ``first:first + ROWS`` of gram · beta."""
    a = b = c = d = e = f = g = h = spread(beta, 0.0)
    for k in range(size):
        own, row = load(beta, k * LANES), _entries(gram, low + k, low + first)
        a, b = multiply_add(spread(beta, row[0]), own, a), multiply_add(spread(beta, row[1]), own, b)
        c, d = multiply_add(spread(beta, row[2]), own, c), multiply_add(spread(beta, row[3]), own, d)
        e, f = multiply_add(spread(beta, row[4]), own, e), multiply_add(spread(beta, row[5]), own, f)
        g, h = multiply_add(spread(beta, row[6]), own, g), multiply_add(spread(beta, row[7]), own, h)
    return a, b, c, d, e, f, g, h


@inlined
def regress_block(gram: np.ndarray, room: np.ndarray, low: int, size: int, tolerance: float, max_passes: int) -> None:
    """Improve the room's coefficients on genes ``low:low + size``, and leave their fit. An infinite penalty keeps
    a coefficient at zero."""
    targets, beta, penalties = room[TARGET], room[BETA], room[PENALTY]
    zero, one = spread(beta, 0.0), spread(beta, 1.0)
    for _ in range(max_passes):
        moved = zero
        for first in range(0, size, ROWS):
            a, b, c, d, e, f, g, h = _fits(gram, beta, low, size, first)
            for step in range(ROWS):
                at, gene = (first + step) * LANES, low + first + step
                old, penalty, row = load(beta, at), load(penalties, at), _entries(gram, gene, gene)
                lowest, highest = difference(load(targets, at), penalty), multiply_add(one, penalty, load(targets, at))
                change = minimum(maximum(difference(zero, old), difference(lowest, a)), difference(highest, a))
                store(beta, at, multiply_add(one, old, change))
                moved = maximum(moved, magnitude(change))
                a, b = multiply_add(spread(beta, row[1]), change, b), multiply_add(spread(beta, row[2]), change, c)
                c, d = multiply_add(spread(beta, row[3]), change, d), multiply_add(spread(beta, row[4]), change, e)
                e, f = multiply_add(spread(beta, row[5]), change, f), multiply_add(spread(beta, row[6]), change, g)
                g = multiply_add(spread(beta, row[7]), change, h)
        if not largest(moved) > tolerance:
            break
    for first in range(0, size, ROWS):
        for step, fit in enumerate(_fits(gram, beta, low, size, first)):
            store(room[FIT], (first + step) * LANES, fit)
