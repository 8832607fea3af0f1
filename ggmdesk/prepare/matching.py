"""Finding names in a table, however they are spelt."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from ggmdesk.problems import Refusal, Remedy, listed

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 16
Words = tuple[str, ...]
Key = TypeVar("Key", bound=Hashable)


def find_name(names: Iterable[str], wanted: str, kind: str, if_none: Remedy | None = None) -> str:
    """The name as it is spelt among ``names``. A refusal lists them or, if there are none, gives ``if_none``."""
    names = list(names)
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.strip().casefold()]
    if not matches:
        cause = f"There is no {kind} called ‘{wanted}’."
        if if_none and not names:
            raise Refusal(f"{cause} {if_none.label}.", if_none)
        raise Refusal(f"{cause} Choose one of: {listed(names, 12)}.")
    return matches[0]


def match_samples(names: Sequence[str], ids: Sequence[str]) -> tuple[np.ndarray, int]:
    """For each sample the place of its id, or −1; and how many are the same to the letter.

    An id may differ in case and punctuation, or be whole words of the name, as SRR1 is of /data/SRR1_sorted.bam.
    Or the name may be words of the id. Surer ways go first, and a doubtful match is no match.
    """
    exact = _places(ids)
    found = np.array([exact.get(name, -1) for name in names])
    n_exact, name_words, id_words = int((found >= 0).sum()), list(map(_words, names)), list(map(_words, ids))

    def take(proposals: dict[int, int], may_share: bool = False) -> None:
        taken, uses = set(found.tolist()), Counter(proposals.values())
        for sample, place in proposals.items():
            if place >= 0 and found[sample] < 0 and (may_share or (uses[place] == 1 and place not in taken)):
                found[sample] = place

    if n_exact < len(names):
        by_id, by_name = _places(id_words), _places(name_words)
        take({k: by_id.get(words, -1) for k, words in enumerate(name_words)})
        inside = {k: _longest_inside(name_words[k], by_id) for k in np.flatnonzero(found < 0).tolist()}
        take(inside)
        around = [_longest_inside(words, by_name) for words in id_words]
        take({sample: place for sample, place in _places(around).items() if sample >= 0})
        # A TCGA patient's id starts the names of all that patient's samples.
        take({k: place for k, place in inside.items() if name_words[k][:1] == ("tcga",)}, may_share=True)
    return found, n_exact


def _words(name: str) -> Words:
    """R puts an X before a name that starts with a digit."""
    return tuple(_WORD.findall(re.sub(r"^X(?=\d)", "", name).casefold()))


def _places(keys: Sequence[Key]) -> dict[Key, int]:
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if counts[key] == 1 and key not in ("", ())}


def _longest_inside(words: Words, places: dict[Words, int]) -> int:
    words = words[-_MOST_WORDS:]
    for length in range(len(words) - 1, 0, -1):
        parts = [(start, words[start : start + length]) for start in range(len(words) - length + 1)]
        # A bare number inside a name is more likely a replicate than an id.
        hits = [
            (start, places[part])
            for start, part in parts
            if part in places and not (start and "".join(part).isdecimal())
        ]
        if hits:
            return hits[0][1] if hits[0][0] == 0 or len({place for _, place in hits}) == 1 else -1
    return -1
