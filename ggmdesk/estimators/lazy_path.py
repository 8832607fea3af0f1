"""A path that is solved only as far as it is read, and only once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ggmdesk.network.estimate import Estimate


@dataclass
class LazyPath:
    """The estimates at ``length`` penalties. Those that tuning has solved are there for the stored path."""

    length: int
    unsolved: Iterator[Estimate]
    solved: list[Estimate] = field(default_factory=list)

    def first(self, count: int) -> list[Estimate]:
        """The first ``count`` estimates, solving those that are new."""
        self.solved += islice(self.unsolved, max(0, count - len(self.solved)))
        return self.solved[:count]

    def __iter__(self) -> Iterator[Estimate]:
        return (self.first(step + 1)[step] for step in range(self.length))
