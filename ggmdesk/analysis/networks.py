"""The networks of a run, as a view shows them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import COMPARE, NetworkKey, TaskName, compared_groups
from ggmdesk.analysis.references import MatchedReferences
from ggmdesk.analysis.user_recipe import Recipe
from ggmdesk.analysis.view import Handle, View, ViewSettings
from ggmdesk.estimators.ensemble import Ensemble, members
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import BY_HAND
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.evidence.differences import Differences
from ggmdesk.evidence.edges import Evidence
from ggmdesk.evidence.stability import Stability, beyond_chance
from ggmdesk.network import Network
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.problems import Notice, Refusal, listed

# An ensemble's last members and outcome, so that it stays the same object until one of their handles moves.
_ensembles: WeakKeyDictionary[Prepared, dict[NetworkKey, tuple[tuple, Fit | Notice]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ShownNetworks:
    """A fit, or the reason there is none, for each method and group. While a run goes on, some have neither."""

    outputs: Outputs
    view: View

    def shown_with(self, **changes: Any) -> Self:
        """The same outputs through a changed view."""
        return replace(self, view=self.view.but(**changes))

    # The outputs as they are

    @cached_property
    def recipe(self) -> Recipe:
        """The recipe that would give these results again, shown as they are now."""
        return Recipe(**dict(self.outputs.recipe) | dict(self.view.part(ViewSettings)))

    @property
    def data(self) -> Prepared:
        """The prepared data, with its ``steps`` and ``notices``."""
        assert self.outputs.data is not None
        return self.outputs.data

    @property
    def tests(self) -> dict[str, PairTests]:
        """The tests of all pairs, by group."""
        return self.outputs.tests

    @property
    def stability(self) -> dict[NetworkKey, Stability]:
        """The stability of the networks that have been resampled."""
        return self.outputs.stability

    @cached_property
    def differences(self) -> Differences | None:
        """The test between groups, if it was made."""
        if (found := self.outputs.differences) is None:
            return None
        # A pooled network's modules owe nothing to which sample is in which group.
        modules = self.shown(self.main_key).modules if self.fits and self.main_key.group == POOLED else None
        return replace(found, levels=self.data.levels_between(found.groups), module_labels=modules)

    @property
    def methods(self) -> list[str]:
        """The names of the methods that were to be fitted."""
        return [method.name for method in self.outputs.plan.methods]

    @property
    def groups(self) -> list[str]:
        """The names of the datasets: each group's, and "pooled"."""
        return list(self.data.datasets)

    @property
    def planned(self) -> list[NetworkKey]:
        """Every network that the recipe asks for."""
        return [NetworkKey(method, group) for group in self.groups for method in self.methods]

    @property
    def fitted_to_data(self) -> list[NetworkKey]:
        """Of those, all but the ensembles', which are made from these."""
        names = [method.name for method in members(self.outputs.plan.methods)]
        return [key for key in self.planned if key.method in names]

    @property
    def compares(self) -> bool:
        """Whether the plan has a test between groups."""
        return COMPARE in self.outputs.plan.tasks

    @property
    def compared_groups(self) -> list[str]:
        """The groups that such a test is about."""
        return compared_groups(self.recipe, self.data)

    # Fits

    @cached_property
    def fits(self) -> dict[NetworkKey, Fit]:
        """The fits that are there to be shown."""
        return {key: outcome for key, outcome in self._outcomes.items() if isinstance(outcome, Fit)}

    @cached_property
    def failures(self) -> dict[NetworkKey, Notice]:
        """Why each network that failed did."""
        return {key: outcome for key, outcome in self._outcomes.items() if isinstance(outcome, Notice)}

    @cached_property
    def _outcomes(self) -> dict[NetworkKey, Fit | Notice]:
        outputs, found = self.outputs, dict[NetworkKey, Fit | Notice]()
        for name, reason in outputs.failed.items():
            found |= {NetworkKey(name.subject, group): reason for group in name.groups if name.kind == "fit"}
        for key in self.fitted_to_data:
            if untested := outputs.failed.get(TaskName("test", groups=(key.group,))):
                found[key] = untested
            elif key in outputs.fits and key.group in outputs.tests:  # a network is not shown without its evidence
                found[key] = outputs.fits[key]
        for ensemble in [method for method in outputs.plan.methods if isinstance(method, Ensemble)]:
            for group in self.groups:
                keys = [key for key in self.fitted_to_data if key.group == group]
                if all(key in found for key in keys):
                    fits = {key: fit for key in keys if isinstance(fit := found[key], Fit)}
                    networks = [fit.path[self._step(key, fit)] for key, fit in fits.items()]
                    found[NetworkKey(ensemble.name, group)] = self._combined(ensemble, group, networks)
        return {key: found[key] for key in self.planned if key in found}

    def _combined(self, ensemble: Ensemble, group: str, networks: list[Network]) -> Fit | Notice:
        known, key, inputs = (
            _ensembles.setdefault(self.data, {}),
            NetworkKey(ensemble.name, group),
            (ensemble, *networks),
        )
        if (last := known.get(key)) is None or last[0] != inputs:
            try:
                last = inputs, ensemble.combine(networks)
            except Refusal as refusal:
                last = inputs, Notice.of_error(refusal)
            known[key] = last
        return last[1]

    # Handles

    def network(self, method: str, group: str = POOLED) -> Network:
        """One method's network for one group, with all its edges."""
        key = NetworkKey(method, group)
        if key in self.failures:
            raise Refusal(self.failures[key].message, self.failures[key].remedy)
        if key not in self.fits:
            raise Refusal(f"There is no {method} network for {group}. The methods are {listed(self.methods)}.")
        return self.fits[key].path[self.step(key)]

    @cached_property
    def networks(self) -> dict[NetworkKey, Network]:
        """Every network that is there."""
        return {key: self.network(*key) for key in self.fits}

    @property
    def main_key(self) -> NetworkKey:
        """The pooled network of the recommended method, or else of the first; failing that, the first there is."""
        return min(self.fits, key=lambda key: (key.group != POOLED, not self.fits[key].method.is_recommended))

    def step(self, key: NetworkKey) -> int:
        """Where on its path a network is taken from: the user's handle, or else tuning's choice."""
        return self._step(key, self.fits[key])

    def _step(self, key: NetworkKey, fit: Fit) -> int:
        by_hand = [handle.penalty for handle in self.view.handles if (handle.method, handle.group) == key]
        return fit.step_nearest(by_hand[-1]) if by_hand else fit.chosen

    def at_step(self, key: NetworkKey, step: int) -> Self:
        """With one network's handle at a step of its path."""
        handles = [handle for handle in self.view.handles if (handle.method, handle.group) != key]
        if step != self.fits[key].chosen:
            handles.append(Handle(method=key.method, group=key.group, penalty=self.fits[key].path[step].penalty))
        return self.shown_with(handles=handles)

    def chosen_by(self, key: NetworkKey) -> str:
        """What set a network's penalty."""
        return self.fits[key].tuning.chosen_by if self.step(key) == self.fits[key].chosen else BY_HAND

    # Evidence and filters. The arrays have one value for each of the network's edges.

    def evidence(self, group: str) -> Evidence:
        """What is known about any pair of genes in a group."""
        posteriors = (fit.tuning.posterior for key, fit in self.fits.items() if key.group == group)
        return Evidence(self.tests[group], next(filter(None, posteriors), None), self.view.holds_by == "q_value")

    def holds(self, key: NetworkKey) -> np.ndarray:
        """Which of a network's edges hold at the view's false discovery rate."""
        return self.evidence(key.group).holds(self.network(*key).edge_index, self.view.fdr)

    def is_shown(self, key: NetworkKey) -> np.ndarray:
        """Which of a network's edges pass the view's filters."""
        is_strong = np.abs(self.network(*key).strengths) >= self.view.min_strength
        return is_strong & self.holds(key) if self.view.supported_only else is_strong

    def shown(self, key: NetworkKey) -> Network:
        """A network without the edges that the view hides."""
        return self.network(*key).subset(self.is_shown(key))

    def expected_false(self, key: NetworkKey) -> float | None:
        """How many of a network's edges the Bayesian method expects to be false, if it has run."""
        posterior = self.evidence(key.group).posterior
        return float((1 - posterior.probabilities.at(self.network(*key).edge_index)).sum()) if posterior else None

    def frequencies(self, key: NetworkKey) -> np.ndarray | None:
        """The stability of a network's edges, if it was asked for."""
        return self.stability[key].frequencies[self.step(key)] if key in self.stability else None

    def beyond_chance(self, key: NetworkKey) -> np.ndarray | None:
        """The same from 0, for what a random network of this density would show, up to 1."""
        frequencies = self.frequencies(key)
        return None if frequencies is None else beyond_chance(frequencies, self.network(*key).density)

    # What is laid over them

    @property
    def positions(self) -> np.ndarray:
        """Where the genes are drawn, of shape (n_genes, 2)."""
        return self.view.arrangement.positions

    @property
    def references(self) -> MatchedReferences:
        """The view's known edges and gene sets, as far as they concern these genes."""
        return self.view.references.matched(self.data)

    @property
    def truth(self) -> Network | None:
        """The true network if the samples were simulated, or else the user's reference."""
        source = self.outputs.source
        return (source and source.true_network) or self.references.network
