"""The preparation steps. To add one, write its file and list it here, at its place in the order."""

from ggmdesk.prepare.step import Step
from ggmdesk.prepare.steps.controls import DropControls, DropUnsteadyGenes
from ggmdesk.prepare.steps.covariates import ChooseCovariates
from ggmdesk.prepare.steps.extremes import CapExtremes
from ggmdesk.prepare.steps.failed import DropFailedSamples
from ggmdesk.prepare.steps.fixed_level import RestoreLevel
from ggmdesk.prepare.steps.groups import SplitGroups
from ggmdesk.prepare.steps.holding_out import HoldOutSamples
from ggmdesk.prepare.steps.labels import LabelGenes
from ggmdesk.prepare.steps.missing import DropIncompleteGenes, Impute, MaskCode, MaskZeros
from ggmdesk.prepare.steps.replicates import MergeReplicates
from ggmdesk.prepare.steps.samples import SelectSamples
from ggmdesk.prepare.steps.scale import ChooseTransform
from ggmdesk.prepare.steps.selection import DropConstantGenes, SelectGenes
from ggmdesk.prepare.steps.sex import AdjustForSex
from ggmdesk.prepare.steps.shortlist import ShortlistGenes
from ggmdesk.prepare.steps.sparse_counts import NormaliseSparseCounts
from ggmdesk.prepare.steps.structure import CorrectStructure
from ggmdesk.prepare.steps.subjects import KeepSubjectsTogether
from ggmdesk.prepare.steps.symbols import UseCurrentSymbols
from ggmdesk.prepare.steps.taxa import KeepOneRank
from ggmdesk.prepare.steps.transforms import LogCpm, LogTransform, NormalScores, RemoveLevels

STEPS: tuple[type[Step], ...] = (
    ShortlistGenes,
    SelectSamples,
    DropControls,
    MaskZeros,
    MaskCode,
    LabelGenes,
    UseCurrentSymbols,
    KeepOneRank,
    DropUnsteadyGenes,
    DropIncompleteGenes,
    DropConstantGenes,
    ChooseTransform,
    NormaliseSparseCounts,
    LogCpm,
    LogTransform,
    RemoveLevels,
    DropFailedSamples,
    MergeReplicates,
    HoldOutSamples,
    AdjustForSex,
    RestoreLevel,
    # Up to here a step sees every gene, and from here on only the chosen ones.
    SelectGenes,
    Impute,
    NormalScores,
    ChooseCovariates,
    CorrectStructure,
    CapExtremes,
    KeepSubjectsTogether,
    SplitGroups,  # makes the datasets from the values, so it stays last
)
