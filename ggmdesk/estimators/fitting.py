"""One method on one set of samples: checks, its choice of penalty, and the stored path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ggmdesk.estimators.method import Criterion, Method, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.estimators.tuning.cross_validation import EXPENSIVE_WORK
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network import Network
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
    choice: TuningResult
    data_notices: tuple[Notice, ...] = ()

    @property
    def chosen(self) -> int:
        return self.choice.chosen

    @property
    def penalties(self) -> np.ndarray:
        return np.array([network.penalty for network in self.path])

    @property
    def positions(self) -> np.ndarray:
        return self.method.position(self.penalties)

    @property
    def criterion(self) -> Criterion | None:
        """The choice's curve, with NaN at steps that it did not judge."""
        if self.choice.criterion is None:
            return None
        label, *curves = self.choice.criterion
        values, errors = (
            None if curve is None else np.append(curve, np.full(len(self.path) - len(curve), np.nan))
            for curve in curves
        )
        assert values is not None
        return Criterion(label, values, errors)

    def step_nearest(self, penalty: float) -> int:
        return int(np.argmin(np.abs(self.positions - self.method.position(np.array(penalty)))))

    def notices(self, step: int) -> list[Notice]:
        """What the user should know about the network at one step of the path."""
        network, is_tuned = self.path[step], step == self.chosen and self.choice.chosen_by != "hand"
        found = list(self.choice.notices) if step == self.chosen else []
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


def fit(method: Method, dataset: Dataset, seed: int | None, jobs: JobGroup, long_path: bool = False) -> Fit:
    """Let the method choose its penalty, and fit it to all the samples.

    The path ends soon after that penalty. A ``long_path`` goes on for as long as that is cheap.
    """
    seed = settled_seed(seed)
    sample = standardised_for(method, dataset, jobs.pool.cancel)
    choice = method.choose(sample, seed, jobs)
    penalties = choice.penalties if long_path else choice.penalties[: choice.n_judged]

    def stored_path(cancel: CancelToken) -> tuple[Network, ...]:
        path = []
        for network in _networks(method, sample, penalties, seed, cancel, choice):
            path.append(network)
            if len(path) >= choice.n_judged and _is_expensive(network):
                break
        return tuple(path)

    [path] = jobs.map([stored_path])
    return Fit(method, path, choice, sample.notices())


def fit_network(method: Method, dataset: Dataset, seed: int, jobs: JobGroup) -> Network:
    """Just the network that `fit` would choose."""
    cancel = jobs.pool.cancel
    sample = standardised_for(method, dataset, cancel)
    choice = method.choose(sample, seed, jobs)
    *_, network = _networks(method, sample, choice.penalties[: choice.chosen + 1], seed, cancel, choice)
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
    dataset.check()
    method.check_genes(len(dataset.genes))
    sample = StandardisedData.of(dataset, method.input_kind, cancel)
    method.check_size(sample.n_effective - bool(dataset.n_adjusted), sample.n_genes)
    return sample


def _is_expensive(network: Network) -> bool:
    is_dense = network.density > 0.9 or network.n_edges > 40 * network.n_varying
    return is_dense or network.estimate.work > EXPENSIVE_WORK or not network.converged


def _networks(
    method: Method,
    sample: StandardisedData,
    penalties: list[float],
    seed: int,
    cancel: CancelToken,
    choice: TuningResult | None = None,
) -> Iterator[Network]:
    estimates = method.estimates(sample, penalties, seed, cancel, choice and choice.findings)
    for penalty, estimate in zip(penalties, estimates, strict=True):
        yield sample.network(penalty, estimate, method.refits)
