"""The tables and the sentence on what is found again in other samples."""

import pandas as pd

from ggmdesk.analysis.networks import ShownNetworks
from ggmdesk.analysis.plan import NetworkKey
from ggmdesk.evidence.validation import CHANCE, Cohort, replicated_edges, replicated_modules
from ggmdesk.problems import Refusal, Remedy, counted

_CHOOSE = Remedy("Choose a second cohort", asks_for=("validate",))


def cohort_for(results: ShownNetworks, group: str) -> Cohort:
    """The other samples of a group, or a refusal if there are none."""
    if (validation := results.outputs.validation) is None:
        raise Refusal("There are no other samples to check on. Add a second cohort, or hold some out.", _CHOOSE)
    if group not in validation.cohorts:
        raise Refusal(f"{validation.source} has no group {group} that is large enough. Choose a pooled network.")
    return validation.cohorts[group]


def validation_table(results: ShownNetworks, keys: list[NetworkKey]) -> pd.DataFrame:
    """The shown edges of these networks, each with how it fares in the other samples."""
    tables = []
    for key in keys:
        network, holds = results.shown(key), results.holds(key)[results.is_shown(key)]
        found = {
            name: column.array for name, column in replicated_edges(network, cohort_for(results, key.group)).items()
        }
        table = network.edges(method=key.method, group=key.group, holds=holds, **found)
        tables.append(table.drop(columns=["Interaction", "Type", "Weight", "correlation"], errors="ignore"))
    return pd.concat(tables, ignore_index=True)


def module_validation_table(results: ShownNetworks, key: NetworkKey) -> pd.DataFrame:
    """A row for each module of a network that has three or more genes in the other samples."""
    return replicated_modules(results.shown(key), results.data.datasets[key.group], cohort_for(results, key.group))


def replication_sentence(results: ShownNetworks, key: NetworkKey) -> str:
    """How many of a network's edges and modules replicate, beside chance."""
    edges, modules = validation_table(results, [key]), module_validation_table(results, key)
    assert results.outputs.validation is not None
    where = f"In {results.outputs.validation.source} ({counted(results.outputs.validation.n_samples, 'sample')})"
    checked = edges.replicates[edges.holds].dropna()
    what = "that hold"
    if checked.empty:
        checked, what = edges.replicates.dropna(), "that are drawn"
    if checked.empty:
        return f"{where} there is no edge of {key.title} to check."
    text = (
        f"{where}, {checked.sum():,} of the {counted(len(checked), 'edge')} {what} and can be checked replicate "
        f"({checked.mean():.0%}, against {CHANCE:.0%} by chance)."
    )
    if len(modules):
        text += f" So do {(modules.q_value <= results.view.fdr).sum():,} of {counted(len(modules), 'module')}."
    return text
