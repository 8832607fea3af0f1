"""The rules that pick a penalty from a method's grid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ggmdesk.estimators.tuning.cross_validation import by_lowest_loss, by_one_standard_error
from ggmdesk.estimators.tuning.ebic import by_ebic
from ggmdesk.estimators.tuning.edge_count import by_edge_count
from ggmdesk.estimators.tuning.stars import by_stability
from ggmdesk.problems import Notice
from ggmdesk.settings import Option

if TYPE_CHECKING:
    from ggmdesk.estimators.method import TuningResult
    from ggmdesk.estimators.penalised import PenalisedMethod
    from ggmdesk.estimators.standardised import StandardisedData
    from ggmdesk.jobs import JobGroup


class Rule(NamedTuple):
    option: Option
    settings: tuple[str, ...]
    choose: Callable[[PenalisedMethod, StandardisedData, list[float], int, JobGroup], TuningResult]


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


def tune(method: PenalisedMethod, sample: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
    grid = method.grid(sample.correlation, sample.n_effective).tolist()
    choice = RULES[method.tuning].choose(method, sample, grid, seed, jobs)
    if choice.penalties[choice.chosen] > grid[-1]:
        return choice
    text = (
        f"Tuning chose the lowest penalty on offer ({grid[-1]:.2g}), so it did not limit the network. "
        "Trust only the strongest edges."
    )
    return replace(choice, notices=(*choice.notices, Notice("at_floor", text)))
