"""The base of recipes, designs and method settings."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ggmdesk.problems import Refusal, explain


class Option(NamedTuple):
    """One value of a setting, in the user's words."""

    label: str
    explanation: str


class Settings(BaseModel):
    """Validated, unchangeable settings. A bad value is a Refusal that names its field."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    @classmethod
    def from_file(cls, path: Path, wanted: str) -> Self:
        """Read them from JSON. ``wanted`` says, for a refusal, what the user should have chosen."""
        try:
            return cls(**json.loads(path.read_bytes()))
        except OSError as error:
            raise Refusal(explain(error)) from None
        except json.JSONDecodeError, UnicodeDecodeError, TypeError:
            raise Refusal(f"{path} is damaged or holds something else. Choose {wanted}.") from None

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed."""
        return type(self)(**{**dict(self), **changes})

    def part[Part: Settings](self, kind: type[Part]) -> Part:
        """Those of the fields that another class of settings has, as one of that class."""
        return kind(**{name: value for name, value in self if name in kind.model_fields})

    @property
    def paths(self) -> dict[str, Path]:
        """The files that these settings name, by field."""
        return {name: path for name, path in self if isinstance(path, Path)}

    def with_paths(self, change: Callable[[Path], Path]) -> Self:
        """A copy with each of those files named in another way."""
        return self.but(**{name: change(path) for name, path in self.paths.items()})

    def as_plain(self, name_path: Callable[[Path], Path]) -> dict[str, Any]:
        """As JSON holds them. Paths are named by ``name_path``, and written with / to mean the same on any system."""
        paths = {name: name_path(path).as_posix() for name, path in self.paths.items()}
        # pydantic cannot write a file name that is not valid Unicode.
        return self.but(**dict.fromkeys(paths, Path())).model_dump(mode="json") | paths

    def __init__(self, **values: object) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            if isinstance(cause := problem.get("ctx", {}).get("error"), Refusal):
                raise cause from None
            field = ".".join(str(part) for part in problem["loc"])
            owner = getattr(self, "label", type(self).__name__)
            if problem["type"] == "extra_forbidden":
                known = ", ".join(name for name in type(self).model_fields if name != "name")
                raise Refusal(f"{owner} has no setting '{field}'. Its settings are {known}.") from None
            raise Refusal(f"{owner}'s setting '{field}' is not valid. {problem['msg']}.") from None
