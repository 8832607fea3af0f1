"""Hidden factors: what moves many genes at once, in a way that no sparse network explains."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from ggmdesk.jobs import CancelToken
from ggmdesk.stats.correlation import standardise

_MAX_COMPONENTS = 40
_FEW_GENES, _DOMINANT = 15, 0.4  # among fewer, only a factor with this share of the variance can be told from a network
_ABOVE_EDGE = 1.05
_LEAST_SHARE_OF_GENES, _MANY_GENES = 0.08, 80
_GENES_TRIED, _MAX_NEIGHBOURS, _PATIENCE = 40, 25, 6
_GAPS, _SURCHARGES = (1.2, 2.2), (1.0, -1.5)  # on a factor's price, in twice the log-likelihood
_WIDE, _LARGE_SHARE = 200, 0.1
_LEAST_OWN_VARIANCE = 0.02


@dataclass(frozen=True, eq=False)
class Factors:
    """A sample's scores are its residuals times ``weights``. Of each, the share ``excess`` is to be taken out."""

    weights: np.ndarray  # (n_genes, k)
    excess: np.ndarray  # (k,)


def find_factors(residuals: np.ndarray, n_free: int, cancel: CancelToken) -> Factors:
    """The factors of residuals whose rows are independent, and have ``n_free`` degrees of freedom.

    A principal component is one if it stands out from chance (Marchenko and Pastur 1967), is spread over many genes,
    and predicts those better than their best few neighbours do. Any other is a module, and is left as it is.
    """
    n_genes = residuals.shape[1]
    standardised = standardise(residuals) / np.sqrt(len(residuals))
    if len(standardised) > n_genes:  # only the genes' products matter, and fewer rows can hold those
        standardised = np.linalg.qr(standardised, mode="r")
    variances, scores = np.linalg.eigh(standardised @ standardised.T)
    variances, scores = variances[::-1].clip(0), scores[:, ::-1]
    scores = scores[:, : _count_outstanding(variances, n_genes, n_free)]
    loadings = scores.T @ standardised
    rest = standardised - scores @ loadings
    widespread = np.flatnonzero(
        [
            _is_widespread(each) and not _is_a_hub(rest + np.outer(score, each), each)
            for score, each in zip(scores.T, loadings, strict=True)
        ]
    )
    gaps = variances[widespread] / variances[widespread + 1].clip(1e-12)
    # Among hundreds of genes some near copy of a factor is always at hand, but no sparse network has so large a part.
    n_large = (variances[widespread] / n_genes - 1 / n_free > _LARGE_SHARE).sum() if n_genes >= _WIDE else 0
    n_needed = _count_needed(standardised, loadings[widespread], gaps, n_free, cancel)
    factors = widespread[: max(n_large, n_needed)].tolist()
    if not factors:
        return Factors(np.empty((n_genes, 0)), np.empty(0))
    others = scores[:, [k for k in range(factors[-1]) if k not in factors]]
    weights, excess = _refined(standardised - others @ (others.T @ standardised), scores[:, factors], n_free)
    return Factors(weights / residuals.std(axis=0).clip(1e-100)[:, None], excess)


def _count_outstanding(variances: np.ndarray, n_genes: int, n_free: int) -> int:
    """How many components stand out from the rest by more than chance."""
    counts = np.arange(1, min(_MAX_COMPONENTS, n_genes // 5, n_free // 3) + 1)
    of_a_gene = (variances.sum() - variances.cumsum()[counts - 1]) / (n_genes - counts) * n_free / (n_free - counts)
    edges = _ABOVE_EDGE * of_a_gene * (1 + np.sqrt((n_genes - counts) / n_free)) ** 2
    if n_genes < _FEW_GENES:
        edges = edges.clip(_DOMINANT * n_genes)
    return int(counts[variances[counts - 1] > edges].max(initial=0))


def _chance_level(usual: float, n_genes: int, n_free: int) -> float:
    """The variance of an ordinary component. With fewer samples than genes, each has that of several genes."""
    return usual * max(1, n_genes / n_free)


def _is_widespread(loadings: np.ndarray) -> bool:
    n_involved = (loadings**2).sum() ** 2 / (loadings**4).sum()
    return bool(n_involved >= min(_LEAST_SHARE_OF_GENES * len(loadings), _MANY_GENES))


def _is_a_hub(values: np.ndarray, loadings: np.ndarray) -> bool:
    """Whether the component's first gene predicts its next ones better than its score does."""
    first, *others = np.argsort(-np.abs(loadings))[: min(_GENES_TRIED, len(loadings) // 2)]
    targets = values[:, others]
    scores = (values @ loadings)[:, None] - targets * loadings[others]
    by_score = (scores * targets).sum(axis=0) ** 2 / (scores**2).sum(axis=0).clip(1e-12)
    return bool(((values[:, first] @ targets) ** 2).sum() / (values[:, first] ** 2).sum() > by_score.sum())


def _count_needed(values: np.ndarray, loadings: np.ndarray, gaps: np.ndarray, n_free: int, cancel: CancelToken) -> int:
    """How many of these components, from the first on, predict genes better than a few neighbours do, by EBIC.

    ``gaps`` are the ratios of their variances to that of the next component.
    """
    if not len(loadings):
        return 0
    by_share = np.argsort(-(loadings**2).sum(axis=0))[: max(_GENES_TRIED, values.shape[1] // 2)]
    tried = by_share[:: max(1, len(by_share) // _GENES_TRIED)]
    regressions = _Regressions(values, tried, n_free)
    without, gains = regressions.least_costs(), [0.0]
    for count, (each, gap) in enumerate(zip(loadings, gaps, strict=True), 1):
        cancel.check()
        # A gene is left out of the score that is to predict it.
        regressions.add((values @ each)[:, None] - values[:, tried] * each[tried])
        # Neighbours can stand in for strong factors, but a network's components seldom fall off in a step.
        price = count * (np.log(n_free) + np.interp(gap, _GAPS, _SURCHARGES))
        # A hub gains a great deal from the score of its own neighbours, so the highest gains are not counted.
        of_genes = np.sort(without - regressions.least_costs())[: -max(1, len(tried) // 10)]
        gains.append(of_genes.mean() - price)
        if len(gains) - np.argmax(gains) > _PATIENCE:
            break
    return int(np.argmax(gains))


class _Regressions:
    """Of some of the genes, each on its own predictors, which are added one at a time."""

    def __init__(self, values: np.ndarray, tried: np.ndarray, n_free: int) -> None:
        self._values, self._n_free, self._left = values, n_free, values[:, tried]
        self._used: tuple[np.ndarray, ...] = ()
        # Of each gene as a predictor (rows), the variance that is new to each regression (columns).
        self._new = np.tile((values**2).sum(axis=0)[:, None], len(tried))
        self._new[tried, np.arange(len(tried))] = np.inf

    def add(self, predictors: np.ndarray) -> None:
        """Give each regression its column of these."""
        for earlier in self._used:
            predictors = predictors - earlier * (earlier * predictors).sum(axis=0)
        unit = predictors / np.linalg.norm(predictors, axis=0).clip(1e-9)
        self._left = self._left - unit * (unit * self._left).sum(axis=0)
        self._new, self._used = self._new - (self._values.T @ unit) ** 2, (*self._used, unit)

    def least_costs(self) -> np.ndarray:
        """Each regression's EBIC, once it has its best neighbours as well, by forward selection."""
        trial, price = copy(self), np.log(self._n_free) + np.log(self._values.shape[1])
        least = trial._misfit()
        for count in range(1, min(_MAX_NEIGHBOURS, (self._n_free - len(self._used)) // 4) + 1):
            gains = (self._values.T @ trial._left) ** 2 / trial._new.clip(1e-6)
            trial.add(self._values[:, gains.argmax(axis=0)])
            if ((costs := trial._misfit() + price * count) > least).all():
                break
            least = np.minimum(least, costs)
        return least

    def _misfit(self) -> np.ndarray:
        return self._n_free * np.log((self._left**2).sum(axis=0).clip(1e-9))


def _refined(values: np.ndarray, scores: np.ndarray, n_free: int) -> tuple[np.ndarray, np.ndarray]:
    """Factor analysis from these components: a gene counts by how little of it is its own noise."""
    (n_genes, k), excess = (values.shape[1], scores.shape[1]), np.zeros(scores.shape[1])
    totals = (values**2).sum(axis=0)
    for _ in range(8):
        explained = (1 - (1 - excess) ** 2) @ (scores.T @ values) ** 2
        noise = np.sqrt((totals - explained).clip(_LEAST_OWN_VARIANCE))
        scaled = values / noise
        loadings = np.linalg.qr(scaled.T @ scores)[0]
        scores, spreads, rotation = np.linalg.svd(scaled @ loadings, full_matrices=False)
        usual = ((scaled**2).sum() - (spreads**2).sum()) / (n_genes - k) * n_free / (n_free - k)
        excess = (1 - np.sqrt(_chance_level(usual, n_genes, n_free)) / spreads).clip(0)
    return loadings @ rotation.T / noise[:, None], excess
