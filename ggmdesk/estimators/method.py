"""What a method has to provide. Its fields are its settings, from which forms and options are made."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from ggmdesk.citations import Work
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, POOLED, WORKING_BYTES
from ggmdesk.problems import Notice, too_many_genes
from ggmdesk.settings import Option, Settings
from ggmdesk.stats.ranks import CorrelationKind

BY_HAND = "hand"  # what a penalty that the user has set is said to be chosen by
BY_CROSS_VALIDATION = "cross-validation"
EXPENSIVE_WORK = 1e9  # multiplications for one step of a path
CORRELATIONS = {
    "pearson": Option("Pearson", "The values as they are. Best for logged data without outliers."),
    "normal-scores": Option("Normal scores", "Ranks spread out as a bell curve. Skew and outliers then do no harm."),
    "spearman": Option("Spearman", "Spearman's rank correlation, put on Pearson's scale."),
    "kendall": Option("Kendall", "Kendall's rank correlation, put on Pearson's scale. The most robust, and slowest."),
}


class Criterion(NamedTuple):
    """A curve along a path, which says how good each network is. Its arrays have one value for each judged step."""

    label: str
    values: np.ndarray
    errors: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class TuningResult:
    """The penalties on offer, from sparse networks to dense ones, and the one that a method has chosen."""

    penalties: list[float]
    chosen: int  # its index
    chosen_by: str  # words that can follow "chosen by"
    n_judged: int = 1  # a stored path holds at least this many of the penalties
    criterion: Criterion | None = None
    notices: tuple[Notice, ...] = ()  # about the chosen network
    estimates: Iterable[Estimate] | None = None  # at the penalties, if choosing has done some of that work already
    learnt_settings: Mapping[str, float] = field(default_factory=dict)  # others that were tuned with the penalty
    n_shuffles: int = 0  # of cross-validation
    posterior: Posterior | None = None  # gives every method's edges their probabilities
    # Only the estimator classes show these two, so projects do not keep them.
    cv_losses: np.ndarray | None = None  # (n_folds · n_shuffles, n_judged)
    tests: PairTests | None = None


def groups_together(groups: Sequence[str]) -> list[tuple[str, ...]]:
    """One fit for all the groups, and another for the pooled samples."""
    own = tuple(group for group in groups if group != POOLED)
    return [own, (POOLED,)] if own else [(POOLED,)]


class Method(Settings):
    """A way to estimate networks along a path. Whatever number moves along it is called the penalty."""

    label: ClassVar[str]
    summary: ClassVar[str]  # a sentence or two for its form
    # These four are for the methods paragraph.
    full_name: ClassVar[str]
    abbreviation: ClassVar[str] = ""  # goes in brackets with the citation
    citation: ClassVar[Work | None] = None
    penalty_name: ClassVar[str] = "penalty λ"
    is_recommended: ClassVar[bool] = False
    penalty_setting: ClassVar[str] = "penalty"  # the field, if it has one, by which the user fixes the penalty
    tunes: ClassVar[bool] = True  # whether it chooses its penalty by a rule, and does not just take it from a setting
    penalty_label: ClassVar[str] = "Penalty λ"
    is_log_scaled: ClassVar[bool] = True
    rises: ClassVar[bool] = False  # whether a higher penalty gives more edges
    refits: ClassVar[bool] = False  # whether it finds edges only, so that its precision matrix is refitted to them
    leans: ClassVar[bool] = False  # whether it makes use of known pairs
    quick_genes: ClassVar[int] = MAX_MATRIX_GENES  # with more genes than this it is left out of the defaults
    most_genes: ClassVar[int] = MAX_MATRIX_GENES
    # Memory, in bytes for each cell of the genes × genes matrix: of one job, and of a finished fit.
    working_bytes: ClassVar[int] = WORKING_BYTES
    kept_bytes: ClassVar[int] = 0
    seconds_for_1000: ClassVar[float] = 10  # genes, on one core
    most_workers: ClassVar[int] = 8  # that it keeps busy
    options: ClassVar[dict[str, dict[str, Option]]] = {"correlation": CORRELATIONS}  # of settings that are words

    name: str = ""
    correlation: CorrelationKind = Field("pearson", title="Correlation")
    only_if_quick: bool = False  # set where the method is a default, and the user has not asked for it

    @abstractmethod
    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        """Pick the penalty. Anything slow goes through ``jobs.map``, which uses the workers and shows progress."""

    @abstractmethod
    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        """An estimate for each penalty, from sparse to dense, worked out as they are asked for."""

    def fitted_together(self, groups: Sequence[str]) -> list[tuple[str, ...]]:
        """Which datasets, among them the pooled one, go into one fit. By default each is fitted alone."""
        return [(group,) for group in groups]

    def choose_together(
        self, datasets: Mapping[str, StandardisedData], seed: int, jobs: JobGroup
    ) -> dict[str, TuningResult]:
        """`choose` for the datasets of one fit. A joint method overrides it, and gives each result its estimates."""
        return {group: self.choose(data, seed, jobs) for group, data in datasets.items()}

    @property
    def fixed_penalty(self) -> float | None:
        """The penalty, if the user has set one and there is no path."""
        return getattr(self, self.penalty_setting, None)

    @property
    def input_kind(self) -> CorrelationKind:
        """The kind of correlation that it is given."""
        return self.correlation

    @property
    def symmetry_rule(self) -> str:
        """For a methods paragraph: how each gene's own fit becomes one network."""
        return ""

    def applies(self, setting: str) -> bool:
        """Whether a setting has any effect, given the others."""
        return True

    def is_screened(self, n_genes: int) -> bool:
        """Whether it visits only the pairs that could be edges, and so holds no matrices of its own."""
        return False

    def is_quick(self, n_genes: int) -> bool:
        """Whether it is run on this many genes without being asked for."""
        return n_genes <= self.quick_genes

    def check_size(self, n_samples: int, n_genes: int) -> None:
        """Refuse a table that these settings cannot work with."""

    def check_genes(self, n_genes: int) -> None:
        """Refuse more genes than it can take."""
        if n_genes > self.most_genes:
            raise too_many_genes(
                f"The {self.label} method takes at most {self.most_genes:,} genes. These {n_genes:,} would need about "
                f"{2 * self.working_bytes * n_genes**2 / 1e9:.1f} GB, and hours.",
                self.most_genes,
            )

    def rough_seconds(self, n_samples: int, n_genes: int) -> float:
        """About how long a fit takes on one core."""
        return self.seconds_for_1000 * (n_genes / 1000) ** 2.3

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        """About how many jobs `choose` hands out, for the progress bar."""
        return 1

    def for_subsamples(self) -> Method:
        """The settings to use when it is fitted many times over."""
        return self

    def warm_up(self, data: StandardisedData, cancel: CancelToken) -> None:
        """Call each of its kernels once, so that they are compiled before they are needed."""

    def position(self, penalties: np.ndarray) -> np.ndarray:
        """Coordinates of the penalties along an axis on which networks grow to the right."""
        return (np.log10(penalties) if self.is_log_scaled else penalties) * (1 if self.rises else -1)
