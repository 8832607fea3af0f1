"""A chain for thousands of genes, which visits only the pairs that could be edges."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from ggmdesk.estimators.solvers.bayes.chains import Chain
from ggmdesk.estimators.solvers.bayes.pair_sweeps import Pairs, look_up_pairs, sweep_pairs
from ggmdesk.estimators.solvers.bayes.regressions import MAX_NEIGHBOURS, Regressions
from ggmdesk.estimators.solvers.bayes.slab import (
    CHANCE,
    DENSITY,
    EXPECTED,
    HUBS,
    N_EFFECTS,
    N_PARAMETERS,
    PROBABILITY,
    Prior,
    PriorGradient,
)
from ggmdesk.jobs import CancelToken

_MAX_PROBE_CHANCE = 0.1  # a likelier one is a lucky find, and stands only for itself
_RATE_FOR_CHANCE, _LEAST_RATE = 5, 0.02
_LOG_DEGREES = np.log1p(np.arange(MAX_NEIGHBOURS + 1))


class ScreenedChain(Chain):
    """Its pairs are the candidates that it was last told to `visit`."""

    def __init__(
        self, values: np.ndarray, products: np.ndarray, degrees_of_freedom: float, seed: np.random.SeedSequence
    ) -> None:
        """``values`` are `unit_rows`, and ``products`` the `products_of` them."""
        super().__init__(len(values), degrees_of_freedom, seed)
        self._state = Regressions.empty(values, products, degrees_of_freedom)
        self.visit(np.empty((0, 2), np.int32), np.empty(0))

    def visit(self, edge_index: np.ndarray, stands_for: np.ndarray, open_rate: float = 0) -> None:
        """Start afresh on these pairs, among which are all its present `edges`. Each stands for so many pairs.

        Those with a neighbour in common are visited in at least ``open_rate`` of the sweeps.
        """
        correlations, odds, scores, reports, leaning = (
            np.zeros((rows, len(edge_index)), np.float32) for rows in (1, 5, N_PARAMETERS, 4, 0)
        )
        is_edge, rates = np.zeros(len(edge_index), bool), np.ones(len(edge_index), np.float32)
        self._sums, self._reports, self._leaning = np.zeros((4, len(edge_index))), reports, leaning
        visiting = rates, np.zeros(len(edge_index)), np.zeros(len(edge_index), np.int32)
        self._pairs = Pairs(edge_index, correlations[0], is_edge, *visiting, self._sums, odds, scores, reports, leaning)
        look_up_pairs(self._state, self._pairs)
        self._likelihoods, self._stands_for, self._open_rate = None, stands_for, np.float64(open_rate)
        self.forget()

    def edges(self) -> np.ndarray:
        """Its present (n_edges, 2) edges."""
        return np.column_stack(sparse.triu(self._on_edges(np.ones_like(self._state.coefficients))).nonzero())

    def open_pairs(self, most: int) -> np.ndarray:
        """The (n_pairs, 2) pairs with the most neighbours in common, whose odds the prior may raise."""
        adjacency = self._on_edges(np.ones_like(self._state.coefficients))
        paths = sparse.triu(adjacency @ adjacency, 1, "coo")
        return np.column_stack([paths.row, paths.col])[np.argsort(-paths.data, kind="stable")[:most]]

    def residuals(self) -> np.ndarray:
        """What each gene's neighbours leave of it, as rows of unit length."""
        values = self._state.values
        left = values - self._on_edges(self._state.coefficients.astype(np.float32)) @ values
        return left / np.linalg.norm(left, axis=1, keepdims=True).clip(1e-6)

    def _on_edges(self, by_place: np.ndarray) -> sparse.csr_array:
        degrees = self._state.degrees
        is_used = np.arange(by_place.shape[1]) < degrees[:, None]
        return sparse.csr_array(
            (by_place[is_used], self._state.neighbours[is_used], np.r_[0, degrees.cumsum()]), (self._p, self._p)
        )

    def run_round(self, n_sweeps: int, cancel: CancelToken) -> None:
        super().run_round(n_sweeps, cancel)
        self._pairs.rates[:] = np.clip(_RATE_FOR_CHANCE * self.means(PROBABILITY), _LEAST_RATE, 1)

    def _sweep(self, prior: Prior, draws: np.ndarray, learns: bool, cancel: CancelToken) -> PriorGradient:
        level, usual = sweep_pairs(
            self._state, self._pairs, self._n, prior, _LOG_DEGREES, draws, self._open_rate, learns, self._rng,
            cancel.flag,
        )  # fmt: skip
        return self._gradient(prior, level, usual) if learns else PriorGradient.empty()

    def _gradient(self, prior: Prior, level: float, usual: float) -> PriorGradient:
        expected, expected_information = self._expected_of_all_pairs(prior, level, usual)
        scores, (chances, own_expected) = self._pairs.scores.astype(float), self._reports[[CHANCE, EXPECTED]]
        weights = np.where(chances < _MAX_PROBE_CHANCE, self._stands_for, 1)
        self.unlisted = max(0.0, expected[DENSITY] - own_expected.sum() - (weights - 1) @ chances)
        gradient = np.r_[scores[:N_EFFECTS] @ (weights * chances) - expected, scores[N_EFFECTS:] @ weights]
        scores[:N_EFFECTS] *= chances - own_expected
        information = scores * weights @ scores.T
        return PriorGradient(2 * gradient, 2 * information, 2 * expected, 2 * expected_information)

    def _expected_of_all_pairs(self, prior: Prior, level: float, usual: float) -> tuple[np.ndarray, np.ndarray]:
        """The effects' features, and their products, summed over the edges that the prior expects.

        Most pairs differ only in their genes' degrees. The rest, which are within two edges, are gone through.
        """
        adjacency, degrees = self._on_edges(np.ones_like(self._state.coefficients)), self._state.degrees
        close = sparse.triu(2 * adjacency @ adjacency + adjacency, 1, "coo")
        ends, (shared, is_edge) = np.array([degrees[close.row], degrees[close.col]]), np.divmod(close.data, 2)
        n_genes = np.bincount(degrees)
        n_pairs = (np.outer(n_genes, n_genes) - np.diag(n_genes)) / 2
        np.subtract.at(n_pairs, tuple(ends), 1)
        own, other = np.hstack([ends - is_edge, np.indices(n_pairs.shape).reshape(2, -1)])
        shared, counts = np.pad(shared, (0, n_pairs.size)), np.r_[np.ones(close.nnz), n_pairs.ravel()]
        by_chance = own * other / self._p
        features = np.array([
            np.ones(len(own)), np.log1p(own) + np.log1p(other) - usual,
            np.minimum(shared, 1) - np.minimum(by_chance, 1), (shared - by_chance) / ((own + other) / 2 + 1),
        ])  # fmt: skip
        chances = expit(prior.effects[HUBS] * usual - level + prior.effects @ features)
        return features @ (counts * chances), features * (counts * chances * (1 - chances)) @ features.T

    def _diagonal(self) -> np.ndarray:
        return (1 - self._state.degrees / self._n) / self._state.residuals.clip(1e-3)

    def _start_leaning(self) -> None:
        self._leaning = np.zeros((5, len(self._pairs.edge_index)), np.float32)
        self._pairs = self._pairs._replace(leaning=self._leaning)
