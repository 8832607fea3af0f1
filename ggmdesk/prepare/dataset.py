"""The samples that one network is fitted to."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ggmdesk.problems import Refusal, counted, listed, too_many_genes

MIN_SAMPLES = 8
MAX_GENES = 30_000
MAX_MATRIX_GENES = 5000  # for whatever holds a genes × genes matrix
WORKING_BYTES = 50  # that a usual fit takes, for each cell of the genes × genes matrix
POOLED = "pooled"


class KnownPairs(NamedTuple):
    """The pairs that a fit may lean on."""

    edge_index: np.ndarray  # (n_pairs, 2) among the dataset's genes
    scores: np.ndarray  # above 0, and at most 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """The prepared values of one group, or of all the samples, with what was taken out of them."""

    values: np.ndarray  # samples × genes, all finite
    genes: tuple[str, ...]
    samples: tuple[str, ...]
    name: str = POOLED
    n_adjusted: int = 0  # degrees of freedom used up by centring within groups, or other adjustment
    sample_groups: tuple[str, ...] = ()
    is_centred: bool = False  # within those groups
    subjects: tuple[str, ...] = ()  # whom each sample is from, if groups are paired; "" where unknown
    covariates: np.ndarray | None = None  # the columns that it was adjusted for
    n_redundant: int = 0  # samples' worth that is lost because they still resemble each other
    sets: np.ndarray | None = None  # a code for each sample, shared by those that are resampled together
    known: KnownPairs | None = None

    @classmethod
    def of(cls, X: Any, n_adjusted: int = 0) -> Dataset:
        """From an array or DataFrame of numbers, of shape (n_samples, n_genes)."""
        values = np.asarray(X, dtype=float)
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(values, copy=False)
        genes = tuple(map(str, frame.columns.tolist()))
        if len(set(genes)) < len(genes):
            repeated = sorted({gene for gene in genes if genes.count(gene) > 1})
            raise Refusal(f"Some gene names are repeated: {listed(repeated)}. Give each gene its own.")
        if incomplete := [genes[k] for k in np.flatnonzero(~np.isfinite(values).all(axis=0))]:
            raise Refusal(
                f"Some values are NaN or infinite, in {listed(incomplete)}. Fill them in or leave those genes out."
            )
        return cls(values, genes, tuple(map(str, frame.index.tolist())), n_adjusted=n_adjusted)

    @property
    def n_effective(self) -> int:
        """The number of independent samples that these are worth."""
        return len(self.values) - self.n_adjusted - self.n_redundant

    @cached_property
    def digest(self) -> str:
        """A hash of all that a fit sees, so that preparing the same values in another way outdates no network."""
        described = self.genes, self.samples, self.n_adjusted, self.n_redundant, self.sample_groups, self.is_centred
        digest = hashlib.sha256(repr(described).encode())
        for array in (self.values, self.covariates, self.sets, *(self.known or ())):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def check(self) -> None:
        """Refuse a shape that no method can work with."""
        check_samples(len(self.values), self.n_adjusted)
        check_genes(len(self.genes))


def check_samples(n_samples: int, n_adjusted: int = 0) -> None:
    """Refuse too few samples for a network."""
    if n_samples - n_adjusted < MIN_SAMPLES:
        worth = f", worth {n_samples - n_adjusted} after adjustment" if n_adjusted else ""
        have = counted(n_samples, "sample") + worth
        raise Refusal(
            f"A network needs at least {MIN_SAMPLES} samples, and this has only {have}. With fewer, unrelated genes "
            "correlate almost perfectly by chance. Add samples."
        )


def check_genes(n_genes: int) -> None:
    """Refuse too few genes for a network, or too many."""
    if n_genes < 2:
        raise Refusal(f"A network needs at least 2 genes, and this has {n_genes}. Add genes.")
    if n_genes > MAX_GENES:
        raise too_many_genes(f"There are {n_genes:,} genes, and the limit is {MAX_GENES:,}.", MAX_GENES)
