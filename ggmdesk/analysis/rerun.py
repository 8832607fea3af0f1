"""What a new run can take over from the one before it."""

from dataclasses import replace

from ggmdesk.analysis.results import NetworkKey, Results
from ggmdesk.estimators.fitting import Fit
from ggmdesk.evidence.edges import tests_for


def carried_over(planned: Results, earlier: Results | None) -> Results:
    """The planned results, with the networks, evidence, handles and positions that still hold."""
    if not (earlier and earlier.fits and earlier.data.genes == planned.data.genes):
        return planned
    fits, old = _reusable_fits(planned, earlier), earlier.recipe
    handles = [own for own in old.handles if fits and ((own.method, own.group) in fits or own.method == "consensus")]
    start = replace(planned, recipe=planned.recipe.but(handles=handles))
    if fits or earlier.is_arranged_by_hand:
        start = replace(start, positions=earlier.positions, is_arranged_by_hand=earlier.is_arranged_by_hand)
    if not fits:
        return start
    stability = earlier.stability if old.subsamples == planned.recipe.subsamples else {}
    return replace(
        start,
        fits=fits,
        tests=earlier.tests,
        stability={key: found for key, found in stability.items() if key in fits},
        differences=earlier.differences if _comparison(earlier) == _comparison(planned) else None,
    )


def has_same_networks(start: Results, earlier: Results | None) -> bool:
    """Networks that stay as they are also stay where they are."""
    return earlier is not None and list(start.fits) == start.fitted_alone == earlier.fitted_alone


def _reusable_fits(planned: Results, earlier: Results) -> dict[NetworkKey, Fit]:
    # A methods paragraph names one seed and one version.
    is_alike = (earlier.recipe.seed, earlier.versions) == (planned.recipe.seed, planned.versions)
    if not (is_alike and earlier.data.has_same_values_as(planned.data)):
        return {}
    olds = {key: earlier.fits[key] for key in planned.fitted_alone if key in earlier.fits}
    return {key: old for key, old in olds.items() if old.method == planned.recipe.method(key.method)}


def _comparison(results: Results) -> tuple:
    subjects = [own.subjects for own in results.data.datasets.values()]
    kind = tests_for(results.recipe.methods).input_kind
    return results.compares, results.compared_groups, results.n_permutations, kind, subjects
