"""Annotations that are made from parts of names: 03-212A has the parts 03, 212 and A."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ggmdesk.problems import Refusal

_FINE, _COARSE = re.compile(r"\d+|[^\W\d_]+"), re.compile(r"[^\W_]+")
_RULE = re.compile(r"(?:(.*):)?(w?)(-?[1-9]\d?)(?:\.\.(-?[1-9]\d?))?", re.S)
_MAX_PARTS = 6


class Rule(NamedTuple):
    """Which parts to take. They count from 1, or from the end if negative."""

    source: str  # an annotation, or "" for the samples' names
    by_words: bool  # and not by runs of digits or of letters
    first: int
    last: int

    @classmethod
    def parsed(cls, text: str) -> Rule:
        """From such as "1", "Individual:1..-2" or "w2"."""
        if not (found := _RULE.fullmatch(text.strip())):
            raise Refusal(f"‘{text}’ does not say which parts to take. Write such as 1, -1, w2 or Individual:1..-2.")
        return cls(found[1] or "", bool(found[2]), int(found[3]), int(found[4] or found[3]))

    def __str__(self) -> str:
        source, last = f"{self.source}:" if self.source else "", f"..{self.last}" if self.last != self.first else ""
        return f"{source}{'w' if self.by_words else ''}{self.first}{last}"

    def taken_from(self, name: str) -> str:
        """Those parts with what stands between them, or "" if the name has too few."""
        parts = list((_COARSE if self.by_words else _FINE).finditer(name))
        first, last = (k - 1 if k > 0 else len(parts) + k for k in (self.first, self.last))
        return name[parts[first].start() : parts[last].end()] if 0 <= first <= last < len(parts) else ""


def useful_rules(names: pd.Series, source: str) -> Iterator[tuple[Rule, pd.Series]]:
    """The rules that put these names into sets, each with what it gives. No two give the same sets."""
    spans = [(1, -2), *((k, k) for k in (-1, 1, 2, 3, -2, 4, 5, 6))]
    spans += [span for k in range(2, _MAX_PARTS) for span in ((1, -k), (k, -1), (1, k))]
    seen = set[bytes]()
    for rule in (Rule(source, by_words, *span) for span in spans for by_words in (True, False)):
        made = names.map(rule.taken_from)
        sets = pd.factorize(made)[0].tobytes()
        if 1 < made.nunique() < names.nunique() and (made != "").mean() > 0.8 and sets not in seen:
            seen.add(sets)
            yield rule, made
