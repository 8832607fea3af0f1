"""What was found, in a few sentences, for the window, the command line and the report."""

from collections import Counter
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.leaning import sharing_sentence
from ggmdesk.analysis.references import LEAST_GENES
from ggmdesk.analysis.replication import replication_sentence
from ggmdesk.figures.difference_plots import OVERALL_LEVEL, difference_verdict
from ggmdesk.figures.hub_plots import hub_verdict
from ggmdesk.figures.network_style import fdr_text
from ggmdesk.prepare.screening import FEW_SAMPLES
from ggmdesk.prepare.settings import CORRECTIONS
from ggmdesk.problems import Refusal, counted, joined

Topic = Literal["Direct links", "Hubs", "Modules", "Groups", "Replication", "Corrections"]
_MOST_NAMED = 4
_COPIES = 0.99  # genes that correlate more are measured by the same reads, and their link is no finding
_OF_PROBES = " Without the platform's file, many of these will only join two probes of one gene."


class Finding(NamedTuple):
    """A few sentences on one topic."""

    topic: Topic
    text: str


def findings_of(results: Results, key: NetworkKey | None = None) -> list[Finding]:
    """On one network, by default the main one, as far as each topic is known."""
    key = key or results.main_key
    found = [Finding("Direct links", _links(results, key))]
    with suppress(Refusal):
        found.append(Finding("Hubs", hub_verdict(results, key.group)))
    found += [Finding("Modules", _modules(results)), Finding("Groups", _groups(results, key))]
    with suppress(Refusal):
        found.append(Finding("Replication", replication_sentence(results, key)))
    found.append(Finding("Corrections", _corrections(results)))
    return [finding for finding in found if finding.text]


def _links(results: Results, key: NetworkKey) -> str:
    data, network, holds, fdr = results.data, results.network(*key), results.holds(key), results.view.fdr
    evidence, edge_index, strengths = results.evidence(key.group), network.edge_index[holds], network.strengths[holds]
    among = f"{counted(len(data.genes), data.noun)} in {counted(len(data.datasets[key.group].values), 'sample')}"
    basis = f"at {fdr_text(fdr)} by {evidence.basis}"
    if not holds.any():
        return (
            f"Among {among}, no direct link holds {basis}. That does not show that there are none: "
            f"more samples, or fewer {data.noun}s, may reveal some."
        )
    n_false = fdr * holds.sum()
    if evidence.posterior and evidence.is_bayesian:
        n_false = (1 - evidence.posterior.probabilities.at(edge_index)).sum()
    false = "Fewer than one is" if n_false < 1 else "About one is" if n_false < 1.5 else f"About {n_false:,.0f} are"
    verb = "holds" if len(edge_index) == 1 else "hold"
    strongest = [
        f"{' – '.join(sorted(data.genes[gene] for gene in edge_index[k]))} ({strengths[k]:.2f})".replace("(-", "(−")
        for k in np.lexsort((-np.abs(strengths), np.abs(network.correlations[holds]) > _COPIES))[:3]
    ]
    return (
        f"Among {among}, {counted(len(edge_index), 'direct link')} {verb} {basis}, "
        f"between {counted(len(np.unique(edge_index)), data.noun)}. {false} expected to be false. "
        f"Strongest: {joined(strongest)}.{_OF_PROBES if data.noun == 'probe' else ''}"
    )


def _modules(results: Results) -> str:
    table, noun = results.modules().query(f"size >= {LEAST_GENES}"), results.data.noun
    if table.empty or not results.holds(results.main_key).any():
        return ""
    form = "The links form" if results.holds(results.main_key).all() else "Counting less sure links too, there are"
    start, named = f"{form} {counted(len(table), 'module')} of three or more {noun}s.", table[table.name != ""]
    if len(named):
        parts = [f"{row.name} (module {row.module}, {row.size:,} {noun}s)" for row in named[:_MOST_NAMED].itertuples()]
        rest = f"; and {len(named) - len(parts):,} more" if len(named) > len(parts) else ""
        return f"{start} Named after a Gene Ontology set: {'; '.join(parts)}{rest}."
    largest = joined(f"{row.hub} ({row.size:,})" for row in table[:3].itertuples())
    unnamed = " No Gene Ontology set stands out in any, against the analysed genes." if results.data.identified else ""
    return f"{start} The largest {'is' if len(table) == 1 else 'are'} around {largest}.{unnamed}"


def _groups(results: Results, key: NetworkKey) -> str:
    keys = [own for group in results.data.groups if (own := NetworkKey(key.method, group)) in results.fits]
    if len(keys) < 2:
        return ""
    counts = joined(f"{results.holds(own).sum():,} in {own.group}" for own in keys[:6])
    verdict = (
        difference_verdict(results) if results.differences else "Whether their networks differ has not been tested."
    )
    if results.differences and results.differences.p_value > OVERALL_LEVEL:
        fewest = min(results.data.datasets[group].n_effective for group in results.differences.groups)
        verdict += " With so few samples, even a large difference could be missed." if fewest < FEW_SAMPLES else ""
    return " ".join(filter(None, [verdict, _levels(results), f"Links that hold: {counts}.", sharing_sentence(results)]))


def _levels(results: Results) -> str:
    if not (results.differences and results.differences.rewiring):
        return ""
    count = int((results.differences.genes().level_q_value <= results.view.fdr).sum())
    return f"Links aside, the level differs for {counted(count, results.data.noun)}." if count else ""


def _corrections(results: Results) -> str:
    if results.recipe.structure == "none":
        return "The samples were not checked, and are taken as independent."
    kinds = Counter(notice.kind for notice in results.data.notices if notice.kind in CORRECTIONS)
    labels = [
        counted(count, "hidden factor") if kind == "factors" else (own := CORRECTIONS[kind].label)[0].lower() + own[1:]
        for kind, count in kinds.items()
    ]
    return f"Found and allowed for: {'; '.join(labels).replace('qC', 'QC')}." if labels else "The samples needed none."
