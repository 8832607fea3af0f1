"""Which human or mouse gene a symbol or an id stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from ggmdesk.resources import resource

SPECIES = ("human", "mouse")
# The share of a table's names that must be of a kind. Any number or short word can be some gene's by chance.
_LEAST_SHARES = {("ensembl",): 0.2, ("uniprot",): 0.2, ("symbol", "previous"): 0.5, ("entrez",): 0.7}
_LEAST_ENTREZ_SPREAD = 20  # times their count. Closer numbers are rows, masses or wavelengths.
_DECORATIONS = (
    (r"^(ENS\w+)\.\d+$", r"\1"),
    (r"^(?:sp|tr)\|(\w+)(?:-\d+)?\|.*", r"\1"),
    (r"^([A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{4})?)(?:-\d+)?(?:;.*)?$", r"\1"),
    (r" \(\d+\)$|\|\d+$", ""),
)


@dataclass(frozen=True, eq=False)
class Identified:
    """What is known about a table's genes.

    ``genes`` has a row for each name: its ``kind``, and the gene's current ``symbol``, ``description`` and
    ``chromosome``, which are "" if it is not known; and the row of its human ``homologue`` or of itself, or else −1.
    """

    species: str
    genes: pd.DataFrame


@cache
def built_in(name: str) -> pd.DataFrame:
    """One of the tables that scripts/make_gene_tables.py makes."""
    return pd.read_parquet(resource(f"genes/{name}.parquet"))


def identify(names: Sequence[str]) -> Identified | None:
    """Look a table's names up, or return None unless enough of them are one species' genes."""
    return _identify(tuple(names))


@lru_cache(8)
def _identify(names: tuple[str, ...]) -> Identified | None:
    keys, best = _keys(names), (0, "", pd.DataFrame())
    for species in SPECIES:
        found = _rows_of(keys, species)
        numbers = pd.to_numeric(keys[(found.kind == "entrez").to_numpy()])
        if not numbers.max() - numbers.min() > _LEAST_ENTREZ_SPREAD * len(keys):
            found = found.mask(found.kind == "entrez")
        counts = {kinds: found.kind.isin(kinds).sum() for kinds in _LEAST_SHARES}
        clear = [count for kinds, count in counts.items() if count >= max(2, _LEAST_SHARES[kinds] * len(keys))]
        if sum(clear) > best[0]:
            best = sum(clear), species, found
        if best[0] > 0.9 * len(keys):
            break
    return Identified(best[1], _described(*best[1:])) if best[0] else None


def look_up(names: Sequence[str], species: str) -> pd.DataFrame:
    """As `Identified.genes`, for any names at all."""
    return _described(species, _rows_of(_keys(names), species))


def _keys(names: Sequence[str]) -> pd.Series:
    """Without versions, isoforms and the later members of a protein group."""
    keys = pd.Series(names, dtype="str")
    for pattern, replacement in _DECORATIONS:
        keys = keys.str.replace(pattern, replacement, regex=True)
    return keys


def _rows_of(keys: pd.Series, species: str) -> pd.DataFrame:
    known = built_in(f"{species}_names")
    return known[known.name.isin(keys)].set_index("name").reindex(keys).reset_index(drop=True)


def _described(species: str, found: pd.DataFrame) -> pd.DataFrame:
    genes = built_in(f"{species}_genes").reindex(found.gene.fillna(-1).astype(int)).reset_index(drop=True)
    homologues = genes.pop("homologue").fillna(-1).astype(np.int32)
    return genes.assign(kind=found.kind.astype("str")).fillna("").assign(homologue=homologues)
