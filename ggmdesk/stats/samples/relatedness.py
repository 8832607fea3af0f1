"""Samples that resemble each other: sets from one subject, and neighbours in a series."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

from ggmdesk.stats.multiplicity import benjamini_hochberg
from ggmdesk.stats.samples.similarity import effective_genes, unit_rows

MAX_SET_SIZE = 8  # larger sets of like samples are batches, which the hidden factors cover
LEAST_LIKENESS = 0.6  # of two samples that are taken for one subject's by their values alone
_MAX_SAMPLES_COMPARED, _MEMBERS_LOOKED_AT = 4000, 500
_LEAST_CORRELATION, _MOST_CORRELATION = 0.15, 0.98
_STANDARD_ERRORS = 4.5
_FDR = 0.01
_ALLOWANCE = 0.2


@dataclass(frozen=True, eq=False)
class Sets:
    """Samples with one code correlate equally, and others not at all."""

    codes: np.ndarray  # (n,) whole numbers from 0
    correlation: float

    @classmethod
    def of(cls, codes: np.ndarray, standardised: np.ndarray) -> Sets | None:
        """These sets with their intraclass correlation, or None if chance could explain it."""
        rows, sizes = unit_rows(standardised), np.bincount(codes)
        if not (n_pairs := (sizes * (sizes - 1)).sum() / 2):
            return None
        correlation = ((_sums(rows, codes) ** 2).sum() - (rows**2).sum()) / (2 * n_pairs)
        chance = _STANDARD_ERRORS / np.sqrt(n_pairs * effective_genes(standardised))
        # In large sets even a weak correlation adds up.
        least = _LEAST_CORRELATION / np.sqrt(max(1, 2 * n_pairs / len(codes)))
        return cls(codes, min(correlation, _MOST_CORRELATION)) if correlation > max(chance, least) else None

    @property
    def gain(self) -> float:
        """Twice the log-likelihood for each gene, over that of independent samples."""
        others = np.maximum(np.bincount(self.codes) - 1, 0)
        return float(-(others * np.log(1 - self.correlation) + np.log(1 + others * self.correlation)).sum())

    def closeness(self, standardised: np.ndarray) -> float:
        """Typically, a sample's squared distance to the nearest in its set over that to the nearest outside it."""
        members = np.flatnonzero(np.bincount(self.codes)[self.codes] > 1)[:_MEMBERS_LOOKED_AT]
        squares = (standardised**2).sum(axis=1)
        distances = squares[members, None] + squares - 2 * standardised[members] @ standardised.T
        distances[np.arange(len(members)), members] = np.inf
        is_inside = self.codes[members, None] == self.codes
        inside, outside = (distances.min(axis=1, where=mask, initial=np.inf) for mask in (is_inside, ~is_inside))
        return float(np.median(inside / outside.clip(1e-12)))

    def whiten(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Make the values of these rows independent. Only they are used, so no group borrows from another."""
        codes = self.codes[rows]
        sizes = np.bincount(codes)[codes, None]
        means = _sums(values, codes)[codes] / sizes
        return means / np.sqrt(1 + (sizes - 1) * self.correlation) + (values - means) / np.sqrt(1 - self.correlation)


@dataclass(frozen=True, eq=False)
class Series:
    """Each sample follows from the one before it, as a first-order autoregression."""

    n_samples: int
    correlation: float

    @classmethod
    def of(cls, standardised: np.ndarray) -> Series | None:
        """The series in the order of the rows, or None unless likeness fades with distance as it would in one."""
        rows, n = unit_rows(standardised), len(standardised)
        first, second, third = ((rows[lag:] * rows[:-lag]).sum() / (n - lag) for lag in (1, 2, 3))
        if first < max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(n * effective_genes(standardised))):
            return None
        # In a table sorted by batch it does not fade, and in one of pairs it is gone at once.
        if first - third < 0.5 * (first - first**3) or second < first**2 - 0.15:
            return None
        # Taking out the mean lowers the estimate by about this much (Kendall 1954).
        return cls(n, min(first + (1 + 3 * first) / n, _MOST_CORRELATION))

    @property
    def gain(self) -> float:
        """As for `Sets`."""
        return float(-(self.n_samples - 1) * np.log(1 - self.correlation**2))

    def whiten(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Keep what is new in each of these rows, given the one before it."""
        carried = self.correlation ** np.diff(rows)[:, None]
        return np.vstack([values[:1], (values[1:] - carried * values[:-1]) / np.sqrt(1 - carried**2)])


def _sums(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return coo_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ values


def codes_by_likeness(standardised: np.ndarray, least: float) -> np.ndarray:
    """A code for each sample, shared by those that correlate at ``least`` and more than chance allows."""
    n = len(standardised)
    if n > _MAX_SAMPLES_COMPARED:
        return np.arange(n)
    rows = unit_rows(standardised)
    cosines = np.triu(rows @ rows.T, 1)
    first, second = np.nonzero(cosines > least)
    squares = cosines[first, second].clip(max=1) ** 2
    p_values = betainc((effective_genes(standardised) - 1) / 2, 0.5, 1 - squares) / 2
    # The rate is over all pairs, of which only these can pass.
    is_alike = benjamini_hochberg(p_values) <= _FDR * len(p_values) / (n * (n - 1) / 2)
    links = coo_array((np.ones(is_alike.sum()), (first[is_alike], second[is_alike])), (n, n))
    codes = _with_stragglers(connected_components(links, directed=False)[1], cosines + cosines.T, least)
    is_crowd = np.bincount(codes)[codes] > MAX_SET_SIZE
    return np.unique(np.where(is_crowd, n + np.arange(n), codes), return_inverse=True)[1]


def _with_stragglers(codes: np.ndarray, cosines: np.ndarray, least: float) -> np.ndarray:
    """If most samples have a partner, so probably have the rest. Those that are each other's nearest are paired."""
    alone = np.flatnonzero(np.bincount(codes)[codes] == 1)
    if not 1 < len(alone) < len(codes) / 2:
        return codes
    among = cosines[np.ix_(alone, alone)]
    nearest, each = among.argmax(axis=1), np.arange(len(alone))
    is_paired = (nearest[nearest] == each) & (among[each, nearest] > least - _ALLOWANCE)
    codes = codes.copy()
    codes[alone[is_paired]] = codes[alone[np.minimum(each, nearest)[is_paired]]]
    return codes


def likeliest(candidates: Iterable[Sets | Series | None]) -> Sets | Series | None:
    """The one that explains the most, with an edge for the earlier ones, which are the simpler to believe."""
    best = None
    for candidate in filter(None, candidates):
        if best is None or candidate.gain > 1.15 * best.gain:
            best = candidate
    return best
