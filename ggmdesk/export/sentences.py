"""What was found, in a few sentences, for the command line and the report."""

from contextlib import suppress

from ggmdesk.analysis import Results
from ggmdesk.analysis.leaning import sharing_sentence
from ggmdesk.analysis.replication import replication_sentence
from ggmdesk.figures.hub_plots import hub_verdict
from ggmdesk.figures.network_style import fdr_text
from ggmdesk.problems import Refusal


def closing_sentences(results: Results) -> list[str]:
    """On the verdict, the groups' likeness, the hubs and what replicates, as far as each is known."""
    key = results.main_key
    basis = results.evidence(key.group).basis
    sentences = [f"Edges hold at {fdr_text(results.view.fdr)} by {basis}.", sharing_sentence(results)]
    with suppress(Refusal):
        sentences.append(hub_verdict(results, key.group))
    with suppress(Refusal):
        sentences.append(replication_sentence(results, key))
    return list(filter(None, sentences))
