"""Taxa of several ranks in one table, in which each is the sum of those under it."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from ggmdesk.prepare.checks import report
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.problems import counted

_RANKS = {"s": "species", "g": "genus", "f": "family", "o": "order", "c": "class", "p": "phylum"}


@dataclass(frozen=True)
class KeepOneRank(Step):
    """Keep the lowest rank, since a genus and its species would be joined for being the same reads."""

    kind = "keep_one_rank"

    rank: str = stored_as("rank")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        names = table.values.columns
        if settings.genes or not settings.corrects("ranks") or not any("|p__" in name for name in names[:50]):
            return None
        is_nested = pd.Index([name.rpartition("|")[0] for name in names]).isin(names).mean() > 0.5
        rank = next((rank for rank in _RANKS if (_ranks(names) == rank).sum() > 1), None)
        if not (is_nested and rank):
            return None
        text = f"Each taxon is the sum of those under it, so only the rank of {_RANKS[rank]} is used."
        report(log, settings, "ranks", text)
        return cls(rank)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values = table.values.loc[:, _ranks(table.values.columns) == self.rank]
        log.did(f"kept the {counted(values.shape[1], 'row')} at the rank of {_RANKS[self.rank]}")
        return replace(table, values=values)


def _ranks(names: pd.Index) -> pd.Index:
    return pd.Index([name.rpartition("|")[2].partition("__")[0] for name in names])
