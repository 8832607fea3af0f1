"""What a preparation step is, and the table that steps hand on to each other."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from ggmdesk.jobs import CancelToken
from ggmdesk.prepare.dataset import Dataset
from ggmdesk.prepare.settings import Preparation, Transform, Variables
from ggmdesk.problems import Action, Notice, Remedy
from ggmdesk.stats.samples.structure import Structure
from ggmdesk.tables import Table

Scale = Literal["ready", "counts", "unlogged", "unlogged and negative"]


@dataclass(frozen=True, eq=False)
class WorkingTable:
    """A table part of the way through preparation. A step returns a changed copy, made with `dataclasses.replace`.

    Whatever is about samples is indexed by their names, so a step that drops samples changes only ``values``.
    """

    source: Table  # as it was read and joined
    cancel: CancelToken
    values: pd.DataFrame  # samples × genes. NaN marks a gap, until the step `Impute` has filled them in.
    gene_annotations: pd.DataFrame  # also of the genes that have been left out
    group_labels: pd.Series  # "" if there are no groups
    left_out: tuple[str, ...] = ()  # the samples that the user has left out
    excluded: tuple[str, ...] = ()  # and the genes
    linked: tuple[str, ...] | None = None  # to the gene that `neighbors_of` names, nearest first; () until it is known
    missing_shares: pd.Series | None = None
    scale: Scale = "ready"  # what the values looked like before any transform
    transform: Transform = "none"
    depths: pd.Series | None = None  # of counts, relative to their mean
    all_genes: pd.DataFrame | None = None  # the values just before genes were chosen, on a log-like scale
    is_level_removed: bool = False  # from each sample, by a transform or a normalisation
    is_shortlisted: bool = False  # from a far larger table
    is_normalised: bool = False  # as sparse counts, so that no other transform is due
    covariates: pd.DataFrame | None = None  # the columns to regress out
    structure: Structure | None = None  # of the rows of ``values``
    sets: np.ndarray | None = None  # a code for each of those rows, shared by one subject's
    limit: float | None = None  # in SDs, at which values are to be capped
    datasets: dict[str, Dataset] = field(default_factory=dict)  # which the last step makes

    @classmethod
    def of(cls, table: Table, cancel: CancelToken) -> Self:
        """The start of preparation."""
        return cls(table, cancel, table.values, table.genes, pd.Series("", table.values.index))

    @property
    def groups(self) -> pd.Series:
        """The group of each row of ``values``."""
        return self.group_labels.loc[self.values.index]

    @property
    def sample_annotations(self) -> pd.DataFrame:
        """The text annotations of each row of ``values``."""
        return self.source.samples.loc[self.values.index]

    def remedy_leaving_out(self, samples: Collection[str]) -> Remedy:
        """The change of recipe that leaves these samples out as well."""
        return Remedy("Leave them out", {"leave_out": [*self.left_out, *samples]})


@dataclass
class Log:
    """What a step has to say."""

    noun: Variables = "gene"  # what to call the table's variables
    actions: list[Action] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def did(self, clause: str, names: Collection[str] = (), most: int = 8) -> None:
        """Report an action by a clause that can follow "We", such as "took log₂ of the values"."""
        self.actions.append(Action.on(clause, names, most))

    def warn(self, kind: str, message: str, names: Collection[str] = (), remedy: Remedy | None = None) -> None:
        """Give a `Notice`."""
        self.notices.append(Notice(kind, message, tuple(names), remedy))


def stored_as(name: str) -> Any:
    """Declare a field of a step, with the name that it has in project files. The field itself can then be renamed.

    Its value is None, a number, text, a tuple or dict of text, or a NumPy array of numbers.
    """
    return field(metadata={"stored_as": name})


class Step(ABC):
    """One thing that can be done to a table. A subclass is a frozen dataclass, whose fields are what it has learnt."""

    kind: ClassVar[str]  # its name in project files
    undo: ClassVar[Remedy | None] = None  # the change of recipe that switches it off

    @classmethod
    @abstractmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        """Decide what to do to this table, or return None to be skipped."""

    @abstractmethod
    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        """Do it, to the table that it was learnt from or to another, and say so in the log. Change nothing in place."""

    def for_new_samples(self, table: WorkingTable) -> Self:
        """The step as it applies to this second table, with nothing that concerned single samples of the first."""
        return self

    @property
    def used_samples(self) -> tuple[str, ...]:
        """Samples that it drops, but needs in order to decide the same again. A results folder keeps them."""
        return ()

    @property
    def used_annotations(self) -> tuple[str, ...]:
        """Likewise, sample annotations that it went by without being told to."""
        return ()


def without_genes(values: pd.DataFrame, genes: Collection[str]) -> pd.DataFrame:
    """The columns of all other genes. If that is every column, nothing is copied."""
    is_kept = ~values.columns.isin(genes)
    return values if np.all(is_kept) else values.loc[:, is_kept]
