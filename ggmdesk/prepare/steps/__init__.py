"""The preparation steps. To add one, write its file and list it here, at its place in the order."""

from ggmdesk.prepare.step import Step
from ggmdesk.prepare.steps.covariates import ChooseCovariates
from ggmdesk.prepare.steps.groups import SplitGroups
from ggmdesk.prepare.steps.labels import LabelGenes
from ggmdesk.prepare.steps.missing import DropIncompleteGenes, Impute, MaskCode, MaskZeros
from ggmdesk.prepare.steps.samples import SelectSamples
from ggmdesk.prepare.steps.scale import ChooseTransform
from ggmdesk.prepare.steps.selection import DropConstantGenes, SelectGenes
from ggmdesk.prepare.steps.transforms import LogCpm, LogTransform, NormalScores, RemoveLevels

STEPS: tuple[type[Step], ...] = (
    SelectSamples,
    MaskZeros,
    MaskCode,
    LabelGenes,
    DropIncompleteGenes,
    DropConstantGenes,
    ChooseTransform,
    LogCpm,
    LogTransform,
    RemoveLevels,
    # Up to here a step sees every gene, and from here on only the chosen ones.
    SelectGenes,
    Impute,
    NormalScores,
    ChooseCovariates,
    SplitGroups,  # makes the datasets from the values, so it stays last
)
