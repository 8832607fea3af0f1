"""A network that could have given the user's samples, with the weak edges that those could not show."""

from itertools import product

import numpy as np
from scipy.special import softmax

from ggmdesk.prepare import Dataset
from ggmdesk.simulation.models import GraphModel
from ggmdesk.stats.correlation import correlate, standardise

_SIZES = np.arange(0.02, 0.9, 0.01)
# The laws of strength that are weighed up are log-uniform. Each has a strongest edge and a range below that.
_STRONGEST, _DEGREES = np.geomspace(0.12, 0.89, 20), np.geomspace(0.2, 20, 24)
# Few samples say little, and then these beliefs decide. Real strengths vary widely.
_CHANCES_OF_RANGES = {1.3: 0.02, 2: 0.05, 4: 0.13, 10: 0.7, 20: 0.1}
_USUAL_STRONGEST, _USUAL_DEGREE = (0.5, 0.3), (2.5, 0.7)  # log-normal: the median, and the SD of the logarithm
_LUCK = 0.4  # standard errors, by which an edge that was found tends to look stronger than it is
_LEAST_EIGENVALUE, _MAX_DENSITY, _N_BINS = 0.05, 0.5, 200


def plausible_model(fitted: GraphModel, dataset: Dataset, holding: np.ndarray, seed: int) -> GraphModel:
    """Draw each pair's true strength, given its measured one and how strengths are spread over all pairs.

    That spread is learnt from all pairs, so the edges that only just showed stand for the many that did not. The
    (n_pairs, 2) pairs that are ``holding`` are taken to be edges, a little weaker than they were measured.
    """
    rng, p = np.random.default_rng(seed), len(fitted.genes)
    pairs, measured = np.triu_indices(p, 1), _measured(fitted, dataset)
    error = 1 / np.sqrt(max(dataset.n_effective - 3 - 2 * len(fitted.edges) / p, 2))
    bins = (np.abs(measured[pairs]).clip(max=1) * _N_BINS).astype(int)
    values = np.r_[0, _SIZES, -_SIZES]
    likelihoods = (
        np.exp(
            -((np.arctanh(np.arange(_N_BINS + 1)[:, None] / (_N_BINS + 1)) - np.arctanh(values)) ** 2) / (2 * error**2)
        )
        + 1e-300
    )
    chances = likelihoods * _spread(likelihoods, np.bincount(bins, minlength=_N_BINS + 1), p)
    matrix, drawn = np.zeros((p, p)), np.zeros(len(bins))
    for each in np.unique(bins):
        drawn[bins == each] = rng.choice(values, np.sum(bins == each), p=chances[each] / chances[each].sum())
    matrix[pairs] = drawn * np.copysign(1, measured[pairs])
    matrix += matrix.T
    seen = np.arctanh(measured[*holding.T].clip(-0.999, 0.999))
    matrix[*holding.T] = matrix[*holding.T[::-1]] = np.tanh(seen - np.sign(seen) * _LUCK * error)
    matrix = _made_possible(matrix)
    return fitted.but(edges=[(i, j, round(matrix[i, j], 10)) for i, j in np.argwhere(np.triu(matrix)).tolist()])


def _measured(fitted: GraphModel, dataset: Dataset) -> np.ndarray:
    """Every pair's partial correlation given the fitted network, by one Newton step from it."""
    precision = np.eye(len(fitted.genes))
    for i, j, strength in fitted.edges:
        precision[i, j] = precision[j, i] = -strength
    scales = np.sqrt(np.linalg.inv(precision).diagonal())
    covariance = correlate(standardise(dataset.values)) * np.outer(scales, scales)
    return precision @ covariance @ precision - 2 * precision


def _spread(likelihoods: np.ndarray, counts: np.ndarray, p: int) -> np.ndarray:
    """The share of pairs at 0 and at each signed size, averaged over the laws by how well each explains the counts."""
    laws, log_priors = [], []
    for strongest, (spread, chance), degree in product(_STRONGEST, _CHANCES_OF_RANGES.items(), _DEGREES):
        density = min(degree / (p - 1), _MAX_DENSITY)
        sizes = ((strongest / spread <= _SIZES) & (strongest >= _SIZES)) / _SIZES
        laws.append(np.r_[1 - density, np.tile(density / 2 * sizes / sizes.sum(), 2)])
        beliefs = (strongest, *_USUAL_STRONGEST), (degree, *_USUAL_DEGREE)
        log_priors.append(np.log(chance) - sum((np.log(value / usual) / sd) ** 2 for value, usual, sd in beliefs) / 2)
    return softmax(np.log(laws @ likelihoods.T) @ counts + log_priors) @ laws


def _made_possible(partial: np.ndarray) -> np.ndarray:
    """Weaken edges where they are together too strong for any distribution, and leave the others."""
    for _ in range(50):
        values, vectors = np.linalg.eigh(partial)
        if not (is_high := values > 1 - _LEAST_EIGENVALUE).any():
            return partial
        involved = np.abs(vectors[:, is_high]).max(axis=1)
        kept = 1 - 0.05 * involved / involved.max()
        partial = partial * np.outer(kept, kept)
    return partial * min(1, (1 - _LEAST_EIGENVALUE) / np.linalg.eigvalsh(partial)[-1])
