"""A figure or table that an analysis can give, and the conditions under which it can."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.plan import VALIDATE
from ggmdesk.analysis.viewport import Viewport
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES


class Item(NamedTuple):
    """A figure or table: its entry in the menus, how it is made, and when it can be."""

    label: str
    make: Callable[[Results, NetworkKey, Viewport], Any]
    is_of_one_network: bool = True
    is_planned: Callable[[Results], object] = bool  # known before any fit
    is_there: Callable[[Results, NetworkKey], object] = lambda results, key: True
    is_in_folder: bool = True

    def is_ready(self, results: Results, key: NetworkKey) -> bool:
        """Whether it can be made now, with ``key`` as the selected network."""
        is_fitted = key in results.fits if self.is_of_one_network else results.fits
        return bool(self.is_planned(results) and is_fitted and self.is_there(results, key))


def has_groups(results: Results) -> bool:
    return len(results.data.groups) > 1


def is_compared(results: Results, _: NetworkKey) -> bool:
    return results.differences is not None


def is_rewired(results: Results, _: NetworkKey) -> bool:
    return bool(results.outputs.differences and results.outputs.differences.rewiring)


def is_bayesian(results: Results) -> bool:
    return "bayes" in results.methods


def has_hubs(results: Results, key: NetworkKey) -> bool:
    posterior = results.evidence(key.group).posterior if key.group in results.tests else None
    return posterior is not None and posterior.gene_draws is not None


def is_validated(results: Results) -> bool:
    return VALIDATE in results.outputs.plan.tasks


def has_validation(results: Results, _: NetworkKey) -> bool:
    return results.outputs.validation is not None


def has_matrices(results: Results) -> bool:
    return len(results.data.genes) <= MAX_MATRIX_GENES


def has_path(results: Results, key: NetworkKey) -> bool:
    return len(results.fits[key].path) > 1
