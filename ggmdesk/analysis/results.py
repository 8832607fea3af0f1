"""The networks of an analysis."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib.metadata import version
from platform import python_version
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ggmdesk.analysis.genes import annotation_columns, check_gene_columns, measures
from ggmdesk.analysis.knowledge import Knowledge, over_representation
from ggmdesk.analysis.recipe import Handle, Recipe
from ggmdesk.analysis.tables import edge_table, summary_table
from ggmdesk.estimators import METHODS, affordable
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.methods.consensus import ConsensusMethod
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.evidence.differences import QUICK_GENES, Differences, default_permutations
from ggmdesk.evidence.edges import Evidence
from ggmdesk.evidence.stability import Stability
from ggmdesk.jobs import CancelToken, Job
from ggmdesk.network import Network
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.problems import Notice, Refusal, listed, merged
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.enough import design_around, generic_model
from ggmdesk.simulation.models import GraphModel


@cache
def current_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("NumPy", "SciPy", "Numba", "NetworkX")}
    return {"ggmdesk": version("ggmdesk"), "Python": python_version(), **libraries}


class NetworkKey(NamedTuple):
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
    fits: dict[NetworkKey, Fit] = field(default_factory=dict)
    failures: dict[NetworkKey, str] = field(default_factory=dict)
    tests: dict[str, PairTests] = field(default_factory=dict)  # for each group
    stability: dict[NetworkKey, Stability] = field(default_factory=dict)
    differences: Differences | None = None
    other_failures: dict[str, str] = field(default_factory=dict)
    knowledge: Knowledge = field(default_factory=Knowledge)
    is_arranged_by_hand: bool = False  # if so, a run keeps the positions
    versions: dict[str, str] = field(default_factory=current_versions)  # of the programs that fitted the networks

    @property
    def methods(self) -> list[str]:
        return [method.name for method in affordable(self.recipe.methods, len(self.data.genes))]

    @property
    def groups(self) -> list[str]:
        return list(self.data.datasets)

    @property
    def planned(self) -> list[NetworkKey]:
        return [NetworkKey(method, group) for group in self.groups for method in self.methods]

    @property
    def fitted_alone(self) -> list[NetworkKey]:
        """All but the consensus networks, which are made from these."""
        return [key for key in self.planned if METHODS[key.method] is not ConsensusMethod]

    @property
    def compared_groups(self) -> list[str]:
        return list(dict.fromkeys(self.recipe.compare)) or self.groups[:-1]

    @property
    def compares(self) -> bool:
        wanted = self.recipe.differences
        if wanted is None:
            wanted = len(self.data.genes) <= QUICK_GENES or bool(self.recipe.compare or self.recipe.paired_by)
        return wanted and len(self.compared_groups) > 1

    @property
    def n_permutations(self) -> int:
        return self.recipe.permutations or default_permutations(len(self.data.genes))

    def check(self) -> None:
        """Refuse a recipe that does not suit the data, before any work is done."""
        if not self.methods:
            raise Refusal("No method is chosen. Choose at least one.")
        check_gene_columns(self.recipe, self.data)
        if self.recipe.consensus:
            self.recipe.consensus.check_members(len(self.methods) - 1)
        if unknown := [group for group in self.recipe.compare if group not in self.groups[:-1]]:
            raise Refusal(
                f"There is no group called ‘{unknown[0]}’ to compare. Choose from {listed(self.groups[:-1])}."
            )
        if (self.recipe.differences or self.recipe.compare) and len(self.compared_groups) < 2:
            raise Refusal(f"A comparison needs two groups of {MIN_SAMPLES} or more samples. Choose other groups.")

    def with_outcome(self, key: NetworkKey, outcome: Fit | str) -> Self:
        if isinstance(outcome, str):
            return replace(self, failures={**self.failures, key: outcome})
        return replace(self, fits={**self.fits, key: outcome})

    def with_consensus(self, *groups: str) -> Self:
        """The consensus, if it is wanted, of the networks as they now stand: in these groups, or in all."""
        results, consensus = self, self.recipe.consensus
        if consensus is None:
            return self
        for group in groups or self.groups:
            members = [self.network(*key) for key in self.fitted_alone if key.group == group and key in self.fits]
            try:
                outcome: Fit | str = consensus.combine(members)
            except Refusal as refusal:
                outcome = str(refusal)
            results = results.with_outcome(NetworkKey(consensus.name, group), outcome)
        return results

    def evidence(self, group: str) -> Evidence:
        bayes = self.fits.get(NetworkKey("bayes", group))
        return Evidence(self.tests[group], bayes.choice.findings if bayes else None)

    def holds(self, key: NetworkKey) -> np.ndarray:
        """Which of a network's edges hold at the recipe's false discovery rate."""
        return self.evidence(key.group).holds(self.network(*key).edge_index, self.recipe.fdr)

    def is_shown(self, key: NetworkKey) -> np.ndarray:
        strong = np.abs(self.network(*key).strengths) >= self.recipe.min_strength
        return strong & self.holds(key) if self.recipe.supported_only else strong

    def shown(self, key: NetworkKey) -> Network:
        """A network without the edges that the recipe hides."""
        return self.network(*key).subset(self.is_shown(key))

    def expected_false(self, key: NetworkKey) -> float | None:
        """How many of a network's edges the Bayesian method expects to be false, if it has run."""
        posterior = self.evidence(key.group).posterior
        return float((1 - posterior.probabilities.at(self.network(*key).edge_index)).sum()) if posterior else None

    def frequencies(self, key: NetworkKey) -> np.ndarray | None:
        """The stability of a network's edges, if it was asked for."""
        return self.stability[key].frequencies[self.step(key)] if key in self.stability else None

    @cached_property
    def networks(self) -> dict[NetworkKey, Network]:
        return {key: self.network(*key) for key in self.planned if key in self.fits}

    @property
    def truth(self) -> Network | None:
        """The true network if the samples were simulated, or else the user's reference."""
        return self.knowledge.reference

    @property
    def main_key(self) -> NetworkKey:
        """The first method's pooled network, or failing that the first there is."""
        return min(self.networks, key=lambda key: key.group != POOLED)

    def measuring(self, key: NetworkKey) -> Job[pd.DataFrame]:
        kind = self.recipe.method(key.method).correlation
        return partial(measures, self.shown(key), self.data.datasets[key.group], kind)

    def measures(self, key: NetworkKey) -> pd.DataFrame:
        return self.measuring(key)(CancelToken())

    def genes(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """Each gene's degree, strength, betweenness, variance explained, module and annotations, over shown edges."""
        return self.measures(NetworkKey(method, group)).join(annotation_columns(self.data))

    def enrichment(self, method: str, group: str = POOLED) -> pd.DataFrame:
        """The recipe's gene sets in a network's modules, the clearest first."""
        if self.knowledge.gene_sets is None:
            raise Refusal("There are no gene sets to look for. Add a GMT file (--gene-sets).")
        return over_representation(
            self.shown(NetworkKey(method, group)).modules, self.knowledge.gene_sets, self.data.gene_annotations
        )

    def study_around(self, method: str, group: str, generic: bool, cancel: CancelToken) -> Design:
        """A study of one fitted network, or of a generic one of its size, around its number of samples."""
        if group not in self.groups:
            raise Refusal(f"There is no group called ‘{group}’. Choose from {listed(self.groups)}.")
        dataset, p = self.data.datasets[group], len(self.data.genes)
        model = generic_model(p) if generic else GraphModel.fitted(self.network(method, group), dataset, cancel)
        return design_around(model, p, len(dataset.values), affordable(self.recipe.methods, p), self.recipe.seed)

    def network(self, method: str, group: str = POOLED) -> Network:
        key = NetworkKey(method, group)
        if key not in self.fits:
            missing = f"There is no {method} network for {group}. The methods are {listed(self.methods)}."
            raise Refusal(self.failures.get(key, missing))
        return self.fits[key].path[self.step(key)]

    def step(self, key: NetworkKey) -> int:
        """Where on its path a network is taken from: the user's handle, or else tuning's choice."""
        by_hand = [handle.penalty for handle in self.recipe.handles if (handle.method, handle.group) == key]
        return self.fits[key].step_nearest(by_hand[-1]) if by_hand else self.fits[key].chosen

    def at_step(self, key: NetworkKey, step: int) -> Self:
        handles = [handle for handle in self.recipe.handles if (handle.method, handle.group) != key]
        if step != self.fits[key].chosen:
            handles.append(Handle(method=key.method, group=key.group, penalty=self.fits[key].path[step].penalty))
        moved = replace(self, recipe=self.recipe.but(handles=handles))
        return moved.with_consensus(key.group) if key in self.fitted_alone else moved

    def chosen_by(self, key: NetworkKey) -> str:
        return self.fits[key].choice.chosen_by if self.step(key) == self.fits[key].chosen else "hand"

    @property
    def notices(self) -> list[Notice]:
        return [*self.data.notices, *self.fit_notices()]

    def fit_notices(self) -> list[Notice]:
        found: list[tuple[str, Notice]] = []
        for key in self.planned:
            if key in self.failures:
                found.append((key.title, Notice("failed", self.failures[key])))
            elif fit := self.fits.get(key):
                found += [(key.title, notice) for notice in fit.notices(self.step(key))]
                found += (
                    [(key.title, notice) for notice in self.stability[key].notices] if key in self.stability else []
                )
        found += [(what, Notice("failed", why)) for what, why in self.other_failures.items()]
        found += [("Differences", notice) for notice in (self.differences.notices if self.differences else ())]
        for method in self.recipe.methods:
            if method.name not in self.methods:
                text = (
                    f"Left out, because it takes minutes with over {method.quick_genes:g} genes. To run it anyway, "
                    f"tick it or name it (--method {method.name})."
                )
                found.append((method.label, Notice("slow_method", text)))
        return [*merged(found), *self.knowledge.notices]

    def summary(self) -> pd.DataFrame:
        """One row per network."""
        return summary_table(self)

    def edges(self, key: NetworkKey | None = None, pairs: np.ndarray | None = None) -> pd.DataFrame:
        """The edge table of one network, or of them all. With ``pairs``, only of those among `Network.pairs`."""
        return edge_table(self, [key] if key else list(self.networks), pairs)
