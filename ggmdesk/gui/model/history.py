"""Undo and redo, by keeping whole states. They are unchangeable and share their parts, so that costs little."""

import time
from collections import deque
from typing import NamedTuple

from ggmdesk.analysis import Analysis

_MAX_STEPS = 100
_SECONDS_IN_ONE_GESTURE = 0.7


class Step(NamedTuple):
    """A change as the Edit menu names it, and the state on its other side."""

    name: str
    state: Analysis


class History:
    """The steps that can be undone, and those that can be redone."""

    def __init__(self) -> None:
        self.past: deque[Step] = deque(maxlen=_MAX_STEPS)
        self.future: list[Step] = []
        self._last_change = -float("inf")

    def record(self, name: str, before: Analysis, continues: bool | None = None) -> None:
        """A change that ``continues`` the last is undone with it. By default, one of the same name soon after does."""
        now = time.monotonic()
        if continues is None:
            continues = now - self._last_change < _SECONDS_IN_ONE_GESTURE
        if not (continues and self.past and self.past[-1].name == name):
            self.past.append(Step(name, before))
        self._last_change = now
        self.future.clear()

    def step(self, current: Analysis, forwards: bool) -> Analysis:
        """The state after the next redo or undo. The ``current`` one is kept to come back to."""
        name, state = (self.future if forwards else self.past).pop()
        (self.past if forwards else self.future).append(Step(name, current))
        self._last_change = -float("inf")
        return state
