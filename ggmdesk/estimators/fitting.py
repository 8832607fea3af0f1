"""One method on one or more datasets: checks, its choice of penalty, and the stored paths."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from ggmdesk.estimators.method import BY_HAND, EXPENSIVE_WORK, Criterion, Method, TuningResult
from ggmdesk.estimators.standardised import StandardisedData, on_common_genes
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Notice, Refusal
from ggmdesk.stats.resampling import settled_seed

_NOT_CONVERGED = "The solver did not converge, so these edges may be wrong. Use a higher penalty or fewer genes."
_INDEFINITE = (
    "This estimate is not positive definite, so its strengths are only rough and are capped at ±1. "
    "Use a higher penalty."
)
_DENSE = "Most pairs of genes are joined, so an edge by itself says little. Go by the evidence on each."


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's networks from sparse to dense, and the one that it chose."""

    method: Method
    path: tuple[Network, ...]
    tuning: TuningResult

    @property
    def chosen(self) -> int:
        """The step of the path that tuning chose."""
        return self.tuning.chosen

    @property
    def penalties(self) -> np.ndarray:
        """The penalty at each step."""
        return np.array([network.penalty for network in self.path])

    @property
    def positions(self) -> np.ndarray:
        """Each step's coordinate along the axis of the curves."""
        return self.method.position(self.penalties)

    @property
    def criterion(self) -> Criterion | None:
        """Tuning's curve, with NaN at steps that it did not judge."""
        if self.tuning.criterion is None:
            return None
        label, *curves = self.tuning.criterion
        values, errors = (
            None if curve is None else np.append(curve, np.full(len(self.path) - len(curve), np.nan))
            for curve in curves
        )
        assert values is not None
        return Criterion(label, values, errors)

    def step_nearest(self, penalty: float) -> int:
        """The step whose penalty is nearest, along that axis."""
        return int(np.argmin(np.abs(self.positions - self.method.position(np.array(penalty)))))

    def notices(self, step: int) -> list[Notice]:
        """What the user should know about the network at one step of the path."""
        network, is_tuned = self.path[step], step == self.chosen and self.tuning.chosen_by != BY_HAND
        found = list(self.tuning.notices) if step == self.chosen else []
        if not network.n_edges:
            why = (
                "the samples do not support any. More samples may reveal some"
                if is_tuned
                else "this setting is too strict for any. Loosen it to see the strongest"
            )
            found.append(Notice("no_edges", f"The network has no edges: {why}."))
        if not network.converged and all(notice.kind != "not_converged" for notice in found):
            found.append(Notice("not_converged", _NOT_CONVERGED))
        if network.estimate.log_determinant == -np.inf:
            found.append(Notice("indefinite", _INDEFINITE))
        if is_tuned and network.density > 0.5 and network.n_edges > 2 * network.n_varying:
            found.append(Notice("dense", _DENSE))
        return found


def fit(
    method: Method, datasets: Mapping[str, Dataset], seed: int | None, jobs: JobGroup, long_path: bool = False,
    on_draft: Callable[[dict[str, Fit]], None] | None = None,
) -> dict[str, Fit]:  # fmt: skip
    """Fit the method to these datasets together, and give a fit for each.

    A path ends soon after the chosen penalty. A ``long_path`` goes on for as long as that is cheap. A slow method may
    give ``on_draft`` rough fits on the way.
    """
    seed = settled_seed(seed)
    standardised = {group: standardised_for(method, dataset, jobs.pool.cancel) for group, dataset in datasets.items()}
    if len(standardised) > 1:
        standardised = dict(zip(standardised, on_common_genes(list(standardised.values())), strict=True))

    def stored_fit(data: StandardisedData, tuning: TuningResult, cancel: CancelToken) -> Fit:
        path, penalties = [], tuning.penalties if long_path else tuning.penalties[: tuning.n_judged]
        for network in _networks(method, data, penalties, seed, cancel, tuning.estimates):
            path.append(network)
            if len(path) >= tuning.n_judged and _is_expensive(network):
                break
        # Unread estimates would keep their solver alive.
        return Fit(method, tuple(path), replace(tuning, estimates=None))

    def stored_fits(tunings: dict[str, TuningResult]) -> dict[str, Fit]:
        fits = jobs.map([partial(stored_fit, data, tunings[group]) for group, data in standardised.items()])
        return dict(zip(datasets, fits, strict=True))

    if on_draft:
        jobs.on_draft = lambda tunings: on_draft(stored_fits(tunings))
    return stored_fits(method.choose_together(standardised, seed, jobs))


def fit_network(method: Method, dataset: Dataset, seed: int, jobs: JobGroup) -> Network:
    """Just the network that `fit` would choose for one dataset."""
    cancel = jobs.pool.cancel
    data = standardised_for(method, dataset, cancel)
    tuning = method.choose_together({dataset.name: data}, seed, jobs)[dataset.name]
    *_, network = _networks(method, data, tuning.penalties[: tuning.chosen + 1], seed, cancel, tuning.estimates)
    return network


def fit_path(
    method: Method, dataset: Dataset, penalties: Sequence[float], seed: int | None, cancel: CancelToken
) -> list[Network]:
    """The networks at the given penalties, in the order given."""
    if not all(0 < penalty < np.inf for penalty in penalties):
        raise Refusal("Every penalty must be a number above 0.")
    ordered = sorted({float(penalty) for penalty in penalties}, reverse=not method.rises)
    found = _networks(method, standardised_for(method, dataset, cancel), ordered, settled_seed(seed), cancel)
    networks = dict(zip(ordered, found, strict=True))
    return [networks[float(penalty)] for penalty in penalties]


def standardised_for(method: Method, dataset: Dataset, cancel: CancelToken) -> StandardisedData:
    """The dataset as this method sees it. Refuses one that the method cannot take."""
    dataset.check()
    method.check_genes(len(dataset.genes))
    data = StandardisedData.of(dataset, method.input_kind, cancel)
    method.check_size(data.n_effective - bool(dataset.n_adjusted), data.n_genes)
    return data


def _is_expensive(network: Network) -> bool:
    is_dense = network.density > 0.9 or network.n_edges > 40 * network.n_varying
    return is_dense or network.estimate.work > EXPENSIVE_WORK or not network.converged


def _networks(
    method: Method,
    data: StandardisedData,
    penalties: list[float],
    seed: int,
    cancel: CancelToken,
    begun: Iterable[Estimate] | None = None,
) -> Iterator[Network]:
    estimates = method.estimates(data, penalties, seed, cancel) if begun is None else islice(begun, len(penalties))
    for penalty, estimate in zip(penalties, estimates, strict=True):
        yield data.network(penalty, estimate, method.refits)
