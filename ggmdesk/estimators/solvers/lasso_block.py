"""The lassos of sixteen genes at once, one in each element of a SIMD vector.

One gene's coordinate descent waits on each step for the one before. Side by side, the work is a matrix product
instead, which wins wherever a good share of the coefficients are not zero.
"""

from typing import Any

import numpy as np

from ggmdesk.kernels import inlined
from ggmdesk.kernels.rows import padded
from ggmdesk.kernels.simd import (
    VECTOR_BYTES,
    absolute,
    broadcast,
    load,
    maximum,
    minimum,
    multiply_add,
    reduce_max,
    store,
    subtract,
)

BLOCK_GENES = VECTOR_BYTES // 4
BLOCK_ROWS = 8  # worked out together, in registers. Reads run this far past the end of a Gram matrix's row.
TARGET, BETA, FIT, PENALTY = range(4)


def block_workspace(p: int) -> np.ndarray:
    """Allocate (4, p + BLOCK_ROWS, BLOCK_GENES) singles, indexed by quantity, predictor and regressed gene."""
    return padded(4 * (p + BLOCK_ROWS), BLOCK_GENES, np.float32).reshape(4, -1, BLOCK_GENES)


@inlined
def _entries(gram: np.ndarray, row: int, column: int) -> Any:
    """Return ``BLOCK_ROWS`` entries from gram[row, column] on. They can run on into the next row."""
    flat, at = gram.flat, row * gram.shape[1] + column
    return flat[at], flat[at + 1], flat[at + 2], flat[at + 3], flat[at + 4], flat[at + 5], flat[at + 6], flat[at + 7]


@inlined
def _fits(gram: np.ndarray, beta: np.ndarray, low: int, size: int, first: int) -> Any:
    """Rows ``first:first + BLOCK_ROWS`` of gram · beta."""
    a = b = c = d = e = f = g = h = broadcast(beta, 0.0)
    for k in range(size):
        coefficients, row = load(beta, k * BLOCK_GENES), _entries(gram, low + k, low + first)
        a = multiply_add(broadcast(beta, row[0]), coefficients, a)
        b = multiply_add(broadcast(beta, row[1]), coefficients, b)
        c = multiply_add(broadcast(beta, row[2]), coefficients, c)
        d = multiply_add(broadcast(beta, row[3]), coefficients, d)
        e = multiply_add(broadcast(beta, row[4]), coefficients, e)
        f = multiply_add(broadcast(beta, row[5]), coefficients, f)
        g = multiply_add(broadcast(beta, row[6]), coefficients, g)
        h = multiply_add(broadcast(beta, row[7]), coefficients, h)
    return a, b, c, d, e, f, g, h


@inlined
def solve_lasso_block(
    gram: np.ndarray, workspace: np.ndarray, low: int, size: int, tolerance: float, max_passes: int
) -> None:
    """Run coordinate descent on the workspace's coefficients for genes ``low:low + size``, and store their fit.

    ``gram`` is padded, with ``BLOCK_ROWS`` + 1 spare rows. An infinite penalty keeps a coefficient at zero.
    """
    targets, beta, penalties = workspace[TARGET], workspace[BETA], workspace[PENALTY]
    zero, one = broadcast(beta, 0.0), broadcast(beta, 1.0)
    for _ in range(max_passes):
        max_change = zero
        for first in range(0, size, BLOCK_ROWS):
            a, b, c, d, e, f, g, h = _fits(gram, beta, low, size, first)
            for step in range(BLOCK_ROWS):
                at, gene = (first + step) * BLOCK_GENES, low + first + step
                old, penalty, row = load(beta, at), load(penalties, at), _entries(gram, gene, gene)
                lowest, highest = subtract(load(targets, at), penalty), multiply_add(one, penalty, load(targets, at))
                change = minimum(maximum(subtract(zero, old), subtract(lowest, a)), subtract(highest, a))
                store(beta, at, multiply_add(one, old, change))
                max_change = maximum(max_change, absolute(change))
                a = multiply_add(broadcast(beta, row[1]), change, b)
                b = multiply_add(broadcast(beta, row[2]), change, c)
                c = multiply_add(broadcast(beta, row[3]), change, d)
                d = multiply_add(broadcast(beta, row[4]), change, e)
                e = multiply_add(broadcast(beta, row[5]), change, f)
                f = multiply_add(broadcast(beta, row[6]), change, g)
                g = multiply_add(broadcast(beta, row[7]), change, h)
        if not reduce_max(max_change) > tolerance:
            break
    for first in range(0, size, BLOCK_ROWS):
        for step, fit in enumerate(_fits(gram, beta, low, size, first)):
            store(workspace[FIT], (first + step) * BLOCK_GENES, fit)
