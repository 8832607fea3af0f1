"""Technical replicates: one specimen, measured more than once."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import known_values
from ggmdesk.prepare.checks import MIN_GENES, reference_genes, report, sets_by_name
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.scale import on_log_like_scale
from ggmdesk.problems import counted, listed
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.relatedness import LEAST_LIKENESS, Sets, codes_by_likeness, likeliest

_NEAR_COPY = 0.9  # the share of the variance that lies between specimens
_SURE_COPY = 0.96
_MUCH_CLOSER = 0.4


@dataclass(frozen=True)
class MergeReplicates(Step):
    """Average the samples of a group that are near copies of each other. The first one's name stands for them."""

    kind = "merge_replicates"

    merged_into: dict[str, str] = stored_as("merged_into")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        # Whoever names subjects has said that their samples are different ones.
        if not settings.corrects("replicates") or settings.paired_by or settings.subject:
            return None
        step = cls._found_in(table)
        if not all(step._keeps(known_values(table.sample_annotations, name)) for name in settings.adjust):
            return None
        if merged_into := step.merged_into:
            sizes = pd.Series(merged_into).value_counts(sort=False) + 1
            times = f"{sizes.min()}" if sizes.min() == sizes.max() else f"{sizes.min()} to {sizes.max()}"
            example = [sizes.index[0], *(name for name, first in merged_into.items() if first == sizes.index[0])]
            text = (
                f"{sizes.sum():,} samples are {counted(len(sizes), 'specimen')}, measured {times} times each (such as "
                f"{listed(example, 4)}). Each specimen's are averaged."
            )
            report(log, settings, "replicates", text, [*sizes.index, *merged_into])
        return step

    @classmethod
    def _found_in(cls, table: WorkingTable) -> Self:
        values, groups = reference_genes(on_log_like_scale(table)), table.groups
        if values.shape[1] < MIN_GENES:
            return cls({})
        residuals = standardise((values - values.groupby(groups).transform("mean")).to_numpy())
        group_codes = pd.factorize(groups)[0]
        # Single pairs of copies fall a little short of what is usual for them.
        by_values = (codes_by_likeness(residuals, least) for least in (_NEAR_COPY - 0.1, LEAST_LIKENESS))
        candidates = [
            Sets.of(pd.factorize(codes * len(groups) + group_codes)[0], residuals)
            for codes in (*sets_by_name(values.index), *by_values)
        ]
        best = likeliest(sets for sets in candidates if sets and sets.correlation > _NEAR_COPY)
        # Otherwise they are only the closest of many sets that are no copies.
        if not isinstance(best, Sets) or best.gain < 0.6 * max(sets.gain for sets in candidates if sets):
            return cls({})
        # Samples of a very distinct type are all alike, but no two of them more than the rest.
        if best.closeness(residuals) > _MUCH_CLOSER:
            return cls({})
        # A few close samples can be of one tissue. Where most have a close one, that is by design.
        if (np.bincount(best.codes)[best.codes] > 1).mean() < 0.5 and best.correlation < _SURE_COPY:
            return cls({})
        firsts = values.index.to_series().groupby(best.codes).transform("min")
        before, after = groups.value_counts(), firsts.groupby(groups).nunique()
        # Where too few would be left, `CorrectStructure` allows for their likeness instead.
        if firsts.nunique() - len(after) + 1 < MIN_SAMPLES or (after[before >= MIN_SAMPLES] < MIN_SAMPLES).any():
            return cls({})
        return cls(firsts[firsts != firsts.index].to_dict())

    def _keeps(self, covariate: pd.Series) -> bool:
        """Whether the covariate can still be adjusted for: it is one for each specimen, but not just its name."""
        is_label = pd.to_numeric(covariate, errors="coerce").isna().any()
        is_name = is_label and covariate.nunique() > (len(covariate) - len(self.merged_into)) / 2
        return not is_name and all(covariate[name] == covariate[first] for name, first in self.merged_into.items())

    @property
    def used_samples(self) -> tuple[str, ...]:
        return tuple(self.merged_into)

    def for_new_samples(self, table: WorkingTable) -> Self:
        return self._found_in(table)

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if not self.merged_into:
            return table
        values, n_specimens = table.values, len(set(self.merged_into.values()))
        log.did(
            f"averaged {len(self.merged_into) + n_specimens:,} technical replicates into "
            f"{counted(n_specimens, 'specimen')}"
        )
        means = values.groupby(np.array([self.merged_into.get(name, name) for name in values.index])).mean()
        return replace(table, values=means.reindex(values.index[~values.index.isin(list(self.merged_into))]))
