"""The families of true graphs. NN, BG and RN are those of Maldonado and Ruiz (2022)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree


@dataclass(frozen=True)
class Family:
    """Describes a kind of true graph with one parameter. ``graph`` and ``objection`` take p and that parameter."""

    label: str
    parameter: str  # what its one number means
    usual_values: tuple[float, ...]  # the defaults of the study form
    graph: Callable[[int, float, np.random.Generator], np.ndarray]  # the upper triangle of the adjacency matrix
    objection: Callable[[int, float], str]  # why a value is impossible with p genes, or ""


def _nearest_neighbours(p: int, k: float, rng: np.random.Generator) -> np.ndarray:
    points = rng.uniform(size=(p, 2))
    near = np.zeros((p, p), bool)
    np.put_along_axis(near, KDTree(points).query(points, int(k) + 1)[1], True, axis=1)
    return np.triu(near & near.T, 1)


def _blocks(p: int, q: float, _: np.random.Generator) -> np.ndarray:
    block = np.arange(p) * int(q) // p
    return np.triu(block[:, None] == block, 1)


def _random(p: int, probability: float, rng: np.random.Generator) -> np.ndarray:
    return np.triu(rng.random((p, p)) < probability, 1)


def _hubs(p: int, n_hubs: float, rng: np.random.Generator) -> np.ndarray:
    same_block = _blocks(p, n_hubs, rng)
    is_first_of_its_block = same_block.sum(axis=0) == 0
    return same_block & is_first_of_its_block[:, None]


def _band(p: int, width: float, _: np.random.Generator) -> np.ndarray:
    return np.triu(np.tri(p, k=int(width), dtype=bool), 1)


def _scale_free(p: int, edges_per_gene: float, rng: np.random.Generator) -> np.ndarray:
    import networkx  # slow to import

    graph = networkx.barabasi_albert_graph(p, int(edges_per_gene), seed=int(rng.integers(2**32)))
    return np.triu(networkx.to_numpy_array(graph, range(p), dtype=bool), 1)


def _whole_and_below_p(name: str) -> Callable[[int, float], str]:
    return lambda p, value: (
        "" if value % 1 == 0 and 1 <= value < p else f"{name} must be a whole number from 1 to {p - 1}"
    )


def _divides_p(p: int, q: float) -> str:
    return "" if q % 1 == 0 and q >= 1 and p % q == 0 else "q must be a whole number that divides p"


def _is_probability(_: int, probability: float) -> str:
    return "" if 0 <= probability <= 1 else "the probability must be from 0 to 1, written with a point"


FAMILIES = {
    "NN": Family(
        "Nearest neighbours",
        "k, the neighbours each gene looks for",
        (2, 5, 10),
        _nearest_neighbours,
        _whole_and_below_p("k"),
    ),
    "BG": Family("Blocks", "q, the number of equal blocks", (10, 25), _blocks, _divides_p),
    "RN": Family("Random", "The probability that a pair is joined", (0.02, 0.05, 0.1), _random, _is_probability),
    "hub": Family("Hubs", "The number of hubs", (5, 10), _hubs, _whole_and_below_p("the number of hubs")),
    "band": Family(
        "Band", "How many genes on each side a gene is joined to", (1, 2, 3), _band, _whole_and_below_p("the width")
    ),
    "scale-free": Family(
        "Scale-free",
        "The edges that each new gene brings",
        (1, 2),
        _scale_free,
        _whole_and_below_p("the number of edges"),
    ),
}
