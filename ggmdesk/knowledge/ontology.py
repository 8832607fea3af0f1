"""The Gene Ontology's sets of genes."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.knowledge.names import built_in
from ggmdesk.problems import Refusal, listed

_MOST_TO_NAME = 1000  # genes. A larger set says too little about a module.


def set_names() -> list[str]:
    """The names of all the sets."""
    return built_in("sets").name.tolist()


def members_of(name: str) -> tuple[str, list[str]] | None:
    """The name and human symbols of the set with this name, in any letter case, or this id."""
    sets = built_in("sets")
    found = sets[(sets.name.str.lower() == name.strip().lower()) | (sets.go_id == name.strip().upper())]
    return None if found.empty else (found.name.iloc[0], built_in("human_genes").symbol[found.genes.iloc[0]].tolist())


def no_such_set(name: str) -> Refusal:
    """A refusal that suggests the shortest names with these words in them."""
    similar = [each for each in set_names() if all(word in each.lower() for word in name.lower().split())]
    advice = f"Choose one such as {listed(sorted(similar, key=len), 5)}" if similar else "Try other words"
    return Refusal(f"The Gene Ontology has no set called ‘{name}’. {advice}, or take the set from a GMT file.")


def sets_among(homologues: np.ndarray) -> tuple[pd.DataFrame, sparse.csr_array]:
    """The sets that can name a module, smallest first, and which of these genes each has. A gene of −1 is in none."""
    terms, members = _membership()
    return terms, members[:, np.where(homologues < 0, members.shape[1] - 1, homologues)].tocsr()


@cache
def _membership() -> tuple[pd.DataFrame, sparse.csc_array]:
    sets = built_in("sets")
    sets = sets.assign(size=sets.genes.map(len)).query(f"size <= {_MOST_TO_NAME}").sort_values("size", kind="stable")
    genes, starts = np.concatenate(sets.genes.tolist()), np.r_[0, sets["size"].cumsum()]
    shape = len(sets), len(built_in("human_genes")) + 1
    members = sparse.csr_array((np.ones(len(genes), bool), genes, starts), shape)
    return sets[["go_id", "name"]].reset_index(drop=True), members.tocsc()
