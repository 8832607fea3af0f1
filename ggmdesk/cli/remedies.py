"""A remedy as the options that would carry it out."""

import shlex
from collections.abc import Iterator
from typing import Any

from ggmdesk.problems import Remedy

# Where an option is not called as the recipe's field is.
_OPTIONS = {"centre_within_groups": "centre", "keep_groups": "keep-group", "methods": "method", "roles": "role"}


def as_options(remedy: Remedy) -> str:
    """Such as "--top 100" for a change, or "--top or --genes" where the user has to choose."""
    changes = [word for name, value in remedy.changes.items() for word in _words(name, value)]
    return " ".join([shlex.join(changes), " or ".join(f"--{_option(name)}" for name in remedy.asks_for)]).strip()


def _option(name: str) -> str:
    return _OPTIONS.get(name, name.replace("_", "-"))


def _words(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield f"--{_option(name)}" if value else f"--no-{_option(name)}"
    elif name == "methods":
        yield from ("--method", ",".join(method["name"] for method in value))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (f"--{_option(name)}", f"{key}={item}")
    else:
        for item in value if isinstance(value, list) else [value]:
            yield from (f"--{_option(name)}", str(item))
