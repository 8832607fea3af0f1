"""What is computed. How it is shown is a `View`."""

import warnings
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ggmdesk import defaults
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.registry import Methods, default_methods
from ggmdesk.prepare import Preparation
from ggmdesk.prepare.settings import CHOOSE_GROUP
from ggmdesk.problems import Refusal
from ggmdesk.simulation.sampling import Simulation
from ggmdesk.tables import Reading

# The manual's name for a second cohort is also that of a method which pydantic has given up.
warnings.filterwarnings("ignore", 'Field name "validate" in "Recipe" shadows')


class Recipe(Reading, Preparation):
    """What to read, how to prepare it and which methods to fit.

    `ggmdesk.Recipe` is this with the settings of a view as well, and describes each field.
    """

    file: Path | None = None
    simulation: Simulation | None = None
    pasted: str | None = None  # "" if a project has not kept the text
    genes_file: Path | None = None
    methods: Methods = Field(default_factory=default_methods)
    seed: int = Field(defaults.SEED, ge=0)
    subsamples: int = Field(defaults.SUBSAMPLES, ge=0, le=10_000)
    resampled: tuple[tuple[str, str], ...] = ()
    differences: bool | None = None
    compare: tuple[str, ...] = ()
    permutations: int | None = Field(None, ge=9, le=1_000_000)
    prior: Path | None = None
    validate: Path | None = None  # type: ignore[assignment]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.file, self.simulation, self.pasted].count(None) != 2:
            raise Refusal("A recipe needs one of a file, a simulation or a pasted table.")
        if self.group is None and (self.differences or self.compare):
            raise Refusal("Only groups can be compared. Choose a column to group by.", CHOOSE_GROUP)
        if self.validate and self.hold_out:
            raise Refusal("Networks are checked on a second cohort or on held-out samples. Choose one of the two.")
        return self

    def method(self, name: str) -> Method:
        """The method of that name, with its settings."""
        return next(method for method in self.methods if method.name == name)

    @property
    def source_name(self) -> str:
        """What to call the table, without any folder."""
        return self.file.name if self.file else str(self.simulation or "Pasted table")
