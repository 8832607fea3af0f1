"""What a method has to provide. Its fields are its settings, from which forms and options are made."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare.dataset import MAX_GENES, WORKING_BYTES
from ggmdesk.problems import Notice, TooManyGenes
from ggmdesk.settings import Option, Settings
from ggmdesk.stats.ranks import CorrelationKind

CORRELATIONS = {
    "pearson": Option("Pearson", "The values as they are. Best for logged data without outliers."),
    "normal-scores": Option("Normal scores", "Ranks spread out as a bell curve. Skew and outliers then do no harm."),
    "spearman": Option("Spearman", "Spearman's rank correlation, put on Pearson's scale."),
    "kendall": Option("Kendall", "Kendall's rank correlation, put on Pearson's scale. The most robust, and slowest."),
}


class Criterion(NamedTuple):
    """A curve along a path, which says how good each network is."""

    label: str
    values: np.ndarray
    errors: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class TuningResult:
    """The penalties on offer, from sparse networks to dense ones, and the one that a method has chosen."""

    penalties: list[float]
    chosen: int
    chosen_by: str
    n_judged: int = 1  # a stored path holds at least this many of the penalties
    criterion: Criterion | None = None
    notices: tuple[Notice, ...] = ()  # about the chosen network
    findings: Any = None  # whatever else the method found out: held-out losses, p-values, a posterior


class Method(Settings):
    """A way to estimate networks along a path. Whatever number moves along it is called the penalty."""

    label: ClassVar[str]
    summary: ClassVar[str]
    full_name: ClassVar[str]  # this and the next are for a methods paragraph
    penalty_name: ClassVar[str] = "penalty λ"
    is_recommended: ClassVar[bool] = False
    penalty_label: ClassVar[str] = "Penalty λ"
    is_log_scaled: ClassVar[bool] = True
    rises: ClassVar[bool] = False  # whether a higher penalty gives more edges
    refits: ClassVar[bool] = False  # whether it finds edges only, so that its precision matrix is refitted to them
    quick_genes: ClassVar[float] = np.inf  # with more genes than this it takes over a minute
    most_genes: ClassVar[int] = MAX_GENES
    # Memory, in bytes for each cell of the genes × genes matrix: of one task, and of a finished fit.
    working_bytes: ClassVar[int] = WORKING_BYTES
    kept_bytes: ClassVar[int] = 0
    options: ClassVar[dict[str, dict[str, Option]]] = {"correlation": CORRELATIONS}  # of settings that are words

    name: str = ""
    correlation: CorrelationKind = Field("pearson", title="Correlation")
    only_if_quick: bool = False  # set where the method is a default, and the user has not asked for it

    @property
    def fixed_penalty(self) -> float | None:
        """The penalty, if the user has set one and there is no path."""
        return None

    @property
    def input_kind(self) -> CorrelationKind:
        return self.correlation

    @property
    def symmetry_rule(self) -> str:
        """For a methods paragraph: how each gene's own fit becomes one network."""
        return ""

    def applies(self, setting: str) -> bool:
        """Whether a setting has any effect, given the others."""
        return True

    def check_size(self, n_samples: int, n_genes: int) -> None:
        """Refuse a table that these settings cannot work with."""

    def check_genes(self, n_genes: int) -> None:
        if n_genes > self.most_genes:
            raise TooManyGenes(
                f"The {self.label} method takes at most {self.most_genes:,} genes. These {n_genes:,} would need about "
                f"{2 * self.working_bytes * n_genes**2 / 1e9:.1f} GB, and hours.",
                self.most_genes,
            )

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        return 1

    def for_subsamples(self, findings: Any) -> "Method":
        """The settings to use when it is fitted many times over, given what it found in all the samples."""
        return self

    def warm_up(self, sample: StandardisedData, cancel: CancelToken) -> None:
        """Call each of its kernels once."""

    def position(self, penalties: np.ndarray) -> np.ndarray:
        """Places along an axis on which networks grow to the right."""
        return (np.log10(penalties) if self.is_log_scaled else penalties) * (1 if self.rises else -1)

    @abstractmethod
    def choose(self, sample: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult: ...

    @abstractmethod
    def estimates(
        self, sample: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken, findings: Any = None
    ) -> Iterator[Estimate]:
        """From sparse to dense, worked out as they are asked for. A choice's ``findings`` spare repeating work."""
