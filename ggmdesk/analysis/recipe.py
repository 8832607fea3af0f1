"""Every choice that goes into an analysis."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, SerializeAsAny, field_validator

from ggmdesk.estimators import METHODS
from ggmdesk.estimators.method import Choices, Method
from ggmdesk.problems import Refusal, explain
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

    file: Path
    genes_in: GenesIn | None = None
    group: str | None = None
    centre_within_groups: bool = True
    methods: tuple[SerializeAsAny[Method], ...] = Field(default_factory=lambda: tuple(m() for m in METHODS.values()))
    seed: int = Field(0, ge=0)
    handles: tuple[Handle, ...] = ()

    @field_validator("methods", mode="before")
    @classmethod
    def _look_up_methods(cls, given: Any) -> Any:
        given = given.split(",") if isinstance(given, str) else given
        if not isinstance(given, list | tuple):
            return given
        methods = [entry if isinstance(entry, Method) else method_from(entry) for entry in given]
        if len({method.name for method in methods}) < len(methods):
            raise Refusal("A method is listed twice. List each one once.")
        return methods

    def but(self, **changes: Any) -> Self:
        return type(self)(**{**dict(self), **changes})

    def to_json(self) -> str:
        return self.but(file=self.file.resolve()).model_dump_json(indent=2) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a recipe saved as JSON. A relative ``file`` in it starts from the recipe's own folder."""
        path = Path(path)
        try:
            recipe = cls(**json.loads(path.read_bytes()))
        except OSError as error:
            raise Refusal(explain(error)) from None
        except (json.JSONDecodeError, UnicodeDecodeError, TypeError):
            raise Refusal(f"{path.name} is not a recipe. Choose the recipe.json from an exported folder.") from None
        return recipe.but(file=path.parent / recipe.file)


def method_from(entry: str | Mapping[str, Any]) -> Method:
    """A method from its name, or from its settings with a ``name`` among them."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    name = str(settings.pop("name", "")).strip().lower()
    if name not in METHODS:
        raise Refusal(f"There is no method called ‘{name}’. Choose from {', '.join(METHODS)}.")
    return METHODS[name](**settings)
