"""What was decided about a file, and the question that is asked where the evidence is too close to decide."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from ggmdesk.problems import Choice, Notice, Remedy

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 6, 6


def decision(topic: str, sentence: str, rival: str = "", **changes: Any) -> Notice:
    """A sentence for the user. ``rival`` labels the next most likely reading, which these changes would give."""
    return Notice(topic, sentence, remedy=Remedy(rival, changes) if rival else None)


def choice(label: str, changes: Mapping[str, Any], rows: Iterable[Sequence[object]]) -> Choice:
    """An answer, with the corner of the table that it would give. The first of the rows holds the headings."""
    preview = (tuple(str(cell)[:60] for cell in row[:_PREVIEW_COLUMNS]) for row in islice(rows, _PREVIEW_ROWS))
    return Choice(Remedy(label, changes), tuple(preview))
