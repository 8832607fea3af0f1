"""Finding names in a table, however they are spelt."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ggmdesk.problems import Refusal, Remedy, listed

_WORD = re.compile(r"[^\W_]+")
_MAX_WORDS = 16
Words = tuple[str, ...]


def find_name(names: Iterable[str], wanted: str, kind: str, if_none: Remedy | None = None) -> str:
    """Return the name as it is spelt among ``names``. A refusal lists them, or gives ``if_none`` if there are none."""
    names = list(names)
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.strip().casefold()]
    if not matches:
        cause = f"There is no {kind} called ‘{wanted}’."
        if if_none and not names:
            raise Refusal(f"{cause} {if_none.label}.", if_none)
        raise Refusal(f"{cause} Choose one of: {listed(names, 12)}.")
    return matches[0]


def match_samples(names: Sequence[str], ids: Sequence[str]) -> tuple[np.ndarray, int]:
    """Return the index of each sample's id, or −1, and the number of exact matches.

    An id may differ in case and punctuation, or be whole words of the name, as SRR1 is of /data/SRR1_sorted.bam.
    Or the name may be words of the id. Surer ways go first, and a doubtful match is no match.
    """
    exact = _unique_indices(ids)
    found = np.array([exact.get(name, -1) for name in names])
    n_exact, name_words, id_words = int((found >= 0).sum()), list(map(_words, names)), list(map(_words, ids))

    def take(proposals: dict[int, int], may_share: bool = False) -> None:
        taken, uses = set(found.tolist()), Counter(proposals.values())
        for sample, index in proposals.items():
            if index >= 0 and found[sample] < 0 and (may_share or (uses[index] == 1 and index not in taken)):
                found[sample] = index

    if n_exact < len(names):
        by_id, by_name = _unique_indices(id_words), _unique_indices(name_words)
        take({k: by_id.get(words, -1) for k, words in enumerate(name_words)})
        inside = {k: _longest_inside(name_words[k], by_id) for k in np.flatnonzero(found < 0).tolist()}
        take(inside)
        around = [_longest_inside(words, by_name) for words in id_words]
        take({sample: index for sample, index in _unique_indices(around).items() if sample >= 0})
        # A TCGA patient's id starts the names of all that patient's samples.
        take({k: index for k, index in inside.items() if name_words[k][:1] == ("tcga",)}, may_share=True)
    return found, n_exact


def _words(name: str) -> Words:
    """R puts an X before a name that starts with a digit."""
    return tuple(_WORD.findall(re.sub(r"^X(?=\d)", "", name).casefold()))


def _unique_indices[Key: Hashable](keys: Sequence[Key]) -> dict[Key, int]:
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1 and key not in ("", ())}


def _longest_inside(words: Words, indices: dict[Words, int]) -> int:
    words = words[-_MAX_WORDS:]
    for length in range(len(words) - 1, 0, -1):
        parts = [(start, words[start : start + length]) for start in range(len(words) - length + 1)]
        # A bare number inside a name is more likely a replicate than an id.
        hits = [
            (start, indices[part])
            for start, part in parts
            if part in indices and not (start and "".join(part).isdecimal())
        ]
        if hits:
            return hits[0][1] if hits[0][0] == 0 or len({index for _, index in hits}) == 1 else -1
    return -1
