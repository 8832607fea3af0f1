"""The rules that pick a penalty from a method's grid."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ggmdesk.estimators.method import TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.cross_validation import by_lowest_loss, by_one_standard_error
from ggmdesk.estimators.tuning.ebic import by_ebic
from ggmdesk.estimators.tuning.edge_count import by_edge_count
from ggmdesk.estimators.tuning.stars import by_stability
from ggmdesk.estimators.tuning.tunable import TunableMethod
from ggmdesk.jobs import JobGroup
from ggmdesk.problems import Notice
from ggmdesk.settings import Option


class Rule(NamedTuple):
    """A tuning rule: its name for users, the method's settings that it reads, and the function that applies it."""

    option: Option
    settings: tuple[str, ...]
    choose: Callable[[TunableMethod, StandardisedData, list[float], int, JobGroup], TuningResult]


RULES = {
    "cv": Rule(
        Option("Cross-validation", "The network that best predicts samples it has not seen."),
        ("folds", "shuffles"),
        by_lowest_loss,
    ),
    "1se": Rule(
        Option("One standard error", "The sparsest network that predicts about as well as the best."),
        ("folds", "shuffles"),
        by_one_standard_error,
    ),
    "ebic": Rule(Option("EBIC", "Each edge has to earn its place, so few are false."), ("gamma",), by_ebic),
    "stars": Rule(
        Option("StARS", "The densest network that stays much the same across subsamples."),
        ("instability",),
        by_stability,
    ),
    "edges": Rule(
        Option("Number of edges", "As near as possible to the number you ask for."), ("n_edges",), by_edge_count
    ),
}


def tune(method: TunableMethod, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
    """Choose a penalty from the method's grid by its rule."""
    grid = method.grid(data.correlation, data.n_effective).tolist()
    tuning = RULES[method.tuning].choose(method, data, grid, seed, jobs)
    if tuning.penalties[tuning.chosen] > grid[-1]:
        return tuning
    text = (
        f"Tuning chose the lowest penalty on offer ({grid[-1]:.2g}), so it did not limit the network. "
        "Trust only the strongest edges."
    )
    return replace(tuning, notices=(*tuning.notices, Notice("at_floor", text)))
