"""All that is learnt about how the samples depend on each other, and how it is taken out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.stats.adjustment import basis
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.factors import find_factors
from ggmdesk.stats.samples.relatedness import LEAST_LIKENESS, Series, Sets, codes_by_likeness, likeliest
from ggmdesk.stats.samples.scatter import uneven_scales
from ggmdesk.stats.samples.similarity import effective_dimension

_GENES_TO_COUNT_SAMPLES = 200  # among fewer, the median pair of genes need not be unrelated
# A network's own correlations can make independent samples seem worth three quarters, but not half.
_SEEMING_WORTH, _COUNTED_WORTH = (0, 0.5, 0.75), (0, 0.5, 1)
_NOTICEABLE_LOSS = 0.95


@dataclass(frozen=True, eq=False)
class Structure:
    """A model of the samples' covariance, in three parts, each of which may be absent."""

    scales: np.ndarray  # (n,) each sample's relative SD
    related: Sets | Series | None
    scores: np.ndarray  # (n, k) of the hidden factors
    excess: np.ndarray  # (k,) the share of each that is taken out. What stays is an ordinary sample's worth.
    worth: float = 1.0  # of each sample, as a share of an independent one, once all that is out

    @classmethod
    def none(cls, n_samples: int) -> Structure:
        """Of independent samples."""
        return cls(np.ones(n_samples), None, np.empty((n_samples, 0)), np.empty(0))

    @property
    def changes_rows(self) -> bool:
        """Whether `whiten` does anything."""
        return self.related is not None or bool((self.scales != 1).any())

    @property
    def lost_share(self) -> float:
        """Of the samples' worth. Shrinking a factor also shrinks what the network had put in its direction."""
        return 1 - self.worth * (1 - float((1 - (1 - self.excess) ** 2).sum()) / len(self.scales))

    def whiten(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Make these rows independent and equally variable. They are all the rows, unless their indices are given."""
        rows = np.arange(len(values)) if rows is None else rows
        values = values / self.scales[rows, None]
        return self.related.whiten(values, rows) if self.related else values

    def residuals(self, values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        """All the rows, whitened, and without the mean and the covariates: generalised least squares."""
        directions = basis(self.whiten(basis(covariates)))
        whitened = self.whiten(values - values.mean(axis=0))
        return whitened - directions @ (directions.T @ whitened)

    def without_factors(self, values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        """All the rows, with each gene's part in the factors taken out."""
        if not self.excess.size:
            return values
        loadings = np.linalg.lstsq(self.residuals(self.scores, covariates), self.residuals(values, covariates))[0]
        return values - (self.scores * self.excess) @ loadings


def learn_structure(
    values: np.ndarray,
    covariates: np.ndarray,
    possible_sets: Sequence[np.ndarray],
    skipped: Collection[str],
    cancel: CancelToken,
) -> Structure:
    """Learn it from (n, n_genes) values, all of which vary, given (n, any) covariates that are dealt with elsewhere.

    ``possible_sets`` are codes by which samples may belong together. ``skipped`` can name "scatter", "related",
    "factors" and "likeness". Each part is easier to see without the others, so they are learnt in turn, twice.
    """
    directions, structure = basis(covariates), Structure.none(len(values))
    n_free, values = len(values) - directions.shape[1], standardise(values)
    values = values - directions @ (directions.T @ values)

    def seen_through(part: Structure) -> np.ndarray:
        return standardise(part.residuals(part.without_factors(values, covariates), covariates))

    def with_scales(known: Structure) -> Structure:
        plain = known.without_factors(values, covariates)
        scales = uneven_scales(plain - np.average(plain, 0, known.scales**-2))
        return replace(known, scales=np.ones(len(values)) if scales is None else scales)

    def with_relatedness(known: Structure) -> Structure:
        plain = seen_through(replace(known, related=None))
        sets = (Sets.of(codes, plain) for codes in (*possible_sets, codes_by_likeness(plain, LEAST_LIKENESS)))
        return replace(known, related=likeliest([*sets, Series.of(plain)]))

    def with_factors(known: Structure) -> Structure:
        factors = find_factors(known.residuals(values, covariates), n_free, cancel)
        return replace(known, scores=standardise(values @ factors.weights), excess=factors.excess)

    parts: dict[str, Callable[[Structure], Structure]] = {
        "scatter": with_scales,
        "related": with_relatedness,
        "factors": with_factors,
    }
    for _ in range(2):
        for name, learn in parts.items():
            cancel.check()
            structure = structure if name in skipped else learn(structure)
        if not structure.excess.size:
            break
    if values.shape[1] < _GENES_TO_COUNT_SAMPLES or {"factors", "likeness"} & set(skipped):
        return structure
    seeming = effective_dimension(seen_through(structure), n_free) / n_free
    worth = float(np.interp(seeming, _SEEMING_WORTH, _COUNTED_WORTH))
    return replace(structure, worth=worth) if worth < _NOTICEABLE_LOSS else structure
