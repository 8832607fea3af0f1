"""Samples that are set aside, to check the networks on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.prepare.annotations import known_values
from ggmdesk.prepare.checks import codes_of, reference_genes
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.prepare.steps.scale import on_log_like_scale
from ggmdesk.problems import Refusal, Remedy, counted
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.relatedness import LEAST_LIKENESS, codes_by_likeness

_USE_ALL = Remedy("Use all the samples", {"hold_out": 0})


@dataclass(frozen=True)
class HoldOutSamples(Step):
    """Set aside a random share of each group, before genes are chosen. A subject, or like samples, stay on one side."""

    kind = "hold_out_samples"
    undo = _USE_ALL

    samples: tuple[str, ...] = stored_as("samples")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self | None:
        if not settings.hold_out:
            return None
        if subject := settings.subject or settings.paired_by:
            codes = codes_of(known_values(table.sample_annotations, subject))
        else:
            codes = codes_by_likeness(standardise(reference_genes(on_log_like_scale(table)).to_numpy()), LEAST_LIKENESS)
        names = table.values.index.to_series()
        units, rng, held = names.groupby(codes).transform("min"), np.random.default_rng(0), list[str]()
        for _, members in pd.Series(sorted(set(units))).groupby(table.groups[sorted(set(units))].to_numpy()):
            held += rng.permutation(members)[: round(settings.hold_out * len(members))].tolist()
        samples = names[units.isin(held)]
        if min(len(samples), len(names) - len(samples)) < MIN_SAMPLES + table.groups.nunique():
            raise Refusal(f"{counted(len(names), 'sample')} are too few to hold some out. Use them all.", _USE_ALL)
        return cls(tuple(samples))

    @property
    def used_samples(self) -> tuple[str, ...]:
        return self.samples

    def for_new_samples(self, table: WorkingTable) -> Self:
        return replace(self, samples=())

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        if self.samples:
            log.did(f"held out {counted(len(self.samples), 'sample')} at random, to check the networks on")
        return replace(table, values=table.values.drop(index=list(self.samples)))
