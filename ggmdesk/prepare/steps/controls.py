"""Quality-control pools and blanks, which are measured like specimens but are none."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.checks import report
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.gene_search import find_genes
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as, without_genes
from ggmdesk.prepare.steps.scale import scale_of
from ggmdesk.problems import counted, listed
from ggmdesk.stats.quantiles import quantiles

_POOL = r"p?qcs?|(?:qc|sample)[\W_]?pool|pool(?:ed)?(?:[\W_]?qc)?|quality[\W_]?control|ltr"
_BLANK = r"(?:solvent|extraction|process)?[\W_]?blanks?|blk|ntc"
_TYPE = re.compile(r"(?i)(sample|file)[ _.]?type|task|content")
_STATED = r"(?i)calibrator|buffer|zero sample|standard.*|std.*|(plate|negative|sample)_control|ntc|nrt"
_POOL_SPREAD = 0.6  # of the specimens'
_LOWEST_IN = 0.6  # of the genes
_MAX_RSD, _POOLS_FOR_RSD = 30, 3
_RSD = "QC RSD (%)"


@dataclass(frozen=True)
class DropControls(Step):
    """Leave out the samples that are named as pools or blanks and look it. Pools give each gene's RSD."""

    kind = "drop_controls"

    pools: tuple[str, ...] = stored_as("pools")
    blanks: tuple[str, ...] = stored_as("blanks")
    columns: tuple[str, ...] = stored_as("annotations")  # that name them

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not settings.corrects("controls"):
            return None
        step = cls._found_in(table)
        found = [
            counted(len(names), noun) for names, noun in ((step.pools, "QC pool"), (step.blanks, "blank")) if names
        ]
        if len(present := table.values.index.intersection(step.used_samples, sort=False)):
            text = f"Some samples are not specimens, and are left out: {' and '.join(found)} ({listed(present, 5)})."
            report(log, settings, "controls", text, present)
        return step

    @classmethod
    def _found_in(cls, table: WorkingTable) -> Self:
        # Also among the samples that are in no chosen group, so that the filter does not depend on that choice.
        candidates = table.source.samples.drop(index=list(table.left_out))
        (pools, pool_columns), (blanks, blank_columns) = (_named(candidates, words) for words in (_POOL, _BLANK))
        stated, stated_columns = _stated_controls(table.sample_annotations)
        specimens = table.values.index.difference([*pools, *blanks, *stated], sort=False)
        if len(specimens) < MIN_SAMPLES or not (pools or blanks or stated):
            return cls((), (), ())
        values = table.source.values.iloc[:, :: max(1, table.source.values.shape[1] // 2000)]
        lowest = values.loc[specimens].min()
        blanks = [name for name in blanks if name in table.values.index and _is_low(values.loc[name], lowest)]
        blanks = list(dict.fromkeys([*blanks, *stated]))
        pools = [name for name in pools if name not in blanks]
        pools = pools if _are_alike(values.loc[pools], values.loc[specimens]) else []
        if scale_of(table) != "unlogged":
            pools = [name for name in pools if name in table.values.index]  # the others would give no RSD
        columns = [*(pool_columns if pools else ()), *(blank_columns if blanks else ()), *stated_columns]
        return cls(tuple(pools), tuple(blanks), tuple(dict.fromkeys(columns)))

    @property
    def used_samples(self) -> tuple[str, ...]:
        return *self.pools, *self.blanks

    @property
    def used_annotations(self) -> tuple[str, ...]:
        return self.columns

    def for_new_samples(self, table: WorkingTable) -> Self:
        return self._found_in(table)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        values, genes = table.values, table.gene_annotations
        for names, noun in ((self.pools, "quality-control pool"), (self.blanks, "blank")):
            if len(present := values.index.intersection(names, sort=False)):
                log.did(f"left out {counted(len(present), noun)}", present)
                values = values.drop(index=present)
        if len(rsd := self._rsd(table)):
            genes = genes.assign(**{_RSD: rsd.map("{:.1f}".format).replace("nan", "")})
        return replace(table, values=values, gene_annotations=genes)

    def _rsd(self, table: WorkingTable) -> pd.Series:
        """Each gene's relative standard deviation among the pools, in percent. It means nothing for logs or counts."""
        source = table.source
        if len(self.pools) < _POOLS_FOR_RSD or scale_of(table) != "unlogged":
            return pd.Series(dtype=float)
        pools = source.values.loc[list(self.pools)]
        pools = pools.where(pools > 0)
        return (100 * pools.std() / pools.mean()).where(pools.count() >= _POOLS_FOR_RSD)


@dataclass(frozen=True)
class DropUnsteadyGenes(Step):
    """Leave out the features that vary even among the pools."""

    kind = "drop_unsteady_genes"

    dropped: tuple[str, ...] = stored_as("dropped_genes")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not (settings.corrects("rsd") and _RSD in table.gene_annotations):
            return None
        rsd = pd.to_numeric(table.gene_annotations[_RSD][table.values.columns], errors="coerce")
        wanted = find_genes(table.gene_annotations, (*settings.genes, *filter(None, [settings.neighbors_of])))
        unsteady = rsd.index[(rsd > _MAX_RSD) & ~rsd.index.isin([gene for each in wanted.values() for gene in each])]
        # If most vary that much, the pools have drifted or are not what they seem.
        if not 0 < len(unsteady) < min(0.6 * len(rsd), len(rsd) - 1):
            return None
        text = (
            f"{len(unsteady):,} of {len(rsd):,} features vary by over {_MAX_RSD}% among the QC pools, and are left out "
            f"as poorly measured: {listed(unsteady, 5)}."
        )
        report(log, settings, "rsd", text, unsteady)
        return cls(tuple(unsteady))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        log.did(f"left out {counted(len(self.dropped), 'feature')} with an RSD over {_MAX_RSD}% in the pools")
        return replace(table, values=without_genes(table.values, self.dropped))


def _named(samples: pd.DataFrame, words: str) -> tuple[list[str], list[str]]:
    """The samples with such a word in their name or as an annotation, and the annotations that have it."""
    is_named, columns = np.array(samples.index.str.contains(rf"(?i)(?<![a-z])(?:{words})(?![a-z])")), []
    for name, column in samples.items():
        matches = column.str.fullmatch(rf"(?i)(?:{words})[\W_]*\d*").to_numpy(bool)
        if 0 < matches.mean() < 0.5:
            is_named |= matches
            columns.append(name)
    return samples.index[is_named].tolist(), columns


def _stated_controls(samples: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The wells that an instrument's own column marks as calibrators, standards or empty, and those columns."""
    marks = {name: samples[name].str.fullmatch(_STATED).to_numpy(bool) for name in filter(_TYPE.fullmatch, samples)}
    columns = [name for name, is_control in marks.items() if 0 < is_control.mean() < 0.5]
    return samples.index[
        np.any([marks[name] for name in columns] or np.zeros((1, len(samples))), axis=0)
    ].tolist(), columns


def _is_low(sample: pd.Series, lowest: pd.Series) -> bool:
    """Whether it is under the ``lowest`` specimen in most genes. A gap counts as low."""
    return bool((~(sample > lowest)).mean() > _LOWEST_IN)


def _are_alike(pools: pd.DataFrame, specimens: pd.DataFrame) -> bool:
    """Whether they differ much less than specimens do. A single one has to lie near the middle."""
    if pools.empty:
        return False
    matrix = specimens.to_numpy()
    middle = quantiles(matrix, (0.5,))[0]
    differences = pools.diff().iloc[1:] / np.sqrt(2) if len(pools) > 1 else pools - middle
    usual = quantiles(np.abs(matrix - middle), (0.5,))[0]
    return bool((differences.abs().median() / np.where(usual > 0, usual, np.nan)).median() < _POOL_SPREAD)
