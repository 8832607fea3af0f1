"""What the networks owe to the user's known pairs and to each other, and what the user should be told of that."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from ggmdesk.analysis.networks import ShownNetworks
from ggmdesk.analysis.plan import NetworkKey
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken
from ggmdesk.network.network import pair_numbers
from ggmdesk.prepare import POOLED
from ggmdesk.problems import Notice, counted, listed

_CIRCULAR = 0.3  # of the reference's edges


def prior_columns(results: ShownNetworks, key: NetworkKey) -> dict[str, np.ndarray]:
    """For each of a network's edges, whether the list has it, and whether it is there or holds only because of that."""
    network, dataset, fit = results.network(*key), results.data.datasets[key.group], results.fits[key]
    if dataset.known is None:
        return {}
    is_listed = np.isin(network.pairs, pair_numbers(dataset.known.edge_index, len(network.genes)))
    needed, posterior = np.zeros(network.n_edges, bool), results.evidence(key.group).posterior
    if posterior and posterior.prior_offsets:
        log_odds = logit(posterior.probabilities.at(network.edge_index))
        alone = expit(log_odds - posterior.prior_offsets.at(network.edge_index))
        needed |= alone < np.where(results.holds(key), posterior.least_probability(results.view.fdr), 0)
        needed |= (alone <= network.penalty) & (fit.tuning.posterior is not None)
    if fit.tuning.learnt_settings.get("prior_share", 1) < 1:
        data = StandardisedData.of(dataset, fit.method.input_kind, CancelToken())
        [plain] = fit.method.but(prior_share=1).estimates(data, [network.penalty], 0, CancelToken())
        needed |= ~np.isin(network.pairs, pair_numbers(data.columns[plain.edge_index], len(network.genes)))
    return {"in_prior": is_listed, "needs_prior": needed & is_listed}


def prior_sentence(results: ShownNetworks) -> str:
    """How many pairs were known, and how far each method has trusted them. Empty without a list."""
    if (known := results.data.datasets[POOLED].known) is None:
        return ""
    sentences = [f"The prior lists {counted(len(known.scores), 'pair')} of these genes."]
    for key, fit in results.fits.items():
        if key.group == POOLED and fit.tuning.posterior and fit.tuning.posterior.trust:
            sentences.append(f"The samples give them {fit.tuning.posterior.trust:.2g} times the odds of other pairs.")
        elif key.group == POOLED and (share := fit.tuning.learnt_settings.get("prior_share")):
            sentences.append(f"{fit.method.label} puts {share:.0%} of its penalty on them.")
    if others := [method.label for method in results.outputs.plan.methods if not method.leans]:
        sentences.append(f"It plays no part in {listed(others)}.")
    return " ".join(sentences)


def sharing_sentence(results: ShownNetworks) -> str:
    """How alike the Bayesian method has found the groups. Empty unless it fitted them together."""
    posteriors = (fit.tuning.posterior for fit in results.fits.values())
    if (shared := next((each.shared for each in posteriors if each and each.shared), None)) is None:
        return ""
    return (
        f"The Bayesian method fitted the groups together, and estimates that they share about {shared:.0%} of their "
        "edges. They lend each other evidence, so an edge that is drawn in both is no proof that they agree."
    )


def leaning_notices(results: ShownNetworks) -> Iterator[Notice]:
    """About the prior, and a reference that is much the same."""
    if (known := results.data.datasets[POOLED].known) is None:
        return
    yield Notice("prior", prior_sentence(results))
    if (truth := results.references.network) and truth.n_edges:
        share = np.isin(truth.pairs, pair_numbers(known.edge_index, len(truth.genes))).mean()
        if share > _CIRCULAR:
            text = (
                f"{share:.0%} of the reference's edges are in the prior too, so the scores against it flatter the fits."
            )
            yield Notice("scored_against_prior", text)
