"""A pair of genes and its evidence, in words."""

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.gui.widgets.tables import interval_text, probability_text, strength_text


def strength_of(results: Results, key: NetworkKey, pair: tuple[int, ...]) -> str:
    """Describe a pair's strength, or its mutual information if the network is unsigned."""
    network = results.network(*key)
    if (edge := network.edge_between(*pair)) is None:
        return "No edge in this network"
    if network.is_signed:
        return f"Strength {strength_text(network.strengths[edge])}"
    return f"Mutual information {network.weights[edge]:.2f}"


def evidence_on(results: Results, key: NetworkKey, pair: tuple[int, ...]) -> list[str]:
    """Phrases for the pair's verdict, and for its probability, interval, stability and q-value where known."""
    evidence = results.evidence(key.group)
    known = {name: values[0] for name, values in evidence.on(np.array([pair])).items()}
    holds = evidence.holds(np.array([pair]), results.view.fdr)[0]
    parts = ["Holds" if holds else "Does not hold"]
    if "probability" in known:
        parts.append(f"probability {known['probability']:.2f}")
    if np.isfinite(known.get("ci_low", np.nan)):
        parts.append(f"{evidence.interval_kind} interval {interval_text(known['ci_low'], known['ci_high'])}")
    frequencies, edge = results.frequencies(key), results.network(*key).edge_between(*pair)
    if frequencies is not None and edge is not None:
        parts.append(f"stability {frequencies[edge]:.2f}")
    return [*parts, f"q {probability_text(known['q_value'])}"] if np.isfinite(known["q_value"]) else parts


def pair_name(results: Results, pair: tuple[int, ...]) -> str:
    """Join the names of two genes, given by their indices, in sorted order."""
    return " – ".join(sorted(results.data.genes[gene] for gene in pair))


def describe_pair(results: Results, key: NetworkKey, pair: tuple[int, ...]) -> str:
    """Return an edge's tooltip, with a line each for its name, its strength and every piece of evidence."""
    return "\n".join([pair_name(results, pair), strength_of(results, key, pair), *evidence_on(results, key, pair)])


def difference_in(results: Results, pair: tuple[int, ...]) -> str:
    """The test between groups of one pair, with the numbers that it compared if they were kept."""
    found = results.differences
    assert found is not None
    text = f"Difference between groups: q {probability_text(found.q_values.at(np.array([pair]))[0]) or 'not tested'}"
    for row in np.flatnonzero(np.isin(found.edge_index, pair).all(axis=1)):
        tested = (
            f"{strength_text(each)} in {group}" for each, group in zip(found.strengths[row], found.groups, strict=True)
        )
        text += f", for {' against '.join(tested)}"
    return text


def describe_gene(results: Results, gene: int) -> str:
    """What a human or mouse gene is and where it lies, or ""."""
    if (known := results.data.identified) is None:
        return ""
    description, chromosome = (known.genes[name].iloc[gene] for name in ("description", "chromosome"))
    return ", ".join(filter(None, [description, chromosome and f"chromosome {chromosome}"]))
