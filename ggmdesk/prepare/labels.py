"""What genes are called, and what becomes of several with one name."""

import numpy as np
import pandas as pd

from ggmdesk.prepare.log import Log
from ggmdesk.prepare.matching import find_name
from ggmdesk.prepare.settings import REPEATS, Preparation
from ggmdesk.problems import counted, listed
from ggmdesk.tables import Table
from ggmdesk.tables.headings import CONTROL_PROBE, SYMBOL
from ggmdesk.tables.tidying import date_notices, unique

OWN_NAMES = ""  # as ``label_by``, it keeps the table's names even if there is an annotation table
_PROBE_ID = r"_at$|^ILMN_\d|^A_\d+_P\d|^ENS[A-Z]*G\d"
_NO_SYMBOL = ("---", "-", "N/A", "#N/A")


def symbol_column(genes: pd.DataFrame) -> str | None:
    """Symbols are better than names, which some platforms spell out in full."""
    return min(filter(SYMBOL.fullmatch, genes.columns), key=lambda name: "symbol" not in name.lower(), default=None)


def label_column(table: Table, choices: Preparation) -> str | None:
    if choices.label_by:
        return find_name(table.genes, choices.label_by, "gene annotation", "Add an annotation table (--annotation).")
    is_annotated = choices.label_by is None and (choices.annotation or choices.annotation_sheet)
    return symbol_column(table.genes) if is_annotated else None


def symbols(column: pd.Series) -> pd.Series:
    """The first of several, as in "DDR1 /// MIR4640". Affymetrix's assignments have it in second place."""
    first = column.str.replace(r"\s*(///|;).*", "", regex=True).str.replace(r"^.*? // (.*?) // .*", r"\1", regex=True)
    # R writes a missing symbol as NA, but one gene of that name is a fly's.
    return first.mask(first.isin(_NO_SYMBOL) | ((first == "NA") & ((first == "NA").sum() > 1)), "")


def labelled(values: pd.DataFrame, table: Table, choices: Preparation, log: Log) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values under their final names and without control probes, and those genes' annotations."""
    genes, column = table.genes, label_column(table, choices)
    names = pd.Series(table.written_genes or genes.index, genes.index, dtype="str")
    is_kept = ~(names.str.match(CONTROL_PROBE) & ~names.isin(choices.genes)).to_numpy()
    if not is_kept.all():
        log.did(f"Left out {counted((~is_kept).sum(), 'control probe')}: {listed(names[~is_kept].tolist(), 3)}.")
    if column:
        found = symbols(genes[column])
        n_unnamed = (found[is_kept] == "").sum()
        log.did(f"Labelled genes by {column}" + (f"; {n_unnamed:,} without one keep their id." if n_unnamed else "."))
        log.notices += date_notices(found.tolist())
        genes, names = (
            genes.assign(**{"id" if "id" not in genes else "id in the table": names}),
            found.mask(found == "", names),
        )
    elif choices.label_by is None and (choices.annotation or choices.annotation_sheet):
        log.warn("no_symbols", f"No annotation looks like symbols. Label genes by one of: {listed(genes.columns)}.")
    elif choices.label_by is None and not symbol_column(genes) and names[:200].str.contains(_PROBE_ID).mean() > 0.5:
        text = (
            "Genes are named by probe or Ensembl ids. For symbols, add a gene annotation on the Data tab "
            "(--annotation). For a GEO series, that is the full table of its platform (GPL…), from GEO's website."
        )
        log.warn("probe_ids", text)
    rule, matrix = choices.repeats or ("highest" if column else "keep"), values.to_numpy()
    is_repeat = is_kept & (names != "").to_numpy() & names.where(is_kept).duplicated(keep=False).to_numpy()
    if is_repeat.any() and (column or rule != "keep"):
        log.did(
            f"Found {counted(names[is_repeat].nunique(), 'name')} shared by several rows; of those, "
            f"{REPEATS[rule].explanation}."
        )
    if is_repeat.any() and rule != "keep":
        repeats, places = pd.DataFrame(matrix[:, is_repeat].T, names[is_repeat]), np.flatnonzero(is_repeat)
        means = pd.Series(repeats.mean(axis=1).fillna(-np.inf).to_numpy(), places)
        kept = means.groupby(repeats.index, sort=False).idxmax().to_numpy()
        is_kept = is_kept & ~is_repeat
        is_kept[kept] = True
        if rule != "highest":
            matrix, by_name = matrix.copy(), repeats.groupby(level=0, sort=False)
            matrix[:, kept] = (by_name.mean() if rule == "mean" else by_name.sum(min_count=1)).to_numpy().T
    final = unique(names[is_kept].tolist(), "gene") if column or rule != "keep" else genes.index[is_kept]
    return pd.DataFrame(matrix if is_kept.all() else matrix[:, is_kept], values.index, final, copy=False), genes[
        is_kept
    ].set_axis(final)
