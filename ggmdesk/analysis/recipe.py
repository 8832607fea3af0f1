"""Every choice that goes into an analysis."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ggmdesk.choices import Choices
from ggmdesk.estimators import Methods, default_methods
from ggmdesk.problems import Refusal
from ggmdesk.simulation.sampling import Simulation
from ggmdesk.tables import GenesIn


class Handle(Choices):
    """A penalty picked by hand from one network's stored path."""

    method: str
    group: str
    penalty: float = Field(gt=0)


class Recipe(Choices):
    """What to read, how to group it and which methods to fit.

    Parameters
    ----------
    file : path
        The expression table.
    simulation : Simulation
        Simulated samples to use instead of a file. The results are then scored against their true network.
    genes_in : {"rows", "columns"}, optional
        Where its genes are, if the table does not show it.
    group : str, optional
        The sample annotation to group by. Each group is fitted, and all samples as ``pooled``.
    centre_within_groups : bool
        Whether the pooled fit first takes out each group's mean.
    methods : sequence
        Names such as ``"glasso"``, or settings such as ``{"name": "glasso", "penalty": 0.1}``.
    seed : int
        Seed of the cross-validation folds.
    handles : sequence of {"method", "group", "penalty"}
        Networks to take from the nearest step of their stored path instead of where tuning put them.
    """

    file: Path | None = None
    simulation: Simulation | None = None
    genes_in: GenesIn | None = None
    group: str | None = None
    centre_within_groups: bool = True
    methods: Methods = Field(default_factory=default_methods)
    seed: int = Field(0, ge=0)
    handles: tuple[Handle, ...] = ()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.simulation is None):
            raise Refusal("A recipe needs either a file or a simulation.")
        return self

    @property
    def source_name(self) -> str:
        return self.file.name if self.file else str(self.simulation)

    def to_json(self) -> str:
        return self.but(file=self.file and self.file.resolve()).model_dump_json(indent=2) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a recipe saved as JSON. A relative ``file`` in it starts from the recipe's own folder."""
        recipe = cls.from_file(Path(path), "the recipe.json from an exported folder")
        return recipe.but(file=recipe.file and Path(path).parent / recipe.file)
