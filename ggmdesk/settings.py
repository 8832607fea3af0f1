"""The base of recipes, designs and method settings."""

import json
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ggmdesk.problems import Refusal, explain


class Option(NamedTuple):
    """One value of a setting, in the user's words."""

    label: str
    explanation: str


class Settings(BaseModel):
    """Validated, unchangeable settings. A bad value is a Refusal that names its field."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_file(cls, path: Path, wanted: str) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()))
        except OSError as error:
            raise Refusal(explain(error)) from None
        except (json.JSONDecodeError, UnicodeDecodeError, TypeError):
            raise Refusal(f"{path} is damaged or holds something else. Choose {wanted}.") from None

    def but(self, **changes: object) -> Self:
        return type(self)(**{**dict(self), **changes})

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
