"""How badly an estimate describes held-out samples. ``held_out`` is (p, n_samples), with padded rows."""

import numpy as np

from ggmdesk.kernels import as_index, brief_kernel
from ggmdesk.kernels.rows import add_row, dot_row
from ggmdesk.network.estimate import Estimate


def likelihood_loss(estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
    """Return (tr(SΩ) − log det Ω) / p, which is infinite unless Ω is positive definite."""
    trace = _quadratic_form(held_out, estimate.edge_index, estimate.values, estimate.diagonal) / n_samples
    return (trace - estimate.log_determinant) / len(held_out)


def prediction_loss(estimate: Estimate, held_out: np.ndarray, n_samples: int) -> float:
    """Return the mean squared error of predicting each gene from its neighbours."""
    assert estimate.coefficients is not None
    return _squared_error(held_out, held_out.copy(), estimate.edge_index, estimate.coefficients) / (
        n_samples * len(held_out)
    )


@brief_kernel
def _quadratic_form(held_out: np.ndarray, edge_index: np.ndarray, values: np.ndarray, diagonal: np.ndarray) -> float:
    """Return the sum of xᵀΩx over the samples, where Ω has ``values`` (n_edges,) and ``diagonal`` (p,)."""
    n_genes, n_columns = held_out.shape
    total = 0.0
    for i in range(n_genes):
        total += diagonal[i] * dot_row(held_out, i, held_out[i], n_columns)
    for edge in range(len(edge_index)):
        total += (
            2
            * values[edge]
            * dot_row(held_out, as_index(edge_index[edge, 0]), held_out[edge_index[edge, 1]], n_columns)
        )
    return total


@brief_kernel
def _squared_error(
    held_out: np.ndarray, residuals: np.ndarray, edge_index: np.ndarray, coefficients: np.ndarray
) -> float:
    """Return the residual sum of squares, given the ``coefficients`` (2, n_edges) of each end on the other.

    ``residuals`` starts as a copy of ``held_out``.
    """
    n_genes, n_columns = held_out.shape
    for edge in range(len(edge_index)):
        for side in range(2):
            add_row(
                residuals[edge_index[edge, side]],
                -coefficients[side, edge],
                held_out,
                edge_index[edge, 1 - side],
                0,
                n_columns,
            )
    total = 0.0
    for i in range(n_genes):
        total += dot_row(residuals, i, residuals[i], n_columns)
    return total
