"""Current symbols for human and mouse genes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.knowledge import credits
from ggmdesk.knowledge.names import identify
from ggmdesk.prepare.annotations import symbol_column, symbols
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.problems import Remedy, counted

# Not an alias, which is any name that a gene has gone by, and may mean another.
_RENAMED = {"ensembl": "Ensembl id", "entrez": "Entrez id", "uniprot": "UniProt id", "previous": "old symbol"}


@dataclass(frozen=True)
class UseCurrentSymbols(Step):
    """Call genes by their symbols instead of ids or former symbols. The table's own names become an annotation."""

    kind = "use_current_symbols"
    undo = Remedy("Keep the table's own names", {"current_symbols": False})

    species: str = stored_as("species")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        is_wanted = settings.current_symbols and settings.label_by is None
        found = identify(table.values.columns) if is_wanted else None
        return cls(found.species) if found and found.genes.kind.isin(_RENAMED).any() else None

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        genes, old = table.gene_annotations, pd.Series(table.values.columns)
        if (found := identify(table.values.columns)) is None:
            return table
        kinds = found.genes.kind
        new = found.genes.symbol.where(kinds.isin(_RENAMED), old)
        if (column := symbol_column(genes)) and (kinds == "ensembl").any():
            own = symbols(genes[column]).reset_index(drop=True)
            new = new.mask((kinds == "") & (own != ""), own)
        # Of several with one symbol, it goes to the one that has it already, or else the highest.
        order = np.lexsort((old, -table.values.mean().fillna(-np.inf).to_numpy()))
        new = new.mask(new.isin(old) | new.iloc[order].duplicated().sort_index(), old)
        if not (is_changed := new != old).any():
            return table
        counts = kinds[is_changed].value_counts().drop("", errors="ignore")
        replaced = " and ".join(counted(count, _RENAMED[kind]) for kind, count in counts.items()) or "ids"
        examples = (old + " by " + new)[is_changed & (kinds == "previous")].tolist()
        log.did(
            f"replaced {replaced} by current {found.species} symbols, from {credits.NAMES[found.species]}", examples, 3
        )
        names = pd.Index(new, name=table.values.columns.name)
        genes = genes if "id" in genes else genes.assign(id=genes.index)
        return replace(table, values=table.values.set_axis(names, axis=1), gene_annotations=genes.set_axis(names))
