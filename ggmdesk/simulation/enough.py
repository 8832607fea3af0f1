"""Are my samples enough? A study around the user's own network and sample size."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from ggmdesk import defaults
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.penalised import PenalisedMethod
from ggmdesk.estimators.registry import METHODS
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.problems import counted
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.models import FITTED, GraphModel
from ggmdesk.simulation.outcomes import StudyResults

_MULTIPLES = (0.5, 1, 2, 4, 8)
_MIN_SENSITIVITY, _MAX_FALSE_SHARE = 0.8, 0.2


def generic_model(p: int) -> GraphModel:
    """Return a sparse graph model with about three neighbours to a gene, for use instead of a fitted network."""
    return GraphModel(family="NN", parameter=min(4, p - 1))


def design_around(model: GraphModel, p: int, n: int, methods: Sequence[Method], seed: int) -> Design:
    """Design a study at half to eight times ``n`` samples, with fewer replicates for larger networks."""
    min_samples = max([MIN_SAMPLES, *(method.folds for method in methods if isinstance(method, PenalisedMethod))])
    sizes = sorted({max(min_samples, round(n * multiple)) for multiple in _MULTIPLES})
    # A large network's scores are already averages over many edges.
    replicates = 20 if p <= 60 else 8 if p <= 200 else 3
    return Design(models=[model], p=p, n=sizes, methods=methods, replicates=replicates, seed=seed)


def assumption(model: GraphModel, name: str) -> str:
    """Say which network the study takes as true. ``name`` labels the fitted network."""
    if model.family != FITTED:
        return "This takes a generic sparse graph as true: about three neighbours to a gene. Yours may differ."
    return (
        f"This takes a network of {counted(len(model.edges), 'edge')} as true: those of {name} as far as they are "
        "probable, and the weak ones that your samples could not have shown, guessed from the weakest that they did."
    )


def power_to_differ(model: GraphModel, p: int, sizes: Sequence[int]) -> str:
    """Say how large a difference in one pair could be found between the two largest groups, by Fisher's z.

    Without groups it is for two halves of the samples. The level is that at which the first pair passes a 10% FDR.
    """
    first, second = sorted(sizes)[-2:] if len(sizes) > 1 else (sizes[0] // 2,) * 2
    error, needed = np.sqrt(1 / max(first - 4, 1) + 1 / max(second - 4, 1)), -ndtri(defaults.FDR / (p * (p - 1)))
    text = (
        f"Between groups of {first:,} and {second:,} samples, an edge that one of them lacks is found to differ 80% of "
        f"the time if its strength is {np.tanh((needed + ndtri(0.8)) * error):.2f} or more."
    )
    if not model.edges:
        return text
    strengths = np.arctanh(np.abs([edge[2] for edge in model.edges]))
    n_each = 4 + 2 * ((needed + ndtri(0.8)) / np.quantile(strengths, 0.9)) ** 2
    return (
        f"{text} For this network's edges the power is {ndtr(strengths / error - needed).mean():.0%}, and even its "
        f"strongest tenth would take about {float(f'{n_each:.2g}'):,.0f} samples in each group."
    )


def advice(results: StudyResults) -> str:
    """Name the smallest sample size at which some method finds enough edges with few false ones, if any does."""
    cells = results.summary
    aim = f"{_MIN_SENSITIVITY:.0%} of the edges with at most {_MAX_FALSE_SHARE:.0%} false"
    good = cells[(cells.sensitivity >= _MIN_SENSITIVITY) & (cells.false_share <= _MAX_FALSE_SHARE)].sort_values(
        ["n", "false_share"]
    )
    if good.empty:
        return f"Even {max(results.design.n):,} samples are too few to find {aim}."
    return (
        f"Of the sizes tried, {good.n.iloc[0]:,} samples is the least that finds {aim} "
        f"({METHODS[good.method.iloc[0]].label})."
    )


def verdicts(results: StudyResults, n: int) -> list[str]:
    """Return a sentence for each method, on its scores with the user's ``n`` samples and with the most tried."""
    sentences = []
    for method in results.design.methods:
        cells = results.summary[results.summary.method == method.name].set_index("n")
        if n not in cells.index:
            continue
        current, largest = cells.loc[n], cells.loc[cells.index.max()]
        label = METHODS[method.name].label
        sentence = f"With your {n:,} samples, {label} would find {current.sensitivity:.0%} of the edges"
        if current.sensitivity or current.false_share:
            sentence += f", and {current.false_share:.0%} of those it draws would be false"
        if largest.name > n:
            sentence += f" (with {largest.name:,}: {largest.sensitivity:.0%} found, {largest.false_share:.0%} false)"
        sentences.append(f"{sentence}.")
    return sentences
