"""What goes wrong with real samples, to be done to simulated ones. Each takes (n, p) values of about unit variance."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

Generator = np.random.Generator
FlawName = Literal[
    "batches",
    "factors",
    "drift",
    "loading",
    "proportions",
    "noisy-samples",
    "low-sample",
    "heavy-tails",
    "replicates",
    "pairs",
    "series",
    "stray-values",
]
_RELATED = 0.8


class Flaw(NamedTuple):
    """A flaw, as a phrase for people and as a change of the values."""

    description: str
    spoil: Callable[[np.ndarray, Generator], np.ndarray]


def _with_scores(values: np.ndarray, scores: np.ndarray, rng: Generator) -> np.ndarray:
    return values + scores @ rng.normal(size=(scores.shape[1], values.shape[1]))


def _batches(values: np.ndarray, rng: Generator) -> np.ndarray:
    return _with_scores(values, 1.5 * (rng.permutation(len(values)) % 2)[:, None], rng)


def _factors(values: np.ndarray, rng: Generator) -> np.ndarray:
    return _with_scores(values, 0.5 * rng.normal(size=(len(values), 4)), rng)


def _drift(values: np.ndarray, rng: Generator) -> np.ndarray:
    return _with_scores(values, np.linspace(-1.3, 1.3, len(values))[:, None], rng)


def _loading(values: np.ndarray, rng: Generator) -> np.ndarray:
    return values + rng.normal(size=(len(values), 1))


def _proportions(values: np.ndarray, rng: Generator) -> np.ndarray:
    return values - values.mean(axis=1, keepdims=True)


def _noisy_samples(values: np.ndarray, rng: Generator) -> np.ndarray:
    return values + 6 * (rng.permutation(len(values)) < 2)[:, None] * rng.normal(size=values.shape)


def _low_sample(values: np.ndarray, rng: Generator) -> np.ndarray:
    return values - 5 * (rng.permutation(len(values)) < 1)[:, None]


def _heavy_tails(values: np.ndarray, rng: Generator) -> np.ndarray:
    return values / np.sqrt(rng.chisquare(4, (len(values), 1)) / 4)


def _replicates(values: np.ndarray, rng: Generator) -> np.ndarray:
    copies = np.repeat(values, 3, axis=0)
    return rng.permutation(copies + 0.25 * rng.normal(size=copies.shape))


def _pairs(values: np.ndarray, rng: Generator) -> np.ndarray:
    spoilt, half = values.copy(), len(values) // 2
    spoilt[-half:] = _RELATED * values[:half] + np.sqrt(1 - _RELATED**2) * values[-half:]
    return rng.permutation(spoilt)


def _series(values: np.ndarray, rng: Generator) -> np.ndarray:
    spoilt = values.copy()
    for row in range(1, len(values)):
        spoilt[row] = _RELATED * spoilt[row - 1] + np.sqrt(1 - _RELATED**2) * values[row]
    return spoilt


def _stray_values(values: np.ndarray, rng: Generator) -> np.ndarray:
    spoilt = values.copy()
    spoilt[rng.integers(len(values)), :8] += 12
    return spoilt


FLAWS: dict[FlawName, Flaw] = {
    "batches": Flaw("two hidden batches", _batches),
    "factors": Flaw("four hidden factors", _factors),
    "drift": Flaw("a drift over the run", _drift),
    "loading": Flaw("uneven loading", _loading),
    "proportions": Flaw("every sample made to add up alike", _proportions),
    "noisy-samples": Flaw("two very noisy samples", _noisy_samples),
    "low-sample": Flaw("one sample far too low", _low_sample),
    "heavy-tails": Flaw("heavy tails (t₄)", _heavy_tails),
    "replicates": Flaw("each sample measured three times", _replicates),
    "pairs": Flaw("two samples from each subject (r = 0.8)", _pairs),
    "series": Flaw("a time series (r = 0.8)", _series),
    "stray-values": Flaw("one sample far off in eight genes", _stray_values),
}
