"""The networks of an analysis, and tables made from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ggmdesk.analysis.recipe import Handle, Recipe
from ggmdesk.estimators import METHODS
from ggmdesk.estimators.fitting import Fit
from ggmdesk.jobs import Cancel
from ggmdesk.network import Network
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.problems import Notice, Refusal, listed
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.enough import design_around, generic_model
from ggmdesk.simulation.models import GraphModel
from ggmdesk.simulation.scores import score_table


class Key(NamedTuple):
    method: str
    group: str

    @property
    def title(self) -> str:
        return f"{METHODS[self.method].label} · {self.group}"


@dataclass(frozen=True, eq=False)
class Results:
    """A fit, or the reason there is none, for each method and group. While it runs, some have neither."""

    recipe: Recipe
    data: Prepared
    positions: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # the layout all networks share
    fits: dict[Key, Fit] = field(default_factory=dict)
    failures: dict[Key, str] = field(default_factory=dict)

    @property
    def methods(self) -> list[str]:
        return [method.name for method in self.recipe.methods]

    @property
    def groups(self) -> list[str]:
        return list(self.data.datasets)

    @property
    def planned(self) -> list[Key]:
        return [Key(method, group) for group in self.groups for method in self.methods]

    @cached_property
    def networks(self) -> dict[Key, Network]:
        return {key: self.network(*key) for key in self.planned if key in self.fits}

    @cached_property
    def truth(self) -> Network | None:
        """The true network, if the samples were simulated."""
        return self.recipe.simulation.truth().network if self.recipe.simulation else None

    def study_around(self, method: str, group: str, generic: bool, cancel: Cancel) -> Design:
        """A study of one fitted network, or of a generic one of its size, around its number of samples."""
        if group not in self.groups:
            raise Refusal(f"There is no group called ‘{group}’. Choose from {listed(self.groups)}.")
        dataset, p = self.data.datasets[group], len(self.data.genes)
        model = generic_model(p) if generic else GraphModel.fitted(self.network(method, group), dataset, cancel)
        return design_around(model, p, len(dataset.values), self.recipe.methods, self.recipe.seed)

    def network(self, method: str, group: str = POOLED) -> Network:
        key = Key(method, group)
        if key not in self.fits:
            missing = f"There is no {method} network for {group}. The methods are {listed(self.methods)}."
            raise Refusal(self.failures.get(key, missing))
        return self.fits[key].path[self.step(key)]

    def step(self, key: Key) -> int:
        """Where on its path a network is taken from: the user's handle, or else tuning's choice."""
        by_hand = [handle.penalty for handle in self.recipe.handles if (handle.method, handle.group) == key]
        return self.fits[key].step_nearest(by_hand[-1]) if by_hand else self.fits[key].chosen

    def at_step(self, key: Key, step: int) -> Self:
        handles = [handle for handle in self.recipe.handles if (handle.method, handle.group) != key]
        if step != self.fits[key].chosen:
            handles.append(Handle(method=key.method, group=key.group, penalty=self.fits[key].path[step].penalty))
        return replace(self, recipe=self.recipe.but(handles=handles))

    def is_tuned(self, key: Key) -> bool:
        return self.fits[key].losses is not None and self.step(key) == self.fits[key].chosen

    @property
    def notices(self) -> list[Notice]:
        return [*self.data.notices, *self.fit_notices()]

    def fit_notices(self) -> list[Notice]:
        found: list[tuple[str, Notice]] = []
        for key in self.planned:
            if key in self.failures:
                found.append((key.title, Notice("failed", self.failures[key])))
            elif fit := self.fits.get(key):
                found += [(key.group, notice) for notice in fit.data_notices]
                found += [(key.title, notice) for notice in fit.notices(self.step(key))]
        # The same sentence about several networks is said once.
        places: dict[Notice, dict[str, None]] = {}
        for place, notice in found:
            places.setdefault(notice, {})[place] = None
        return [Notice(notice.kind, f"{', '.join(where)}: {notice.message}") for notice, where in places.items()]

    def summary(self) -> pd.DataFrame:
        """One row per network."""
        table = pd.DataFrame(
            [
                {
                    "group": key.group,
                    "method": key.method,
                    "n_samples": len(self.data.datasets[key.group].values),
                    "n_genes": network.n_varying,
                    "penalty": network.penalty,
                    "edges": network.n_edges,
                    "density": network.density,
                    "penalty_chosen_by": "cross-validation" if self.is_tuned(key) else "hand",
                    "converged": network.converged,
                }
                for key, network in self.networks.items()
            ]
        )
        return table.join(score_table(list(self.networks.values()), self.truth)) if self.truth else table

    def edges(self, key: Key | None = None) -> pd.DataFrame:
        """The edge table of one network, or of them all."""
        keys = [key] if key else self.networks
        table = pd.concat(
            [self.network(*k).edges().assign(method=k.method, group=k.group) for k in keys], ignore_index=True
        )
        if self.truth:
            found, true = (pd.MultiIndex.from_frame(t[["Source", "Target"]]) for t in (table, self.truth.edges()))
            table["truth"] = np.where(found.isin(true), "found", "false")
        return table
