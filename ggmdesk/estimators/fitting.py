"""One method on one set of samples: checks, tuning and the stored path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ggmdesk.estimators.method import Method
from ggmdesk.estimators.tuning import DEAR_WORK, cross_validate, planned_shuffles
from ggmdesk.jobs import Cancel, Stream
from ggmdesk.network import Network
from ggmdesk.prepare import Dataset
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.stats.correlation import Canonical, correlate


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's networks from sparse to dense, and the one that tuning chose."""

    method: Method
    path: tuple[Network, ...]
    chosen: int
    losses: np.ndarray | None  # folds × path; None if the penalty was set by hand
    at_floor: bool  # whether tuning chose the last penalty of the grid
    data_notices: tuple[Notice, ...]

    @property
    def penalties(self) -> np.ndarray:
        return np.array([network.penalty for network in self.path])

    def step_nearest(self, penalty: float) -> int:
        return int(np.argmin(np.abs(np.log(self.penalties / penalty))))

    def loss_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean held-out loss and its standard error; NaN where some fold's loss is infinite."""
        assert self.losses is not None
        losses = np.where(np.isfinite(self.losses), self.losses, np.nan)
        by_shuffle = losses.reshape(-1, self.method.folds, len(self.path))
        return losses.mean(axis=0), np.sqrt(by_shuffle.var(axis=1, ddof=1).mean(axis=0) / self.method.folds)

    def notices(self, step: int) -> list[Notice]:
        """What the user should know about the network at one step of the path."""
        network = self.path[step]
        found = []
        if not network.n_edges:
            why = (
                "none predicted held-out samples better than no edge at all. More samples may reveal some"
                if self.losses is not None and step == self.chosen
                else "the penalty is too high for any. Lower it to see the strongest"
            )
            found.append(Notice("no_edges", f"The network has no edges: {why}."))
        if not network.converged:
            text = "The solver did not converge, so these edges may be wrong. Use a higher penalty or fewer genes."
            found.append(Notice("not_converged", text))
        if network.estimate.log_determinant == -np.inf:
            text = (
                "This estimate is not positive definite, so its strengths are only rough and are capped at ±1. "
                "Use a higher penalty."
            )
            found.append(Notice("indefinite", text))
        if self.at_floor and step == self.chosen:
            text = (
                f"Tuning chose the lowest penalty on offer ({network.penalty:.2g}), so it did not limit the "
                "network. Trust only the strongest edges."
            )
            found.append(Notice("at_floor", text))
        return found


def expected_tasks(method: Method, dataset: Dataset) -> int:
    tuned = method.fixed_penalty is None
    return 1 + tuned * method.folds * planned_shuffles(method, *dataset.values.shape)


def fit(method: Method, dataset: Dataset, seed: int | None, stream: Stream, long_path: bool = False) -> Fit:
    """Tune the method unless its penalty is set, and fit it to all the samples.

    The path ends soon after the tuned penalty. A ``long_path`` goes on for as long as that is cheap.
    """
    data = _canonical(dataset)
    correlation = correlate(data.values)
    grid, losses, chosen = _tune(method, dataset, data, correlation, seed, stream)
    n_tuned = 1 if losses is None else losses.shape[1]

    def stored_path(cancel: Cancel) -> tuple[Network, ...]:
        path = []
        for network in _networks(method, dataset, data, correlation, grid if long_path else grid[:n_tuned], cancel):
            path.append(network)
            if len(path) >= n_tuned and _is_dear_to_follow(network):
                break
        return tuple(path)

    [path] = stream.map([stored_path])
    if losses is not None:
        losses = np.pad(losses, [(0, 0), (0, len(path) - n_tuned)], constant_values=np.nan)
    at_floor = losses is not None and chosen == len(grid) - 1
    return Fit(method, path, chosen, losses, at_floor, _data_notices(dataset, data, correlation))


def fit_network(method: Method, dataset: Dataset, seed: int | None, stream: Stream) -> Network:
    """Just the network that `fit` would choose."""
    data = _canonical(dataset)
    correlation = correlate(data.values)
    grid, _, chosen = _tune(method, dataset, data, correlation, seed, stream)
    *_, network = _networks(method, dataset, data, correlation, grid[: chosen + 1], stream.pool.cancel)
    return network


def _tune(
    method: Method, dataset: Dataset, data: Canonical, correlation: np.ndarray, seed: int | None, stream: Stream
) -> tuple[list[float], np.ndarray | None, int]:
    """The penalties on offer, the held-out losses on the first of them, and the place of the best."""
    if method.fixed_penalty is not None:
        return [method.fixed_penalty], None, 0
    if method.folds > len(data.values):
        raise Refusal(f"{len(data.values)} samples cannot be split into {method.folds} folds. Use fewer folds.")
    grid = method.grid(correlation, dataset.n_effective)
    losses = cross_validate(method, data.values, dataset.n_effective, grid, seed, stream)
    return grid.tolist(), losses, method.choose(losses.mean(axis=0))


def _is_dear_to_follow(network: Network) -> bool:
    is_dense = network.density > 0.9 or network.n_edges > 40 * network.n_varying
    return is_dense or network.estimate.work > DEAR_WORK or not network.converged


def fit_path(method: Method, dataset: Dataset, penalties: Sequence[float], cancel: Cancel) -> list[Network]:
    """The networks at the given penalties, in the order given."""
    if not all(0 < penalty < np.inf for penalty in penalties):
        raise Refusal("Every penalty must be a number above 0.")
    data = _canonical(dataset)
    falling = sorted({float(penalty) for penalty in penalties}, reverse=True)
    networks = dict(
        zip(falling, _networks(method, dataset, data, correlate(data.values), falling, cancel), strict=True)
    )
    return [networks[float(penalty)] for penalty in penalties]


def _canonical(dataset: Dataset) -> Canonical:
    dataset.check()
    data = Canonical.of(dataset.values, dataset.genes)
    if len(data.columns) < 2:
        raise Refusal("Fewer than two genes vary across these samples. A network needs at least two that do.")
    return data


def _networks(
    method: Method,
    dataset: Dataset,
    data: Canonical,
    correlation: np.ndarray,
    penalties: list[float],
    cancel: Cancel,
) -> Iterator[Network]:
    columns = data.columns.astype(np.int32)
    estimates = method.descend(correlation, dataset.n_effective, penalties, cancel)
    for penalty, estimate in zip(penalties, estimates, strict=True):
        diagonal = np.ones(len(dataset.genes))
        diagonal[columns] = estimate.diagonal
        renumbered = estimate._replace(ends=columns.take(estimate.ends), diagonal=diagonal)
        yield Network(dataset.genes, len(columns), penalty, renumbered, correlation[*estimate.ends.T])


def _data_notices(dataset: Dataset, data: Canonical, correlation: np.ndarray) -> tuple[Notice, ...]:
    genes = np.array(dataset.genes, dtype=object)
    notices = []
    if constant := np.delete(genes, data.columns).tolist():
        text = f"{counted(len(constant), 'gene')} did not vary and can have no edges: {listed(constant)}."
        notices.append(Notice("constant_genes", text))
    twins = genes[data.columns[np.argwhere(np.triu(np.abs(correlation) > 0.9999, 1))]]
    if len(twins):
        pairs = sorted(" and ".join(sorted(pair)) for pair in twins)
        text = f"Some genes are copies of each other, which distorts their edges: {listed(pairs)}. Keep one of each."
        notices.append(Notice("duplicate_genes", text))
    return tuple(notices)
