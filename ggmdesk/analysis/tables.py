"""The summary and the edge table of an analysis."""

from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.analysis.leaning import prior_columns
from ggmdesk.analysis.networks import ShownNetworks
from ggmdesk.analysis.plan import NetworkKey
from ggmdesk.network.pairs import among_best
from ggmdesk.problems import Refusal, listed
from ggmdesk.simulation.scores import score_table

_N_PLAIN_COLUMNS = 9
_CERTAIN, _RANKED_FOR_EACH = 0.99, 10
# New columns go last, so that each of the others keeps its place.
_EVIDENCE_COLUMNS = ("ci_low", "ci_high", "q_value", "probability", "stability", "mutual_information", "ci_kind")
_LAST_COLUMNS = ("holds", "probability_differs", "stability_beyond_chance", "in_prior", "needs_prior")


def summary_table(results: ShownNetworks) -> pd.DataFrame:
    """One row for each network, with its scores if there is a truth or a reference."""
    table = pd.DataFrame(
        [
            {
                "group": key.group,
                "method": key.method,
                "n_samples": len(results.data.datasets[key.group].values),
                "n_genes": network.n_varying,
                "penalty": network.penalty,
                "edges": network.n_edges,
                "density": network.density,
                "penalty_chosen_by": results.chosen_by(key),
                "converged": network.converged,
                "edges_supported": results.holds(key).sum(),
                "edges_shown": results.is_shown(key).sum(),
                "expected_false": results.expected_false(key),
                "holds_by": "probability" if results.evidence(key.group).is_bayesian else "q_value",
            }
            for key, network in results.networks.items()
        ]
    )
    return (
        table.join(score_table(list(map(results.shown, results.networks)), results.truth)) if results.truth else table
    )


def edge_table(results: ShownNetworks, keys: list[NetworkKey], pairs: np.ndarray | None) -> pd.DataFrame:
    """The shown edges of these networks with their evidence, or only those of them that are among ``pairs``."""
    table = pd.concat([_edges_of(results, k, pairs) for k in keys], ignore_index=True)
    table = table[
        [*table.columns[:_N_PLAIN_COLUMNS], *(name for name in (*_EVIDENCE_COLUMNS, *_LAST_COLUMNS) if name in table)]
    ]
    if results.truth:
        found, true = (pd.MultiIndex.from_frame(t[["Source", "Target"]]) for t in (table, results.truth.edges()))
        table["truth"] = np.where(
            found.isin(true), "found", "false" if results.recipe.simulation else "not in reference"
        )
    return table


def ranking_table(results: ShownNetworks, group: str) -> pd.DataFrame:
    """Pairs by their posterior probability and, where that is as good as certain, by their strength."""
    data = results.data
    if group not in data.datasets:
        raise Refusal(f"There is no group called ‘{group}’. Choose from {listed(data.datasets)}.")
    fits = (fit for key, fit in results.fits.items() if key.group == group and fit.method.is_recommended)
    if (posterior := next((fit.tuning.posterior for fit in fits), None)) is None:
        raise Refusal("A ranking comes from the Bayesian method. Add that to the methods, and run again.")
    probabilities, strengths = posterior.probabilities.values, posterior.strengths.values
    pairs = np.sort(posterior.probabilities.genes_of(np.arange(len(probabilities))), axis=1)
    order = np.lexsort((-np.abs(strengths), -np.minimum(probabilities, _CERTAIN)))
    order = order[np.isfinite(strengths[order])]
    order = order[
        among_best(pairs[order], _RANKED_FOR_EACH) | (np.arange(len(order)) < _RANKED_FOR_EACH * len(data.genes))
    ]
    source, target = np.array(data.genes, dtype=object)[pairs[order].T]
    return pd.DataFrame(
        {
            "Source": source,
            "Target": target,
            "probability": probabilities[order],
            "partial_correlation": strengths[order],
        }
    )


def _edges_of(results: ShownNetworks, key: NetworkKey, pairs: np.ndarray | None) -> pd.DataFrame:
    network, evidence = results.shown(key), results.evidence(key.group)
    is_wanted = np.ones(network.n_edges, bool) if pairs is None else np.isin(network.pairs, pairs)
    network = network.subset(is_wanted)
    columns: dict[str, Any] = {"method": key.method, "group": key.group, **evidence.on(network.edge_index)}
    on_all = {"stability": results.frequencies(key), "stability_beyond_chance": results.beyond_chance(key)}
    on_all |= {"holds": results.holds(key), **prior_columns(results, key)}
    columns |= {name: each[results.is_shown(key)][is_wanted] for name, each in on_all.items() if each is not None}
    if evidence.interval_kind:
        columns["ci_kind"] = evidence.interval_kind
    return network.edges(**columns)
