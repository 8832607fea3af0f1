"""Every choice between a table as it was read and the datasets that are fitted."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from ggmdesk import defaults
from ggmdesk.problems import Refusal, Remedy
from ggmdesk.settings import Option, Settings

Transform = Literal["auto", "none", "log", "log-cpm", "normal-scores"]
Repeats = Literal["keep", "highest", "mean", "sum"]
Variables = Literal["gene", "protein", "metabolite", "probe", "feature"]
# One name by itself stands for a list of one.
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]

CHOOSE_GROUP = Remedy("Choose a column to group by", asks_for=("group",))
TRANSFORMS = {
    "auto": Option("Automatic", "Whichever of the others fits the values."),
    "none": Option("None", "For values that are already normalised and logged."),
    "log": Option("Log", "For intensities, concentrations and TPM."),
    "log-cpm": Option("Log-CPM", "For read counts. It also takes out differences in sequencing depth."),
    "normal-scores": Option("Normal scores", "Each gene's ranks as a bell curve. For values that a log does not fit."),
}
REPEATS = {
    "keep": Option("Keep them all", "each is kept, and numbered"),
    "highest": Option("Keep the highest", "the one with the highest mean is kept"),
    "mean": Option("Average them", "they are averaged"),
    "sum": Option("Add them up", "they are added up"),
}


# What a stored recipe means if it has no such settings.
BEFORE_CORRECTIONS = {"structure": "none", "current_symbols": False, "around_by": "correlation"}


class Correction(NamedTuple):
    """Something that `structure` corrects, and the words for leaving it as it is."""

    label: str
    undo: str


CORRECTIONS = {
    "controls": Correction("QC pools or blanks", "Use them as specimens"),
    "rsd": Correction("Features that vary among the QC pools", "Keep those features"),
    "ranks": Correction("Taxa of several ranks", "Keep all ranks"),
    "depth": Correction("Depth in tables that are mostly zeros", "Treat them as bulk samples"),
    "outliers": Correction("Failed samples", "Use them all the same"),
    "replicates": Correction("Technical replicates", "Do not average them"),
    "sex": Correction("Sex", "Do not adjust for sex"),
    "level": Correction("Samples that are made to add up alike", "Leave the level fixed"),
    "batch": Correction("Columns that name a batch", "Do not adjust for it"),
    "scatter": Correction("Samples that scatter more than others", "Do not scale them"),
    "related": Correction("Samples that resemble each other", "Take them as independent"),
    "factors": Correction("Hidden factors", "Put it back"),
    "likeness": Correction("Samples that are worth less than independent ones", "Count each in full"),
    "extremes": Correction("Values that lie far out", "Do not pull them in"),
}


class Joining(Settings):
    """The sample sheet and the table about the genes. A sheet named without a file is one of the table's own file."""

    samples: Path | None = None
    samples_sheet: str | None = None
    samples_key: str | None = None
    annotation: Path | None = None
    annotation_sheet: str | None = None
    derive: dict[str, str] = Field(default_factory=dict)
    edits: dict[str, dict[str, str]] = Field(default_factory=dict)


class Preparation(Joining):
    """Whatever is None is worked out from the table. `Recipe` describes each field."""

    label_by: str | None = None
    current_symbols: bool = True
    variables: Variables | None = None
    repeats: Repeats | None = None
    leave_out: Names = ()
    group: str | None = None
    rename_groups: dict[str, str] = Field(default_factory=dict)
    keep_groups: Names = ()
    centre_within_groups: bool = defaults.CENTRE_WITHIN_GROUPS
    paired_by: str | None = None
    subject: str | None = None
    adjust: Names = ()
    adjust_as: dict[str, Literal["trend", "labels"]] = Field(default_factory=dict)
    structure: Literal["auto", "none"] = defaults.STRUCTURE
    uncorrected: Names = ()
    transform: Transform = defaults.TRANSFORM
    normalise: bool | None = None
    min_count: float = Field(defaults.MIN_COUNT, ge=0)
    zero_is_missing: bool | None = None
    missing: Literal["impute", "drop"] = defaults.MISSING
    max_missing: float = Field(defaults.MAX_MISSING, ge=0, le=0.9)
    genes: Names = ()
    gene_set: str | None = None
    exclude: Names = ()
    neighbors_of: str | None = None
    around_by: Literal["links", "correlation"] = "links"
    top: int | None = Field(None, ge=0)
    top_by: Literal["variability", "difference"] = "variability"
    hold_out: float = Field(0, ge=0, le=0.5)

    @model_validator(mode="after")
    def _groups_need_a_column(self) -> Self:
        if self.group is None and (self.paired_by or self.keep_groups or self.rename_groups):
            raise Refusal("Only groups can be paired, chosen or renamed. Choose a column to group by.", CHOOSE_GROUP)
        return self

    @model_validator(mode="after")
    def _a_difference_needs_groups(self) -> Self:
        if self.group is None and self.top_by == "difference":
            raise Refusal("Genes can differ only between groups. Choose a column to group by.", CHOOSE_GROUP)
        return self

    @model_validator(mode="after")
    def _corrections_are_known(self) -> Self:
        for name in self.uncorrected:
            if name not in CORRECTIONS and not re.fullmatch(r"factors:\d+", name):
                raise Refusal(f"There is no correction called ‘{name}’. Choose from {', '.join(CORRECTIONS)}.")
        return self

    def corrects(self, correction: str) -> bool:
        """Whether this one of the `CORRECTIONS` is to be made where the samples call for it."""
        return self.structure == "auto" and correction not in self.uncorrected

    @property
    def sample_annotations(self) -> list[str]:
        """The sample annotations that these settings name."""
        return [name for name in (self.group, self.paired_by, self.subject, *self.adjust) if name]


def without_groups() -> dict[str, Any]:
    """The changes that take away the grouping, and all that depends on it."""
    return {"group": None, "rename_groups": {}, "keep_groups": (), "paired_by": None, "top_by": "variability"}
