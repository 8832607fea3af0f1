"""A path that is solved only as far as it is read, and only once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ggmdesk.network.estimate import Estimate


@dataclass
class LazyPath:
    grid: list[float]
    unsolved: Iterator[Estimate]
    solved: list[Estimate] = field(default_factory=list)

    def reach(self, depth: int) -> list[Estimate]:
        self.solved += islice(self.unsolved, max(0, depth - len(self.solved)))
        return self.solved[:depth]

    def __iter__(self) -> Iterator[Estimate]:
        return (self.reach(step + 1)[step] for step in range(len(self.grid)))
