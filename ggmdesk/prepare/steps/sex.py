"""The samples' sex, where their genes show it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ggmdesk import defaults
from ggmdesk.prepare.checks import report
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as, without_genes
from ggmdesk.prepare.steps.covariates import CONFOUNDED, share_of_groups, spare_samples
from ggmdesk.prepare.steps.scale import on_log_like_scale
from ggmdesk.problems import counted, listed
from ggmdesk.stats.correlation import standardise

# Symbols, which mice share, and human Ensembl ids.
_FEMALE = ("XIST", "ENSG00000229807")
_MALE = (
    *("RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y", "EIF2S3Y"),
    *("ENSG00000129824", "ENSG00000067048", "ENSG00000012817", "ENSG00000198692", "ENSG00000183878"),
)
_CLEAR_SPLIT = 0.85  # of the markers' variance. Halving a bell curve gives 0.64.
_MOSTLY_SEX, _CHANCE = 0.4, 0.001


@dataclass(frozen=True)
class AdjustForSex(Step):
    """Make sex a covariate, and keep the genes that mainly tell it from being chosen as the most variable."""

    kind = "adjust_for_sex"

    males: tuple[str, ...] = stored_as("males")
    dropped: tuple[str, ...] = stored_as("dropped_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not settings.corrects("sex") or (found := _sexes(table)) is None:
            return None
        is_male, markers = found
        text = f"By {listed(markers, 3)}, {is_male.sum():,} samples are male and {(~is_male).sum():,} female."
        if share_of_groups(is_male[:, None].astype(float), table.groups) > CONFOUNDED:
            log.warn("confounded", f"{text} That goes with the groups, so a difference may be due to sex.", markers)
            return None
        if (spare_samples(table, settings) < 1).any():
            return None
        dropped = pd.Index([])
        if table.values.shape[1] > defaults.MOST_UNCHOSEN and not (settings.genes or settings.neighbors_of):
            least = max(_MOSTLY_SEX, betaincinv(0.5, (len(is_male) - 2) / 2, 1 - _CHANCE))
            dropped = table.values.columns[_explained(on_log_like_scale(table), is_male) > least]
        left_out = f", and {counted(len(dropped), log.noun)} that mainly show it left out" if len(dropped) else ""
        report(log, settings, "sex", f"{text} Sex is adjusted for{left_out}.", markers)
        return cls(tuple(table.values.index[is_male]), tuple(dropped))

    def for_new_samples(self, table: WorkingTable) -> Self:
        found = _sexes(table)
        return replace(self, males=tuple(table.values.index[found[0]]) if found else ())

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if self.dropped:
            log.did(f"left out {counted(len(self.dropped), log.noun)} that mainly show sex", self.dropped)
            table = replace(table, values=without_genes(table.values, self.dropped))
        if not self.males:
            return table
        log.did("regressed out sex, as XIST and genes of the Y chromosome show it")
        samples = table.values.index
        earlier = pd.DataFrame(index=samples) if table.covariates is None else table.covariates.loc[samples]
        return replace(table, covariates=earlier.assign(male=samples.isin(self.males).astype(float)))


def _sexes(table: WorkingTable) -> tuple[np.ndarray, list[str]] | None:
    """Which samples are male and the genes that show it, or None unless those split them clearly in two."""
    matches = find_genes(table.gene_annotations, (*_FEMALE, *_MALE))
    signs = {gene: -1 if name in _FEMALE else 1 for name in matches for gene in matches[name] if gene in table.values}
    if 1 not in signs.values():
        return None
    markers = on_log_like_scale(table)[list(signs)]
    markers = markers.fillna(markers.min())
    score = ((markers - markers.mean()) * pd.Series(signs)).mean(axis=1)
    is_male = score.to_numpy() > 0
    for _ in range(10):  # two means
        is_male = score.to_numpy() > (score[is_male].mean() + score[~is_male].mean()) / 2
    if min(is_male.sum(), (~is_male).sum()) < 3 or _explained(score.to_frame(), is_male)[0] < _CLEAR_SPLIT:
        return None
    # XIST alone is low in some tumours and cell lines of women.
    is_higher = (markers[is_male].mean() > markers[~is_male].mean()).to_numpy() & (_explained(markers, is_male) > 0.5)
    return (is_male, list(signs)) if is_higher[np.array(list(signs.values())) > 0].any() else None


def _explained(values: pd.DataFrame, is_male: np.ndarray) -> np.ndarray:
    """The share of each gene's variance that lies between the sexes."""
    filled = standardise(np.nan_to_num((values - values.mean()).to_numpy()))
    return (standardise(is_male[:, None].astype(float))[:, 0] @ filled / len(filled)) ** 2
