"""A true network: one of a family, or one that the user has fitted."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Refusal, Remedy
from ggmdesk.settings import Settings
from ggmdesk.simulation.families import FAMILIES
from ggmdesk.stats.correlation import correlate, standardise
from ggmdesk.stats.refit import refit_on_edges

FITTED = "fitted"
_GENERIC = Remedy("Use a generic graph", {"truth": "generic"})
Strengths = Literal["standard", "equal", "varied"]


class GraphModel(Settings):
    """A family and its parameter. A fitted model lists its genes and its (i, j, partial correlation) edges."""

    family: str
    parameter: float = 0
    genes: tuple[str, ...] = ()
    edges: tuple[tuple[int, int, float], ...] = ()

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.family != FITTED and self.family not in FAMILIES:
            raise Refusal(f"model: there is no family called ‘{self.family}’. Choose from {', '.join(FAMILIES)}.")
        if not all(0 <= i < j < len(self.genes) for i, j, _ in self.edges):
            raise Refusal("model: each edge must be (i, j, strength), with i < j both places in its genes.")
        return self

    def __str__(self) -> str:
        return "Fitted network" if self.family == FITTED else f"{self.family}({self.parameter:g})"

    @classmethod
    def fitted(cls, network: Network, dataset: Dataset, cancel: CancelToken) -> Self:
        """A network's edges, with strengths refitted to the data so that they make a valid model."""
        if not network.n_edges:
            raise Refusal("This network has no edges to find. Use a generic sparse graph instead.", _GENERIC)
        correlation = correlate(standardise(dataset.values))
        precision = refit_on_edges(correlation, network.edge_index, dataset.n_effective, cancel)
        strengths = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
        edges = [(i, j, round(strengths[i, j], 10)) for i, j in np.argwhere(np.triu(network.adjacency)).tolist()]
        return cls(family=FITTED, genes=network.genes, edges=edges)

    def check(self, p: int) -> None:
        """Refuse a model that cannot have p genes."""
        if self.family == FITTED:
            objection = "" if p == len(self.genes) else f"p must be {len(self.genes)}, its number of genes"
        else:
            objection = FAMILIES[self.family].objection(p, self.parameter)
        if objection:
            raise Refusal(f"model: {self} is impossible with p = {p} genes: {objection}.")


def _parse_models(given: Any) -> Any:
    """Text such as ``"NN:2,10"`` stands for a model for each value."""
    given = [given] if isinstance(given, str | GraphModel | Mapping) else given
    if not isinstance(given, list | tuple):
        return given
    return [model for entry in given for model in (_models_in(entry) if isinstance(entry, str) else [entry])]


def _models_in(text: str) -> list[GraphModel]:
    name, _, values = text.partition(":")
    family = {known.casefold(): known for known in FAMILIES}.get(name.strip().casefold(), name)
    try:
        parameters = [float(value) for value in values.replace(",", " ").split()]
    except ValueError:
        parameters = []
    if not parameters:
        raise Refusal(f"model: ‘{text}’ needs a family and then numbers, such as NN:2,10 or RN:0.05.")
    return [GraphModel(family=family, parameter=parameter) for parameter in parameters]


def _parse_model(given: Any) -> Any:
    models = _parse_models(given)
    if isinstance(models, list) and len(models) != 1:
        raise Refusal("model: one data set comes from one model. Give a single value, such as NN:5.")
    return models[0] if isinstance(models, list) else given


Models = Annotated[tuple[GraphModel, ...], BeforeValidator(_parse_models)]
OneModel = Annotated[GraphModel, BeforeValidator(_parse_model)]


@dataclass(frozen=True, eq=False)
class Truth:
    """A true network, and the means to draw samples from it."""

    network: Network  # its precision matrix is that of genes with unit variance
    factor: np.ndarray  # standard normal rows times this have the model's correlations


def generator(seed: int, *identity: object) -> np.random.Generator:
    """Random numbers that depend on what they are for, so adding to a study changes nothing already in it."""
    digest = hashlib.sha256(" ".join(map(str, (seed, *identity))).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def raw_precision(model: GraphModel, p: int, strengths: Strengths, seed: int) -> np.ndarray:
    """Ω as its family defines it, before the genes are scaled to unit variance."""
    if model.family == FITTED:
        upper = np.zeros((p, p))
        for i, j, strength in model.edges:
            upper[i, j] = -strength
        return upper + upper.T + np.eye(p)
    rng = generator(seed, model, p)
    joined = FAMILIES[model.family].graph(p, model.parameter, rng)
    signs, spread = rng.choice([-1.0, 1.0], (p, p)), rng.random((p, p))
    weights: np.ndarray | float
    if strengths == "varied":
        weights = signs * 0.1**spread
    elif model.family == "NN":
        weights = signs * (0.5 + spread / 2 if strengths == "standard" else 0.75)
    else:
        weights = 0.5 if model.family == "BG" else 0.3
    precision = joined * weights
    precision += precision.T
    if model.family in ("NN", "BG") and strengths != "varied":
        precision += np.eye(p)
        if model.family == "BG":
            return precision
    return precision + (abs(np.linalg.eigvalsh(precision)[0]) + 0.2) * np.eye(p)


def truth_of(model: GraphModel, p: int, strengths: Strengths, seed: int) -> Truth:
    """A model's one true network for this seed."""
    # A study goes round all its models for each replicate, but large ones are too big to keep them all.
    return (_many_truths if p <= 300 else _few_truths)(model, p, strengths, seed)


def _truth(model: GraphModel, p: int, strengths: Strengths, seed: int) -> Truth:
    precision = raw_precision(model, p, strengths, seed)
    try:
        factor = np.linalg.inv(np.linalg.cholesky(precision))
    except np.linalg.LinAlgError:
        raise Refusal(f"model: the strengths of {model} are too high to hold together. Lower them.") from None
    deviations = np.linalg.norm(factor, axis=0)
    factor /= deviations
    precision *= np.outer(deviations, deviations)
    genes = model.genes or tuple(f"G{k + 1:0{len(str(p))}}" for k in range(p))
    estimate = Estimate.of_matrix(precision)
    return Truth(Network(genes, p, np.nan, estimate, (factor.T @ factor)[*estimate.edge_index.T]), factor)


_many_truths, _few_truths = lru_cache(64)(_truth), lru_cache(2)(_truth)
