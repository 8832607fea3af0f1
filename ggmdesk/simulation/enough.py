"""Are my samples enough? A study around the user's own network and sample size."""

from collections.abc import Sequence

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


def assumption(model: GraphModel, name: str, n_holding: int) -> str:
    """Say which network the study takes as true, and warn if the data support under half of its edges.

    ``name`` labels the fitted network, and ``n_holding`` counts its edges that hold at the false discovery rate.
    """
    if model.family != FITTED:
        return "This takes a generic sparse graph as true: about three neighbours to a gene. Yours may differ."
    text = (
        f"This takes the fitted network ({name}) as true: its {counted(len(model.edges), 'edge')}, refitted to be "
        "positive definite. Real edges too weak to be in it are not counted, and any false ones in it are."
    )
    if 2 * n_holding < len(model.edges):
        text += f" Your samples bear out {n_holding:,} of them, so these figures are too hopeful. Try a generic graph."
    return text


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
