"""Methods whose networks are made from those of the other methods."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import Method, TuningResult
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.problems import Refusal


class Ensemble(Method):
    """It fits nothing itself. It follows its members' handles, so it is worked out whenever results are read."""

    @abstractmethod
    def combine(self, networks: Sequence[Network]) -> Fit:
        """A path of networks from those of the other methods, on the same samples."""

    def check_members(self, n_members: int) -> None:
        """Refuse too few other methods."""
        if n_members < 2:
            raise self._alone()

    def fitted_together(self, groups: Sequence[str]) -> list[tuple[str, ...]]:
        return []

    def applies(self, setting: str) -> bool:
        return setting != "correlation"

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        raise self._alone()

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        raise self._alone()

    def _alone(self) -> Refusal:
        return Refusal(f"A {self.name} needs the networks of at least two other methods. Choose more methods.")


def members(methods: Sequence[Method]) -> list[Method]:
    """Those of the methods that an ensemble among them is made from."""
    return [method for method in methods if not isinstance(method, Ensemble)]


def check_ensembles(methods: Sequence[Method]) -> None:
    """Refuse an ensemble that these methods are too few for."""
    for method in methods:
        if isinstance(method, Ensemble):
            method.check_members(len(members(methods)))
